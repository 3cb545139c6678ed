#include "sim/device_log.hpp"

#include "sim/metadata.hpp"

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
    return scenario.expanded_ids && chip.device_flips ? IdEncoding::expanded : IdEncoding::plain;
}

// A rolling counter starts anywhere.
DeviceLog::DeviceLog(const Scenario& scenario, std::uint32_t device, Outboxes& outboxes, TruthQueue& truth)
    : chip_{chip_named(scenario.chip)},
      encoding_{id_encoding(scenario)},
      clock_{device_clock(scenario, device)},
      truth_{truth},
      soc_log_{outboxes[{wire::Feed::soc_log, false, device}], static_cast<unsigned>(scenario.seed) + device},
      pmu_{outboxes[{wire::Feed::pmu, false, device}], 0},
      ts_track_{outboxes[{wire::Feed::ts_track, false, device}]} {}

void DeviceLog::log(Step step, Run& run, Time now) {
    const Operation& operation = *run.task.operation;
    if (operation.kind == Kind::flip) return log_flip(run.task, now);

    constexpr std::array functions{wire::function::task_begin, wire::function::subtask_begin,
                                   wire::function::subtask_end, wire::function::task_end};
    log_soc(functions.at(static_cast<std::size_t>(step)), run, now);

    // The work is done in the sub-tasks, if there are any. The first of them stands for the task.
    const bool divided = operation.contexts > 0;
    if (step == (divided ? Step::subtask_begin : Step::begin) && run.context == 0) {
        run.row = &truth_.open(run.task, clock_, now);
    }
    if (step == (divided ? Step::subtask_end : Step::end)) {
        if (run.context == 0) run.row->end = now;
        if (operation.on_ai_cores()) chip_.v6 ? log_counters_950(run, now) : log_counters(run, now);
    }
    if (step == Step::end) truth_.close(*run.row, run.task);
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

void DeviceLog::log_counters(Run& run, Time now) {
    const Operation& kernel = *run.task.operation;
    const auto put = [&](unsigned function, wire::Pmu& record, unsigned core_bits) {
        record.header = header(pmu_, function, 0, run.task);
        record.subtask_bits = kernel.subtask_type;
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
    if (kernel.mix_ratio == 0) return put(wire::Pmu950::main_bit, kernel.mainly_vector(), kernel.blocks);
    put(wire::Pmu950::mixed_bit, true, unsigned{kernel.blocks} * kernel.mix_ratio);
    put(wire::Pmu950::mixed_bit | wire::Pmu950::main_bit, false, kernel.blocks);
}

}  // namespace npupipe::sim
