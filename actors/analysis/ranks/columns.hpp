// Declares the tables of the merge.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors::ranks {

inline constexpr ColumnType job_column = column::integer("job", "Job", "The job's number in the table jobs");
inline constexpr ColumnType confidence_column =
    column::text("confidence", "Confidence", "How sure the verdict is: high, medium or low");

inline constexpr std::array finding_columns{
    column::text("kind", "Kind", "The kind of finding, as a word for scripts"),
    column::duration("time_ns", "Time(us)", "The time at stake; empty for a remark"),
    column::real("share_percent", "Share(%)", "The share that the finding quotes").in("%"),
    column::text("finding", "Finding", "What was found"), column::text("advice", "Advice", "What to try")};

/// Separate runs are no job, so their findings have no columns for one.
inline constexpr auto findings_of_runs_table = declare_table("findings", "A row for each remark.", finding_columns);

inline constexpr auto findings_table = declare_table(
    "findings", "A row for each cause that slows a job, and for each remark.", finding_columns, job_column,
    column::integer("rank", "Rank", "The rank that it is about, or the first of them"),
    column::duration("step_ns", "Step(us)", "How long the job's median step takes, or its run if it has no steps"),
    column::duration("without_ns", "Without(us)", "An estimate of how long that would take without this cause"),
    confidence_column);

inline constexpr auto jobs_table = declare_table(
    "jobs", "A row for each job, round of a job, replica and unrelated run, in order of time.",
    column::integer("job", "Job", "Its number, from 1"), column::text("kind", "Kind", "job, replica or run"),
    column::integer("round", "Round", "From 1, if the same ranks were profiled more than once"),
    column::text("name", "Name", "The name of the folder that has its first summary"),
    column::instant("start_ns", "Start(us)", "When its first profile began"),
    column::duration("step_ns", "Step(us)", "How long its median step takes, or its run if it has no steps"),
    column::integer("ranks", "Ranks", "How many of its ranks have a summary"),
    column::integer("missing", "Missing", "How many are known to have none"),
    column::integer("incomplete", "Incomplete", "How many ranks lost records"),
    column::integer("lost_records", "Lost Records", "How many records they lost"),
    column::text("layout", "Layout", "The sizes of its kinds of parallelism, as far as they are known"),
    column::text("verdict", "Verdict", "slow, imbalanced, healthy or unknown"), confidence_column,
    column::text("finding", "Finding", "Its first finding"));

inline constexpr auto stages_table = declare_table(
    "stages", "A row for each stage of a pipeline. The times are those of its median rank, in one step.",
    column::integer("stage", "Stage", "Its number, from 0"), column::text("ranks", "Ranks", "The numbers of its ranks"),
    column::duration("computing_ns", "Computing(us)", "The time in which it was computing"),
    column::duration("bubble_ns", "Bubble(us)", "The time in sends and receives that no computing overlaps"),
    column::duration("communication_ns", "Communication(us)",
                     "The time in other communication that no computing overlaps"),
    column::duration("free_ns", "Free(us)", "The time in which it was idle"), job_column);

inline constexpr auto stage_spans_table = declare_table(
    "stage_spans", "One step of a pipeline: a row for each stretch of time on one rank of each stage.",
    column::integer("stage", "Stage", "The stage's number"), column::integer("rank", "Rank", "The rank's number"),
    column::text("kind", "Kind", "p2p for a send or a receive, collective, or work for all that lies between those"),
    column::text("name", "Name", "The name of the communication operator"),
    column::duration("start_ns", "Start(us)", "When it began, after the step began on the first rank"),
    column::duration("time_ns", "Time(us)", "How long it took"), job_column);

inline constexpr auto ranks_table = declare_table(
    "ranks", "A row for each rank of a job.", column::integer("rank", "Rank", "The rank's number"),
    column::text("host", "Host", "The name of its host"), column::device,
    column::text("status", "Status", "ok, idle, incomplete or missing"),
    column::text("verdict", "Verdict", "slow, if it holds the others up"),
    column::text("cause", "Cause", "Why it is slow: compute, work, expert, host, idle or link"),
    column::duration("computing_ns", "Computing(us)", "The time in which it was computing"),
    column::duration("communication_ns", "Communication(us)",
                     "The time in which it was communicating or waiting for other ranks"),
    column::duration("overlapped_ns", "Overlapped(us)", "The time in which it did both"),
    column::duration("free_ns", "Free(us)", "The time in which it did neither"),
    column::real(
        "excess_percent", "Excess(%)",
        "Its computing and free time above the median of its peers, as a share of the time between its collectives")
        .in("%"),
    column::real("arrives_last_percent", "Arrives Last(%)",
                 "The share of its sampled collectives to which it came last")
        .in("%"),
    column::duration("clock_offset_ns", "Clock Offset(us)", "How far its clock is ahead of the reference rank's"),
    column::duration("clock_error_ns", "Clock Error(us)",
                     "Nine in ten of its aligned collectives end within this time of the reference rank's"),
    column::integer("stage", "Stage", "Its stage of the pipeline, from 0; empty if that is unknown"),
    column::duration("wait_ns", "Wait(us)",
                     "The part of its communication in which it waited for the last rank to come"),
    column::duration("transfer_ns", "Transfer(us)", "The part after the last rank had come"),
    column::integer("waits_for", "Waits For", "The rank at which most of its waiting begins"),
    column::duration("caused_wait_ns", "Caused Wait(us)", "How long the average other rank waits because of this one"),
    column::integer("lost_records", "Lost Records", "How many records its profile lost"), confidence_column,
    job_column);

inline constexpr auto rank_clocks_table = declare_table(
    "rank_clocks", "A row for each rank whose clock was aligned.", column::integer("rank", "Rank", "The rank's number"),
    column::integer("reference", "Reference", "The rank that it was aligned with"),
    column::instant("at_ns", "At(us)", "The moment of the offset, on its own clock"),
    column::duration("offset_ns", "Offset(us)", "How far its clock is ahead of the reference rank's"),
    column::real("drift_ppm", "Drift(ppm)", "How fast that offset grows").in("ppm"),
    column::duration("error_ns", "Error(us)",
                     "Nine in ten of its aligned collectives end within this time of the reference rank's"),
    column::integer("collectives", "Collectives", "How many collectives the clock was fitted to"), job_column);

inline constexpr auto rank_sources_table = declare_table(
    "rank_sources", "A row for each device of each summary.", column::integer("rank", "Rank", "The rank's number"),
    column::text("numbered_by", "Numbered By", "What gave the number: capture, communication or order"), column::device,
    column::instant("start_ns", "Start(us)", "When its capture began"),
    column::text("used", "Used",
                 "yes in job 1, which merge --trace draws; the job, such as 'job 2', in the others; no if it repeats "
                 "an earlier capture"),
    column::text("summary", "Summary", "The path of its summary.json"), job_column,
    column::text("folder", "Folder", "The folder of that file, from the folder of the list of summaries"),
    column::text("has_report", "Has Report", "yes if that folder has a report.html, and else no"));

inline constexpr auto rank_steps_table = declare_table(
    "rank_steps", "A row for each rank and step.", column::integer("rank", "Rank", "The rank's number"),
    column::integer("step", "Step", "The step's number"),
    column::instant("start_ns", "Start(us)", "When it began, on the rank's own clock"),
    column::duration("time_ns", "Time(us)", "How long it took"),
    column::duration("computing_ns", "Computing(us)", "The time in which the rank was computing"),
    column::duration("free_ns", "Free(us)", "The time in which it was idle"),
    column::duration("excess_ns", "Excess(us)", "The sum of those two, less the median of its peers"), job_column);

inline constexpr auto arrivals_table = declare_table(
    "arrivals", "A row for each sampled collective, send with its receive, and operator that waits for other ranks.",
    column::text("group", "Group", "Its communication group"), column::integer("step", "Step", "Its step"),
    column::integer("index", "Index", "Its place among the collectives of that group and step, from 0"),
    column::text("name", "Name", "Its name"), column::integer("ranks", "Ranks", "How many ranks were compared"),
    column::integer("last_rank", "Last Rank", "The rank that came last"),
    column::instant("arrival_ns", "Arrival(us)", "When that rank came, on the reference rank's clock"),
    column::duration("wait_ns", "Wait(us)", "How long the median other rank waited"),
    column::duration("transfer_ns", "Transfer(us)", "How long it took on the last rank, which did not wait"),
    column::integer("source_rank", "Source Rank",
                    "The rank at which the wait begins: the last one, or the one that it had waited for"),
    job_column);

inline constexpr auto rank_causes_table = declare_table(
    "rank_causes", "A row for each operator, or gap before one, in which a slow rank spends more time than its peers.",
    column::integer("rank", "Rank", "The rank's number"), column::text("kind", "Kind", "operator or gap"),
    column::text("name", "Name", "The operator's name"),
    column::duration("time_ns", "Time(us)", "The rank's time in it"),
    column::duration("typical_ns", "Typical(us)", "The median time of its peers"),
    column::duration("excess_ns", "Excess(us)", "The difference"), job_column);

inline constexpr auto links_table = declare_table(
    "links", "A row for each rank, remote rank and kind of link.", column::integer("rank", "Rank", "The rank's number"),
    column::integer("remote_rank", "Remote Rank",
                    "The rank at the other end; empty if it is unknown, or has no summary"),
    column::text("link", "Link", "The kind of link, such as HCCS or ROCE"),
    column::integer("transfers", "Transfers", "How many transfers there were"),
    column::integer("bytes", "Bytes", "The sum of their sizes").in("bytes"),
    column::real("gb_per_s", "GB/s", "Their bandwidth").in("GB/s"),
    column::real("typical_gb_per_s", "Typical GB/s", "The bandwidth of the other links of its kind").in("GB/s"),
    column::duration("excess_ns", "Excess(us)", "How much longer the transfers took than on those links"),
    column::text("verdict", "Verdict", "slow, if the link is"), job_column);

inline constexpr auto merged_tables = std::to_array<TableType>(
    {findings_table, jobs_table, ranks_table, rank_clocks_table, rank_sources_table, rank_steps_table, arrivals_table,
     rank_causes_table, links_table, stages_table, stage_spans_table});

}  // namespace npupipe::actors::ranks
