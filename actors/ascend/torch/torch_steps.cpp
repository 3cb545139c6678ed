#include "torch/torch_steps.hpp"

#include <algorithm>

#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

constexpr std::string_view step_prefix = "ProfilerStep#";

}  // namespace

std::optional<std::uint32_t> step_number(std::string_view name) {
    return name.starts_with(step_prefix) ? text::number<std::uint32_t>(name.substr(step_prefix.size())) : std::nullopt;
}

bool TorchSteps::read_step() {
    // The other operators matter only while the file may have no steps.
    while (const TorchRange* range = ranges_.next_range(steps_.empty() ? "" : step_prefix)) {
        first_start_ns_ = std::min(first_start_ns_, range->start_ns);
        const std::optional<std::uint32_t> number = step_number(range->name);
        if (!number) continue;
        steps_.push_back({*number, range->start_ns, range->end_ns});
        if (steps_.size() > max_steps) steps_.pop_front();
        return true;
    }
    return false;
}

const TorchSteps::Step* TorchSteps::at(std::int64_t time_ns) {
    while (!steps_.empty() && steps_.back().end_ns < time_ns && read_step()) continue;
    const auto found =
        std::find_if(steps_.rbegin(), steps_.rend(), [&](const Step& step) { return step.start_ns <= time_ns; });
    return found != steps_.rend() && time_ns <= found->end_ns ? &*found : nullptr;
}

}  // namespace npupipe::actors
