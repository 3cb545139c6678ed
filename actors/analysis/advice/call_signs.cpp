#include "advice/call_signs.hpp"

namespace npupipe::actors {

CallSigns::CallSigns(bool has_one_device) : has_one_device_{has_one_device} {
    for (std::size_t rule = 0; rule < advice_rules.size(); ++rule) {
        const Sign sign = advice_rules[rule].sign;
        if (sign == Sign::in_api_call || sign == Sign::after_api_call) watched_.push_back({rule});
    }
}

void CallSigns::add(std::span<const npupipe_span> calls) {
    for (const npupipe_span& call : calls) {
        const std::uint32_t rules = rules_.get(call.name->id, [&] {
            const std::string_view name = core::view(call.name);
            return rules_that_match(Sign::in_api_call, name) | rules_that_match(Sign::after_api_call, name);
        });
        if (rules == 0) [[likely]]
            continue;
        for (Watched& watched : watched_) {
            if ((rules >> watched.rule & 1U) != 0) watched.calls.add({&call, 1});
        }
    }
}

HostCalls::Share CallSigns::share_of(const Watched& watched, const OrderedTask& kernel) const {
    const std::int64_t late_ns = kernel.stretch.late_ns;
    const bool was_queued = kernel.call_ns != 0 && kernel.call_thread != kernel.thread;
    if (advice_rules[watched.rule].sign == Sign::after_api_call) {
        // Without the call, the host could have been ahead by as long as the call blocked it.
        const std::uint32_t thread = was_queued ? kernel.call_thread : kernel.thread;
        const std::int64_t from_ns = std::min(kernel.stretch.start_ns, kernel.launch_ns - late_ns);
        HostCalls::Share share =
            watched.calls.ending_within(has_one_device_ ? NPUPIPE_NONE : thread, from_ns, kernel.launch_ns);
        share.ns = std::min(share.ns, late_ns);
        return share;
    }
    const std::int64_t from_ns = kernel.launch_ns - late_ns;
    const HostCalls::Share launching = watched.calls.within(kernel.thread, from_ns, kernel.launch_ns);
    if (!was_queued || kernel.call_ns <= from_ns) return launching;
    const HostCalls::Share calling = watched.calls.within(kernel.call_thread, from_ns, kernel.call_ns);
    return calling.ns > launching.ns ? calling : launching;
}

void CallSigns::add_late(const OrderedTask& kernel) {
    for (Watched& watched : watched_) {
        if (watched.calls.empty()) continue;
        const HostCalls::Share share = share_of(watched, kernel);
        if (share.ns <= 0) continue;
        RuleCosts::Cost& cost = watched.costs[{kernel.device, share.longest}];
        cost = {cost.count + 1, cost.ns + share.ns};
    }
}

void CallSigns::forget_before(std::int64_t time_ns) {
    for (Watched& watched : watched_) watched.calls.forget_before(time_ns);
}

void CallSigns::add_costs_to(RuleCosts& costs) const {
    for (const Watched& watched : watched_) {
        for (const auto& [key, cost] : watched.costs) costs.add(key.first, watched.rule, core::view(key.second), cost);
    }
}

}  // namespace npupipe::actors
