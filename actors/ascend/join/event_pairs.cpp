#include "join/event_pairs.hpp"

#include <algorithm>

namespace npupipe::actors {

[[gnu::noinline]] bool EventPairs::close(TickSpan& event) {
    const npupipe_span& span = event.span;
    const auto [open, is_first] =
        open_.try_emplace({span.level, span.name, span.item, span.model, span.thread, span.end_ns}, event);
    if (!is_first) {
        const auto [start, end] = std::minmax({open->second.start(), event.start()});
        event.set_times(start, end);
        erase(open);
        account_.consumed += 1;
        return true;
    }
    by_age_.emplace(span.correlation_id, open);
    if (open_.size() > max_open) {
        erase(by_age_.begin()->second);
        account_.drop(core::reason::event_unpaired);
    }
    return false;
}

std::optional<TickSpan> EventPairs::take_stale(const npupipe_span& load) {
    const auto stale = std::find_if(open_.begin(), open_.end(), [&](const Open::value_type& open) {
        return open.second.span.model == load.model && open.second.span.name != load.name;
    });
    if (stale == open_.end()) return std::nullopt;
    const TickSpan event = stale->second;
    erase(stale);
    account_.drop(core::reason::event_unpaired);
    return event;
}

void EventPairs::erase(Open::iterator event) {
    by_age_.erase(event->second.span.correlation_id);
    open_.erase(event);
}

void EventPairs::finish() { account_.drop(core::reason::event_unpaired, open_.size()); }

}  // namespace npupipe::actors
