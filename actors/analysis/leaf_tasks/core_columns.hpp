// Declares the tables of what ran inside a kernel.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors {

inline constexpr std::array core_time_columns{
    column::integer("tasks", "Tasks", "How many leaf tasks ran"),
    column::duration("busy_ns", "Busy(us)", "The sum of their durations"),
    column::duration("schedule_wait_ns", "Schedule Wait(us)",
                     "The time in which the next task was ready, but not yet handed over"),
    column::duration("predecessor_wait_ns", "Predecessor Wait(us)",
                     "The time in which the next task waited for other tasks"),
    column::duration("total_wait_ns", "Total Wait(us)", "All the idle time before tasks"),
    column::duration("idle_after_ns", "Idle After(us)", "The time from the last task to the end of each round"),
    column::real("utilisation_percent", "Utilisation(%)", "The busy share of the rounds' time").in("%"),
    column::duration("sync_wait_at_most_ns", "Sync Wait At Most(us)",
                     "The most of the busy time that can have gone to waiting for events")};

inline constexpr auto core_summary_table = declare_table(
    "core_summary", "A row for each core.", column::device, column::integer("core", "Core", "The core's index"),
    column::text("type", "Type", "The kind of core: AIC, AIV or AI-CPU"), core_time_columns);

inline constexpr auto core_utilisation_table =
    declare_table("core_utilisation", "A row for each kind of core, and one for cube and vector cores together.",
                  column::device, column::text("type", "Type", "The kind of core: AIC, AIV or AI-CPU"),
                  column::integer("cores", "Cores", "How many cores there are"), core_time_columns);

inline constexpr auto core_bubbles_table = declare_table(
    "core_bubbles", "A row for each of the 100 longest waits of a core.", column::device,
    column::integer("round", "Round", "Which launch of the operator, from 0"),
    column::integer("core", "Core", "The core's index"),
    column::text("type", "Type", "The kind of core: AIC, AIV or AI-CPU"),
    column::instant("start_ns", "Start(us)", "When the wait began"),
    column::duration("time_ns", "Time(us)", "How long it lasted"),
    column::duration("schedule_wait_ns", "Schedule Wait(us)", "The part in which the next task was ready"),
    column::duration("predecessor_wait_ns", "Predecessor Wait(us)",
                     "The part in which the next task waited for other tasks"),
    column::integer("device_task", "Device Task", "PyPTO's seqNo of the device task"),
    column::integer("task_id", "Task ID", "The leaf task's id in the device task"),
    column::integer("leaf", "Leaf", "The index of its leaf function"));

inline constexpr auto core_leaves_table =
    declare_table("core_leaves", "A row for each leaf function and kind of core.", column::device,
                  column::integer("leaf", "Leaf", "The index of the leaf function"),
                  column::text("type", "Type", "The kind of core: AIC, AIV or AI-CPU"),
                  column::integer("count", "Count", "How often it ran"),
                  column::duration("total_time_ns", "Total Time(us)", "The sum of its durations"),
                  column::duration("mean_ns", "Mean(us)", "The average duration"),
                  column::duration("min_ns", "Min(us)", "The shortest duration"),
                  column::duration("max_ns", "Max(us)", "The longest duration"),
                  column::duration("on_critical_path_ns", "On Critical Path(us)", "Its time on the critical path"),
                  column::text("name", "Name", "The name of the leaf function, if the files have it"));

inline constexpr auto core_rounds_table = declare_table(
    "core_rounds", "A row for each launch of a PyPTO operator.", column::device,
    column::integer("round", "Round", "Which launch of the operator, from 0"),
    column::instant("start_ns", "Start(us)", "When its first leaf task started"),
    column::duration("time_ns", "Time(us)", "The time from then to the end of its last leaf task"),
    column::integer("tasks", "Tasks", "How many leaf tasks ran"),
    column::integer("cube_cores", "Cube Cores", "How many cube cores were in use"),
    column::integer("vector_cores", "Vector Cores", "How many vector cores were in use"),
    column::real("utilisation_percent", "Utilisation(%)", "The busy share of all those cores' time").in("%"),
    column::real("cube_utilisation_percent", "Cube Utilisation(%)", "The busy share of the cube cores' time").in("%"),
    column::real("vector_utilisation_percent", "Vector Utilisation(%)", "The busy share of the vector cores' time")
        .in("%"),
    column::duration("critical_path_ns", "Critical Path(us)", "The longest chain of tasks that depend on each other"),
    column::duration("paths_in_turn_ns", "Paths In Turn(us)", "The sum of each device task's longest chain"),
    column::duration("core_bound_ns", "Core Bound(us)",
                     "The time of the busier kind of core, if its work were spread evenly"),
    column::duration("best_time_ns", "Best Time(us)", "The larger of the critical path and that bound"),
    column::duration("core_start_up_ns", "Core Start-up(us)",
                     "The time from the first core's start to the first leaf task"),
    column::duration("core_end_to_end_ns", "Core End-to-end(us)", "The time from the first leaf task to the last"),
    column::duration("core_wind_down_ns", "Core Wind-down(us)",
                     "The time from the last leaf task to the last core's exit"),
    column::duration("core_total_ns", "Core Total(us)", "The time from the first core's start to the last core's exit"),
    column::duration("control_build_ns", "Control Build(us)",
                     "The time in which the control thread built device tasks"),
    column::duration("scheduler_wind_down_ns", "Scheduler Wind-down(us)",
                     "The time that the slowest scheduler thread took to stop"),
    column::duration("scheduler_total_ns", "Scheduler Total(us)", "The whole time of the slowest scheduler thread"));

inline constexpr auto core_stages_table =
    declare_table("core_stages", "A row for each stage of an AI CPU thread or of a core.", column::device,
                  column::integer("round", "Round", "Which launch of the operator, from 0"),
                  column::text("lane", "Lane", "The thread or the core, such as AICPU-SCHED 1 or AIC 0"),
                  column::text("stage", "Stage", "PyPTO's name for the stage"),
                  column::integer("device_task", "Device Task", "PyPTO's seqNo of the device task"),
                  column::instant("start_ns", "Start(us)", "When it began"),
                  column::duration("time_ns", "Time(us)", "How long it lasted"));

inline constexpr auto critical_path_table =
    declare_table("critical_path", "A row for each leaf task on a round's critical path.", column::device,
                  column::integer("round", "Round", "Which launch of the operator, from 0"),
                  column::integer("device_task", "Device Task", "PyPTO's seqNo of the device task"),
                  column::integer("task_id", "Task ID", "The leaf task's id in the device task"),
                  column::integer("leaf", "Leaf", "The index of its leaf function"),
                  column::integer("core", "Core", "The core's index"),
                  column::text("type", "Type", "The kind of core: AIC, AIV or AI-CPU"),
                  column::instant("start_ns", "Start(us)", "When it started"),
                  column::duration("time_ns", "Time(us)", "How long it ran"),
                  column::duration("delay_ns", "Delay(us)", "The time from when it was ready to its start"),
                  column::text("name", "Name", "The name of the leaf function, if the files have it"));

}  // namespace npupipe::actors
