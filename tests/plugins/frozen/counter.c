/* A sink in plain C. It prints how many tasks ran for at least a given time. */
#include <npupipe/plugin.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct Counter {
    int64_t least_ns;
    unsigned long tasks;
} Counter;

static const char* create(const npupipe_value* values, void** sink) {
    Counter* self = calloc(1, sizeof *self);
    if (self == NULL) return "out of memory";
    self->least_ns = values[0].integer;
    *sink = self;
    return NULL;
}

static const char* consume(void* sink, const npupipe_batch* batch) {
    Counter* self = sink;
    if (batch->kind != NPUPIPE_KIND_TASK) return NULL;
    for (size_t i = 0; i < batch->count; ++i) {
        const npupipe_task* task = (const npupipe_task*)((const char*)batch->data + i * batch->stride);
        if (task->end_ns - task->start_ns >= self->least_ns) ++self->tasks;
    }
    return NULL;
}

static const char* finish(void* sink, uint32_t ending) {
    const Counter* self = sink;
    const char* remark = ending == NPUPIPE_ENDED ? "" : " so far";
    return printf("%lu tasks%s\n", self->tasks, remark) < 0 ? "cannot write to standard output" : NULL;
}

static const npupipe_option least = {
    .size = sizeof(npupipe_option),
    .type = NPUPIPE_OPTION_DURATION,
    .name = "least",
    .help = "Shortest duration to count",
};
static const npupipe_option* const options[] = {&least};

static const npupipe_sink_type type = {
    .size = sizeof(npupipe_sink_type),
    .kinds = 1U << NPUPIPE_KIND_TASK,
    .name = "counter",
    .help = "Counts tasks",
    .options = options,
    .option_count = 1,
    .create = create,
    .consume = consume,
    .finish = finish,
    .destroy = free,
};
static const npupipe_sink_type* const sinks[] = {&type};
static const npupipe_plugin plugin = {sizeof(npupipe_plugin), NPUPIPE_ABI_VERSION, sinks, 1, 0};

const npupipe_plugin* npupipe_plugin_entry(void) { return &plugin; }
