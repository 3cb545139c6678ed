// The split of each communication operator's time. It is worked out from tasks, or read from communication.json.
#pragma once

#include "support/columns.hpp"

namespace npupipe {

inline constexpr std::array communication_scope{
    column::device, column::integer("step", "Step", "The step that launched it; empty if there is none").when_empty(""),
    column::text("kind", "Kind", "p2p for a send or a receive, and collective for any other operator"),
    column::text("group", "Group", "The communication group"),
    column::text("group_id", "Group Id", "The number that stands for the group in a raw capture; or else its name")};
inline constexpr ColumnType communication_run =
    column::text("name", "Name", "The operator's full name, as in op_summary");

inline constexpr auto collective_times_table = declare_table(
    "collective_times", "A row for each run of a communication operator: how it spent the time of its master plane.",
    communication_scope, communication_run, column::instant("start_ns", "Start(us)", "When it started, on the device"),
    column::duration("time_ns", "Time(us)", "How long it took"),
    column::duration("transit_ns", "Transit(us)", "The time in which it moved data to or from other ranks"),
    column::duration("wait_ns", "Wait(us)", "The time in which it waited for a notification"),
    column::duration("synchronization_ns", "Synchronization(us)", "The part of Wait that came before any transfer"),
    column::duration("idle_ns", "Idle(us)", "Time, less Transit and Wait"));

}  // namespace npupipe
