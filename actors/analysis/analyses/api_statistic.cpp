// The vendor's api_statistic: the time spent in each kind of host call.
#include "answers/durations.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto api_statistic_table =
    declare_table("api_statistic", "A row for each kind of call on the host.",
                  column::text("device_id", "Device_id", "Always the word host"),
                  column::text("level", "Level", "The layer of software that reported the calls"),
                  column::text("api_name", "API Name", "The name of the calls"),
                  column::duration("time_ns", "Time(us)", "The sum of their durations"),
                  column::integer("count", "Count", "How many there were"),
                  column::duration("avg_ns", "Avg(us)", "The average duration"),
                  column::duration("min_ns", "Min(us)", "The shortest duration"),
                  column::duration("max_ns", "Max(us)", "The longest duration"),
                  column::real("variance", "Variance", "The variance of the durations, in square microseconds"));

class ApiStatistic final : public Analysis {
public:
    /// Spans from before profiling started that are kept in case a model's load turns out to enclose them.
    static constexpr std::size_t max_early_spans = 1 << 17;

    explicit ApiStatistic(AnalysisContext& context);

    void on_spans(std::span<const npupipe_span> spans, Selections selections) override;
    void write(core::Batch& tables, bool is_last) override;

private:
    struct Group {
        core::Name name;
        core::Name level;
        Durations durations;
        __uint128_t sum_of_squares = 0;
    };

    void add(const npupipe_span& span);
    void add_early_spans_in(const npupipe_span& load);

    core::Names& names_;
    std::int64_t start_ns_;
    core::Name communication_;
    core::Name model_load_;
    std::vector<std::vector<Group>> by_name_id_;
    std::vector<npupipe_span> early_;
};

ApiStatistic::ApiStatistic(AnalysisContext& context)
    : names_{context.names},
      start_ns_{context.profile.rules.lists_calls_before_start ? INT64_MIN : context.capture.start_ns},
      communication_{names_.intern("communication")},
      model_load_{names_.intern("ModelLoad")} {}

[[gnu::always_inline]] inline void ApiStatistic::add(const npupipe_span& span) {
    const core::Name name = span.level == communication_ && span.item != nullptr ? span.item : span.name;
    if (name->id >= by_name_id_.size()) by_name_id_.resize(name->id + 1);
    std::vector<Group>& levels = by_name_id_[name->id];
    auto group = levels.begin();
    while (group != levels.end() && group->level != span.level) ++group;
    if (group == levels.end()) group = levels.insert(group, {name, span.level});

    const auto ns = static_cast<std::uint64_t>(span.end_ns - span.start_ns);
    group->durations.add(static_cast<std::int64_t>(ns));
    group->sum_of_squares += __uint128_t{ns} * ns;
}

void ApiStatistic::on_spans(std::span<const npupipe_span> spans, Selections selections) {
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const npupipe_span& span = spans[i];
        if (selections[i] != Selection::kept) continue;
        if (span.name == model_load_) {
            add_early_spans_in(span);
        } else if (span.end_ns < start_ns_) {
            if (early_.size() < max_early_spans) early_.push_back(span);
            continue;
        }
        add(span);
    }
}

/// A model that was loaded before profiling started reports its load afterwards, and that counts.
void ApiStatistic::add_early_spans_in(const npupipe_span& load) {
    std::erase_if(early_, [&](const npupipe_span& span) {
        const bool is_inside =
            span.thread == load.thread && span.start_ns >= load.start_ns && span.end_ns <= load.end_ns;
        if (is_inside) add(span);
        return is_inside;
    });
}

void ApiStatistic::write(core::Batch& tables, bool is_last) {
    if (!is_last) return;
    std::vector<Group> groups;
    for (const std::vector<Group>& levels : by_name_id_) groups.insert(groups.end(), levels.begin(), levels.end());
    const auto key = [](const Group& group) { return std::pair{core::view(group.name), core::view(group.level)}; };
    std::sort(groups.begin(), groups.end(), [&](const Group& a, const Group& b) { return key(a) < key(b); });

    core::TableBuilder table{names_, api_statistic_table};
    for (const Group& group : groups) {
        const Durations& durations = group.durations;
        const auto count = static_cast<__uint128_t>(durations.count);
        const auto total = static_cast<__uint128_t>(durations.total_ns);
        // The vendor takes the deviations from the rounded average.
        const __uint128_t average = (2 * total + count) / (2 * count);
        const __uint128_t squared_deviations = group.sum_of_squares + count * average * average - 2 * average * total;
        const double variance_us2 = static_cast<double>(squared_deviations) / static_cast<double>(count) / 1e6;
        table.add_row({cell::text(names_.intern("host")), cell::text(group.level), cell::text(group.name),
                       cell::duration(durations.total_ns), cell::integer(durations.count),
                       cell::duration(static_cast<std::int64_t>(average)), cell::duration(durations.least_ns),
                       cell::duration(durations.most_ns), cell::real(variance_us2)});
    }
    table.write_to(tables);
}

}  // namespace

AnalysisType api_statistic_analysis() {
    return {.name = "api_statistic",
            .tables = {api_statistic_table},
            .needs = need::spans,
            .make = make_analysis<ApiStatistic>,
            .stage = Stage::operators,
            .is_vendors = true};
}

}  // namespace npupipe::actors
