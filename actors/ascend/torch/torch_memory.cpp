#include "torch/torch_memory.hpp"

#include <algorithm>

namespace npupipe::actors {

TorchMemory::TorchMemory(std::string path, const TickClock& clock, std::optional<std::uint32_t> only_device,
                         TorchOutput& output)
    : path_{std::move(path)},
      clock_{clock},
      only_device_{only_device},
      output_{output},
      events_{path_, clock, output.outlet().account()} {}

TorchMemory::End TorchMemory::end_of(const MemoryEvents::Event& event) {
    return {event.allocation, event.time_ns, event.totals, event.action == wire::TorchMemory::release};
}

void TorchMemory::apply(const End& end, TorchAllocation& allocation) {
    (end.is_release ? allocation.released_ns : allocation.reusable_ns) = end.time_ns;
    if (end.is_release || allocation.released_ns == 0) allocation.at_release = end.totals;
}

TorchMemory::Taken TorchMemory::take() {
    const MemoryEvents::Event event = events_.take();
    const Stamp at{event.time_ns, only_device_.value_or(event.device)};
    output_.add(TorchMemoryUse{at, event.totals, event.stream, event.is_workspace});
    if (event.allocation == MemoryEvents::no_allocation) return {};
    if (event.action != wire::TorchMemory::allocate) {
        if (event.allocation >= written_) apply(end_of(event), held_[event.allocation - written_]);
        return {};
    }
    if (held_.size() == held_allocations) {
        if (!std::exchange(has_late_ends_, true)) find_late_ends();
        write_first();
    }
    held_.push_back({.at = at,
                     .bytes = event.bytes,
                     .at_allocation = event.totals,
                     .at_release = {-1, -1, -1},
                     .stream = event.stream});
    return {&held_.back(), event.thread};
}

void TorchMemory::find_late_ends() {
    core::Account unreported;
    for (MemoryEvents events{path_, clock_, unreported}; !events.empty();) {
        const MemoryEvents::Event event = events.take();
        if (event.allocation == MemoryEvents::no_allocation) continue;
        if (events.allocations() - event.allocation <= held_allocations) continue;
        if (late_ends_.size() < max_late_ends) {
            late_ends_.push_back(end_of(event));
        } else {
            output_.outlet().account().note(core::reason::torch_limit, 1, {event.device, event.time_ns, path_});
        }
    }
    // `apply` gives the same result in either order.
    std::sort(late_ends_.begin(), late_ends_.end(),
              [](const End& a, const End& b) { return a.allocation < b.allocation; });
}

void TorchMemory::write_first() {
    TorchAllocation first = held_.pop_front();
    for (; !late_ends_.empty() && late_ends_.front().allocation == written_; late_ends_.pop_front())
        apply(late_ends_.front(), first);
    ++written_;
    output_.add(first);
}

bool TorchMemory::drain() {
    while (!held_.empty() && !output_.should_pause()) write_first();
    return !held_.empty();
}

}  // namespace npupipe::actors
