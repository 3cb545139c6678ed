#include "traces/npu_events.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "staging/operator_text.hpp"
#include "text/decimal.hpp"
#include "traces/event_values.hpp"

namespace npupipe::imports {
namespace {

constexpr std::size_t max_processes = 4096;

bool is_core_type(std::string_view type) {
    return type.starts_with("AI_") || type.starts_with("MIX_") || type == "COMMUNICATION" || type == "DVPP";
}

/// A task is named after its operator if it has one, and otherwise after its type.
bool names_a_type(std::string_view name, std::string_view type) {
    if (name == type || name.starts_with("KERNEL_") || name == "MemcopyAsync") return true;
    if (type.starts_with("KERNEL_") || is_core_type(type)) return false;
    const bool is_in_capitals =
        name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
    return is_in_capitals && (name.find('_') != std::string_view::npos || name == "NOP" || name == "MAINTENANCE");
}

/// Some ids of flows take more than 64 bits.
LaunchId id_of_flow(std::string_view text) {
    __uint128_t id = 0;
    for (const char letter : text) id = id * 10 + static_cast<unsigned char>(letter - '0');
    return {static_cast<std::int64_t>(id >> 64U), static_cast<std::int64_t>(id)};
}

/// The unit in the key of a counter's value, such as "Read(MB/s)" or "KB".
std::string_view unit_in(std::string_view key) {
    const std::size_t open = key.find('(');
    if (open != std::string_view::npos && key.ends_with(')')) return key.substr(open + 1, key.size() - open - 2);
    return key == "KB" || key == "MB" || key == "MHz" || key == "mV" ? key : "";
}

}  // namespace

bool NpuEvents::add_range(const TraceEvent& event) {
    if (event.arguments.empty() && !is_collective_name(event.name)) return false;
    if (const std::string_view type = event["Task Type"]; !type.empty()) {
        add_task(event, type);
    } else if (const std::string_view level = event["level"]; !level.empty() || !event["Mode"].empty()) {
        add_call(event, level.empty() ? "acl" : level);
    } else if (!event["task type"].empty()) {
        add_transfer(event);
    } else if (!event["alg_type"].empty() || is_collective_name(event.name)) {
        add_collective(event);
    } else if (!event["Iteration End"].empty()) {
        add_iteration(event);
    } else if (const std::string_view kind = event["event_type"]; !kind.empty()) {
        add_message(event, kind);
    } else {
        return false;
    }
    return true;
}

void NpuEvents::add_task(const TraceEvent& event, std::string_view type) {
    npupipe_task task = task_of(event);
    task.stream = id_from(event["Physic Stream Id"]);
    if (task.stream == NPUPIPE_NONE) task.stream = id_from(event["Stream Id"]);
    if (task.stream == NPUPIPE_NONE) task.stream = event.thread;
    task.task_id = id_from(event["Task Id"]);
    task.context = id_from(event["Subtask Id"]);
    task.model = id_from(event["Model Id"]);
    task.flags = task.context == NPUPIPE_NONE || task.context == 0 ? std::uint32_t{NPUPIPE_TASK_PRIMARY} : 0;

    const bool says_nothing = type == "Other" || type == "other" || type == "UNKNOWN" || type == "N/A";
    const Name known_type = says_nothing ? nullptr : names_(type);
    npupipe_communication communication = blank_communication;
    if (names_a_type(event.name, type)) {
        task.host_type = names_(event.name == "MemcopyAsync" ? "MEMCPY_ASYNC" : event.name);
        task.device_type = known_type;
    } else {
        task.flags |= NPUPIPE_TASK_OPERATOR;
        task.op_name = communication.name = names_(event.name);
        (type.starts_with("KERNEL_") ? task.host_type : task.core_type) = known_type;
        if (is_communication_kernel(event.name)) task.communication = &communication;
    }
    stage(event, task);
    // No flow leads to the task that starts a graph.
    if (event.name == "MODEL_EXECUTE" && task.correlation_id != 0) {
        staging_.requests.add({id_of_call(task.correlation_id), latest_.task});
    }
}

void NpuEvents::add_collective(const TraceEvent& event) {
    npupipe_task task = task_of(event);
    task.model = id_from(event["model id"]);
    npupipe_communication communication = blank_communication;
    communication.data_type = names_.optional(event["data_type"]);
    communication.algorithm = names_.optional(event["alg_type"]);
    communication.elements = text::number<std::uint64_t>(event["count"]).value_or(0);
    communication.rank_count = id_from(event["rank_size"]);
    const std::string_view name = event.name.substr(0, NameCache::max_name_bytes);
    const npupipe_text own{name.data(), static_cast<std::uint32_t>(name.size()), 0};
    make_collective(task, own, communication, staging_.facts, names_);
    stage(event, task);
}

void NpuEvents::stage(const TraceEvent& event, npupipe_task& task) {
    task.device = process(event.process).owner;
    task.correlation_id = correlation_from(event["connection_id"]);
    latest_ = {staging_.add_task(task), event.process, event.thread};
}

void NpuEvents::add_transfer(const TraceEvent& event) {
    const auto known = [&](std::string_view key) {
        return event[key] == "INVALID_TYPE" ? nullptr : names_.optional(event[key]);
    };
    npupipe_communication communication = blank_communication;
    communication.name = names_(event.name);
    communication.data_type = known("data type");
    communication.link = known("link type");
    communication.transport = known("transport type");
    communication.bytes = text::number<std::uint64_t>(event["size(Byte)"]).value_or(0);
    communication.local_rank = id_from(event["src rank"]);
    communication.remote_rank = id_from(event["dst rank"]);
    npupipe_task task = task_of(event);
    task.communication = &communication;
    task.device = process(event.process).owner;
    task.stream = id_from(event["stream id"]);
    task.task_id = id_from(event["task id"]);
    task.context = id_from(event["context id"]);
    staging_.transfers.add(staging_.task_store.store(task, 0));
}

void NpuEvents::add_call(const TraceEvent& event, std::string_view level) {
    if (event.time_ns == 0) return;  // releases of 2024 list calls that never began
    const std::string_view name = event.name.substr(event.name.find('@') + 1);
    const std::string_view item = event["item_id"];
    // The item of a communication call is its name, and that of a launch is its operator.
    const Name launched = level == "node" && item != "0" ? names_.optional(item) : nullptr;
    const std::uint64_t id = correlation_from(event["connection_id"]);
    staging_.add_call(range_of(event), names_(level == "hccl" ? "communication" : level), names_(name), launched, id);
    if (id == 0) return;
    const Moment start{event.time_ns, event.thread};
    if (name.find("Execute") != std::string_view::npos) staging_.launches.add({id_of_call(id), start});
    if (level == "node") staging_.launches.add({id_of_kernel_launch(id), start, event.duration_ns});
}

void NpuEvents::add_iteration(const TraceEvent& event) {
    const std::uint32_t owner = process(event.process).owner;
    staging_.facts.task_owners.insert(owner);
    const auto add = [&](std::int64_t time_ns, actors::Mark what) {
        if (time_ns < event.time_ns || time_ns > event.time_ns + event.duration_ns) return;
        staging_.marks.add({{time_ns, owner}, id_from(event["Iteration ID"]), event.thread, 0, what});
    };
    const auto time_of = [&](std::string_view key) {
        return read_decimal(event[key]).value_or(Decimal{}).scaled(3).value_or(0);
    };
    add(event.time_ns, actors::Mark::model_start);
    add(time_of("FP Start"), actors::Mark::forward_start);
    add(time_of("BP End"), actors::Mark::backward_end);
    add(event.time_ns + event.duration_ns, actors::Mark::model_end);
}

void NpuEvents::add_message(const TraceEvent& event, std::string_view type) {
    constexpr std::array<std::string_view, 4> types{"marker", "push/pop", "start/end", "marker_ex"};
    const auto number = static_cast<std::uint32_t>(std::find(types.begin(), types.end(), type) - types.begin());
    staging_.add_message(range_of(event), event.name, event["domain"], number % types.size());
}

bool NpuEvents::add_flow(const TraceEvent& event) {
    if (event.category != "HostToDevice") return false;
    const LaunchId id = id_of_flow(event.id);
    if (event.phase == 's') {
        staging_.launches.add({id, {event.time_ns, event.thread}});
    } else if (event.time_ns == latest_.task.start_ns && event.process == latest_.process &&
               event.thread == latest_.thread) {
        staging_.requests.add({id, latest_.task});
    } else {
        staging_.flow_ends.add({id, event.time_ns, process(event.process).owner, event.thread});
    }
    return true;
}

bool NpuEvents::add_counter(const TraceEvent& event) {
    const std::string_view instance = event["acc_id"];
    const bool has_several = event.arguments.size() > (instance.empty() ? 1U : 2U);
    const std::uint32_t owner = process(event.process).owner;
    for (const EventArgument& argument : event.arguments) {
        const std::optional<Decimal> number = read_decimal(argument.value);
        if (!number || argument.key == "acc_id" || !std::isfinite(number->real())) continue;
        text_ = event.name;
        if (!instance.empty()) text_.append(" ").append(instance);
        if (has_several) text_.append("/").append(argument.key.substr(0, argument.key.find('(')));
        const Name unit = names_.optional(unit_in(argument.key));
        staging_.counters.add({{event.time_ns, owner}, nullptr, names_(text_), unit, number->real()});
        if (event.name == "AI Core Freq") {
            const std::int64_t mhz = std::clamp<std::int64_t>(number->scaled(0).value_or(0), 0, UINT32_MAX);
            staging_.add_frequency({event.time_ns, owner, static_cast<std::uint32_t>(mhz)});
        }
    }
    return true;
}

void NpuEvents::add_metadata(const TraceEvent& event) {
    constexpr std::string_view iterations = "Step Trace(Model ID:";
    std::map<std::uint64_t, std::uint32_t>& models = staging_.facts.model_of_thread;
    if (std::string_view name = event["name"]; name.starts_with(iterations) && models.size() < max_processes) {
        name.remove_prefix(iterations.size());
        models[event.thread] = id_from(text::cut(name, ')'));
    }
    if (!event.name.starts_with("process_")) return;
    Process& described = process(event.process);
    if (event.name == "process_name") described.name = names_.optional(event["name"]);
    if (event.name == "process_labels") described.label = event["labels"].substr(0, 64);
    if (event.name == "process_sort_index") described.sort_index = id_from(event["sort_index"]);
}

NpuEvents::Process& NpuEvents::process(std::uint32_t id) {
    if (processes_.size() > max_processes) throw std::length_error("it has more than 4096 processes");
    return processes_.try_emplace(id, Process{max_devices + static_cast<std::uint32_t>(processes_.size())})
        .first->second;
}

void NpuEvents::finish() {
    Facts& facts = staging_.facts;
    for (const auto& [id, described] : processes_) {
        if (described.name != nullptr) facts.process_names[described.owner] = described.name;
        // Without a number in the label, the device is in the id. That was its last two digits until 2024, and has
        // since been its last five bits, which follow the five of the sort index.
        const std::string_view label = described.label;
        std::uint32_t device =
            label.starts_with("NPU ") || label.starts_with("GPU ") ? id_from(label.substr(4)) : NPUPIPE_NONE;
        const bool is_in_bits = described.sort_index == NPUPIPE_NONE || described.sort_index == (id >> 5U) % 32;
        if (device >= max_devices) device = is_in_bits ? id % 32 : id % 100;
        const bool is_host = label == "CPU" && !facts.task_owners.contains(described.owner);
        facts.device_of_process[described.owner] = is_host ? NPUPIPE_NONE : device;
        if (label.starts_with("NPU") && is_in_bits && facts.capture.process == 0) facts.capture.process = id >> 10U;
    }
}

}  // namespace npupipe::imports
