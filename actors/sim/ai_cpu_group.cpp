#include "sim/ai_cpu_group.hpp"

#include <algorithm>

#include "sim/launch.hpp"
#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

namespace ai_cpu_type = wire::ai_cpu_type;

constexpr Transfer tells{name::notify_record};
constexpr Transfer listens{name::notify_wait};
/// The AI CPU makes a task in this time, and hands them all to the device at the end of `filling_time`.
constexpr Time making_time = 100ns;
constexpr Time filling_time = 8us;
constexpr std::uint8_t half_precision = 3;

const Name& kernel_name_of(const Name& type) {
    if (type.hash == name::all_reduce.hash) return name::all_reduce_on_ai_cpu;
    return type.hash == name::all_gather.hash ? name::all_gather_on_ai_cpu : name::receive_on_ai_cpu;
}

const Operation& layer_kernel(const Catalog& catalog, Kind kind) {
    const std::vector<Operation>& layer = catalog.layer();
    return *std::find_if(layer.begin(), layer.end(), [&](const Operation& each) { return each.kind == kind; });
}

std::uint16_t low_half(std::uint32_t id) { return static_cast<std::uint16_t>(id); }

}  // namespace

AiCpuGroup::AiCpuGroup(HostThread& thread, const Place& place, bool is_for_mc2)
    : thread_{thread},
      place_{place},
      is_for_mc2_{is_for_mc2},
      set_up_stream_{&thread.device.create_stream()},
      kernel_stream_{is_for_mc2 ? set_up_stream_ : &thread.device.create_stream()},
      main_{&thread.device.create_stream(static_cast<std::uint32_t>(thread.runtime.scenario.first_task_id))},
      side_{&thread.device.create_stream()},
      condition_{Kind::stream_active, {0, 0, "C_CORE_SQE"}, 20, {}, {}, 10us} {
    // HCCL keeps this record until profiling starts. The main stream comes last.
    const Type& type = type::group_streams;
    const wire::GroupStreams record{{wire::host_magic, type.level, type.number, process_id, 64,
                                     host_clock(thread.runtime.scenario).ticks(thread.now())},
                                    place.group.hash,
                                    place.rank_count,
                                    place.rank,
                                    thread.rank(),
                                    set_up_stream_->id(),
                                    2,
                                    {side_->id(), main_->id()}};
    thread.runtime.outboxes[{wire::Feed::group_streams, false}].put(wire::bytes_of(record));
}

const Operation& AiCpuGroup::kernel_named(const Name& name) {
    const bool computes = name.hash == name::mc2.hash;
    const auto [found, is_new] =
        kernels_.try_emplace(name.hash, layer_kernel(thread_.runtime.catalog, computes ? Kind::cube : Kind::ai_cpu));
    Operation& kernel = found->second;
    if (!is_new) return kernel;
    kernel.op_name = kernel.op_type = name;
    if (!kernel.kernel_name.text.empty()) kernel.kernel_name = computes ? name : name::ai_cpu_server;
    if (computes) return kernel;
    constexpr std::uint32_t communication = 9;  // the tables call it AI_CPU
    if (!is_for_mc2_) kernel.core.number = communication;
    kernel.acl_api = {};
    kernel.blocks = 0;
    kernel.tensors.clear();
    return kernel;
}

/// Without a launch record, a task goes by the type in the device's log.
const Operation& AiCpuGroup::as_driven(const Operation& operation) {
    if (&operation == &condition_) return condition_;
    Operation& driven = driven_.try_emplace(&operation, operation).first->second;
    driven.task_type.name = operation.kind == Kind::copy          ? "SDMA_SQE"
                            : operation.kind == Kind::notify_wait ? "NOTIFY_WAIT_SQE"
                                                                  : "NOTIFY_RECORD_SQE";
    return driven;
}

std::vector<Call> AiCpuGroup::collective(const Name& type, std::vector<Task> tasks, Stream* const& stream,
                                         const std::shared_ptr<CallRecords>& records) {
    const Catalog& catalog = thread_.runtime.catalog;
    const std::uint64_t index = tasks.front().index;
    const auto begun = std::make_shared<Gate>();
    const auto ended = std::make_shared<Gate>();
    const Task wait{.operation = &catalog[Kind::notify_wait], .transfer = &listens, .index = index};
    const Task record{.operation = &catalog[Kind::notify_record], .transfer = &tells, .index = index};
    tasks.insert(tasks.begin(), wait)->awaits = begun;
    tasks.emplace_back(record).opens = ended;

    std::vector<Call> calls;
    const auto launch = [&](Task task, Stream* const& on) {
        task.call = records;
        ++records->open_calls;
        calls.emplace_back(Launch{thread_, on, std::move(task)});
    };
    const auto launch_kernel = [&](const Name& name, Stream* const& on, std::function<void(const Task&)> fills) {
        Task kernel{.operation = &kernel_named(name), .description = Description::node};
        kernel.fills_streams = std::make_shared<std::function<void(const Task&)>>(std::move(fills));
        launch(std::move(kernel), on);
    };
    if (!std::exchange(is_set_up_, true)) launch_kernel(name::ai_cpu_set_up, set_up_stream_, [](const Task&) {});
    Task start = record;
    start.opens = begun;
    launch(std::move(start), stream);
    launch_kernel(kernel_name_of(type), kernel_stream_, [this, tasks](const Task& kernel) { fill(kernel, tasks); });
    Task finish = wait;
    finish.awaits = ended;
    launch(std::move(finish), stream);
    return calls;
}

/// The AI CPU's kernel starts when the stream has come to the operator. Both kernels last until the all-reduce is over.
void AiCpuGroup::plan_mc2(std::vector<Task> tasks, Stream* const& stream) {
    const auto over = std::make_shared<Gate>(Gate{3});
    tasks.insert(tasks.begin(), Task{.operation = &condition_, .transfer = &listens});
    tasks.push_back({.operation = &condition_, .opens = over, .transfer = &tells});

    Task server{.operation = &kernel_named(name::mc2_on_ai_cpu), .description = Description::node, .meets_last = over};
    server.fills_streams = std::make_shared<std::function<void(const Task&)>>([this, tasks](const Task& kernel) {
        fill(kernel, tasks);
        report_turns(kernel);
    });
    thread_.plan_event(stream, kernel_stream_);
    thread_.plan([this] {
        if (thread_.torch) thread_.torch->begin_launch(kernel_named(name::mc2), thread_.now());
        return returned();
    });
    thread_.plan(Launch{thread_, kernel_stream_, std::move(server)});
    thread_.plan(Launch{thread_,
                        stream,
                        {.operation = &kernel_named(name::mc2), .description = Description::node, .meets_last = over}});
    thread_.plan([this] {
        if (thread_.torch) thread_.torch->end_launch(thread_.now());
        return returned();
    });
}

template <class Record>
Record AiCpuGroup::start_record(std::uint32_t type, Time now) const {
    constexpr std::uint32_t payload_bytes = sizeof(Record) - sizeof(wire::Header);
    return {
        .header = {wire::host_magic, wire::ai_cpu_level, type, 1, payload_bytes, thread_.device.clock().ticks(now)}};
}

void AiCpuGroup::put(wire::Bytes record) {
    thread_.runtime.outboxes[{wire::Feed::ai_cpu, false, thread_.device.number()}].put(record);
}

void AiCpuGroup::fill(const Task& kernel, std::vector<Task> tasks) {
    const Scenario::Faults& faults = thread_.runtime.scenario.faults;
    Time now = thread_.now();
    std::vector<std::pair<Task, Time>> made;
    for (Task& task : tasks) {
        now += 2 * making_time;
        task.operation = &as_driven(*task.operation);
        task.call = kernel.call;
        task.launched = kernel.launched;
        task.index = 0;  // the host's own tasks say how long the collective lasts
        Stream& stream = number(task, now - making_time);
        // Its operator depends on many records, of the host and of other tasks.
        task.touched |= faults.drop + faults.duplicate + faults.late + faults.corrupt > 0;
        if (stream.idle()) task.held_back = filling_time;
        if (!is_for_mc2_ && made.empty()) report_bound(kernel, task, wire::AiCpuBound::first, now - making_time / 2);
        made.emplace_back(task, now);
        stream.enqueue(task);
    }
    if (!is_for_mc2_) report_bound(kernel, tasks.back(), wire::AiCpuBound::last, now + making_time);
    if (thread_.runtime.scenario.level > 0) report_transfers(made);
    if (!is_for_mc2_) report_collective(kernel, now + 2 * making_time);
}

Stream& AiCpuGroup::number(Task& task, Time now) {
    Stream& stream = task.transfer->is_master ? *main_ : *side_;
    if (stream.owes_flip()) {
        Task flip{&thread_.runtime.catalog[Kind::flip]};
        stream.number(flip);
        auto record = start_record<wire::AiCpuFlip>(ai_cpu_type::flip, now);
        record.stream = flip.stream;
        record.task = low_half(flip.id);
        record.flip_number = flip.flip_number;
        put(wire::bytes_of(record));
        stream.enqueue(std::move(flip));
    }
    stream.number(task);
    return stream;
}

void AiCpuGroup::report_bound(const Task& kernel, const Task& task, std::uint16_t which, Time now) {
    auto record = start_record<wire::AiCpuBound>(ai_cpu_type::bound, now);
    record.kernel_stream = kernel.stream;
    record.kernel_task = low_half(kernel.id);
    record.stream = task.stream;
    record.task = low_half(task.id);
    record.which = which;
    put(wire::bytes_of(record));
}

/// Two in a record, and the main stream's first.
void AiCpuGroup::report_transfers(const std::vector<std::pair<Task, Time>>& made) {
    constexpr std::uint8_t reserved = 255;
    constexpr std::uint8_t hccs = 1;
    for (const Stream* stream : {main_, side_}) {
        std::vector<wire::AiCpuTransfer> transfers;
        for (const auto& [task, time] : made) {
            if (task.stream != stream->id()) continue;
            transfers.push_back({.name = task.transfer->name.hash,
                                 .group = place_.group.hash,
                                 .local_rank = place_.rank,
                                 .remote_rank = (place_.rank + 1) % place_.rank_count,
                                 .rank_count = place_.rank_count,
                                 .time = thread_.device.clock().ticks(time),
                                 .bytes = task.transfer->bytes,
                                 .task = task.id,
                                 .stream = task.stream,
                                 .data_type = half_precision,
                                 .link = hccs,
                                 .rdma_type = reserved});
        }
        for (std::size_t i = 0; i < transfers.size(); i += 2) {
            auto record = start_record<wire::AiCpuTransfers>(ai_cpu_type::transfers, 0ns);
            record.header.time = 0;
            record.transfers = {transfers[i], i + 1 < transfers.size() ? transfers[i + 1] : wire::AiCpuTransfer{}};
            put(wire::bytes_of(record));
        }
    }
}

void AiCpuGroup::report_collective(const Task& kernel, Time now) {
    auto record = start_record<wire::AiCpuCollective>(ai_cpu_type::collective, now);
    record.data_type = half_precision;
    record.algorithm = name::mesh.hash;
    record.count = 1 << 20;
    record.group = place_.group.hash;
    record.rank_count = place_.rank_count;
    record.kernel_stream = kernel.stream;
    record.kernel_task = kernel.id;
    put(wire::bytes_of(record));
}

/// One turn of each kind, with phases of 1 us.
void AiCpuGroup::report_turns(const Task& kernel) {
    if (thread_.runtime.scenario.level == 0) return;
    Time now = thread_.now();
    const auto report = [&](auto record) {
        for (std::uint64_t& time : record.times) time = thread_.device.clock().ticks(now += 1us);
        record.device = kernel.device;
        record.stream = kernel.stream;
        record.task = low_half(kernel.id);
        record.turns = 1;
        put(wire::bytes_of(record));
    };
    report(start_record<wire::CommunicationTurn>(ai_cpu_type::communication_turn, now));
    report(start_record<wire::ComputeTurn>(ai_cpu_type::compute_turn, now));
}

}  // namespace npupipe::sim
