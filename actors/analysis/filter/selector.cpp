#include "filter/selector.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "support/layout.hpp"

namespace npupipe::actors {

void Selector::adopt(const npupipe_capture& capture) {
    if (wanted_.has_window() && (capture.flags & (NPUPIPE_CAPTURE_NO_TIMELINE | NPUPIPE_CAPTURE_NO_TASKS)) != 0) {
        throw std::runtime_error(
            "it cannot choose a window of time, because the profile does not say when its kernels ran");
    }
    *this = Selector{wanted_};  // scopes may have come first
    has_profile_ = true;
    has_only_totals_ = (capture.flags & NPUPIPE_CAPTURE_NO_TASKS) != 0;
    start_ns_ = capture.start_ns;
    steps_ = StepFinder{capture.flags};
}

bool Selector::is_in_window(std::int64_t start_ns, std::int64_t end_ns) const {
    return !wanted_.has_window() || (end_ns - start_ns_ >= wanted_.from_ns && start_ns - start_ns_ < wanted_.until_ns);
}

Selector::Answers Selector::answers_at(const Stamp& at, std::int64_t end_ns) const {
    return {.step = wanted_.steps.empty() || wanted_.steps.allow(steps_.at(at.time_ns, at.device)),
            .time = is_in_window(at.time_ns, end_ns),
            .device = at.device == NPUPIPE_NONE ? Answer{} : wanted_.devices.allow(at.device)};
}

/// A record is left out only if its answers settle the matter.
Selection Selector::decide(const Answers& answers) const {
    if (wanted_.keeps) {
        if (answers.step == false || answers.time == false || answers.device == false) return Selection::outside;
        return answers.stream == false || answers.name == false ? Selection::passed_over : Selection::kept;
    }
    const bool matches =
        answers.step == true && answers.time == true && answers.device.value_or(wanted_.devices.empty()) &&
        answers.stream.value_or(wanted_.streams.empty()) && answers.name.value_or(wanted_.patterns.empty());
    if (!matches) return Selection::kept;
    return wanted_.picks_tasks() ? Selection::passed_over : Selection::outside;
}

void Selector::count(const Answers& answers, StepFinder::Step step) {
    ++seen_;
    matched_ += (decide(answers) == Selection::kept) == wanted_.keeps ? 1 : 0;
    for (const auto condition : {&Answers::step, &Answers::time, &Answers::device, &Answers::stream, &Answers::name}) {
        if (answers.*condition == true) met_.*condition = true;
    }
    if (step) step_numbers_.add(static_cast<std::int64_t>(std::min<std::uint64_t>(*step, INT64_MAX)));
}

Selection Selector::select(const npupipe_task& task) {
    has_tasks_ = true;
    const StepFinder::Step step = wanted_.steps.empty() ? std::nullopt : steps_.of(task);
    const bool has_stream = task.stream != NPUPIPE_NONE;
    const Answers answers{wanted_.steps.allow(step), is_in_window(task.start_ns, task.end_ns),
                          wanted_.devices.allow(task.device),
                          wanted_.streams.empty() || (has_stream && wanted_.streams.allow(task.stream)),
                          wanted_.patterns.empty() || names_.matches(task)};
    count(answers, step);
    times_.add(task.start_ns - start_ns_);
    times_.add(task.end_ns - start_ns_);
    if (met_.device != true) devices_.insert(task.device);
    if (has_stream) streams_.add(task.stream);
    return decide(answers);
}

Selection Selector::select(const npupipe_span& span) {
    if (start_ns_ == 0) start_ns_ = span.start_ns;
    const Answers answers = answers_at({span.start_ns}, span.end_ns);
    if (!has_profile_) {
        count(answers, std::nullopt);
        times_.add(span.start_ns - start_ns_);
        times_.add(span.end_ns - start_ns_);
    }
    return decide(answers);
}

void Selector::hide(Stamp& at, const Answers& answers) const {
    const Selection selection = decide(answers);
    at.is_hidden |= selection != Selection::kept;
    at.is_outside |= selection == Selection::outside;
}

void Selector::hide_by_name(Stamp& at, core::Name name) {
    Answers answers = answers_at(at, at.time_ns);
    answers.name = wanted_.patterns.empty() || names_.matches(name);
    hide(at, answers);
}

void Selector::hide_by_device(Stamp& at) const {
    hide(at, {wanted_.keeps || wanted_.steps.empty(), wanted_.keeps || !wanted_.has_window(),
              wanted_.devices.allow(at.device)});
}

void Selector::hide_step(StepTotals& totals) {
    const StepFinder::Step step = totals.step == NPUPIPE_NONE ? std::nullopt : StepFinder::Step{totals.step};
    // They are of whole steps, so a window of time cannot choose among them.
    const Answers answers{wanted_.steps.allow(step), !wanted_.has_window() || wanted_.keeps,
                          wanted_.devices.allow(totals.at.device)};
    if (has_only_totals_ && !wanted_.picks_tasks()) count(answers, step);
    devices_.insert(totals.at.device);
    hide(totals.at, answers);
}

void Selector::hide_records(core::Batch& batch) {
    if (batch.holds<DeviceMark>()) {
        for (DeviceMark& mark : batch.records<DeviceMark>()) {
            Answers answers = answers_at(mark.at, mark.at.time_ns);
            answers.step = wanted_.steps.allow(steps_.of(mark));
            hide(mark.at, answers);
        }
    } else if (batch.holds<StepTotals>()) {
        for (StepTotals& totals : batch.records<StepTotals>()) hide_step(totals);
    } else if (batch.holds<ClockOffset>()) {
        for (ClockOffset& offset : batch.records<ClockOffset>()) hide_by_device(offset.at);
    } else if (batch.holds<Allocation>()) {
        for (Allocation& allocation : batch.records<Allocation>()) hide_by_name(allocation.at, allocation.op_name);
    } else if (batch.holds<OperatorMemory>()) {
        for (OperatorMemory& memory : batch.records<OperatorMemory>()) hide_by_name(memory.at, memory.op_name);
    } else if (batch.holds<TorchAllocation>()) {
        for (TorchAllocation& memory : batch.records<TorchAllocation>()) hide_by_name(memory.at, memory.op_name);
    } else if (batch.holds<Fusion>()) {
        for (Fusion& fusion : batch.records<Fusion>()) hide_by_name(fusion.at, fusion.name);
    } else if (batch.holds<AiCpuRun>() || batch.holds<L2Counters>()) {
        batch.for_each_head<Stamp>([](Stamp& at) { at.is_hidden = true; });  // until their task turns out to be kept
    } else {
        batch.for_each_head<Stamp>([&](Stamp& at) { hide(at, answers_at(at, at.time_ns)); });
    }
}

bool Selector::keeps(const RowSubject& subject, std::optional<core::Name> name) {
    // A row without a time is of the whole run, and so of no chosen step or window.
    Answers answers{wanted_.steps.empty(), !wanted_.has_window()};
    if (subject.start_ns != 0) answers = answers_at({subject.start_ns}, subject.end_ns);
    for (std::uint32_t device = 0; device < 64; ++device) {
        if ((subject.devices >> device & 1U) == 0) continue;
        // A row with several devices stays if one of them does.
        if (!answers.device || wanted_.devices.allow(device) == wanted_.keeps)
            answers.device = wanted_.devices.allow(device);
    }
    if (name) answers.name = wanted_.patterns.empty() || names_.matches(*name);
    return decide(answers) == Selection::kept;
}

std::string Selector::why_it_matched_nothing() const {
    if (seen_ == 0) return "";
    if (!has_tasks_ && wanted_.picks_tasks()) return "the profile has no tasks";
    if (!has_profile_ && !wanted_.devices.empty()) return "the profile has no devices";
    if (matched_ > 0) return has_kept_any() ? "" : "it leaves out every task";
    if (met_.step != true) {
        if (step_numbers_.most < 0)
            return "the profile has no marked steps, and none could be inferred. Choose a window of time instead";
        return fmt::format("the profile's steps are {} to {}", step_numbers_.least, step_numbers_.most);
    }
    if (met_.time != true) {
        return fmt::format("the profile has tasks from {} to {}",
                           text::spell_duration(std::max<std::int64_t>(times_.least, 0)),
                           text::spell_duration(std::max<std::int64_t>(times_.most, 0)));
    }
    if (met_.device != true)
        return fmt::format("the profile's tasks ran on device{} {}", devices_.size() > 1 ? "s" : "",
                           fmt::join(devices_, ", "));
    if (met_.stream != true) {
        if (streams_.most < 0) return "the profile names no streams";
        return fmt::format("no task ran on such a stream. The profile's streams lie between {} and {}", streams_.least,
                           streams_.most);
    }
    if (met_.name != true)
        return "no operator, type or kernel has such a name. A pattern must match the whole name, as *MatMul* does";
    return "each condition matches some tasks, but no task meets them all";
}

}  // namespace npupipe::actors
