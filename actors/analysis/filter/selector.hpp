// Decides what a filter makes of each record, and can say why nothing matched.
#pragma once

#include <set>
#include <string>

#include "filter/conditions.hpp"
#include "filter/step_finder.hpp"
#include "record/selection.hpp"

namespace npupipe::actors {

class Selector {
public:
    explicit Selector(Conditions conditions) : wanted_{std::move(conditions)}, names_{wanted_.patterns} {}

    const Conditions& conditions() const { return wanted_; }
    StepFinder& steps() { return steps_; }

    /// Throws std::runtime_error if the profile cannot tell what a condition asks.
    void adopt(const npupipe_capture& capture);

    Selection select(const npupipe_task& task);
    Selection select(const npupipe_span& span);
    /// Sets `is_hidden` in a batch of any kind in record/table_records.hpp.
    void hide_records(core::Batch& batch);
    /// `name` is that of the row's operator, if the table is one of operators.
    bool keeps(const RowSubject& subject, std::optional<core::Name> name);

    /// For the end. It is empty unless the filter kept nothing, or was to leave something out and found nothing.
    std::string why_it_matched_nothing() const;
    bool has_kept_any() const { return (wanted_.keeps ? matched_ : seen_ - matched_) > 0; }

private:
    /// Whether a record meets a condition. Records that are no task have no answer to some.
    using Answer = std::optional<bool>;
    struct Answers {
        Answer step;
        Answer time;
        Answer device;
        Answer stream;
        Answer name;
    };
    struct Extremes {
        std::int64_t least = INT64_MAX;
        std::int64_t most = INT64_MIN;

        void add(std::int64_t value) { *this = {std::min(least, value), std::max(most, value)}; }
    };

    bool is_in_window(std::int64_t start_ns, std::int64_t end_ns) const;
    Answers answers_at(const Stamp& at, std::int64_t end_ns) const;
    Selection decide(const Answers& answers) const;
    void count(const Answers& answers, StepFinder::Step step);
    void hide(Stamp& at, const Answers& answers) const;
    void hide_by_name(Stamp& at, core::Name name);
    void hide_by_device(Stamp& at) const;
    void hide_step(StepTotals& totals);

    Conditions wanted_;
    NameMatcher names_;
    StepFinder steps_;
    std::int64_t start_ns_ = 0;

    // What the profile had.
    bool has_profile_ = false;
    bool has_only_totals_ = false;
    bool has_tasks_ = false;
    std::int64_t seen_ = 0;  ///< tasks or, where there can be none, spans or totals
    std::int64_t matched_ = 0;
    Answers met_;  ///< whether any of them met each condition
    Extremes step_numbers_;
    Extremes times_;
    std::set<std::uint32_t> devices_;
    Extremes streams_;
};

}  // namespace npupipe::actors
