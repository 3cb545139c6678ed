// Splits a device's time between its first and its last communication operator. All ranks are in step at those two, so
// what comes before and after, such as a late start of the profiler, does not count against any.
#pragma once

#include <optional>

#include "answers/steps.hpp"

namespace npupipe::actors {

class CollectiveWindow {
public:
    static core::TableBuilder make_table(core::Names& names) {
        return {names,
                "collective_window",
                {"Device_id", "Collectives", "Time(us)", "Computing(us)", "Communication(us)", "Free(us)",
                 "Late Launches(us)"}};
    }

    /// Takes kernels in order of start.
    void add(const TaskFacts& kernel, const Stretch& stretch) {
        if (start_ns_) so_far_ += stretch;
        if (kernel.role != Role::communicating) return;
        if (!start_ns_) {
            start_ns_ = end_ns_ = kernel.end_ns;
            return;
        }
        ++collectives_;
        communication_ns_ += std::max<std::int64_t>(kernel.end_ns - std::max(kernel.start_ns, end_ns_), 0);
        end_ns_ = std::max(end_ns_, kernel.end_ns);
        within_ = so_far_;
    }

    void add_row(std::uint32_t device, core::TableBuilder& table) const {
        namespace cell = core::cell;
        if (collectives_ == 0) return;
        table.add_row({cell::integer(device), cell::integer(collectives_), cell::duration(end_ns_ - *start_ns_),
                       cell::duration(within_.computing_ns), cell::duration(communication_ns_),
                       cell::duration(within_.idle_ns), cell::duration(within_.late_ns)});
    }

private:
    std::optional<std::int64_t> start_ns_;
    std::int64_t end_ns_ = 0;
    std::int64_t collectives_ = 0;  ///< after the first
    std::int64_t communication_ns_ = 0;
    Stretch so_far_{};
    Stretch within_{};
};

}  // namespace npupipe::actors
