#include "decode/counter_records.hpp"

#include <algorithm>

#include "wire/bytes.hpp"

namespace npupipe::actors {
namespace {

constexpr unsigned ffts_cube = 0;
constexpr unsigned subtask_cube = 0;
constexpr unsigned subtask_mix_aic = 6;
constexpr unsigned subtask_mix_aiv = 7;

template <class Raw>
Counters common_part(const Raw& raw, wire::IdEncoding encoding) {
    const wire::TaskKey key = wire::task_key(raw.header, encoding);
    Counters counters{Ticks{raw.start}, Ticks{raw.end}, {key.id, key.stream, RunKey::whole_task}, raw.cycles};
    std::copy(raw.counters.begin(), raw.counters.end(), counters.values.begin());
    return counters;
}

std::optional<Counters> read_950(const wire::Pmu950& raw) {
    Counters counters = common_part(raw, wire::IdEncoding::process_wide);
    counters.is_vector = (raw.core_kind & 1U) != 0;
    counters.is_block = raw.header.function() == wire::function::block_counters;
    if (counters.is_block) return counters;
    if (raw.header.function() != wire::function::task_counters_950) return std::nullopt;
    counters.is_summed = true;
    counters.is_main = (raw.flags & wire::Pmu950::main_bit) != 0;
    counters.overflowed = (raw.flags & wire::Pmu950::overflow_bit) != 0;
    return counters;
}

}  // namespace

std::optional<Counters> read_counters(const std::byte* record, wire::Family family, wire::IdEncoding encoding) {
    if (family == wire::Family::ascend_950) return read_950(wire::read<wire::Pmu950>(record));

    const auto raw = wire::read<wire::Pmu>(record);
    const unsigned ffts_type = raw.ffts_bits >> 13U;
    const unsigned subtask_type = raw.subtask_bits & 0xFFU;
    const bool has_context = family == wire::Family::ascend_910b && ffts_type == wire::ffts_plus;
    // 310B has one kind of core, whose counters the vendor files under the cube's.
    const bool cube_is_main = family == wire::Family::ascend_310b || ffts_type == ffts_cube ||
                              (has_context && (subtask_type == subtask_cube || subtask_type == subtask_mix_aic));

    Counters counters = common_part(raw, encoding);
    if (has_context) counters.key.context = raw.context;
    if (raw.header.function() == wire::function::task_counters) {
        counters.is_main = counters.is_summed = true;
        counters.is_vector = !cube_is_main;
        counters.overflowed = (raw.subtask_bits & wire::Pmu::overflow_bit) != 0;
        return counters;
    }
    if (raw.header.function() != wire::function::block_counters) return std::nullopt;
    // The task's record sums up the main cores' blocks. Only those of a mixed kernel's helping cores add anything.
    counters.is_block = true;
    counters.is_vector = family != wire::Family::ascend_310b && (raw.ffts_bits & 1U) != 0;
    const bool is_mixed = has_context && (subtask_type == subtask_mix_aic || subtask_type == subtask_mix_aiv);
    counters.is_summed = is_mixed && counters.is_vector == cube_is_main;
    return counters;
}

}  // namespace npupipe::actors
