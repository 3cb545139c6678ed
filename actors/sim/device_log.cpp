#include "sim/device_log.hpp"

#include "sim/metadata.hpp"
#include "wire/ai_cpu_records.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::sim {
namespace {

using wire::bytes_of;
using wire::IdEncoding;

constexpr unsigned ffts_type_shift = 13;

struct IdWords {
    unsigned stream;
    unsigned task;
};

/// Tasks with contexts have their two words partly exchanged, and a flag bit says how.
IdWords id_words(const Task& task, IdEncoding encoding) {
    if (encoding == IdEncoding::process_wide) return {task.id & 0xFFFFU, task.id >> 16U};

    const Operation& operation = *task.operation;
    const auto exchange = [&](unsigned flag, unsigned bits) {
        return IdWords{flag | (task.stream & ~bits) | (task.id & bits), (task.id & ~bits) | (task.stream & bits)};
    };
    // The top bit of an event record looks like the expanded encoding's flag, and is none.
    if (operation.kind == Kind::event_record) return exchange(0x8000, 0);
    if (operation.contexts > 0)
        return encoding == IdEncoding::expanded ? exchange(0x8000, 0x7FFF) : exchange(0x2000, 0x0FFF);
    if (encoding == IdEncoding::plain && operation.kind == Kind::ai_cpu) return exchange(0x1000, 0xE000);
    return {task.stream, task.id};
}

unsigned ffts_type(const Operation& kernel, const Chip& chip) {
    constexpr unsigned undivided_core = 5;
    if (!chip.split_cores) return undivided_core;
    if (kernel.contexts > 0) return wire::ffts_plus;
    return kernel.mainly_vector() ? 1 : 0;
}

}  // namespace

IdEncoding id_encoding(const Scenario& scenario) {
    const Chip& chip = chip_named(scenario.chip);
    if (chip.v6) return IdEncoding::process_wide;
    // A driver too old to report flips cannot expand streams either.
    return scenario.expanded_ids && chip.device_flips && !chip.hwts ? IdEncoding::expanded : IdEncoding::plain;
}

// A rolling counter starts anywhere.
DeviceLog::DeviceLog(const Scenario& scenario, std::uint32_t device, Outboxes& outboxes, TruthQueue& truth)
    : chip_{chip_named(scenario.chip)},
      encoding_{id_encoding(scenario)},
      device_{device},
      clock_{device_clock(scenario, device)},
      host_clock_{host_clock(scenario)},
      has_counters_{pmu_setup(scenario).has_value()},
      has_l2_cache_{scenario.has("l2_cache")},
      has_ai_cpu_{scenario.has("aicpu")},
      overflows_{scenario.faults.overflow},
      random_{scenario.seed ^ device, Random::Purpose::overflows},
      outboxes_{outboxes},
      truth_{truth},
      soc_log_{outboxes[{wire::chip_of(chip_.family).log_feed, false, device}],
               static_cast<unsigned>(scenario.seed) + device},
      pmu_{outboxes[{wire::chip_of(chip_.family).pmu_feed, false, device}], 0},
      ts_track_{outboxes[{wire::Feed::ts_track, false, device}]} {}

void DeviceLog::log(Step step, Run& run, Time now) {
    const Operation& operation = *run.task.operation;
    if (operation.kind == Kind::flip) return log_flip(run.task, now);

    constexpr std::array functions{wire::function::task_begin, wire::function::subtask_begin,
                                   wire::function::subtask_end, wire::function::task_end};
    if (chip_.hwts) {
        log_hwts(step == Step::end, run, now);
    } else {
        log_soc(functions.at(static_cast<std::size_t>(step)), run, now);
    }

    // The work is done in the sub-tasks, if there are any. The first of them stands for the task.
    const bool divided = operation.contexts > 0;
    if (step == (divided ? Step::subtask_begin : Step::begin) && run.context == 0) {
        run.row = &truth_.open(run.task, clock_, now);
    }
    if (step == (divided ? Step::subtask_end : Step::end)) {
        if (run.context == 0) run.row->end = now;
        if (has_counters_ && operation.on_ai_cores()) log_counters(run, now);
    }
    if (step != Step::end) return;
    if (operation.kind == Kind::mark) log_mark(run.task, now);
    if (has_l2_cache_ && operation.on_ai_cores()) log_l2_cache(run, now);
    if (has_ai_cpu_ && operation.kind == Kind::ai_cpu) log_ai_cpu(run, now);
    truth_.close(*run.row, run.task);
}

wire::DeviceHeader DeviceLog::header(Counted& channel, unsigned function, unsigned sqe_type, const Task& task) const {
    const unsigned sequence = channel.sequence++ % 16;
    const IdWords words = id_words(task, encoding_);
    return {static_cast<std::uint16_t>(function | sequence << 6U | sqe_type << 10U), wire::device_magic,
            static_cast<std::uint16_t>(words.stream), static_cast<std::uint16_t>(words.task)};
}

void DeviceLog::log_flip(Task& flip, Time now) {
    if (!chip_.device_flips) return;
    const wire::TsTrack record{.mode = 1,
                               .tag = wire::TsTrack::flip_tag,
                               .size = sizeof(wire::TsTrack),
                               .time = clock_.ticks(now),
                               .stream = flip.stream,
                               .flip_number = flip.flip_number,
                               .task_type = static_cast<std::uint16_t>(flip.operation->task_type.number),
                               .task_id = static_cast<std::uint16_t>(flip.id)};
    flip.touched |= ts_track_.put_flip(bytes_of(record));
}

void DeviceLog::log_soc(unsigned function, Run& run, Time now) {
    const Operation& operation = *run.task.operation;
    std::array<wire::SocLog, 2> halves{};
    wire::SocLog& record = halves.front();
    record.header = header(soc_log_, function, operation.sqe_type, run.task);
    record.time = clock_.ticks(now);
    if (function >= wire::function::subtask_begin) {
        record.subtask_type = operation.subtask_type;
        record.context = run.context;
        record.ffts_bits = wire::ffts_plus << ffts_type_shift;
    }
    run.task.touched |= soc_log_.outbox.put(chip_.v6 ? bytes_of(record) : bytes_of(halves));
}

/// The cycles and counters of `blocks` cores that are busy for nine tenths of the run.
template <class Record>
Record DeviceLog::measure(const Run& run, Time now, bool vector_cores, unsigned blocks) const {
    const Time busy = (now - run.began) * 9 / 10;
    Record record{};
    record.cycles = busy * chip_.core_mhz / 1us * blocks;
    record.start = clock_.ticks(now - busy);
    record.end = clock_.ticks(now);

    // Each operator leans on the pipes in its own way: from 70% to 115% of the typical load, by the bits of its name.
    const PipeLoad& load = vector_cores ? chip_.vector_load : chip_.cube_load;
    for (std::size_t i = 0; i < record.counters.size(); ++i) {
        const std::uint64_t percent = 70 + 3 * (run.task.operation->op_name.hash >> 4 * i & 0xFU);
        record.counters[i] = record.cycles * load[i] * percent / 100'000;
    }
    return record;
}

wire::HwtsHeader DeviceLog::hwts_header(Counted& channel, unsigned function, const Task& task) const {
    constexpr unsigned placeholder = 3;
    constexpr unsigned copy = 9;
    const Operation& operation = *task.operation;
    const unsigned type = operation.kind == Kind::copy ? copy
                          : operation.sqe_type < copy  ? operation.sqe_type
                                                       : placeholder;
    return {static_cast<std::uint8_t>(function | channel.sequence++ % 16 << wire::HwtsHeader::sequence_shift),
            static_cast<std::uint8_t>(chip_.ai_cpu_in_ts_track ? 0 : type), wire::device_magic, 0,
            static_cast<std::uint16_t>(task.id)};
}

void DeviceLog::log_hwts(bool is_end, Run& run, Time now) {
    using wire::TsTaskState;
    Task& task = run.task;
    if (chip_.ai_cpu_in_ts_track && task.operation->kind == Kind::ai_cpu) {
        const TsTaskState record{.mode = 1,
                                 .tag = TsTaskState::state_tag,
                                 .size = sizeof record,
                                 .time = clock_.ticks(now),
                                 .stream = task.stream,
                                 .task_id = static_cast<std::uint16_t>(task.id),
                                 .task_type = TsTaskState::on_ai_cpu,
                                 .state = is_end ? TsTaskState::ended : TsTaskState::begun};
        task.touched |= ts_track_.put(bytes_of(record));
        return;
    }
    if (task.copies_from_host()) {
        const wire::TsCopyState record{1,
                                       wire::TsCopyState::copy_tag,
                                       sizeof record,
                                       0,
                                       clock_.ticks(now),
                                       task.stream,
                                       static_cast<std::uint16_t>(task.id),
                                       is_end ? TsTaskState::ended : TsTaskState::begun};
        if (!is_end) {  // the scheduler first says that it has received the task
            wire::TsCopyState received = record;
            received.state = 0;
            ts_track_.put(bytes_of(received));
        }
        task.touched |= ts_track_.put(bytes_of(record));
        return;
    }
    const unsigned function = is_end ? wire::HwtsHeader::task_end : wire::HwtsHeader::task_begin;
    const wire::HwtsLog record{hwts_header(soc_log_, function, task), clock_.ticks(now), task.stream};
    task.touched |= soc_log_.outbox.put(bytes_of(record));
}

void DeviceLog::log_hwts_counters(Run& run, Time now) {
    const Operation& kernel = *run.task.operation;
    const auto measured = measure<wire::Pmu>(run, now, kernel.mainly_vector(), kernel.blocks);
    const wire::HwtsPmu record{.header = hwts_header(pmu_, 0, run.task),
                               .cycles = measured.cycles,
                               .counters = measured.counters,
                               .stream = run.task.stream};
    run.task.touched |= pmu_.outbox.put(bytes_of(record));
}

void DeviceLog::log_counters(Run& run, Time now) {
    if (chip_.v6) return log_counters_950(run, now);
    if (chip_.hwts) return log_hwts_counters(run, now);
    const Operation& kernel = *run.task.operation;
    const auto put = [&](unsigned function, wire::Pmu& record, unsigned core_bits) {
        record.header = header(pmu_, function, 0, run.task);
        record.subtask_bits |= kernel.subtask_type;
        record.context = run.context;
        record.ffts_bits = static_cast<std::uint16_t>(ffts_type(kernel, chip_) << ffts_type_shift | core_bits);
        run.task.touched |= pmu_.outbox.put(bytes_of(record));
    };
    // Each vector core that helps a mixed kernel writes a record of its own, before the task's.
    if (kernel.mix_ratio > 0) {
        auto record = measure<wire::Pmu>(run, now, true, 1);
        unsigned core = chip_.cube_cores;
        for (record.block = 0; record.block < kernel.blocks; ++record.block) {
            for (record.sub_block = 0; record.sub_block < kernel.mix_ratio; ++record.sub_block) {
                put(wire::function::block_counters, record, core++ << 1U | 1U);
            }
        }
    }
    auto record = measure<wire::Pmu>(run, now, kernel.mainly_vector(), kernel.blocks);
    record.filler = ~std::uint64_t{0};
    if (random_.chance(overflows_)) record.subtask_bits = wire::Pmu::overflow_bit;
    put(wire::function::task_counters, record, 0);
}

void DeviceLog::log_counters_950(Run& run, Time now) {
    const Operation& kernel = *run.task.operation;
    const auto put = [&](unsigned flags, bool vector_cores, unsigned blocks) {
        auto record = measure<wire::Pmu950>(run, now, vector_cores, blocks);
        record.header = header(pmu_, wire::function::task_counters_950, 0, run.task);
        record.flags = static_cast<std::uint8_t>(flags);
        record.core_kind = vector_cores ? 1 : 0;
        run.task.touched |= pmu_.outbox.put(bytes_of(record));
    };
    const unsigned main = wire::Pmu950::main_bit | (random_.chance(overflows_) ? wire::Pmu950::overflow_bit : 0U);
    if (kernel.mix_ratio == 0) return put(main, kernel.mainly_vector(), kernel.blocks);
    put(wire::Pmu950::mixed_bit, true, unsigned{kernel.blocks} * kernel.mix_ratio);
    put(wire::Pmu950::mixed_bit | main, false, kernel.blocks);
}

void DeviceLog::log_mark(const Task& task, Time now) {
    const auto [stream, id] = id_words(task, encoding_);
    const auto word = [](unsigned value) { return static_cast<std::uint16_t>(value); };
    wire::TsMark record{1, wire::TsMark::mark_tag, sizeof record, 0, clock_.ticks(now), task.index, task.model};
    record.words = chip_.v6 ? std::array{task.mark, task.stream, word(stream), word(id)}
                            : std::array{word(stream), word(id), task.mark, word(0)};
    ts_track_.put(bytes_of(record));
}

/// Of a request for each nanosecond, four fifths hit, and one tenth evict a line.
void DeviceLog::log_l2_cache(const Run& run, Time now) {
    const Task& task = run.task;
    const std::uint64_t tenth = (now - run.began) / 10ns;
    const auto task_type = static_cast<std::uint16_t>(task.operation->task_type.number);
    if (chip_.v6) {
        const wire::SocPmu950 record{{},      wire::SocPmu950::l2_cache,          task_type, task.stream,
                                     task.id, {10 * tenth, tenth, 0, 0, tenth, 0}};
        outbox(wire::Feed::soc_pmu).put(bytes_of(record));
    } else {
        wire::L2Cache record{task_type, task.stream, static_cast<std::uint16_t>(task.id), 0, chip_.l2_load};
        for (std::uint64_t& counter : record.counters) counter *= tenth;
        outbox(wire::Feed::l2_cache).put(bytes_of(record));
    }
}

/// The kernel starts 2 us after its task and ends 1 us before it. It copies for its last 3 us.
void DeviceLog::log_ai_cpu(const Run& run, Time now) {
    const bool is_plain = chip_.v6 || chip_.hwts || chip_.short_ai_cpu_records;
    const auto [stream, id] = is_plain ? IdWords{run.task.stream, run.task.id} : id_words(run.task, encoding_);
    const auto us = [](Time time) { return static_cast<std::uint64_t>(time / 1us); };
    const wire::AiCpuInfo record{
        .header = {wire::host_magic, wire::ai_cpu_level, 0, 0, sizeof record - sizeof record.header, clock_.ticks(now)},
        .stream_word = static_cast<std::uint16_t>(stream),
        .task_word = static_cast<std::uint16_t>(id),
        .start = clock_.ticks(run.began + 2us),
        .compute_start_us = us(run.began + 2us),
        .copy_start_us = us(now - 4us),
        .copy_end_us = us(now - 1us),
        .end = clock_.ticks(now - 1us),
        .submitted = clock_.ticks(run.began),
        .returned = clock_.ticks(now),
        .dispatch_us = 2,
    };
    if (!chip_.short_ai_cpu_records) {
        outbox(wire::Feed::ai_cpu).put(bytes_of(record));
        return;
    }
    outbox(wire::Feed::short_ai_cpu)
        .put(bytes_of(wire::ShortAiCpuInfo{.magic = wire::host_magic,
                                           .tag = wire::ShortAiCpuInfo::kernel_tag,
                                           .stream = record.stream_word,
                                           .task_id = record.task_word,
                                           .start = record.start,
                                           .compute_start_us = record.compute_start_us,
                                           .copy_start_us = record.copy_start_us,
                                           .copy_end_us = record.copy_end_us,
                                           .end = record.end,
                                           .submitted = record.submitted,
                                           .returned = record.returned,
                                           .dispatch_us = record.dispatch_us}));
}

void DeviceLog::log_memory(std::uint64_t bytes, Time now) {
    constexpr std::uint64_t runtime_bytes = 64 << 20;
    constexpr std::uint32_t runtime_module = 7;
    constexpr std::uint32_t app_module = 33;
    const auto time_us = static_cast<std::uint32_t>((now + anchor_lead) / 1us);
    outbox(wire::Feed::module_memory)
        .put(bytes_of(wire::ModuleMemory{runtime_module, 0, host_clock_.ticks(now), runtime_bytes}));
    outbox(wire::Feed::module_memory).put(bytes_of(wire::ModuleMemory{app_module, 0, host_clock_.ticks(now), bytes}));
    outbox(wire::Feed::app_memory).put(bytes_of(wire::NpuMemory{time_us, 0, 0, 0, bytes}));
    outbox(wire::Feed::device_memory).put(bytes_of(wire::NpuMemory{time_us, 1, 0, 0, bytes + runtime_bytes}));
}

}  // namespace npupipe::sim
