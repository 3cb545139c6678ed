#include "decode/log_reader.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "wire/enumerations.hpp"
#include "wire/hwts_records.hpp"

namespace npupipe::actors {
namespace {

namespace function = wire::function;
using wire::IdEncoding;

RecordFormat numbered_format(std::size_t size, std::size_t time_offset) {
    return {.size = size,
            .time_offset = time_offset,
            .magic_mask = at_offset(2, 0xFFFF),
            .magic = at_offset(2, wire::device_magic),
            .has_sequence = true};
}

/// What the families with the STARS scheduler share. `Own` adds the size of a log record, and reads a PMU record.
template <class Own, class Pmu>
class StarsReader : public LogReader {
public:
    StarsReader(const wire::Chip& chip, core::Names& names) : has_subtasks_{chip.has_subtasks} {
        for (std::uint32_t type = 0; type < sqe_types_.size(); ++type)
            sqe_types_[type] = names.intern(chip.sqe_type_name(type));
        for (std::uint32_t type = 0; type < subtask_types_.size(); ++type)
            subtask_types_[type] = names.intern(wire::subtask_type_name(type));
    }

    RecordFormat log_format() const final { return numbered_format(Own::log_bytes, offsetof(wire::SocLog, time)); }
    RecordFormat pmu_format() const override { return numbered_format(sizeof(Pmu), offsetof(Pmu, end)); }

    [[gnu::flatten]] void read_log(wire::Bytes records, IdEncoding encoding, core::Batch& entries) const final {
        for (std::size_t at = 0; at < records.size(); at += Own::log_bytes) {
            const auto raw = wire::read<wire::SocLog>(&records[at]);
            const unsigned what = raw.header.function();
            const bool is_subtask = has_subtasks_ && (what == function::subtask_begin || what == function::subtask_end);
            if (!is_subtask && what != function::task_begin && what != function::task_end) continue;
            const wire::TaskKey key = wire::task_key(raw.header, encoding);
            entries.append(LogEntry{
                .time = Ticks{raw.time},
                .type = is_subtask ? subtask_types_[raw.subtask_type] : sqe_types_[raw.header.sqe_type()],
                .key = {key.id, key.stream, is_subtask ? raw.context : RunKey::whole_task},
                .is_end = what == function::task_end || what == function::subtask_end,
            });
        }
    }

    void read_pmu(wire::Bytes records, IdEncoding encoding, core::Batch& batch) const final {
        for (std::size_t at = 0; at < records.size(); at += sizeof(Pmu)) {
            const auto raw = wire::read<Pmu>(&records[at]);
            const bool is_block = raw.header.function() == function::block_counters;
            if (!is_block && raw.header.function() != Own::task_counters) continue;
            const wire::TaskKey key = wire::task_key(raw.header, encoding);
            Counters& counters = batch.append(
                Counters{Ticks{raw.start}, Ticks{raw.end}, {key.id, key.stream, RunKey::whole_task}, raw.cycles});
            std::copy(raw.counters.begin(), raw.counters.end(), counters.values.begin());
            counters.is_block = is_block;
            counters.is_summed = !is_block;
            Own::read_cores(raw, counters);
        }
    }

private:
    bool has_subtasks_;
    std::array<Name, 64> sqe_types_{};
    std::array<Name, 256> subtask_types_{};
};

struct Reader910B final : StarsReader<Reader910B, wire::Pmu> {
    using StarsReader::StarsReader;
    static constexpr std::size_t log_bytes = 64;
    static constexpr unsigned task_counters = function::task_counters;

    static void read_cores(const wire::Pmu& raw, Counters& counters) {
        enum : std::uint8_t { cube = 0, mix_aic = 6, mix_aiv = 7 };  // the cube's number is the same as an FFTS type
        const unsigned ffts_type = raw.ffts_bits >> 13U;
        const unsigned subtask_type = raw.subtask_bits & 0xFFU;
        const bool has_context = ffts_type == wire::ffts_plus;
        const bool cube_is_main = has_context ? subtask_type == cube || subtask_type == mix_aic : ffts_type == cube;
        if (has_context) counters.key.context = raw.context;
        if (counters.is_block) {
            // The task's record already sums up its main cores. Only the helping cores of a mixed kernel add to it.
            const bool is_mixed = has_context && (subtask_type == mix_aic || subtask_type == mix_aiv);
            counters.is_vector = (raw.ffts_bits & 1U) != 0;
            counters.is_summed = is_mixed && counters.is_vector == cube_is_main;
            return;
        }
        counters.is_main = true;
        counters.is_vector = !cube_is_main;
        counters.overflowed = (raw.subtask_bits & wire::Pmu::overflow_bit) != 0;
    }
};

/// It has one kind of core, whose counters the vendor lists as the cube's.
struct Reader310B final : StarsReader<Reader310B, wire::Pmu> {
    using StarsReader::StarsReader;
    static constexpr std::size_t log_bytes = 64;
    static constexpr unsigned task_counters = function::task_counters;

    static void read_cores(const wire::Pmu& raw, Counters& counters) {
        counters.is_main = !counters.is_block;
        counters.overflowed = counters.is_main && (raw.subtask_bits & wire::Pmu::overflow_bit) != 0;
    }
};

struct Reader950 final : StarsReader<Reader950, wire::Pmu950> {
    using StarsReader::StarsReader;
    static constexpr std::size_t log_bytes = 32;
    static constexpr unsigned task_counters = function::task_counters_950;

    /// Its PMU records are not known to have a magic number or a rolling counter.
    RecordFormat pmu_format() const override { return {sizeof(wire::Pmu950), offsetof(wire::Pmu950, end), 0, 0}; }

    static void read_cores(const wire::Pmu950& raw, Counters& counters) {
        counters.is_vector = (raw.core_kind & 1U) != 0;
        counters.is_main = !counters.is_block && (raw.flags & wire::Pmu950::main_bit) != 0;
        counters.overflowed = !counters.is_block && (raw.flags & wire::Pmu950::overflow_bit) != 0;
    }
};

/// 310P and 910A. They have one kind of core, and no sub-tasks.
class HwtsReader final : public LogReader {
public:
    HwtsReader(const wire::Chip& chip, core::Names& names) {
        for (std::uint32_t type = 0; type < types_.size(); ++type)
            types_[type] = names.intern(chip.sqe_type_name(type));
    }

    RecordFormat log_format() const override { return format_of(sizeof(wire::HwtsLog), offsetof(wire::HwtsLog, time)); }
    RecordFormat pmu_format() const override { return format_of(sizeof(wire::HwtsPmu), 0); }
    bool has_timed_counters() const override { return false; }

    [[gnu::flatten]] void read_log(wire::Bytes records, IdEncoding /*encoding*/, core::Batch& entries) const override {
        for (std::size_t at = 0; at < records.size(); at += sizeof(wire::HwtsLog)) {
            const auto raw = wire::read<wire::HwtsLog>(&records[at]);
            if (raw.header.function() > wire::HwtsHeader::task_end) continue;
            entries.append(LogEntry{.time = Ticks{raw.time},
                                    .type = types_[raw.header.task_type],
                                    .key = key_of(raw),
                                    .is_end = raw.header.function() == wire::HwtsHeader::task_end});
        }
    }

    void read_pmu(wire::Bytes records, IdEncoding /*encoding*/, core::Batch& batch) const override {
        for (std::size_t at = 0; at < records.size(); at += sizeof(wire::HwtsPmu)) {
            const auto raw = wire::read<wire::HwtsPmu>(&records[at]);
            Counters& counters =
                batch.append(Counters{.key = key_of(raw), .cycles = raw.cycles, .is_main = true, .is_summed = true});
            std::copy(raw.counters.begin(), raw.counters.end(), counters.values.begin());
        }
    }

private:
    static RecordFormat format_of(std::size_t size, std::size_t time_offset) {
        RecordFormat format = numbered_format(size, time_offset);
        format.sequence_shift = wire::HwtsHeader::sequence_shift;
        return format;
    }
    template <class Record>
    static RunKey key_of(const Record& raw) {
        return {raw.header.task_id, static_cast<std::uint16_t>(raw.stream & wire::hwts_stream_mask),
                RunKey::whole_task};
    }

    std::array<Name, 256> types_{};
};

}  // namespace

std::unique_ptr<LogReader> make_log_reader(const wire::Chip& chip, core::Names& names) {
    switch (chip.family) {
        case wire::Family::ascend_910b:
            return std::make_unique<Reader910B>(chip, names);
        case wire::Family::ascend_310b:
            return std::make_unique<Reader310B>(chip, names);
        case wire::Family::ascend_950:
            return std::make_unique<Reader950>(chip, names);
        case wire::Family::ascend_310p:
        case wire::Family::ascend_910a:
            return std::make_unique<HwtsReader>(chip, names);
    }
    throw std::logic_error("the chip has no log reader");
}

}  // namespace npupipe::actors
