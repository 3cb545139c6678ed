#include "sqlite/tasks.hpp"

#include "sqlite/enumerations.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace npupipe::sqlite {
namespace {

/// The runtime's type, unless that says nothing of the task.
const npupipe_text* type_of(Task task) {
    const npupipe_task& raw = task.raw();
    const npupipe_text* host_type = host_type_of(task);
    if (host_type != nullptr && to_string_view(host_type) != "FFTS_PLUS") return host_type;
    return raw.device_type != nullptr ? raw.device_type : raw.type;
}

}  // namespace

Tasks::Tasks(Database& database, Strings& strings, const Session& session)
    : database_{database},
      strings_{strings},
      session_{session},
      rows_{database, "TASK", 11, {}},
      add_step_{database.with_temporary("steps (id INTEGER PRIMARY KEY, start, stop)"),
                "INSERT OR IGNORE INTO steps VALUES (?, ?, ?)"},
      operators_{database, strings, session.release()},
      metrics_{database, strings},
      communication_{database, strings, session},
      copies_{database, "MEMCPY_INFO", 3},
      overlap_rows_{database, "OVERLAP_ANALYSIS", 5, {.key = 0}},
      overlap_{[this](std::uint32_t device, OverlapStretches::Type type, std::int64_t start_ns, std::int64_t end_ns) {
          overlap_rows_.add({{}, device, start_ns, end_ns, static_cast<int>(type)});
      }} {}

void Tasks::add(Task task) {
    if (!session_.has(NPUPIPE_CAPTURE_NO_TIMELINE)) return add_rows(task);
    // The schema has no column for a duration. A start of 0 keeps it, and cannot pass for a time.
    npupipe_task from_zero = task.raw();
    from_zero.end_ns -= std::exchange(from_zero.start_ns, 0);
    add_rows(Task{from_zero});
}

/// `next_id_`, unless it shares the id of an earlier run.
std::int64_t Tasks::id_of(const npupipe_task& task) {
    if (task.replay == 0 || task.launch_ns == 0 || !session_.is_strict()) return next_id_;
    if (graph_ids_.size() == max_graph_tasks) graph_ids_.clear();
    return graph_ids_.try_emplace({task.device, task.stream, task.task_id, task.context, task.launch_ns}, next_id_)
        .first->second;
}

void Tasks::add_rows(Task task) {
    if (task.has(NPUPIPE_TASK_XPU)) return;  // their devices are numbered apart, and would pass for NPUs
    const npupipe_task& raw = task.raw();
    if (raw.framework != nullptr) add_step(*raw.framework);
    // Where tasks are missing, their time would pass for free time.
    constexpr std::array gaps{NPUPIPE_CAPTURE_NO_TIMELINE, NPUPIPE_CAPTURE_NO_TASKS, NPUPIPE_CAPTURE_THINNED};
    if (session_.release() == Release::latest &&
        std::none_of(gaps.begin(), gaps.end(), [this](auto flag) { return session_.has(flag); }))
        overlap_.add(task);
    // On a GPU a collective is a kernel too.
    const bool is_collective = task.has(NPUPIPE_TASK_COLLECTIVE);
    if (is_collective) communication_.add_operator(task);
    if (is_collective && !task.has(NPUPIPE_TASK_PRIMARY)) return;

    const std::int64_t id = id_of(raw);
    const bool is_first_run = id == next_id_;
    if (is_first_run) ++next_id_;
    // The vendor ties a task that the AI CPU launched to its operator only in COMMUNICATION_TASK_INFO.
    const bool is_driven = raw.communication != nullptr && raw.host_type == nullptr && raw.device_type != nullptr &&
                           !session_.has(NPUPIPE_CAPTURE_IMPORTED);
    const std::uint64_t call = raw.correlation_id != 0 && !is_driven ? raw.correlation_id : UINT64_MAX;
    const bool hides_model = session_.is_strict() && is_outer(task) && host_type_of(task) == nullptr;
    rows_.add({raw.start_ns, raw.end_ns, raw.device, call, id, session_.process(), strings_.id_of(type_of(task)),
               raw.context, raw.stream, raw.task_id, hides_model ? NPUPIPE_NONE : raw.model});
    if (is_collective) return;
    if (is_first_run) operators_.add(task, id);
    if (is_first_run && raw.copy_direction != nullptr)
        copies_.add({id, raw.copy_bytes, copy_operations.id_of(raw.copy_direction)});
    metrics_.add(task, id);
    communication_.add_task(task, id);
}

void Tasks::add_step(const npupipe_framework& framework) {
    if (framework.step == NPUPIPE_NONE || framework.step == last_step_ || framework.step_start_ns == 0) return;
    last_step_ = framework.step;
    add_step(framework.step, framework.step_start_ns, framework.step_end_ns);
}

void Tasks::flush() {
    rows_.flush();
    // Only now, since a table that is written in bulk can have no index.
    database_.execute("CREATE INDEX IF NOT EXISTS TaskIndex ON TASK (startNs,globalTaskId)");
    operators_.flush();
    metrics_.flush();
    copies_.flush();
    overlap_rows_.flush();
}

void Tasks::finish() {
    overlap_.finish();
    flush();
    communication_.finish();
    database_.execute("INSERT INTO STEP_TIME SELECT * FROM steps");
}

}  // namespace npupipe::sqlite
