// Reads how a job is split over its ranks, from the profiler_metadata.json that Megatron and MindSpeed fill in.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace npupipe::actors {

/// A size is 0 where the profile does not say it.
struct ParallelLayout {
    std::uint32_t ranks = 0;
    std::uint32_t tensor = 0;
    std::uint32_t pipeline = 0;
    std::uint32_t data = 0;
    std::uint32_t context = 0;
    std::uint32_t expert = 0;
    std::optional<std::uint32_t> stage;  ///< of this rank, from 0
};

/// Text that is not JSON says nothing.
ParallelLayout read_parallel_layout(std::string_view text);

}  // namespace npupipe::actors
