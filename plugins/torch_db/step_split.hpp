// The figures of StepTraceTime. torch_npu works them out from its database, by other rules than step_trace_time.csv:
// a step holds the kernels that start while its launches run, and the time before and after those is left out.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "support/spool.hpp"

namespace npupipe::torch_db {

struct StepSplit {
    std::int64_t device = 0;
    std::optional<std::int64_t> step;  ///< nothing for the whole of a profile without steps
    std::int64_t computing_ns = 0;
    std::int64_t communicating_ns = 0;
    std::int64_t exposed_ns = 0;  ///< communication with no computing beside it
    std::int64_t free_ns = 0;
    std::int64_t receiving_ns = 0;
    std::int64_t whole_ns = 0;
    std::int64_t preparing_ns = 0;
};

struct HostStep {
    std::optional<std::int64_t> number;
    std::int64_t start_ns;
    std::int64_t end_ns;
};

/// A step's bounds are known only after its tasks, so those wait in temporary files.
class StepSplitter {
public:
    explicit StepSplitter(const std::filesystem::path& folder) : launches_{folder}, tasks_{folder} {}

    void add(Span call);
    void add(Task task);

    /// Gives each step of each device that ran a kernel. `steps` are in order of start, and may be none.
    /// `first_operator_ns` is 0 if PyTorch recorded no operator.
    void finish(std::vector<HostStep> steps, std::int64_t first_operator_ns,
                const std::function<void(const StepSplit&)>& take);

private:
    enum class Kind : std::uint32_t { other, computing, communicating, receiving };

    struct Launch {
        std::uint64_t id;
        std::int64_t start_ns;
        std::int64_t end_ns;
    };
    struct Work {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t launch_ns;
        std::uint64_t call;
        std::uint32_t device;
        Kind kind;
    };
    struct Bounds;
    class Sweep;

    std::vector<Bounds> find_bounds(const std::vector<HostStep>& steps);

    Spool<Launch> launches_;
    Spool<Work> tasks_;
};

}  // namespace npupipe::torch_db
