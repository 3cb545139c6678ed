// OVERLAP_ANALYSIS: each device's time, cut into stretches of computing, of communicating and of neither.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>

#include "sqlite/rows.hpp"
#include "support/interval_union.hpp"
#include "support/overlap.hpp"

namespace npupipe::sqlite {

/// Merges each device's work into stretches, and hands those to the sweep in order of start.
class OverlapRows {
public:
    /// Stretches that stay open to a task that comes late, on each device. A still later task is cut to what is open.
    static constexpr std::size_t max_open = 1 << 14;

    explicit OverlapRows(Database& database) : rows_{database, "OVERLAP_ANALYSIS", "(NULL, ?, ?, ?, ?)"} {}

    void add(Task task);
    void flush() { rows_.flush(); }
    void finish();

private:
    /// As in ENUM_OVERLAP_ANALYSIS_TYPE.
    enum class Type : std::uint8_t { computing, communicating, exposed, free };

    using Stretch = IntervalUnion::Piece;

    struct Device {
        std::uint32_t id = 0;
        IntervalUnion computing;
        IntervalUnion communicating;
        Stretch window{INT64_MAX, INT64_MIN};
        std::int64_t first_work_ns = INT64_MAX;
        std::int64_t swept_ns = INT64_MIN;  ///< the start of the last stretch that was written
        Overlap sweep;

        std::size_t open_stretches() const { return computing.pieces().size() + communicating.pieces().size(); }
    };

    void write_oldest(Device& device);
    void write(const Device& device, Type type, std::int64_t start_ns, std::int64_t end_ns);

    Rows rows_;
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace npupipe::sqlite
