// What the readers learn about a profile as a whole. It becomes the record that opens the run.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/profile.hpp"
#include "record/table_records.hpp"

namespace npupipe::imports {

using core::Name;

/// Device numbers lie below this.
inline constexpr std::uint32_t max_devices = 1024;

/// A step of the framework, on the host.
struct HostStep {
    std::uint32_t number;
    std::int64_t start_ns;
    std::int64_t end_ns;
};

struct Facts {
    /// The readers set what they know of the chip, the host, the rank and the session. The rest is worked out later.
    npupipe_capture capture{.rank = NPUPIPE_NONE};
    actors::ProfilerSettings settings;
    std::vector<npupipe_metric> metrics;
    std::vector<npupipe_frequency> frequencies;
    std::vector<HostStep> steps;
    std::vector<actors::StepTotals> step_totals;

    /// Records are staged with an owner, which is their device, or else a number from `max_devices` on for a process of
    /// a trace. A trace may say only at its end which device a process stands for; NPUPIPE_NONE is the host.
    std::map<std::uint32_t, std::uint32_t> device_of_process;
    std::map<std::uint32_t, Name> process_names;
    /// A trace shows the iterations of each model on a thread of their own. NPUPIPE_NONE stands for marked steps.
    std::map<std::uint64_t, std::uint32_t> model_of_thread;
    std::set<std::uint32_t> task_owners;
    std::uint32_t usual_device = 0;  ///< for a table that names none. Another file of the profile may have named it
    /// The names of communication groups, by their last three digits. Null where several groups end alike.
    std::map<std::string, Name, std::less<>> groups;

    std::int64_t base_ns = 0;  ///< to add to all times. A trace may say it only at its end
    std::int64_t first_ns = INT64_MAX;
    std::int64_t first_operator_ns = INT64_MAX;  ///< of the framework
    std::int64_t first_task_ns = INT64_MAX;
    std::int64_t last_task_ns = INT64_MIN;

    bool has_kernels = false;
    bool has_launches = false;
    bool has_calls = false;
    bool has_shapes = false;
    bool has_types = false;
    bool has_task_steps = false;  ///< tasks come with the number of their step
    bool has_graph_starts = false;
    bool has_timeline = true;
    bool trace_lacks_tasks = false;  ///< it is cut short, or has none. A table beside it then fills in

    std::uint32_t device_of(std::uint32_t owner) const {
        const auto found = device_of_process.find(owner);
        return found == device_of_process.end() ? owner : found->second;
    }
};

}  // namespace npupipe::imports
