#include "decode/profile_facts.hpp"

#include "wire/pmu_table.hpp"

namespace npupipe::actors {
namespace {

/// 0 unless all the column's events were counted.
std::uint16_t counter_set_of(const wire::GroupColumn& column, std::span<const std::uint16_t> events) {
    unsigned counters = 0;
    for (const wire::Term& term : column.terms) {
        const std::optional<std::size_t> counter = wire::counter_of(events, term.event);
        if (!counter) return 0;
        counters |= 1U << *counter;
    }
    return static_cast<std::uint16_t>(counters);
}

/// That of the first formula for this pipe whose events were all counted.
std::uint16_t counter_set_of(const CorePipe& pipe, const wire::Chip& chip, std::span<const std::uint16_t> events) {
    for (const char* name : {"PipeUtilization", "PipeUtilizationExct", "PipelineExecuteUtilization"}) {
        const wire::PmuGroup* group = wire::find_group(chip.family, name);
        if (group == nullptr) continue;
        for (const wire::GroupColumn& column : group->columns) {
            const wire::Cores other = pipe.on_vector_cores ? wire::Cores::cube : wire::Cores::vector;
            if (chip.has_vector_cores && column.cores == other) continue;
            if (chip.exporter.blanks_vector_columns && column.is_blank_on_310b) continue;
            if (column.name != pipe.name && column.name != std::string{pipe.name} + "_exe") continue;
            if (const std::uint16_t counters = counter_set_of(column, events); counters != 0) return counters;
        }
    }
    return 0;
}

/// Nothing unless all its events were counted.
L2Formula l2_formula(std::span<const std::uint16_t> counted, std::initializer_list<wire::Term> terms) {
    L2Formula::value_type weights{};
    for (const wire::Term& term : terms) {
        const std::size_t counter = std::find(counted.begin(), counted.end(), term.event) - counted.begin();
        if (counter >= std::min(counted.size(), weights.size())) return std::nullopt;
        weights[counter] = static_cast<std::int8_t>(term.weight);
    }
    return weights;
}

L2Formula l2_sum(std::span<const std::uint16_t> counted, const std::array<std::uint16_t, 2>& events) {
    return events[1] == 0 ? l2_formula(counted, {{events[0]}}) : l2_formula(counted, {{events[0]}, {events[1]}});
}

}  // namespace

PipeCounterSets pipe_counters_of(const wire::Chip& chip, const PmuSetup& setup) {
    PipeCounterSets sets{};
    for (std::size_t i = 0; i < sets.size(); ++i) {
        const PmuSide& side = core_pipes[i].on_vector_cores ? setup.vector : setup.cube;
        sets[i] = counter_set_of(core_pipes[i], chip, side.events);
    }
    return sets;
}

TableRules table_rules_of(const CaptureInfo& capture) {
    const std::span<const std::uint16_t> events = capture.l2_events;
    TableRules rules{.lists_calls_before_start = capture.chip->exporter.counts_calls_before_start,
                     .leaves_absent_times_empty = capture.chip->exporter.prints_absent_marks,
                     .has_process_wide_ids = capture.chip->has_process_wide_ids,
                     .l2_requests = l2_sum(events, capture.chip->l2_events.requests),
                     .l2_hits = l2_sum(events, capture.chip->l2_events.hits),
                     .l2_victims = l2_sum(events, capture.chip->l2_events.victims)};
    if (!capture.chip->has_soc_pmu) return rules;
    rules.l2_requests = l2_formula(events, {{0x00}});
    rules.l2_hits = l2_formula(events, {{0x00}, {0x81, -1}, {0x82, -1}, {0x83, -1}, {0x74, -1}, {0x75, -1}});
    rules.l2_victims = l2_formula(events, {{0x74}, {0x75}});
    return rules;
}

}  // namespace npupipe::actors
