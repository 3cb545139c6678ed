#include "sim/torch_allocator.hpp"

#include <algorithm>

#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

using wire::TorchMemory;

constexpr std::uint64_t address_step = 1 << 28;
constexpr std::int64_t segment_bytes = 20 << 20;
constexpr std::int64_t stream_address = 0x5555'0000'1000;

}  // namespace

TorchAllocator::TorchAllocator(const Clock& clock, TorchFiles& files, std::uint32_t device, std::uint32_t owner)
    : clock_{clock},
      files_{files},
      device_{device},
      workspace_address_{std::uint64_t{owner} << 44U},
      next_address_{workspace_address_ + 2 * address_step} {
    // A tensor from before profiling began. Only its release is recorded.
    const Block& old = passing_.emplace_back(Block{workspace_address_ + address_step, segment_bytes});
    TorchFiles::Totals& totals = files_.totals(device_);
    totals = {totals.allocated + old.bytes, totals.active + old.bytes, totals.reserved + old.bytes};
}

void TorchAllocator::allocate_output(Moment at, std::int64_t bytes) {
    if (free_addresses_.empty()) free_addresses_.push_back(std::exchange(next_address_, next_address_ + address_step));
    const Block block{free_addresses_.back(), bytes};
    free_addresses_.pop_back();
    TorchFiles::Totals& totals = files_.totals(device_);
    totals.allocated += bytes;
    totals.active += bytes;
    totals.reserved = std::max(totals.reserved, (totals.active / segment_bytes + 1) * segment_bytes);
    report(at, block, TorchMemory::allocate, totals);
    constexpr std::size_t most_kept = 64;
    ++outputs_ % 5 == 0 && kept_.size() < most_kept ? kept_.push_back(block) : passing_.push_back(block);
}

void TorchAllocator::release_old_output(Moment at) {
    if (passing_.size() <= 3) return;
    release(at, passing_.front(), outputs_ % 7 == 0);
    passing_.pop_front();
}

void TorchAllocator::end_step(Moment at) {
    for (std::size_t i = 1; i < kept_.size(); ++i) {
        release(at, kept_[i], false);
        at.time += 2 * moment;
    }
    kept_.clear();
}

/// Unless another stream still uses the block, it is reusable before its release is reported.
void TorchAllocator::release(Moment at, Block block, bool is_used_by_stream) {
    TorchFiles::Totals& totals = files_.totals(device_);
    const Moment later{at.time + moment, at.thread};
    totals.allocated -= block.bytes;
    if (is_used_by_stream) report(at, block, TorchMemory::release, totals);
    totals.active -= block.bytes;
    report(is_used_by_stream ? later : at, block, TorchMemory::make_reusable, totals);
    if (!is_used_by_stream) report(later, block, TorchMemory::release, totals);
    free_addresses_.push_back(block.address);
}

void TorchAllocator::use_workspace(Time begin, Time end, std::uint32_t thread) {
    const Block block{workspace_address_, 2 << 20};
    report({begin, thread}, block, TorchMemory::allocate, {block.bytes, block.bytes, segment_bytes},
           TorchMemory::workspace);
    report({end, thread}, block, TorchMemory::release, {0, 0, segment_bytes}, TorchMemory::workspace);
}

void TorchAllocator::report(Moment at, Block block, TorchMemory::Action action, const TorchFiles::Totals& totals,
                            TorchMemory::Component component) {
    const TorchMemory record{.address = block.address,
                             .time = clock_.ticks(at.time),
                             .bytes = action == TorchMemory::allocate ? block.bytes : -block.bytes,
                             .total_allocated = totals.allocated,
                             .total_reserved = totals.reserved,
                             .total_active = totals.active,
                             .stream = stream_address,
                             .device_type = TorchMemory::npu,
                             .device = static_cast<std::int8_t>(device_),
                             .component = component,
                             .action = action,
                             .allocator = TorchMemory::inner,
                             .thread = at.thread,
                             .process = process_id};
    files_.put_item(wire::Feed::torch_memory, wire::TorchItem::memory, at.time, wire::bytes_of(record));
}

}  // namespace npupipe::sim
