#include "tables/api_statistic.hpp"

#include <utility>

namespace npupipe::actors {

ApiStatistic::ApiStatistic(std::int64_t start_ns, core::Names& names)
    : start_ns_{start_ns}, communication_{names.intern("communication")}, model_load_{names.intern("ModelLoad")} {}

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

void ApiStatistic::on_spans(std::span<const npupipe_span> spans) {
    for (const npupipe_span& span : spans) {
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

core::TableBuilder ApiStatistic::table(core::Names& names) const {
    namespace cell = core::cell;
    std::vector<Group> groups;
    for (const std::vector<Group>& levels : by_name_id_) groups.insert(groups.end(), levels.begin(), levels.end());
    const auto key = [](const Group& group) { return std::pair{core::view(group.name), core::view(group.level)}; };
    std::sort(groups.begin(), groups.end(), [&](const Group& a, const Group& b) { return key(a) < key(b); });

    core::TableBuilder table{
        names,
        "api_statistic",
        {"Device_id", "Level", "API Name", "Time(us)", "Count", "Avg(us)", "Min(us)", "Max(us)", "Variance"}};
    for (const Group& group : groups) {
        const Durations& durations = group.durations;
        const auto count = static_cast<__uint128_t>(durations.count);
        const auto total = static_cast<__uint128_t>(durations.total_ns);
        // The vendor takes the deviations from the rounded average.
        const __uint128_t average = (2 * total + count) / (2 * count);
        const __uint128_t squared_deviations = group.sum_of_squares + count * average * average - 2 * average * total;
        const double variance_us2 = static_cast<double>(squared_deviations) / static_cast<double>(count) / 1e6;
        table.add_row({cell::text(names.intern("host")), cell::text(group.level), cell::text(group.name),
                       cell::duration(durations.total_ns), cell::integer(durations.count),
                       cell::duration(static_cast<std::int64_t>(average)), cell::duration(durations.least_ns),
                       cell::duration(durations.most_ns), cell::real(variance_us2)});
    }
    return table;
}

}  // namespace npupipe::actors
