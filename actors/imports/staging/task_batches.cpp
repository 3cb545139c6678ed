#include "staging/task_batches.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace npupipe::imports {
namespace {

/// A batch grows to four times these sizes, rather than end between two tasks of equal start.
constexpr std::size_t batch_tasks = 1024;
constexpr std::size_t batch_bytes = 512 << 10;
constexpr std::size_t max_remembered = 1 << 19;

/// The order does not depend on that of the file, which may have been sorted anew. A collective precedes its tasks.
bool starts_before(const npupipe_task& a, const npupipe_task& b) {
    if (a.start_ns != b.start_ns) return a.start_ns < b.start_ns;
    const auto rest = [](const npupipe_task& task) {
        return std::tuple{task.device,
                          (task.flags & NPUPIPE_TASK_COLLECTIVE) == 0,
                          task.stream,
                          task.task_id,
                          task.context + 1,
                          task.end_ns,
                          core::view(task.op_name)};
    };
    return rest(a) < rest(b);
}

/// The bytes that a task's details take, as far as they can be many.
std::size_t weight_of(const npupipe_task& task) {
    const std::size_t stack = task.framework == nullptr ? 0 : core::view(task.framework->call_stack).size();
    const std::size_t shapes = task.framework == nullptr ? 0 : core::view(task.framework->input_shapes).size();
    return task.tensor_count * sizeof(npupipe_tensor) + stack + shapes;
}

npupipe_task copy_of(npupipe_task task, std::size_t metric_count, core::Arena& arena) {
    const auto own = [&](Name text) { return text == nullptr || text->id != 0 ? text : arena.text(core::view(text)); };
    task.op_name = own(task.op_name);
    task.tensors = arena.copy<npupipe_tensor>({task.tensors, task.tensor_count});
    if (task.metrics != nullptr) task.metrics = arena.copy<double>({task.metrics, metric_count});
    if (task.communication != nullptr) task.communication = arena.copy<npupipe_communication>({task.communication, 1});
    if (task.framework != nullptr) {
        auto* framework = arena.copy<npupipe_framework>({task.framework, 1});
        framework->input_shapes = own(framework->input_shapes);
        framework->call_stack = own(framework->call_stack);
        task.framework = framework;
    }
    return task;
}

}  // namespace

TaskBatches::TaskBatches(std::unique_ptr<TaskStream> tasks, Staging& staging, core::BatchPool& pool)
    : tasks_{std::move(tasks)},
      staging_{staging},
      pool_{pool},
      next_{pool.make<npupipe_task>()},
      unknown_type_{staging.names("KERNEL")} {}

core::BatchRef TaskBatches::next() {
    core::BatchRef batch = std::exchange(next_, pool_.make<npupipe_task>());
    std::size_t bytes = 0;
    for (npupipe_task task{}; tasks_->next(task, batch->arena());) {
        const bool is_tie = batch->size() > 0 && batch->records<npupipe_task>().back().start_ns == task.start_ns;
        const std::size_t room = is_tie && staging_.facts.has_timeline ? 4 : 1;
        const bool is_full = batch->size() >= room * batch_tasks || bytes >= room * batch_bytes;
        if (is_repeated(task)) {
            staging_.account.note(core::reason::collective_repeated);
            bytes += sizeof task;
        } else if (is_full && batch->size() > 0) {
            next_->append(copy_of(task, staging_.facts.metrics.size(), next_->arena()));
            break;
        } else {
            batch->append(task);
            bytes += weight_of(task);
        }
    }

    const std::span<npupipe_task> tasks = batch->records<npupipe_task>();
    if (staging_.facts.has_timeline && !std::is_sorted(tasks.begin(), tasks.end(), starts_before)) {
        std::stable_sort(tasks.begin(), tasks.end(), starts_before);
    }
    for (npupipe_task& task : tasks) complete(task);
    return batch;
}

bool TaskBatches::is_repeated(const npupipe_task& task) {
    if ((task.flags & NPUPIPE_TASK_COLLECTIVE) == 0) return false;
    const bool has_moved_on = staging_.facts.has_timeline && task.start_ns != collectives_start_ns_;
    if (has_moved_on || collectives_.size() == max_remembered) collectives_.clear();
    collectives_start_ns_ = task.start_ns;
    std::size_t hash = TextHash{}(core::view(task.op_name));
    boost::hash_combine(hash, std::tuple{task.start_ns, task.end_ns, task.device, task.stream});
    return !collectives_.insert(hash).second;
}

void TaskBatches::complete(npupipe_task& task) {
    const Facts& facts = staging_.facts;
    const std::int64_t duration_ns = task.end_ns - task.start_ns;
    task.start_ns = facts.has_timeline ? task.start_ns + facts.base_ns : made_up_ns_;
    task.end_ns = task.start_ns + duration_ns;
    made_up_ns_ = std::min(task.end_ns, max_time_ns);
    if (task.launch_ns != 0) task.launch_ns += facts.base_ns;
    for (const Name type : {task.core_type, task.host_type, task.device_type, unknown_type_}) {
        if (task.type == nullptr) task.type = type;
    }
    if ((task.flags & NPUPIPE_TASK_PRIMARY) != 0) ++primary_count_;
    if (task.replay == 0) return;

    const std::string_view name = core::view(task.op_name);
    const bool is_collective = (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0;
    const std::uint64_t id =
        is_collective ? TextHash{}(name.substr(0, name.rfind('_'))) : std::uint64_t{task.task_id} << 32U | task.context;
    if (runs_.size() == max_remembered) runs_.clear();
    task.replay = ++runs_[{task.device, task.model, task.stream, id}];
}

}  // namespace npupipe::imports
