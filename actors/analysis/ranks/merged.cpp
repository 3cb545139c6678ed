#include "ranks/merged.hpp"

#include <algorithm>
#include <array>

#include "ranks/alignment.hpp"
#include "ranks/columns.hpp"
#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

namespace cell = core::cell;

constexpr std::size_t rows_in_piece = 4096;

npupipe_cell duration(double ns) { return cell::duration(static_cast<std::int64_t>(std::clamp(ns, -0x1p62, 0x1p62))); }
npupipe_cell count(std::size_t value) { return cell::integer(static_cast<std::int64_t>(value)); }

class Tables {
public:
    Tables(const Merged& merged, core::Names& names, const std::function<void(core::TableBuilder&)>& send)
        : merged_{merged}, cluster_{merged.cluster}, names_{names}, send_{send} {}

    /// It has no path in it, so that it is the same wherever the captures were read.
    void ranks() {
        core::TableBuilder table{names_, ranks_table};
        auto missing = cluster_.missing.begin();
        const auto add_missing_below = [&](std::int64_t number) {
            for (; missing != cluster_.missing.end() && *missing < number; ++missing) {
                std::vector<npupipe_cell> row{cell::integer(*missing), {}, {}, word("missing"), word(""), word("")};
                row.resize(ranks_table.columns.size());
                add(table, row);
            }
        };
        for (const Rank& rank : cluster_.ranks) {
            add_missing_below(rank.number);
            add_rank(table, rank);
        }
        add_missing_below(INT64_MAX);
        send_(table);
    }

    void clocks() {
        core::TableBuilder table{names_, rank_clocks_table};
        for (const Rank& rank : cluster_.ranks) {
            if (!rank.clock) continue;
            const ClockLine& line = *rank.clock;
            add(table, {cell::integer(rank.number), cell::integer(line.reference), cell::instant(line.at_ns),
                        cell::duration(line.offset_ns), cell::real(1e6 * line.drift), cell::duration(line.error_ns),
                        count(line.collectives)});
        }
        send_(table);
    }

    void sources() {
        core::TableBuilder table{names_, rank_sources_table};
        for (const std::vector<Rank>* ranks : {&cluster_.ranks, &cluster_.repeated}) {
            for (const Rank& rank : *ranks) {
                add(table, {cell::integer(rank.number), word(rank.number_source), cell::integer(rank.device),
                            cell::instant(rank.capture_start_ns), word(ranks == &cluster_.ranks ? "yes" : "no"),
                            table.own(rank.summary)});
            }
        }
        send_(table);
    }

    void steps() {
        const auto own_ns = [](const Step& step) { return static_cast<double>(step.computing_ns + step.free_ns); };
        std::map<std::int64_t, std::vector<double>> own_times;
        for (const Rank& rank : cluster_.ranks) {
            for (const Step& step : rank.steps) {
                if (!rank.is_idle) own_times[step.number].push_back(own_ns(step));
            }
        }
        std::map<std::int64_t, Peers> peers;
        for (auto& [number, values] : own_times) peers.emplace(number, Peers{std::move(values)});

        core::TableBuilder table{names_, rank_steps_table};
        for (const Rank& rank : cluster_.ranks) {
            for (const Step& step : rank.steps) {
                const double own = own_ns(step);
                add(table,
                    {cell::integer(rank.number), cell::integer(step.number),
                     step.start_ns == 0 ? npupipe_cell{} : cell::instant(step.start_ns), cell::duration(step.time_ns),
                     cell::duration(step.computing_ns), cell::duration(step.free_ns),
                     rank.is_idle ? npupipe_cell{} : duration(own - peers.at(step.number).median_without(own))});
            }
        }
        send_(table);
    }

    void arrivals() {
        core::TableBuilder table{names_, arrivals_table};
        for (const Arrival& arrival : merged_.arrivals) {
            const Collective& run = *arrival.collective;
            add(table, {word(arrival.group), run.step == no_step ? npupipe_cell{} : cell::integer(run.step),
                        cell::integer(run.index), cell::text(run.name), count(arrival.ranks),
                        cell::integer(arrival.last->number), cell::instant(arrival.last->clock->aligned(run.start_ns)),
                        cell::duration(arrival.wait_ns), cell::duration(run.time_ns)});
        }
        send_(table);
    }

    void causes() {
        core::TableBuilder table{names_, rank_causes_table};
        for (const Explanation& each : merged_.explanations) {
            add(table, {cell::integer(each.rank->number), word(each.kind), cell::text(each.name), duration(each.ns),
                        duration(each.typical_ns), duration(each.ns - each.typical_ns)});
        }
        send_(table);
    }

    void links() {
        core::TableBuilder table{names_, links_table};
        for (const Link& link : merged_.links) {
            add(table, {cell::integer(link.rank->number),
                        link.remote == nullptr ? npupipe_cell{} : cell::integer(link.remote->number), word(link.kind),
                        cell::integer(link.count), cell::integer(duration(link.bytes).value.integer),
                        cell::real(link.bytes / link.ns), cell::real(link.bytes / link.typical_ns),
                        duration(link.ns - link.typical_ns), word(link.blamed == nullptr ? "" : "slow")});
        }
        send_(table);
    }

private:
    npupipe_cell word(std::string_view text) { return cell::text(names_.intern(text)); }

    void add(core::TableBuilder& table, std::initializer_list<npupipe_cell> cells) { add(table, std::span{cells}); }
    void add(core::TableBuilder& table, std::span<const npupipe_cell> cells) {
        table.add_row(cells);
        if (table.row_count() == rows_in_piece) send_(table);
    }

    void add_rank(core::TableBuilder& table, const Rank& rank) {
        constexpr std::array<std::string_view, 5> causes{"", "compute", "host", "idle", "link"};
        const auto known = [&](std::int64_t ns) { return rank.has_times ? cell::duration(ns) : npupipe_cell{}; };
        const double last = 100 * static_cast<double>(rank.last_arrivals) / static_cast<double>(rank.arrivals);
        add(table, {cell::integer(rank.number), table.own(rank.host), cell::integer(rank.device),
                    word(!rank.is_complete ? "incomplete"
                         : rank.is_idle    ? "idle"
                                           : "ok"),
                    word(rank.cause == Cause::none ? "" : "slow"), word(causes[static_cast<std::size_t>(rank.cause)]),
                    known(rank.whole.computing_ns), known(rank.whole.communication_ns), known(rank.overlapped_ns),
                    known(rank.whole.free_ns), rank.excess ? cell::real(100 * *rank.excess) : npupipe_cell{},
                    rank.arrivals > 0 ? cell::real(last) : npupipe_cell{},
                    rank.clock ? cell::duration(rank.clock->offset_ns) : npupipe_cell{},
                    rank.clock ? cell::duration(rank.clock->error_ns) : npupipe_cell{}});
    }

    const Merged& merged_;
    const Cluster& cluster_;
    core::Names& names_;
    const std::function<void(core::TableBuilder&)>& send_;
};

}  // namespace

Merged::Merged(std::vector<Rank> ranks, std::int64_t least_size) : cluster{std::move(ranks), least_size} {
    align_clocks(cluster);
    arrivals = find_arrivals(cluster);
    explanations = judge_ranks(cluster);
    links = judge_links(cluster);
}

void send_tables(const Merged& merged, core::Names& names, const std::function<void(core::TableBuilder&)>& send) {
    core::TableBuilder findings = list_findings(merged, names);
    send(findings);
    Tables tables{merged, names, send};
    tables.ranks();
    tables.clocks();
    tables.sources();
    tables.steps();
    tables.arrivals();
    tables.causes();
    tables.links();
}

}  // namespace npupipe::actors::ranks
