// Encodes what torch_npu's allocators record for the tensors of one Python thread.
#pragma once

#include <deque>
#include <vector>

#include "sim/torch_files.hpp"

namespace npupipe::sim {

class TorchAllocator {
public:
    /// Who does it, and when.
    struct Moment {
        Time time;
        std::uint32_t thread;
    };

    TorchAllocator(const Clock& clock, TorchFiles& files, std::uint32_t device, std::uint32_t owner);

    /// Most outputs are released a few operators later. Some are kept until the step ends, and one in each for ever.
    void allocate_output(Moment at, std::int64_t bytes);
    void release_old_output(Moment at);
    void end_step(Moment at);
    /// The queue's thread takes a workspace for the time of a launch.
    void use_workspace(Time begin, Time end, std::uint32_t thread);

private:
    struct Block {
        std::uint64_t address;
        std::int64_t bytes;
    };

    void release(Moment at, Block block, bool is_used_by_stream);
    void report(Moment at, Block block, wire::TorchMemory::Action action, const TorchFiles::Totals& totals,
                wire::TorchMemory::Component component = wire::TorchMemory::caching);

    Clock clock_;
    TorchFiles& files_;
    std::uint32_t device_;
    std::uint64_t workspace_address_;
    std::uint64_t next_address_;
    std::uint64_t outputs_ = 0;
    std::vector<std::uint64_t> free_addresses_;
    std::deque<Block> passing_;
    std::vector<Block> kept_;
};

}  // namespace npupipe::sim
