#include "traces/gpu_events.hpp"

#include <algorithm>

#include "text/small_json.hpp"
#include "traces/event_values.hpp"
#include "traces/kernel_names.hpp"

namespace npupipe::imports {
namespace {

/// The product of a list such as "[17888, 1, 1]".
std::uint32_t blocks_in(std::string_view grid) {
    if (grid.size() < 2) return 0;
    std::uint64_t blocks = 1;
    for (grid = grid.substr(1, grid.size() - 2); !grid.empty();) {
        std::string_view extent = text::cut(grid, ',');
        extent.remove_prefix(std::min(extent.find_first_not_of(" \t\r\n"), extent.size()));
        const auto count = text::number<std::uint32_t>(extent.substr(0, extent.find_first_of(" \t\r\n")));
        blocks = std::min<std::uint64_t>(blocks * count.value_or(0), UINT32_MAX);
    }
    return static_cast<std::uint32_t>(blocks);
}

bool is_nccl_kernel(std::string_view function) { return function.starts_with("nccl") || function.starts_with("rccl"); }

/// "nccl_AllReduce" for "ncclDevKernel_AllReduce_Sum_f32_RING_LL". Newer versions of PyTorch say the operation too.
std::string collective_of(std::string_view function, std::string_view stated) {
    text::cut(function, '_');
    const std::string_view in_name = text::cut(function, '_');
    const bool is_telling = !in_name.empty() && in_name != "Generic";
    return "nccl_" + std::string{!stated.empty() ? stated : is_telling ? in_name : "collective"};
}

/// A launch hands its kernel over at once, unless the call is long. It then first loads the kernel, or waits for room.
std::int64_t delaying_time(const TraceEvent& call) {
    constexpr std::int64_t long_call_ns = 200'000;
    return call.duration_ns > long_call_ns && call.name.find("Launch") != std::string_view::npos ? call.duration_ns : 0;
}

}  // namespace

bool GpuEvents::add_range(const TraceEvent& event) {
    const std::string_view category = event.category;
    if (category == "kernel" || category == "Kernel") {
        add_kernel(event);
    } else if (category == "gpu_memset" || category == "Memset") {
        // It runs on the GPU's cores, as the kernel MemSet does on an NPU's.
        npupipe_task task = task_of(event);
        task.op_name = staging_.names(event.name);
        task.op_type = staging_.names("Memset");
        task.core_type = fill_;
        task.flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_OPERATOR;
        add_task(event, task);
    } else if (category == "gpu_memcpy" || category == "Memcpy") {
        npupipe_task task = task_of(event);
        task.op_name = staging_.names(event.name);
        task.host_type = copy_;
        task.flags = NPUPIPE_TASK_PRIMARY;
        add_task(event, task);
    } else if (category.ends_with("_runtime") || category.ends_with("_driver") || category == "Runtime") {
        const std::uint64_t id = correlation_from(event["correlation"]);
        staging_.add_call(range_of(event), runtime_, staging_.names(event.name), nullptr, id);
        if (id != 0) staging_.launches.add({id_of_call(id), {event.time_ns, event.thread}, delaying_time(event)});
    } else {
        return false;
    }
    return true;
}

void GpuEvents::add_kernel(const TraceEvent& event) {
    NameCache& names = staging_.names;
    npupipe_task task = task_of(event);
    task.op_name = names(event.name);
    Name& type = types_[task.op_name];
    if (type == nullptr) type = names(kernel_type(event.name));
    task.op_type = type;
    const std::string_view function = core::view(type);
    task.core_type = kernel_;
    task.block_count = blocks_in(event["grid"]);
    task.flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_OPERATOR;
    npupipe_communication communication = blank_communication;
    if (is_nccl_kernel(function)) {
        communication.name = task.op_type = names(collective_of(function, event["Collective name"]));
        communication.group = names.optional(event["Process Group Name"]);
        communication.data_type = names.optional(event["dtype"]);
        communication.elements = text::number<std::uint64_t>(event["In msg nelems"]).value_or(0);
        communication.rank_count = id_from(event["Group size"]);
        task.communication = &communication;
        task.core_type = names("COMMUNICATION");
        task.flags |= NPUPIPE_TASK_COLLECTIVE;
    }
    add_task(event, task);
}

void GpuEvents::add_task(const TraceEvent& event, npupipe_task task) {
    const std::uint32_t device = id_from(event["device"]);
    const std::uint32_t stream = id_from(event["stream"]);
    task.device = device != NPUPIPE_NONE ? device : event.process;
    task.stream = stream != NPUPIPE_NONE ? stream : event.thread;
    task.task_id = id_from(event["correlation"]);
    task.correlation_id = correlation_from(event["correlation"]);
    if (task.device >= max_devices) return staging_.account.note(core::reason::record_corrupt);
    staging_.facts.capture.flags |= NPUPIPE_CAPTURE_GPU;
    const TaskRef ref = staging_.add_task(task);
    if (task.correlation_id != 0) staging_.requests.add({id_of_call(task.correlation_id), ref});
}

bool GpuEvents::add_instant(const TraceEvent& event) {
    constexpr std::string_view on_cpu = "0";
    const std::uint32_t device = id_from(event["Device Id"]);
    if (event.name != "[memory]" || event["Device Type"] == on_cpu || device >= max_devices) return false;
    const auto bytes = [&](std::string_view key) {
        return std::max<std::int64_t>(text::number<std::int64_t>(event[key]).value_or(-1), -1);
    };
    staging_.memory_use.add(
        {{event.time_ns, device}, staging_.names("PyTorch"), bytes("Total Allocated"), bytes("Total Reserved")});
    return true;
}

void GpuEvents::finish(std::string_view properties) {
    const SmallJson json{properties};
    Facts& facts = staging_.facts;
    facts.base_ns = json.number("/baseTimeNanoseconds", max_time_ns).value_or(0);
    facts.capture.rank = json.id("/distributedInfo/rank").value_or(facts.capture.rank);
    std::uint32_t& ranks = facts.settings.layout.ranks;
    ranks = static_cast<std::uint32_t>(json.number("/distributedInfo/world_size", 1 << 20).value_or(ranks));
    if (const std::string_view host = json.text("/host_name"); !host.empty())
        facts.capture.host_name = staging_.names(host);

    const std::string_view chip = json.text("/deviceProperties/0/name");
    const bool has_tasks = !facts.task_owners.empty();
    // A trace of Kineto's may be of the CPU alone, and is then no NPU's either.
    const bool is_kinetos = !chip.empty() || json.id("/schemaVersion") || json.id("/distributedInfo/rank");
    if (is_kinetos && !has_tasks) facts.capture.flags |= NPUPIPE_CAPTURE_GPU;
    if ((facts.capture.flags & NPUPIPE_CAPTURE_GPU) != 0)
        facts.capture.chip = staging_.names(!chip.empty() ? chip : has_tasks ? "GPU" : "CPU");
}

}  // namespace npupipe::imports
