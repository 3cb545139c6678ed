// Turns what the merge found into its tables.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ranks/columns.hpp"
#include "ranks/merged.hpp"
#include "ranks/peers.hpp"
#include "ranks/stage_spans.hpp"
#include "ranks/wording.hpp"
#include "support/layout.hpp"

namespace npupipe::actors::ranks {
namespace {

namespace cell = core::cell;
namespace fs = std::filesystem;

constexpr std::size_t rows_in_piece = 4096;

npupipe_cell duration(double ns) { return cell::duration(static_cast<std::int64_t>(std::clamp(ns, -0x1p62, 0x1p62))); }
npupipe_cell count(std::size_t value) { return cell::integer(static_cast<std::int64_t>(value)); }
npupipe_cell number(const std::optional<std::int64_t>& value) { return value ? cell::integer(*value) : npupipe_cell{}; }

const Finding* first_finding(const JudgedJob& job) {
    return !job.causes.empty() ? &job.causes.front() : !job.remarks.empty() ? &job.remarks.front() : nullptr;
}

std::string_view verdict_on(const JudgedJob& job) {
    const auto is_slow = [](const Finding& cause) { return cause.kind.starts_with("slow_"); };
    if (std::any_of(job.causes.begin(), job.causes.end(), is_slow)) return "slow";
    if (!job.causes.empty()) return "imbalanced";
    return first_finding(job) != nullptr && first_finding(job)->kind == "healthy" ? "healthy" : "unknown";
}

/// Nothing if there is only one job.
std::optional<Finding> overview_of(const Merged& merged) {
    if (merged.jobs.size() == 1) return std::nullopt;
    std::map<std::string_view, std::size_t> counts;
    for (const JudgedJob& job : merged.jobs) {
        ++counts[job.kind == Job::Kind::run       ? "separate run"
                 : job.kind == Job::Kind::replica ? "replica"
                 : job.round > 0                  ? "profiling round"
                                                  : "job"];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [noun, how_many] : counts) parts.push_back(text::spell_count(how_many, noun));
    return Finding{"jobs",
                   fmt::format("The profiles are of {}. Each is judged by itself, and has a number as a job.",
                               fmt::join(parts, " and ")),
                   "jobs.csv lists them in order of time. The column Job tells them apart in the other tables."};
}

class Tables {
public:
    Tables(const Merged& merged, fs::path base, core::Names& names, const SendTable& send)
        : merged_{merged}, base_{std::move(base)}, names_{names}, send_{send} {}

    void findings_of_runs() {
        core::TableBuilder table{names_, findings_of_runs_table};
        table.add_row(
            {word("separate_runs"),
             {},
             {},
             table.own(fmt::format("The {} are separate runs.", text::spell_count(merged_.jobs.size(), "profile"))),
             word("Each has its own folder. To compare two of them in full, use npupipe diff.")});
        send_(table);
    }

    /// The causes of all jobs come before the remarks on any.
    void findings() {
        core::TableBuilder table{names_, findings_table};
        if (const std::optional<Finding> overview = overview_of(merged_)) add_finding(table, *overview, nullptr);
        for (const auto list : {&JudgedJob::causes, &JudgedJob::remarks}) {
            for (std::size_t i = 0; i < merged_.jobs.size(); ++i) {
                job_ = count(i + 1);
                for (const Finding& finding : merged_.jobs[i].*list) add_finding(table, finding, &merged_.jobs[i]);
            }
        }
        send_(table);
    }

    /// `add_rows` is one of the functions below.
    void send(const TableType& type, void (Tables::*add_rows)(core::TableBuilder&, const JudgedJob&)) {
        core::TableBuilder table{names_, type};
        const bool lists_runs = add_rows == &Tables::job || add_rows == &Tables::sources;
        for (std::size_t i = 0; i < merged_.jobs.size(); ++i) {
            job_ = count(i + 1);
            if (merged_.jobs[i].kind != Job::Kind::run || lists_runs) (this->*add_rows)(table, merged_.jobs[i]);
        }
        send_(table);
    }

    void job(core::TableBuilder& table, const JudgedJob& job) {
        constexpr std::array<std::string_view, 3> kinds{"job", "replica", "run"};
        const Cluster& cluster = job.cluster;
        std::int64_t start_ns = INT64_MAX;
        std::size_t incomplete = 0;
        double lost = 0;
        const Rank* previous = nullptr;
        for (const Rank& rank : cluster.ranks) {
            if (rank.capture_start_ns != 0) start_ns = std::min(start_ns, rank.capture_start_ns);
            incomplete += rank.is_complete ? 0 : 1;
            // The devices of one profile share its account.
            if (previous == nullptr || previous->file != rank.file) lost += static_cast<double>(rank.lost_records);
            previous = &rank;
        }
        const Finding* first = first_finding(job);
        add(table,
            {job_, word(kinds[static_cast<std::size_t>(job.kind)]), job.round == 0 ? npupipe_cell{} : count(job.round),
             table.own(folder_name_of(cluster.ranks.front())),
             start_ns == INT64_MAX ? npupipe_cell{} : cell::instant(start_ns),
             cluster.step_ns == 0 ? npupipe_cell{} : duration(cluster.step_ns), count(cluster.ranks.size()),
             count(cluster.missing.size()), count(incomplete), cell::integer(duration(lost).value.integer),
             table.own(spell_layout(cluster, job.pipeline)), word(verdict_on(job)),
             confidence(first == nullptr ? std::nullopt : first->confidence),
             table.own(first == nullptr ? "" : first->text)});
    }

    /// It has no path in it, so that it is the same wherever the captures were read.
    void ranks(core::TableBuilder& table, const JudgedJob& job) {
        const Cluster& cluster = job.cluster;
        auto missing = cluster.missing.begin();
        const auto add_missing_below = [&](std::int64_t limit) {
            for (; missing != cluster.missing.end() && *missing < limit; ++missing) {
                std::vector<npupipe_cell> row{cell::integer(*missing), {}, {}, word("missing"), word(""), word("")};
                row.resize(ranks_table.columns.size());
                row.back() = job_;
                add(table, row);
            }
        };
        for (const Rank& rank : cluster.ranks) {
            add_missing_below(rank.number);
            add_rank(table, rank, cluster);
        }
        add_missing_below(INT64_MAX);
    }

    void clocks(core::TableBuilder& table, const JudgedJob& job) {
        for (const Rank& rank : job.cluster.ranks) {
            if (!rank.clock) continue;
            const ClockLine& line = *rank.clock;
            add(table, {cell::integer(rank.number), cell::integer(line.reference), cell::instant(line.at_ns),
                        cell::duration(line.offset_ns), cell::real(1e6 * line.drift), cell::duration(line.error_ns),
                        count(line.collectives), job_});
        }
    }

    /// Programs find a rank's summary by `yes`, so that is said of only one for each number.
    void sources(core::TableBuilder& table, const JudgedJob& job) {
        const std::string used = job_.value.integer == 1 ? "yes" : fmt::format("job {}", job_.value.integer);
        for (const std::vector<Rank>* ranks : {&job.cluster.ranks, &job.cluster.repeated}) {
            for (const Rank& rank : *ranks) {
                const fs::path folder = fs::path{rank.summary}.parent_path();
                std::error_code absent;
                const bool has_report =
                    fs::exists(folder / (rank.file == rank.summary ? "report.html" : "report.html.partial"), absent);
                add(table, {cell::integer(rank.number), word(rank.number_source), cell::integer(rank.device),
                            cell::instant(rank.capture_start_ns), table.own(ranks == &job.cluster.ranks ? used : "no"),
                            table.own(rank.summary), job_, table.own(folder.lexically_proximate(base_).native()),
                            word(has_report ? "yes" : "no")});
            }
        }
    }

    void steps(core::TableBuilder& table, const JudgedJob& job) {
        using Key = std::pair<std::int64_t, std::int64_t>;  // the stage and the step
        const auto own_ns = [](const Step& step) { return static_cast<double>(step.computing_ns + step.free_ns); };
        std::map<Key, std::vector<double>> own_times;
        for (const Rank& rank : job.cluster.ranks) {
            for (const Step& step : rank.steps) {
                if (!rank.is_idle) own_times[{rank.stage.value_or(-1), step.number}].push_back(own_ns(step));
            }
        }
        std::map<Key, Peers> peers;
        for (auto& [key, values] : own_times) peers.emplace(key, Peers{std::move(values)});
        for (const Rank& rank : job.cluster.ranks) {
            for (const Step& step : rank.steps) {
                const Peers* others = rank.is_idle ? nullptr : &peers.at({rank.stage.value_or(-1), step.number});
                const double own = own_ns(step);
                add(table,
                    {cell::integer(rank.number), cell::integer(step.number),
                     step.start_ns == 0 ? npupipe_cell{} : cell::instant(step.start_ns), cell::duration(step.time_ns),
                     cell::duration(step.computing_ns), cell::duration(step.free_ns),
                     others == nullptr || others->size() < 2 ? npupipe_cell{}
                                                             : duration(own - others->median_without(own)),
                     job_});
            }
        }
    }

    void arrivals(core::TableBuilder& table, const JudgedJob& job) {
        for (const Arrival& arrival : job.arrivals) {
            const Collective& run = *arrival.collective;
            add(table, {word(arrival.group), run.step == no_step ? npupipe_cell{} : cell::integer(run.step),
                        cell::integer(run.index), cell::text(run.name), count(arrival.ranks),
                        cell::integer(arrival.last->number), cell::instant(arrival.last->clock->aligned(run.start_ns)),
                        cell::duration(arrival.wait_ns), cell::duration(run.time_ns),
                        cell::integer(arrival.source->number), job_});
        }
    }

    void causes(core::TableBuilder& table, const JudgedJob& job) {
        for (const Explanation& each : job.explanations) {
            add(table, {cell::integer(each.rank->number), word(each.kind), cell::text(each.name), duration(each.ns),
                        duration(each.typical_ns), duration(each.ns - each.typical_ns), job_});
        }
    }

    void links(core::TableBuilder& table, const JudgedJob& job) {
        for (const Link& link : job.links) {
            add(table, {cell::integer(link.rank->number),
                        link.remote == nullptr ? npupipe_cell{} : cell::integer(link.remote->number), word(link.kind),
                        cell::integer(link.count), cell::integer(duration(link.bytes).value.integer),
                        cell::real(link.bytes / link.ns), cell::real(link.bytes / link.typical_ns),
                        duration(link.ns - link.typical_ns), word(link.blamed == nullptr ? "" : "slow"), job_});
        }
    }

    void stages(core::TableBuilder& table, const JudgedJob& job) {
        for (const Stage& stage : job.pipeline.stages) {
            add(table, {cell::integer(stage.number), table.own(spell_numbers(numbers_of(stage.ranks))),
                        duration(stage.computing_ns), duration(stage.bubble_ns), duration(stage.communication_ns),
                        duration(stage.free_ns), job_});
        }
    }

    void stage_spans(core::TableBuilder& table, const JudgedJob& job) {
        for (const StageSpan& span : spans_of_one_step(job.cluster, job.pipeline)) {
            add(table, {number(span.rank->stage), cell::integer(span.rank->number), word(span.kind),
                        cell::text(span.name), cell::duration(span.start_ns), cell::duration(span.time_ns), job_});
        }
    }

private:
    npupipe_cell word(std::string_view text) { return cell::text(names_.intern(text)); }
    npupipe_cell confidence(std::optional<Confidence> value) { return word(value ? spell_confidence(*value) : ""); }

    void add(core::TableBuilder& table, std::initializer_list<npupipe_cell> cells) { add(table, std::span{cells}); }
    void add(core::TableBuilder& table, std::span<const npupipe_cell> cells) {
        table.add_row(cells);
        if (table.row_count() == rows_in_piece) send_(table);
    }

    void add_finding(core::TableBuilder& table, const Finding& finding, const JudgedJob* job) {
        const bool is_remark = finding.ns == 0;
        const bool names_job = job != nullptr && merged_.jobs.size() > 1;
        const double step_ns = job == nullptr ? 0 : job->cluster.step_ns;
        add(table,
            {word(finding.kind), is_remark ? npupipe_cell{} : duration(finding.ns),
             is_remark ? npupipe_cell{} : cell::real(100 * finding.share),
             table.own(names_job ? fmt::format("Job {}: {}", job_.value.integer, finding.text) : finding.text),
             table.own(finding.advice), job == nullptr ? npupipe_cell{} : job_, number(finding.rank),
             finding.gain_ns ? duration(step_ns) : npupipe_cell{},
             finding.gain_ns ? duration(step_ns - *finding.gain_ns) : npupipe_cell{}, confidence(finding.confidence)});
    }

    void add_rank(core::TableBuilder& table, const Rank& rank, const Cluster& cluster) {
        constexpr std::array<std::string_view, 7> causes{"", "compute", "host", "idle", "link", "work", "expert"};
        const auto known = [&](std::int64_t ns) { return rank.has_times ? cell::duration(ns) : npupipe_cell{}; };
        const auto met = [&](double ns) { return rank.waits.transfer_ns > 0 ? duration(ns) : npupipe_cell{}; };
        const double last = 100 * static_cast<double>(rank.last_arrivals) / static_cast<double>(rank.arrivals);
        const bool is_slow = rank.cause != Cause::none;
        const Confidence sure = is_slow && rank.cause != Cause::link ? rank.confidence : confidence_in(cluster, rank);
        add(table, {cell::integer(rank.number),
                    table.own(rank.host),
                    cell::integer(rank.device),
                    word(!rank.is_complete ? "incomplete"
                         : rank.is_idle    ? "idle"
                                           : "ok"),
                    word(is_slow ? "slow" : ""),
                    word(causes[static_cast<std::size_t>(rank.cause)]),
                    known(rank.whole.computing_ns),
                    known(rank.whole.communication_ns),
                    known(rank.overlapped_ns),
                    known(rank.whole.free_ns),
                    rank.excess ? cell::real(100 * *rank.excess) : npupipe_cell{},
                    rank.arrivals > 0 ? cell::real(last) : npupipe_cell{},
                    rank.has_offset() ? cell::duration(rank.clock->offset_ns) : npupipe_cell{},
                    rank.has_offset() ? cell::duration(rank.clock->error_ns) : npupipe_cell{},
                    number(rank.stage),
                    met(rank.waits.own_ns),
                    met(rank.waits.transfer_ns),
                    number(rank.waits.source),
                    met(rank.waits.caused_ns / static_cast<double>(std::max<std::size_t>(cluster.ranks.size(), 2) - 1)),
                    cell::integer(rank.lost_records),
                    confidence(rank.is_judged || is_slow ? std::optional{sure} : std::nullopt),
                    job_});
    }

    const Merged& merged_;
    fs::path base_;
    core::Names& names_;
    const SendTable& send_;
    npupipe_cell job_{};  ///< the number of the job whose rows are being added
};

}  // namespace

void send_tables(const Merged& merged, const fs::path& base, core::Names& names, const SendTable& send) {
    Tables tables{merged, base, names, send};
    if (merged.has_only_runs()) return tables.findings_of_runs();
    tables.findings();
    tables.send(jobs_table, &Tables::job);
    tables.send(ranks_table, &Tables::ranks);
    tables.send(rank_clocks_table, &Tables::clocks);
    tables.send(rank_sources_table, &Tables::sources);
    tables.send(rank_steps_table, &Tables::steps);
    tables.send(arrivals_table, &Tables::arrivals);
    tables.send(rank_causes_table, &Tables::causes);
    tables.send(links_table, &Tables::links);
    tables.send(stages_table, &Tables::stages);
    tables.send(stage_spans_table, &Tables::stage_spans);
}

}  // namespace npupipe::actors::ranks
