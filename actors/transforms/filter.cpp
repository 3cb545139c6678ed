#include "transforms/filter.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <npupipe/records.hpp>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "engine/outlet.hpp"
#include "marks/marked_steps.hpp"
#include "record/profile.hpp"
#include "support/number_list.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

constexpr Option steps{
    "steps", Choices{""},
    "Step numbers and ranges, such as [1, 4-6] or \"1,4-6\": PyTorch's, or else those that the device marked"};
constexpr auto from =
    Option{"from", 0s, "The start of a window of time, counted from the capture's start"}.between(0s, 87600h);
constexpr auto until =
    Option{"until", 0s, "Its end; 0s for none. What overlaps the window matches"}.between(0s, 87600h);
constexpr Option devices{"devices", Choices{""}, "Device numbers, written as steps are"};
constexpr Option streams{"streams", Choices{""}, "Stream numbers, written as steps are"};
constexpr Option names{
    "names", Choices{""},
    "Shell patterns, such as [MatMul*, hcom_*] or \"MatMul*,hcom_*\", for an operator's name or type, a "
    "kernel's name or a PyTorch operator's"};
constexpr auto matches =
    Option{"matches", "keep", "What becomes of a task that meets every condition given"}.among("keep|drop");

using text::Numbers;

/// An item of a list may itself be several, with commas between.
std::string with_commas(Choices list) {
    std::string text = list.joined();
    std::replace(text.begin(), text.end(), '|', ',');
    return text;
}

struct Conditions {
    explicit Conditions(const Options& options)
        : step{"steps", with_commas(options[steps])},
          device{"devices", with_commas(options[devices])},
          stream{"streams", with_commas(options[streams])},
          from_ns{options[from].count()},
          until_ns{options[until] == 0s ? INT64_MAX : options[until].count()} {
        const std::string listed = with_commas(options[names]);
        for (std::string_view rest = listed; !rest.empty();) patterns.emplace_back(text::trimmed(text::cut(rest, ',')));
        if (until_ns <= from_ns) throw std::invalid_argument("until must be later than from");
        if (!has_window() && device.empty() && !concerns_only_tasks()) {
            throw std::invalid_argument("it has no condition; give steps, from, until, devices, streams or names");
        }
    }

    bool has_window() const { return from_ns != 0 || until_ns != INT64_MAX; }
    bool concerns_only_tasks() const { return !step.empty() || !stream.empty() || !patterns.empty(); }

    Numbers step;
    Numbers device;
    Numbers stream;
    std::int64_t from_ns;
    std::int64_t until_ns;
    std::vector<std::string> patterns;
};

class Filter final : public core::Actor {
public:
    Filter(const Options& options, core::Outlet& outlet)
        : outlet_{outlet}, wanted_{options}, keeps_{options[matches] == "keep"} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) {
            batch = outlet_.own(std::move(batch));
            npupipe_capture& capture = batch->records<CaptureRecord>().front().capture;
            if (thins_out()) capture.flags |= NPUPIPE_CAPTURE_THINNED;
            start_ns_ = capture.start_ns;
            has_framework_steps_ = (capture.flags & NPUPIPE_CAPTURE_STEPS) != 0;
        } else if (batch->holds<npupipe_task>()) {
            batch = sift<npupipe_task>(std::move(batch),
                                       [this](const npupipe_task& task) { return match(task) == keeps_; });
            saw_task_ = true;
            kept_task_ |= batch->size() > 0;
        } else if (batch->holds<npupipe_span>()) {
            if (start_ns_ == 0) start_ns_ = batch->records<npupipe_span>().front().start_ns;
            batch = sift<npupipe_span>(
                std::move(batch), [this](const npupipe_span& span) { return passes({span.start_ns}, span.end_ns); });
        } else if (batch->kind() >= first_table_record_kind) {
            if (!wanted_.step.empty() && !has_framework_steps_ && batch->holds<DeviceMark>()) {
                for (const DeviceMark& mark : batch->records<DeviceMark>()) marked_[mark.at.device].add(mark);
            }
            batch = outlet_.own(std::move(batch));
            const bool follows_task = batch->holds<AiCpuRun>() || batch->holds<L2Counters>();
            batch->for_each_head<Stamp>([&](Stamp& at) { at.is_hidden |= follows_task || !passes(at, at.time_ns); });
        }
        outlet_.emit(std::move(batch));
    }

    void finish(npupipe_ending /*ending*/) override {
        if (!wanted_.step.empty() && !has_framework_steps_ && !saw_step_) {
            outlet_.account().note(core::reason::steps_absent);
        } else if (saw_task_ && !kept_task_) {
            outlet_.account().note(core::reason::nothing_kept);
        }
    }

private:
    bool thins_out() const {
        if (!wanted_.stream.empty() || !wanted_.patterns.empty()) return true;
        return keeps_ ? wanted_.step.ranges().size() > 1 : !wanted_.step.empty() || wanted_.has_window();
    }

    template <class Record, class Predicate>
    core::BatchRef sift(core::BatchRef batch, Predicate stays) {
        batch = outlet_.own(std::move(batch));
        outlet_.account().drop(core::reason::filtered, batch->keep_if<Record>(stays));
        return batch;
    }

    bool is_in_window(std::int64_t start_ns, std::int64_t end_ns) const {
        return !wanted_.has_window() ||
               (end_ns - start_ns_ >= wanted_.from_ns && start_ns - start_ns_ < wanted_.until_ns);
    }

    /// What is no task has only a time, and perhaps a device. It is left out only if those settle the matter.
    bool passes(const Stamp& at, std::int64_t end_ns) const {
        const bool has_device = at.device != NPUPIPE_NONE;
        const bool may_match = is_in_window(at.time_ns, end_ns) && (!has_device || wanted_.device.allow(at.device));
        if (keeps_) return may_match;
        return !may_match || wanted_.concerns_only_tasks() || (!has_device && !wanted_.device.empty());
    }

    bool match(const npupipe_task& task) {
        if (!wanted_.stream.empty() && (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) return false;
        return wanted_.step.allow(step_of(task)) && wanted_.device.allow(task.device) &&
               wanted_.stream.allow(task.stream) && is_in_window(task.start_ns, task.end_ns) &&
               (wanted_.patterns.empty() || match(task.op_name) || match(task.op_type) || match(task.kernel_name) ||
                (task.framework != nullptr && match(task.framework->op_name)));
    }

    bool match(Name name) {
        if (name == nullptr) return false;
        if (name->id >= by_name_id_.size()) by_name_id_.resize(name->id + 1);
        std::optional<bool>& known = by_name_id_[name->id];
        const auto fits = [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), name->data, 0) == 0; };
        if (!known || name->id == 0) known = std::any_of(wanted_.patterns.begin(), wanted_.patterns.end(), fits);
        return *known;
    }

    std::optional<std::uint64_t> step_of(const npupipe_task& task) {
        if (wanted_.step.empty()) return std::nullopt;
        if (has_framework_steps_) return Task{task}.step();
        const std::optional<std::uint64_t> step = marked_[task.device].at(task.start_ns);
        saw_step_ |= step.has_value();
        return step;
    }

    core::Outlet& outlet_;
    Conditions wanted_;
    bool keeps_;
    std::int64_t start_ns_ = 0;
    bool has_framework_steps_ = false;
    bool saw_step_ = false;
    bool saw_task_ = false;
    bool kept_task_ = false;
    std::map<std::uint32_t, MarkedSteps> marked_;
    std::vector<std::optional<bool>> by_name_id_;
};

std::string check(const Options& options) try {
    const Conditions parsed{options};
    return "";
} catch (const std::invalid_argument& error) {
    return error.what();
}

}  // namespace

core::ComponentType filter_type() {
    return {
        .name = "filter",
        .help = "Keeps, or leaves out, the tasks of some steps, times, devices, streams or names.",
        .options = {steps.raw(), from.raw(), until.raw(), devices.raw(), streams.raw(), names.raw(), matches.raw()},
        .accepts = core::timed_records | core::tables,
        .check = check,
        .make = core::make_actor<Filter>,
    };
}

}  // namespace npupipe::actors
