#include "staging/task_store.hpp"

#include <cstring>

namespace npupipe::imports {
namespace {

/// Opens a task's details. Its communication, tensors, metrics and own name follow, in that order.
struct DetailsHead {
    std::uint32_t block_count;
    std::uint32_t mix_block_count;
    std::uint32_t communication_count;
    std::uint32_t tensor_count;
    std::uint32_t metric_count;
    std::uint32_t name_bytes;

    bool operator==(const DetailsHead&) const = default;
};
static_assert(sizeof(DetailsHead) % 8 == 0);

template <class Item>
void put_items(std::string& bytes, const Item* items, std::size_t count) {
    if (count > 0) bytes.append(reinterpret_cast<const char*>(items), count * sizeof(Item));
}

template <class Item>
const Item* take_items(const char*& next, std::size_t count) {
    const char* const first = next;
    next += count * sizeof(Item);
    return count == 0 ? nullptr : reinterpret_cast<const Item*>(first);
}

}  // namespace

StagedTask TaskStore::store(const npupipe_task& task, std::size_t metric_count) {
    const bool has_own_name = task.op_name != nullptr && task.op_name->id == 0;
    const DetailsHead head{task.block_count,
                           task.mix_block_count,
                           task.communication != nullptr ? 1U : 0U,
                           task.tensor_count,
                           task.metrics != nullptr ? static_cast<std::uint32_t>(metric_count) : 0,
                           has_own_name ? task.op_name->size : 0};
    Blob details{};
    if (head != DetailsHead{}) {
        bytes_.clear();
        put_items(bytes_, &head, 1);
        put_items(bytes_, task.communication, head.communication_count);
        put_items(bytes_, task.tensors, head.tensor_count);
        put_items(bytes_, task.metrics, head.metric_count);
        if (has_own_name) bytes_ += core::view(task.op_name);
        details = head.metric_count > 0 ? details_.add(bytes_) : details_.add_repeated(bytes_);
    }
    return {.start_ns = task.start_ns,
            .end_ns = task.end_ns,
            .serial = serial_++,
            .correlation_id = task.correlation_id,
            .op_name = has_own_name ? nullptr : task.op_name,
            .op_type = task.op_type,
            .core_type = task.core_type,
            .host_type = task.host_type,
            .device_type = task.device_type,
            .details = details,
            .flags = task.flags,
            .owner = task.device,
            .stream = task.stream,
            .task_id = task.task_id,
            .context = task.context,
            .model = task.model,
            .step = task.framework != nullptr ? task.framework->step : NPUPIPE_NONE};
}

npupipe_task TaskStore::load(const StagedTask& staged, core::Arena& arena) {
    npupipe_task task{.start_ns = staged.start_ns,
                      .end_ns = staged.end_ns,
                      .correlation_id = staged.correlation_id,
                      .host_type = staged.host_type,
                      .device_type = staged.device_type,
                      .op_name = staged.op_name,
                      .op_type = staged.op_type,
                      .core_type = staged.core_type,
                      .flags = staged.flags,
                      .device = staged.owner,
                      .stream = staged.stream,
                      .task_id = staged.task_id,
                      .context = staged.context,
                      .thread = NPUPIPE_NONE,
                      .model = staged.model};
    if (staged.details.size == 0) return task;

    char* const bytes = arena.allocate<char>(staged.details.size).data();
    details_.read(staged.details, bytes);
    const char* next = bytes;
    const DetailsHead head = *take_items<DetailsHead>(next, 1);
    task.block_count = head.block_count;
    task.mix_block_count = head.mix_block_count;
    task.communication = take_items<npupipe_communication>(next, head.communication_count);
    task.tensors = take_items<npupipe_tensor>(next, head.tensor_count);
    task.tensor_count = head.tensor_count;
    task.metrics = take_items<double>(next, head.metric_count);
    if (head.name_bytes > 0) task.op_name = arena.text({next, head.name_bytes});
    return task;
}

}  // namespace npupipe::imports
