// Each device's time, cut into the stretches of the vendor's overlap analysis.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "support/interval_union.hpp"
#include "support/overlap.hpp"

namespace npupipe {

/// The record of a mixed or FFTS+ task that only holds its sub-tasks.
inline bool is_outer(Task task) {
    return !task.context() && !task.has(NPUPIPE_TASK_PRIMARY) && !task.has(NPUPIPE_TASK_COLLECTIVE);
}

/// The vendor gives a launch outside any call to the sub-task alone, and knows the outer record only by the device's
/// log.
inline const npupipe_text* host_type_of(Task task) {
    return is_outer(task) && task.correlation_id() == 0 ? nullptr : task.raw().host_type;
}

/// Merges each device's work into stretches, and hands those to the sweep in order of start.
class OverlapStretches {
public:
    /// Stretches that stay open to a task that comes late, on each device. A still later task is cut to what is open.
    static constexpr std::size_t max_open = 1 << 14;

    /// Numbered as in the vendor's database. `exposed` is communication with no computing beside it.
    enum class Type : std::uint8_t { computing, communicating, exposed, free };
    /// It gets no stretch that is empty.
    using Take = std::function<void(std::uint32_t device, Type type, std::int64_t start_ns, std::int64_t end_ns)>;

    explicit OverlapStretches(Take take) : take_{std::move(take)} {}

    void add(Task task);
    void finish();

private:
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

    Take take_;
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace npupipe
