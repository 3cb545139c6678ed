// Declares the tables of the merge.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors::ranks {

inline constexpr auto findings_table = declare_table(
    "findings", "A row for each slow rank or link, and for each remark.",
    column::text("kind", "Kind", "The kind of finding, as a word for scripts"),
    column::duration("time_ns", "Time(us)", "The time at stake; empty for a remark"),
    column::real("share_percent", "Share(%)", "The share that the finding quotes").in("%"),
    column::text("finding", "Finding", "What was found"), column::text("advice", "Advice", "What to try"));

inline constexpr auto ranks_table = declare_table(
    "ranks", "A row for each rank of a job.", column::integer("rank", "Rank", "The rank's number"),
    column::text("host", "Host", "The name of its host"), column::device,
    column::text("status", "Status", "ok, idle, incomplete or missing"),
    column::text("verdict", "Verdict", "slow, if it holds the others up"),
    column::text("cause", "Cause", "Why it is slow: compute, host, idle or link"),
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
                     "Nine in ten of its aligned collectives end within this time of the reference rank's"));

inline constexpr auto rank_clocks_table = declare_table(
    "rank_clocks", "A row for each rank whose clock was aligned.", column::integer("rank", "Rank", "The rank's number"),
    column::integer("reference", "Reference", "The rank that it was aligned with"),
    column::instant("at_ns", "At(us)", "The moment of the offset, on its own clock"),
    column::duration("offset_ns", "Offset(us)", "How far its clock is ahead of the reference rank's"),
    column::real("drift_ppm", "Drift(ppm)", "How fast that offset grows").in("ppm"),
    column::duration("error_ns", "Error(us)",
                     "Nine in ten of its aligned collectives end within this time of the reference rank's"),
    column::integer("collectives", "Collectives", "How many collectives the clock was fitted to"));

inline constexpr auto rank_sources_table = declare_table(
    "rank_sources", "A row for each device of each summary.", column::integer("rank", "Rank", "The rank's number"),
    column::text("numbered_by", "Numbered By", "What gave the number: capture, communication or order"), column::device,
    column::instant("start_ns", "Start(us)", "When its capture began"),
    column::text("used", "Used", "yes, or no if an earlier capture has the same number"),
    column::text("summary", "Summary", "The path of its summary.json"));

inline constexpr auto rank_steps_table =
    declare_table("rank_steps", "A row for each rank and step.", column::integer("rank", "Rank", "The rank's number"),
                  column::integer("step", "Step", "The step's number"),
                  column::instant("start_ns", "Start(us)", "When it began, on the rank's own clock"),
                  column::duration("time_ns", "Time(us)", "How long it took"),
                  column::duration("computing_ns", "Computing(us)", "The time in which the rank was computing"),
                  column::duration("free_ns", "Free(us)", "The time in which it was idle"),
                  column::duration("excess_ns", "Excess(us)", "The sum of those two, less the median of its peers"));

inline constexpr auto arrivals_table = declare_table(
    "arrivals", "A row for each sampled collective.", column::text("group", "Group", "Its communication group"),
    column::integer("step", "Step", "Its step"),
    column::integer("index", "Index", "Its place among the collectives of that group and step, from 0"),
    column::text("name", "Name", "Its name"), column::integer("ranks", "Ranks", "How many ranks were compared"),
    column::integer("last_rank", "Last Rank", "The rank that came last"),
    column::instant("arrival_ns", "Arrival(us)", "When that rank came, on the reference rank's clock"),
    column::duration("wait_ns", "Wait(us)", "How long the median other rank waited"),
    column::duration("transfer_ns", "Transfer(us)", "How long it took on the last rank, which did not wait"));

inline constexpr auto rank_causes_table = declare_table(
    "rank_causes", "A row for each operator, or gap before one, in which a slow rank spends more time than its peers.",
    column::integer("rank", "Rank", "The rank's number"), column::text("kind", "Kind", "operator or gap"),
    column::text("name", "Name", "The operator's name"),
    column::duration("time_ns", "Time(us)", "The rank's time in it"),
    column::duration("typical_ns", "Typical(us)", "The median time of its peers"),
    column::duration("excess_ns", "Excess(us)", "The difference"));

inline constexpr auto links_table = declare_table(
    "links", "A row for each rank, remote rank and kind of link.", column::integer("rank", "Rank", "The rank's number"),
    column::integer("remote_rank", "Remote Rank", "The rank at the other end; empty if it has no summary"),
    column::text("link", "Link", "The kind of link, such as HCCS or ROCE"),
    column::integer("transfers", "Transfers", "How many transfers there were"),
    column::integer("bytes", "Bytes", "The sum of their sizes").in("bytes"),
    column::real("gb_per_s", "GB/s", "Their bandwidth").in("GB/s"),
    column::real("typical_gb_per_s", "Typical GB/s", "The bandwidth of the other links of its kind").in("GB/s"),
    column::duration("excess_ns", "Excess(us)", "How much longer the transfers took than on those links"),
    column::text("verdict", "Verdict", "slow, if the link is"));

inline constexpr auto merged_tables =
    std::to_array<TableType>({findings_table, ranks_table, rank_clocks_table, rank_sources_table, rank_steps_table,
                              arrivals_table, rank_causes_table, links_table});

}  // namespace npupipe::actors::ranks
