#include "torch/memory_events.hpp"

namespace npupipe::actors {

MemoryEvents::MemoryEvents(std::string path, const TickClock& clock, core::Account& account)
    : file_{std::move(path), clock, account}, account_{account} {
    fill();
}

void MemoryEvents::fill() {
    while (ahead_.size() < sorted_events) {
        const std::optional<TorchMemoryEvent> event = file_.next_memory();
        if (!event) return;
        account_.in += 1;
        if (!event->is_on_npu) {
            account_.drop(core::reason::record_unused);
            continue;
        }
        account_.consumed += 1;
        ahead_.insert_sorted(*event, [](const TorchMemoryEvent& each) { return each.time_ns; });
    }
}

MemoryEvents::Event MemoryEvents::take() {
    const TorchMemoryEvent event = ahead_.pop_front();
    fill();
    return {event, allocation_of(event)};
}

std::uint64_t MemoryEvents::allocation_of(const TorchMemoryEvent& event) {
    if (event.is_external || event.action > wire::TorchMemory::make_reusable) return no_allocation;
    const std::pair place{event.device, event.address};
    if (event.action == wire::TorchMemory::allocate) {
        if (live_.size() == max_live && !live_.contains(place)) {
            account_.note(core::reason::torch_limit, 1, {event.device, event.time_ns, file_.path()});
            return no_allocation;
        }
        live_.insert_or_assign(place, Live{allocations_});
        return allocations_++;
    }
    // Memory from before profiling began has no allocation.
    const auto found = live_.find(place);
    if (found == live_.end()) return no_allocation;
    const Live live = found->second;
    found->second.seen = event.action;
    if (live.seen) live_.erase(found);
    return live.seen == event.action ? no_allocation : live.allocation;
}

}  // namespace npupipe::actors
