// What differs from chip to chip, as data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace npupipe::wire {

/// Chips of one family share their PMU records, events and formulas.
enum class Family : std::uint8_t { ascend_910b, ascend_310b, ascend_950 };

struct Chip {
    std::string_view name;
    Family family;
    std::size_t log_record_bytes;
    std::string (*sqe_type_name)(std::uint32_t);
    bool has_subtasks;
    bool has_process_wide_ids;  ///< tasks are numbered across all streams, and device records name no stream
};

/// Throws std::runtime_error, naming the chip, if it is not supported.
const Chip& chip_of(std::int64_t platform_version);

}  // namespace npupipe::wire
