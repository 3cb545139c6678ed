/* The C ABI between npupipe and its sinks: the records, the options and the one entry point.
 *
 * Growth. Records, and structs that start with `size`, only ever gain fields at their end. Step through a batch by its
 * `stride`, never by sizeof. Structs marked "fixed" never change. Skip kinds, flags and cell types that you do not
 * know.
 *
 * Lifetime. A batch and all that it points to is valid during the call that delivers it. The exception is a text with
 * an `id`, which is valid until the sink is destroyed.
 *
 * Threads. Calls on one sink never overlap, and each sees the effects of the one before, but they may come from
 * different threads. Different sinks, also of one type, run at the same time. So do the jobs that a sink starts.
 */
#ifndef NPUPIPE_PLUGIN_H
#define NPUPIPE_PLUGIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever this header gains something. npupipe loads plugins of its own version and of every earlier one. */
#define NPUPIPE_ABI_VERSION 2

/* The value of a 32-bit id that does not apply or is unknown. */
#define NPUPIPE_NONE UINT32_MAX

#define NPUPIPE_EXPORT __attribute__((visibility("default")))

/* ---- Records. Times are ns since the Unix epoch. A null text means that there is none. ---- */

enum npupipe_kind {
    NPUPIPE_KIND_CAPTURE = 0,
    NPUPIPE_KIND_TASK = 1,
    NPUPIPE_KIND_SPAN = 2,
    NPUPIPE_KIND_LOSS = 3,
    NPUPIPE_KIND_TABLE = 4,
    NPUPIPE_KIND_CORE_TASK = 5,
    NPUPIPE_KIND_FRAMEWORK_SPAN = 6 /* npupipe_span records too, but of PyTorch's own work */
};

/* Bytes from the capture, as they were: any byte may occur, and they need not be UTF-8. Fixed. */
typedef struct npupipe_text {
    const char* data; /* followed by a zero byte */
    uint32_t size;
    /* Small, and equal for equal text within a run, so it can index a cache. It differs from run to run: keep it out of
     * output. 0 for text that lives only as long as its batch. */
    uint32_t id;
} npupipe_text;

enum npupipe_metric_style {
    NPUPIPE_METRIC_REAL = 0,   /* printed with one to three decimals: 0.0, 747.02 */
    NPUPIPE_METRIC_COUNT = 1,  /* a whole number */
    NPUPIPE_METRIC_PERCENT = 2 /* printed with three decimals: 75.930 */
};

/* One PMU column. Fixed. */
typedef struct npupipe_metric {
    const npupipe_text* name; /* the vendor's header, such as "aic_mac_time(us)" */
    uint32_t style;
} npupipe_metric;

#define NPUPIPE_MAX_COUNTERS 10

enum npupipe_capture_flag {
    NPUPIPE_CAPTURE_TORCH = 1 << 0,    /* it lies in a folder of torch_npu's */
    NPUPIPE_CAPTURE_STEPS = 1 << 1,    /* the framework has marked steps */
    NPUPIPE_CAPTURE_THINNED = 1 << 2,  /* a filter leaves out tasks between those that it keeps */
    NPUPIPE_CAPTURE_IMPORTED = 1 << 3, /* it was read from another program's output, which `form` names */
    NPUPIPE_CAPTURE_GPU = 1 << 4,      /* its devices are GPUs */
    /* The next six flags say what a profile in this form cannot tell. */
    NPUPIPE_CAPTURE_NO_LAUNCHES = 1 << 5,   /* when the host launched each task */
    NPUPIPE_CAPTURE_NO_HOST_CALLS = 1 << 6, /* which API calls the host made */
    NPUPIPE_CAPTURE_NO_TIMELINE = 1 << 7,   /* when tasks ran. Their durations are true, but their starts are made up */
    NPUPIPE_CAPTURE_NO_SHAPES = 1 << 8,     /* the inputs and outputs of operators */
    NPUPIPE_CAPTURE_NO_COUNTERS = 1 << 9,   /* PMU values */
    NPUPIPE_CAPTURE_NO_TASKS = 1 << 10,     /* which kernels ran. It has only totals, and perhaps collectives */
    /* torch_npu recorded its task queue. */
    NPUPIPE_CAPTURE_TASK_QUEUE = 1 << 11,
    /* Its chip has no mixed kernels and no sub-tasks, and the vendor's tables have no columns for them. */
    NPUPIPE_CAPTURE_NO_CONTEXTS = 1 << 12
};

/* The frequency of a device's AI cores from some time on. Fixed. */
typedef struct npupipe_frequency {
    int64_t time_ns;
    uint32_t device;
    uint32_t mhz;
} npupipe_frequency;

/* What was profiled. It comes before the tasks and spans of its capture. Other sources than captures have none. */
typedef struct npupipe_capture {
    const npupipe_text* chip; /* such as "910B" (910_93 too), "310B", "950" or a GPU's name; null if unknown */
    int64_t start_ns;         /* when collection began on the host */
    uint32_t process;
    uint32_t rank;  /* or NPUPIPE_NONE */
    uint32_t level; /* 0: names only. 1: operator details too */
    uint32_t device_count;
    const uint32_t* devices;
    const npupipe_metric* metrics; /* the columns of npupipe_task.metrics; none before `pmu_decode` */
    uint32_t metric_count;
    uint16_t cube_events[NPUPIPE_MAX_COUNTERS]; /* the event that each counter counts; 0 for none */
    uint16_t vector_events[NPUPIPE_MAX_COUNTERS];
    uint32_t flags;
    int64_t end_ns; /* when collection ended on the host; 0 if it was killed, or is still going on */
    const npupipe_text* host_name;
    const npupipe_text* host_uid;
    /* Device by device: at the start of its collection, at each change, and at the end. Only a 910B's or 310B's capture
     * on disk has them. */
    const npupipe_frequency* frequencies;
    uint32_t frequency_count;
    const npupipe_text* form;   /* what was read, such as "kernel_details.csv"; null for a raw capture */
    const npupipe_text* filter; /* what a filter kept, in words, such as "steps 2-3"; null without a filter */
} npupipe_capture;

#define NPUPIPE_MAX_RANK 8

/* An operator's input or output. Fixed. */
typedef struct npupipe_tensor {
    const npupipe_text* data_type; /* such as "FLOAT16" */
    const npupipe_text* format;    /* such as "ND" */
    uint32_t is_output;
    uint32_t rank; /* 0 for a scalar */
    uint32_t shape[NPUPIPE_MAX_RANK];
} npupipe_tensor;

/* The raw PMU counters of one kind of core, summed over the cores that ran the task. Fixed. */
typedef struct npupipe_counters {
    uint64_t cycles;
    uint64_t values[NPUPIPE_MAX_COUNTERS];
    int64_t elapsed_ns; /* from the first of those cores' start to the last one's end */
    uint32_t records;   /* how many device records were summed; 0 if this kind of core reported nothing */
    uint32_t is_main;   /* 0 for the helping cores of a mixed kernel */
} npupipe_counters;

/* The blocks of one kind of core, as far as each wrote a record of its own. Fixed. */
typedef struct npupipe_blocks {
    uint64_t count;
    uint64_t cycles;      /* of all of them */
    uint64_t most_cycles; /* of the slowest */
} npupipe_blocks;

typedef struct npupipe_pmu {
    npupipe_counters cube;
    npupipe_counters vector;
    uint32_t frequency_mhz; /* of the cores, when the task ended */
    uint32_t overflowed;
    npupipe_blocks cube_blocks;
    npupipe_blocks vector_blocks;
} npupipe_pmu;

/* Of a communication operator, or of one of its tasks. What the capture does not say is null, 0 or NPUPIPE_NONE. */
typedef struct npupipe_communication {
    const npupipe_text* name; /* such as "hcom_allReduce_" for an operator, and "Notify_Wait" for a task */
    const npupipe_text* group;
    const npupipe_text* data_type;
    const npupipe_text* algorithm; /* an operator's, like `elements` */
    uint64_t elements;
    const npupipe_text* link; /* a task's, like all that follow */
    const npupipe_text* transport;
    uint64_t bytes;
    uint32_t local_rank;
    uint32_t remote_rank;
    uint32_t rank_count;
    uint32_t plane;
    uint32_t is_master; /* an operator lasts as long as its master tasks */
    uint32_t relay;     /* an operator's, like `retry`: 1 if it had to */
    uint32_t retry;
    const npupipe_text* rdma_type; /* a task's, like all that follow. Such as "RDMA_SEND_PAYLOAD" */
    uint64_t notify_id;
    double estimated_us; /* how long HCCL expected it to take */
    uint64_t group_hash; /* of an operator too: the number that stands for `group` in a raw capture */
} npupipe_communication;

/* What PyTorch was doing when it launched a task. */
typedef struct npupipe_framework {
    const npupipe_text* op_name; /* the innermost operator, such as "aten::matmul" */
    const npupipe_text* input_shapes;
    const npupipe_text* call_stack;
    int64_t step_start_ns; /* on the host. In a capture without steps, the start of its first operator */
    int64_t step_end_ns;
    uint32_t step; /* or NPUPIPE_NONE */
    /* The thread that asked for the task, and when. With a task queue, another thread launches it later. */
    uint32_t call_thread;
    int64_t call_ns; /* 0 if unknown */
    /* The innermost operator, range or step around that moment: its span's correlation id, and its start. Both are 0 if
     * it is unknown. The span may come before or after the task. */
    uint64_t op_id;
    int64_t op_start_ns;
} npupipe_framework;

enum npupipe_task_flag {
    /* A mixed or FFTS+ task gives several records: the outer one, and a sub-task for each context. Exactly one record
     * of every task is primary: its sub-task of context 0, or else the outer one. These are task_time.csv's rows. */
    NPUPIPE_TASK_PRIMARY = 1 << 0,
    /* Has an operator that op_summary.csv lists. */
    NPUPIPE_TASK_OPERATOR = 1 << 1,
    /* Ran on an XPU. `device` then numbers the XPUs, apart from the NPUs. */
    NPUPIPE_TASK_XPU = 1 << 2,
    /* The operator reported its details, so the next two flags mean something. */
    NPUPIPE_TASK_DETAILED = 1 << 3,
    NPUPIPE_TASK_DYNAMIC = 1 << 4, /* its shapes are dynamic, not static */
    NPUPIPE_TASK_HF32 = 1 << 5,    /* it may compute in HF32 */
    /* No task of the device, but one run of a whole communication operator. It has no stream and no task id, and shares
     * its correlation id and replay with its tasks. */
    NPUPIPE_TASK_COLLECTIVE = 1 << 6,
    /* Its PMU values cannot be true. They are printed, but no verdict uses them. */
    NPUPIPE_TASK_COUNTERS_DOUBTED = 1 << 7,
    /* An AI CPU kernel on a stream that a communication group keeps for such kernels. It does not count as computing.
     */
    NPUPIPE_TASK_DRIVES_COMMUNICATION = 1 << 8
};

/* One run of a task on a device, with what the host said of it. */
typedef struct npupipe_task {
    int64_t start_ns;
    int64_t end_ns;
    int64_t launch_ns; /* on the host's clock; 0 without a launch record */
    /* How far the device's clock is estimated to be ahead of the host's. Start and end are the vendor's; less this,
     * they are on the host's clock, where no task starts before its launch, nor overlaps one that it follows on its
     * stream. */
    int64_t clock_offset_ns;
    uint64_t correlation_id; /* that of the span which launched it; 0 for none */
    const npupipe_text* kernel_name;
    const npupipe_text* type;        /* never null: core_type, host_type or device_type, the first that tells */
    const npupipe_text* host_type;   /* the runtime's, such as "KERNEL_AIVEC" */
    const npupipe_text* device_type; /* the device log's, such as "AI_CORE" */
    const npupipe_text* op_name;
    const npupipe_text* op_type;
    const npupipe_text* core_type; /* the operator's, such as "AI_VECTOR_CORE" */
    const npupipe_tensor* tensors;
    const npupipe_pmu* pmu;
    const double* metrics; /* null, or a value for each of the capture's metrics; NaN where there is none */
    const npupipe_communication* communication;
    const npupipe_framework* framework;
    uint32_t flags;
    uint32_t device;
    uint32_t stream;
    uint32_t task_id;
    uint32_t context; /* NPUPIPE_NONE unless this is a sub-task */
    uint32_t thread;  /* that launched it, or NPUPIPE_NONE */
    uint32_t model;   /* or NPUPIPE_NONE */
    uint32_t replay;  /* which run of its graph, from 1; 0 outside a graph */
    uint32_t block_count;
    uint32_t mix_block_count;
    uint32_t tensor_count;
    /* After a filter, for a task with an operator: the end of the device's previous such task, which may have been left
     * out. Otherwise 0. */
    int64_t previous_end_ns;
    const npupipe_text* attributes; /* the operator's, as one text; null unless they were recorded */
    /* Of a copy whose call was recorded: such as "host to device", and its size. Otherwise null and 0. */
    const npupipe_text* copy_direction;
    uint64_t copy_bytes;
} npupipe_task;

/* What torch_npu recorded with a framework span. Fields that do not apply to the span's level are 0. */
typedef struct npupipe_framework_detail {
    /* Of an operator, a range or a step. Each is a list with ';' between its items, and may be empty. */
    const npupipe_text* input_types;
    const npupipe_text* input_shapes;
    const npupipe_text* call_stack;
    const npupipe_text* module_hierarchy;
    const npupipe_text* extra_arguments; /* what PyTorch's with_flops records */
    /* The correlation ids of the "launch" spans of level "node" that were made for it, and not for an operator inside
     * it. If the capture has a task queue, only those that passed through it. */
    const uint64_t* launches;
    int64_t sequence;        /* a forward operator shares it with its backward one. Negative if it has none */
    uint64_t forward_thread; /* PyTorch's own number for the thread of the forward operator; 0 unless it is backward */
    /* The figures of its row in the table operator_details. */
    int64_t host_self_ns;
    int64_t device_self_ns;
    int64_t device_total_ns;
    int64_t ai_core_self_ns;
    int64_t ai_core_total_ns;
    /* An enqueue shares it with its dequeue. A Python frame's is unique on its thread, from 0. */
    uint64_t id;
    uint64_t parent_id; /* of the Python frame that called this one; 0 too if none did */
    uint32_t launch_count;
    uint32_t process;
    uint32_t module; /* of the frame of an nn.Module: which one of its class, from 0. Else NPUPIPE_NONE */
} npupipe_framework_detail;

/* A stretch of time on a host thread, such as an API call. The spans of a thread come in order of end.
 *
 * Framework spans have these levels: "torch" for an operator, "range" for a record_function range, "step" for a
 * ProfilerStep, "queue" for an enqueue or a dequeue, "python" for a Python frame and "gc" for a garbage collection.
 * Their order of end holds among the first four, and for each of the last two. */
typedef struct npupipe_span {
    int64_t start_ns;
    int64_t end_ns;
    uint64_t correlation_id;   /* unique in the run, from 1 */
    const npupipe_text* name;  /* never null, such as "aclrtMemcpy" */
    const npupipe_text* level; /* never null: "acl", "model", "node", "communication", "runtime", ... */
    const npupipe_text* item;  /* what it worked on, such as the operator that a "launch" launched */
    uint32_t thread;
    uint32_t model; /* at level "model"; else NPUPIPE_NONE */
    /* Only a framework span of a raw capture has it. */
    const npupipe_framework_detail* detail;
    uint32_t type; /* the vendor's number for an API call in a raw capture; else 0 */
} npupipe_span;

enum npupipe_core_type {
    NPUPIPE_CORE_AIV = 0,
    NPUPIPE_CORE_AIC = 1,
    NPUPIPE_CORE_AI_CPU = 2,
    NPUPIPE_CORE_HUB = 3, /* no core: the task only passes dependencies on */
    NPUPIPE_CORE_OTHER = 4
};

enum npupipe_core_task_flag {
    /* It has a run on a core. Any other is a hub, or its entry was lost: it takes no time, at the moment when it was
     * ready. */
    NPUPIPE_CORE_TASK_TIMED = 1 << 0,
    /* Its dependencies are known, so `ready_ns`, `schedule_wait_ns`, `leaf_hash` and `successors` mean something. */
    NPUPIPE_CORE_TASK_LINKED = 1 << 1,
    NPUPIPE_CORE_TASK_CRITICAL = 1 << 2, /* it is on its round's critical path */
    /* It is from a capture. The times of any other count from the start of the device's counter, not the Unix epoch. */
    NPUPIPE_CORE_TASK_ANCHORED = 1 << 3
};

/* A core task is about to set an event between cube and vector cores, or to wait for one. Fixed. */
typedef struct npupipe_sync {
    int64_t time_ns;
    uint32_t index; /* among its task's sets, or among its waits */
    uint32_t is_wait;
} npupipe_sync;

/* A leaf task inside a PyPTO operator. A device's come round by round, and each round's in order of start. */
typedef struct npupipe_core_task {
    int64_t start_ns;
    int64_t end_ns;
    int64_t ready_ns;         /* when its last predecessor ended, or else its round's first task started */
    int64_t wait_ns;          /* for which its core was idle before it, since the round's first task started */
    int64_t schedule_wait_ns; /* the part of that in which it was ready. For the rest it waited for predecessors */
    int64_t sync_wait_ns;     /* at most this much of its own time went to waiting for events */
    uint64_t id;              /* unique among those of its source, from 1 */
    uint64_t leaf_hash;
    const uint64_t* successors;           /* the ids of the tasks that wait for it. They all come later */
    const npupipe_sync* syncs;            /* in order of time */
    const npupipe_counters* counters;     /* or null */
    const npupipe_metric* metric_columns; /* none before `pmu_decode`. Their names have ids */
    const double* metrics;                /* null, or a value for each column; NaN where there is none */
    uint32_t flags;
    uint32_t device;
    uint32_t core; /* the index of its core's buffer, or NPUPIPE_NONE */
    uint32_t core_type;
    uint32_t round;       /* which launch of the operator, from 0 */
    uint32_t device_task; /* PyPTO's seqNo */
    uint32_t task_id;     /* unique within the device task */
    uint32_t leaf;        /* the index of its leaf function, or NPUPIPE_NONE */
    uint32_t wrap;        /* PyPTO's wrapId, or NPUPIPE_NONE */
    uint32_t successor_count;
    uint32_t sync_count;
    uint32_t metric_count;
} npupipe_core_task;

enum npupipe_severity {
    NPUPIPE_SKIPPED = 0, /* left out by design. Only the ledger counts these */
    NPUPIPE_DOUBTED = 1, /* worth a look, but nothing is known to be missing */
    NPUPIPE_LOST = 2     /* the result is incomplete */
};

/* Records that were lost or are in doubt. */
typedef struct npupipe_loss {
    int64_t start_ns; /* roughly when the first and the last of them happened; 0 if unknown */
    int64_t end_ns;
    uint64_t count;
    const npupipe_text* reason;  /* its key in the ledger, such as "end_missing" */
    const npupipe_text* summary; /* words that follow the count, such as "tasks have no end record" */
    const npupipe_text* advice;
    const npupipe_text* detail; /* such as the damaged file */
    uint32_t severity;
    uint32_t device; /* or NPUPIPE_NONE */
} npupipe_loss;

enum npupipe_cell_type {
    NPUPIPE_CELL_EMPTY = 0,
    NPUPIPE_CELL_TEXT = 1,
    NPUPIPE_CELL_INTEGER = 2,
    NPUPIPE_CELL_REAL = 3,
    NPUPIPE_CELL_DURATION = 4, /* `integer` ns, whatever the unit of its column */
    NPUPIPE_CELL_INSTANT = 5   /* `integer` ns since the Unix epoch */
};

/* Fixed. */
typedef struct npupipe_cell {
    uint32_t type;
    union {
        const npupipe_text* text;
        int64_t integer;
        double real;
    } value;
} npupipe_cell;

enum npupipe_column_flag {
    NPUPIPE_COLUMN_ZERO_IS_NONE = 1 << 0 /* an instant of 0 is no time, and the vendor prints it as "0" */
};

/* The precision of real numbers that are printed with all their digits. */
#define NPUPIPE_EXACT UINT32_MAX

/* The declaration of a table's column. Only `when_empty` may be null. Fixed. */
typedef struct npupipe_column {
    const char* id;     /* lower-case letters, digits and underscores, such as "total_time_ns"; unique in its table */
    const char* header; /* in a CSV file, such as "Total Time(us)" */
    const char* unit;   /* in a CSV file, such as "us", "%" or "KB"; empty for none */
    const char* help;
    const char* when_empty; /* the word that the vendor prints in an empty cell, such as "host" */
    uint32_t type;          /* each cell has this npupipe_cell_type, or is empty */
    uint32_t precision;     /* the most decimals in a CSV file, or NPUPIPE_EXACT */
    uint32_t flags;
    uint32_t reserved; /* 0 */
} npupipe_column;

/* Rows of a table. Further records of the same name and columns append to it. A table may have no rows at all. */
typedef struct npupipe_table {
    const npupipe_text* name;           /* lower-case letters, digits and underscores */
    const npupipe_text* const* columns; /* their headers */
    const npupipe_cell* cells;          /* row after row */
    uint32_t column_count;
    uint32_t row_count;
    const npupipe_column* declared; /* one for each column */
    const char* help;               /* a sentence on what its rows are */
} npupipe_table;

/* Records of one kind. */
typedef struct npupipe_batch {
    uint32_t size;
    uint32_t kind;
    uint32_t stride; /* bytes from one record to the next */
    uint32_t count;
    const void* data;
} npupipe_batch;

/* ---- Options ---- */

enum npupipe_option_type {
    NPUPIPE_OPTION_BOOL = 0,     /* `integer` is 0 or 1 */
    NPUPIPE_OPTION_INTEGER = 1,  /* `integer` */
    NPUPIPE_OPTION_REAL = 2,     /* `real` */
    NPUPIPE_OPTION_DURATION = 3, /* `integer` ns; written with a unit, as in 250us or 1.5s */
    NPUPIPE_OPTION_TEXT = 4,     /* `text` */
    NPUPIPE_OPTION_LIST = 5      /* `text`: some of the option's choices, joined by '|' */
};

enum npupipe_option_flag {
    NPUPIPE_OPTION_REQUIRED = 1 << 0, /* it has no default */
    NPUPIPE_OPTION_BOUNDED = 1 << 1   /* it must lie from `least` to `most` */
};

/* Fixed. */
typedef struct npupipe_value {
    int64_t integer;
    double real;
    const char* text;
} npupipe_value;

typedef struct npupipe_option {
    uint32_t size;
    uint32_t type;
    const char* name; /* "a.b" is written `a: {b: ...}` in a pipeline file */
    const char* help;
    const char* choices; /* null, or the texts that are valid, joined by '|' */
    npupipe_value preset;
    npupipe_value least;
    npupipe_value most;
    uint32_t flags;
    uint32_t reserved; /* 0 */
} npupipe_option;

/* ---- Sinks ---- */

enum npupipe_ending {
    NPUPIPE_ENDED = 0,    /* the input came to its end */
    NPUPIPE_CUT_SHORT = 1 /* the run was interrupted, or failed upstream: do not let the output look finished */
};

/* A piece of a sink's work that runs on another thread. Either function may be null, and returns as the sink's do.
 * The batch during which it was started is valid until it has been delivered. Fixed. */
typedef struct npupipe_job {
    const char* (*work)(void* data);    /* at the same time as the sink's calls, and as any other job */
    const char* (*deliver)(void* data); /* after its work, and after the delivery of the job that was started before */
    void* data;
} npupipe_job;

/* At most this many of a sink's jobs are unfinished, the one that it is about to start included. */
#define NPUPIPE_MAX_JOBS 8

/* The run's threads, as one sink may use them from its own calls. It is valid until the sink is destroyed. Each
 * function returns null, or the message of the first job that failed. No job runs after that, nor during `destroy`. */
typedef struct npupipe_threads {
    uint32_t size;
    uint32_t reserved; /* 0 */
    void* context;
    const char* (*start)(void* context, const npupipe_job* job);
    const char* (*wait)(void* context); /* returns when every job has been delivered */
} npupipe_threads;

/* Each function returns null, or a message that fails the run. npupipe copies the message before the thread makes
 * another call. After a failure only `destroy` is called; after a failed `create`, nothing. */
typedef struct npupipe_sink_type {
    uint32_t size;
    uint32_t kinds; /* bit 1 << kind for each kind that it wants */
    const char* name;
    const char* help;
    const npupipe_option* const* options;
    uint32_t option_count;
    /* `values` holds a checked value for each option, in order, and is valid during the call. */
    const char* (*create)(const npupipe_value* values, void** sink);
    const char* (*consume)(void* sink, const npupipe_batch* batch);
    /* Optional. The embedding program asked that all records so far take effect. */
    const char* (*flush)(void* sink);
    /* Optional. There are no more records. Not called when a stop runs past its deadline. */
    const char* (*finish)(void* sink, uint32_t ending);
    void (*destroy)(void* sink);
    /* Optional. The files that it may write into the folder of its option `dir`, joined by '|'. "{table}" in a name
     * stands for the name of any table that it gets. The sink then writes each file as NAME.partial, and may keep a
     * NAME.partial-journal beside it. npupipe creates and locks the folder, checks that no file is in the way, gives
     * the files their names when the run has succeeded, and lists them in the folder's manifest. */
    const char* output_files;
    /* Optional. It is called in place of `create`, for a sink that starts jobs. */
    const char* (*create_with_threads)(const npupipe_value* values, const npupipe_threads* threads, void** sink);
} npupipe_sink_type;

typedef struct npupipe_plugin {
    uint32_t size;
    uint32_t abi_version; /* NPUPIPE_ABI_VERSION */
    const npupipe_sink_type* const* sinks;
    uint32_t sink_count;
    uint32_t reserved; /* 0 */
} npupipe_plugin;

/* The one symbol that a plugin exports. Its result must stay valid while the plugin is loaded. */
NPUPIPE_EXPORT const npupipe_plugin* npupipe_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
