// Finds PyTorch's steps. One is written when it ends, long after its first operators, so this reads ahead by itself.
#pragma once

#include <deque>

#include "torch/torch_file.hpp"

namespace npupipe::actors {

/// The n of a range called "ProfilerStep#n".
std::optional<std::uint32_t> step_number(std::string_view name);

class TorchSteps {
public:
    static constexpr std::size_t max_steps = 1024;

    struct Step {
        std::uint32_t number;
        std::int64_t start_ns;
        std::int64_t end_ns;
    };

    /// Reads up to the first step, which is all the file if it has none.
    explicit TorchSteps(TorchFile ranges) : ranges_{std::move(ranges)} { read_step(); }

    bool empty() const { return steps_.empty(); }
    /// If there are no steps: when the first operator started, or 0.
    std::int64_t first_start_ns() const { return first_start_ns_ == INT64_MAX ? 0 : first_start_ns_; }

    /// Null if the time lies in none of the latest steps.
    const Step* at(std::int64_t time_ns);

private:
    bool read_step();

    TorchFile ranges_;
    std::deque<Step> steps_;
    std::int64_t first_start_ns_ = INT64_MAX;
};

}  // namespace npupipe::actors
