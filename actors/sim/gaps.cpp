#include "sim/gaps.hpp"

#include <vector>

namespace npupipe::sim {
namespace {

std::string_view cause_of(const Scenario& scenario, std::size_t turn) {
    std::vector<std::string_view> causes;
    for (const char* cause : {"host_in_call", "host_outside_calls", "queued", "copy", "event", "communication"}) {
        if (Choices{scenario.gaps.causes.c_str()}.contains(cause)) causes.emplace_back(cause);
    }
    return causes[turn % causes.size()];
}

void plan_pause(HostThread& thread, Time length, bool is_in_call) {
    thread.plan(thread.synchronize(thread.streams.front()));
    thread.plan([length] { return returned(length); });
    if (!is_in_call) return;
    thread.plan([&thread, length] {
        thread.log.span(type::allocate, thread.now() - length, thread.now());
        return returned();
    });
}

}  // namespace

void plan_gap(HostThread& thread, std::size_t turn) {
    const Scenario& scenario = thread.runtime.scenario;
    if (scenario.gaps.causes.empty()) return;
    const Catalog& catalog = thread.runtime.catalog;
    const Time length = scenario.gaps.length;
    Stream* const& main = thread.streams.front();
    Stream* const& side = thread.streams.back();

    Task kernel{
        .operation = &catalog.layer().front(), .description = Description::node, .gap = cause_of(scenario, turn)};
    if (kernel.gap == "queued") {
        kernel.held_back = length;
    } else if (kernel.gap == "communication") {
        thread.plan_task({.operation = &catalog[Kind::notify_wait], .prolonged = length}, main);
    } else if (kernel.gap == "copy") {
        thread.plan_task({.operation = &catalog[Kind::copy], .prolonged = length}, main);
    } else if (kernel.gap == "event") {
        thread.plan_event(main, side);
        thread.plan_task({.operation = &catalog[Kind::copy], .prolonged = length}, side);
        thread.plan_event(side, main);
    } else {
        plan_pause(thread, length, kernel.gap == "host_in_call");
    }
    thread.plan_task(std::move(kernel), main);
}

}  // namespace npupipe::sim
