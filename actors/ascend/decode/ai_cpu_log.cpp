#include "decode/ai_cpu_log.hpp"

#include <algorithm>
#include <utility>

#include "decode/transfer_facts.hpp"
#include "wire/ai_cpu_records.hpp"
#include "wire/core_records.hpp"
#include "wire/device_table_records.hpp"
#include "wire/enumerations.hpp"

namespace npupipe::actors {
namespace {

namespace ai_cpu_type = wire::ai_cpu_type;

constexpr std::array<std::string_view, 6> communication_phases{"StartServer", "TaskWaitRequest", "TaskOrchestration",
                                                               "TaskLaunch",  "TaskExecute",     "Finalize"};
constexpr std::array<std::string_view, 2> compute_phases{"WaitCompute", "Compute"};

Ticks time_of_ai_cpu(const std::byte* record) {
    const auto header = wire::read<wire::Header>(record);
    const std::byte* const payload = record + sizeof header;
    switch (header.type) {
        case ai_cpu_type::kernel_run:
            return wire::read<Ticks>(record + offsetof(wire::AiCpuInfo, end));
        case ai_cpu_type::transfers:
            return wire::read<Ticks>(payload + offsetof(wire::AiCpuTransfer, time));
        case ai_cpu_type::communication_turn:
        case ai_cpu_type::compute_turn:
            return wire::read<Ticks>(payload);
        default:
            return Ticks{header.time};
    }
}

/// Kernels are reported as they end. Only communication needs a wide window, which takes 5 MiB: a batch describes up
/// to 2,048 tasks on each of a group's streams, one stream after another.
std::size_t window_after_ai_cpu(const std::byte* record) {
    return wire::read<wire::Header>(record).type == ai_cpu_type::kernel_run ? 0 : 1 << 14;
}

/// Garbage wraps around, and never overflows.
std::int64_t ns_between(std::uint64_t from_us, std::uint64_t to_us) {
    return static_cast<std::int64_t>((to_us - from_us) * 1000);
}

}  // namespace

RecordFormat AiCpuLog::format() {
    return {.size = sizeof(wire::AiCpuInfo),
            .magic_mask = 0xFFFF,
            .magic = wire::host_magic,
            .time_of = time_of_ai_cpu,
            .is_foreign = [](const std::byte* record) { return wire::read<wire::CoreReport>(record).is_pypto(); },
            .window_after = window_after_ai_cpu};
}

RecordFormat AiCpuLog::short_format() {
    return {sizeof(wire::ShortAiCpuInfo), offsetof(wire::ShortAiCpuInfo, end), 0xFFFF'FFFF,
            wire::host_magic | at_offset(2, wire::ShortAiCpuInfo::kernel_tag)};
}

void AiCpuLog::decode_short(const RecordStream& stream, wire::Bytes records) {
    Work work{stream, wire::IdEncoding::plain, outlet_.pool().make<AiCpuRun>()};
    for (std::size_t at = 0; at < records.size(); at += sizeof(wire::ShortAiCpuInfo)) {
        const auto raw = wire::read<wire::ShortAiCpuInfo>(&records[at]);
        add_run(raw, {raw.task_id, static_cast<std::uint16_t>(raw.stream & 0x7FFU)}, work);
    }
    outlet_.emit(std::move(work.runs));
}

void AiCpuLog::decode(const RecordStream& stream, wire::Bytes records, wire::IdEncoding encoding) {
    auto& pool = outlet_.pool();
    Work work{stream, encoding, pool.make<AiCpuRun>(), pool.make<AiCpuReport>(), pool.make<Mc2Phase>()};
    for (std::size_t at = 0; at < records.size(); at += sizeof(wire::AiCpuInfo)) decode_record(&records[at], work);
    for (core::BatchRef* batch : {&work.runs, &work.reports, &work.phases}) outlet_.emit(std::move(*batch));
}

void AiCpuLog::decode_record(const std::byte* record, Work& work) {
    const std::uint32_t type = wire::read<wire::Header>(record).type;
    if (type == ai_cpu_type::kernel_run) return decode_run(record, work);
    // There the log names no streams, and the AI CPU numbers its tasks in a way of its own.
    if (work.encoding == wire::IdEncoding::process_wide) return leave_unread(work);
    switch (type) {
        case ai_cpu_type::communication_turn:
            return decode_turn(record, communication_phases, work);
        case ai_cpu_type::compute_turn:
            return decode_turn(record, compute_phases, work);
        case ai_cpu_type::collective:
            return decode_collective(record, work);
        case ai_cpu_type::bound:
            return decode_bound(record, work);
        case ai_cpu_type::transfers:
            return decode_transfers(record, work);
        case ai_cpu_type::flip:  // the order of a stream's tasks shows a wrap
            return outlet_.account().drop(core::reason::record_unused);
        default:
            return leave_unread(work);
    }
}

void AiCpuLog::leave_unread(const Work& work) {
    outlet_.account().drop(core::reason::record_unused);
    if (std::exchange(has_unread_records_, true)) return;
    outlet_.account().note(core::reason::file_not_read, 1,
                           {device_.id, 0, work.stream.name() + ", but for its kernels"});
}

void AiCpuLog::drop_corrupt(const Work& work) {
    outlet_.account().drop(core::reason::record_corrupt, 1, {device_.id, 0, work.stream.name() + " holds garbage"});
}

void AiCpuLog::decode_run(const std::byte* record, Work& work) {
    const auto raw = wire::read<wire::AiCpuInfo>(record);
    // On 950 it holds only the low half of the task's id.
    const bool has_stream = work.encoding != wire::IdEncoding::process_wide;
    add_run(raw,
            has_stream ? work.key(raw.stream_word, raw.task_word) : wire::TaskKey{raw.task_word, wire::unknown_stream},
            work);
}

template <class Run>
void AiCpuLog::add_run(const Run& raw, wire::TaskKey key, Work& work) {
    const TickClock& clock = device_.clock;
    const auto is_plausible = [&](auto... ticks) { return (clock.is_plausible(Ticks{ticks}) && ...); };
    const auto ns = [&](std::uint64_t ticks) { return clock.unix_ns(Ticks{ticks}); };
    if (!is_plausible(raw.start, raw.submitted, raw.returned)) return drop_corrupt(work);
    if (raw.end == 0 || ns(raw.start) < device_.start_ns) return outlet_.account().drop(core::reason::before_start);
    work.runs->append(AiCpuRun{
        .at = {ns(raw.start), device_.id},
        .task = {key.id, key.stream},
        .compute_ns = ns_between(raw.compute_start_us, raw.copy_start_us),
        .copy_ns = ns_between(raw.copy_start_us, raw.copy_end_us),
        .task_ns = ns(raw.end) - ns(raw.start),
        .dispatch_ns = ns_between(0, raw.dispatch_us),
        .total_ns = ns(raw.returned) - ns(raw.submitted),
    });
}

/// The host describes the collective too. But only the AI CPU knows whether it had to relay or to retry.
void AiCpuLog::decode_collective(const std::byte* record, Work& work) {
    const auto raw = wire::read<wire::AiCpuCollective>(record);
    AiCpuReport& report = work.reports->append(AiCpuReport{Ticks{raw.header.time}, AiCpuReport::What::collective,
                                                           device(), work.key(raw.kernel_stream, raw.kernel_task)});
    report.info.facts.relay = raw.flags & 1U;
    report.info.facts.retry = raw.flags >> 1U & 1U;
}

void AiCpuLog::decode_bound(const std::byte* record, Work& work) {
    const auto raw = wire::read<wire::AiCpuBound>(record);
    if (raw.which > wire::AiCpuBound::last) return drop_corrupt(work);
    using What = AiCpuReport::What;
    work.reports->append(
        AiCpuReport{Ticks{raw.header.time}, raw.which == wire::AiCpuBound::first ? What::first_task : What::last_task,
                    device(), work.key(raw.kernel_stream, raw.kernel_task), work.key(raw.stream, raw.task)});
}

void AiCpuLog::decode_transfers(const std::byte* record, Work& work) {
    if (!std::exchange(has_read_names_, true)) names_.update();
    const std::size_t before = work.reports->size();
    for (const wire::AiCpuTransfer& raw : wire::read<wire::AiCpuTransfers>(record).transfers) {
        if (raw.group == 0) continue;
        // Both get the record's time, so that the reports stay in order.
        work.reports->append(AiCpuReport{time_of_ai_cpu(record),
                                         AiCpuReport::What::transfer,
                                         device(),
                                         {},
                                         work.key(raw.stream, raw.task),
                                         transfer_of(raw, names_)});
    }
    const std::size_t count = work.reports->size() - before;
    if (count == 0) return outlet_.account().drop(core::reason::record_unused);
    outlet_.account().created += count - 1;
}

template <std::size_t Phases>
void AiCpuLog::decode_turn(const std::byte* record, const std::array<std::string_view, Phases>& phases, Work& work) {
    const auto raw = wire::read<wire::Mc2Turn<Phases>>(record);
    const wire::TaskKey key = work.key(raw.stream, raw.task);
    const TickClock& clock = device_.clock;
    const std::size_t before = work.phases->size();
    for (std::size_t i = 0; i < Phases; ++i) {
        // A turn that is not the first or the last may lack some of its times.
        const Ticks start{raw.times[i]};
        const Ticks end{raw.times[i + 1]};
        if (start == Ticks{0} || end < start || !clock.is_plausible(start) || !clock.is_plausible(end)) continue;
        work.phases->append(Mc2Phase{{clock.unix_ns(start), device_.id},
                                     {key.id, key.stream},
                                     outlet_.names().intern(phases[i]),
                                     raw.turn,
                                     clock.unix_ns(end) - clock.unix_ns(start)});
    }
    const std::size_t count = work.phases->size() - before;
    if (count == 0) return drop_corrupt(work);
    outlet_.account().created += count - 1;
}

}  // namespace npupipe::actors
