// Every reason for dropping or doubting a record, declared once.
#pragma once

#include <npupipe/plugin.h>

#include <string_view>

namespace npupipe::core {

struct Reason {
    std::string_view name;  ///< its key in stats.json
    npupipe_severity severity;
    std::string_view summary;  ///< follows a count, and reads well after any number
    std::string_view advice;
};

namespace reason {

// The engine.
inline constexpr Reason buffer_full{"buffer_full", NPUPIPE_LOST, "record(s) were dropped at a full buffer",
                                    "Raise buffer.batches, or set when_full: block."};
inline constexpr Reason component_failed{"component_failed", NPUPIPE_LOST, "component(s) did not finish",
                                         "The error says why."};
inline constexpr Reason interrupted{"interrupted", NPUPIPE_LOST, "source(s) were stopped before their end",
                                    "The output covers only what was read by then."};
inline constexpr Reason after_failure{"after_failure", NPUPIPE_SKIPPED, "record(s) came after the component failed",
                                      ""};
inline constexpr Reason not_wanted{"not_wanted", NPUPIPE_SKIPPED, "record(s) are of a kind that it does not use", ""};

// Files and bytes.
inline constexpr Reason capture_unfinished{
    "capture_unfinished", NPUPIPE_LOST, "part(s) of the capture were never closed",
    "The profiled process was killed or is still running, so its last records are missing. Let it exit normally."};
inline constexpr Reason device_unreadable{"device_unreadable", NPUPIPE_LOST, "device(s) have unusable metadata",
                                          "Their tasks are left out. Copy the capture again."};
inline constexpr Reason file_missing{
    "file_missing", NPUPIPE_LOST, "data file(s) are missing",
    "Their records are left out. The run was killed, or only a part of the capture was copied."};
inline constexpr Reason file_damaged{"file_damaged", NPUPIPE_LOST, "file(s) are empty, cut short or unreadable",
                                     "What could be read was used. Copy the capture again."};
inline constexpr Reason file_foreign{
    "file_foreign", NPUPIPE_LOST, "file(s) do not fit the rest of the capture",
    "They may be from another run, and then times or names are wrong. Copy the capture again."};
inline constexpr Reason slice_repeated{"slice_repeated", NPUPIPE_DOUBTED, "slice(s) are copies of another slice",
                                       "The copies are left out."};
inline constexpr Reason slice_missing{"slice_missing", NPUPIPE_LOST, "slice(s) of data are missing",
                                      "Their records are left out. The profiler deletes the oldest slices when it "
                                      "reaches its storage limit. Raise that limit, or copy the capture again."};
inline constexpr Reason file_not_needed{"file_not_needed", NPUPIPE_SKIPPED,
                                        "kind(s) of data file add nothing to any table", ""};
inline constexpr Reason file_not_read{"file_not_read", NPUPIPE_DOUBTED,
                                      "kind(s) of data file are not read by this release",
                                      "The vendor's exporter may make further tables of them."};
inline constexpr Reason record_cut{"record_cut", NPUPIPE_LOST, "record(s) are cut off", "They are left out."};
inline constexpr Reason record_corrupt{"record_corrupt", NPUPIPE_LOST, "record(s) are corrupt",
                                       "They are left out. Copy the capture again."};
inline constexpr Reason record_missing{"record_missing", NPUPIPE_LOST,
                                       "or more device record(s) are missing, as a gap in their rolling counter shows",
                                       "The device's buffer probably overflowed. Profile less, or for a shorter time."};
inline constexpr Reason record_repeated{"record_repeated", NPUPIPE_DOUBTED, "record(s) repeat an earlier one",
                                        "The repeats are left out."};
inline constexpr Reason record_unused{"record_unused", NPUPIPE_SKIPPED, "record(s) are of a kind that no output needs",
                                      ""};
inline constexpr Reason before_start{"before_start", NPUPIPE_SKIPPED, "record(s) are from before profiling started",
                                     ""};
inline constexpr Reason all_before_start{"all_before_start", NPUPIPE_LOST,
                                         "device(s) ran all their tasks before profiling started",
                                         "Those tasks are left out, as the vendor's exporter does. The device's "
                                         "start_info or dev_start.log may be from another run."};
inline constexpr Reason name_missing{"name_missing", NPUPIPE_LOST, "name(s) are not in the dictionary",
                                     "Numbers are shown in their place. The profiler writes its dictionaries when it "
                                     "stops, so let the process exit normally. "
                                     "In live collection, preload the collector, because it cannot get names that were "
                                     "registered before it was loaded."};
inline constexpr Reason name_limit{"name_limit", NPUPIPE_LOST, "name(s) are past the limits on the size of names",
                                   "Numbers are shown in their place."};
inline constexpr Reason type_unknown{"type_unknown", NPUPIPE_DOUBTED, "type(s) of call or task were never given a name",
                                     "Numbers are shown in their place."};
inline constexpr Reason encoding_inferred{"encoding_inferred", NPUPIPE_DOUBTED,
                                          "device log(s) use expanded stream ids, although the host did not say so",
                                          "They were decoded as such."};

// The join.
inline constexpr Reason end_missing{"end_missing", NPUPIPE_LOST, "task(s) have no end record",
                                    "They are left out. The task hung, or the capture was cut short."};
inline constexpr Reason begin_missing{"begin_missing", NPUPIPE_LOST, "task(s) have no begin record",
                                      "They are left out."};
inline constexpr Reason launch_missing{"launch_missing", NPUPIPE_LOST, "task(s) have no certain launch record",
                                       "They are written without a name."};
inline constexpr Reason launch_unreported{"launch_unreported", NPUPIPE_SKIPPED,
                                          "control task(s) have no launch record, which is normal", ""};
inline constexpr Reason launched_by_ai_cpu{"launched_by_ai_cpu", NPUPIPE_SKIPPED,
                                           "task(s) were launched by the AI CPU, and so have no launch record", ""};
inline constexpr Reason task_missing{
    "task_missing", NPUPIPE_LOST, "launch(es) have no device record",
    "They are left out. The capture ended before they ran, or the device's records were lost."};
inline constexpr Reason launch_not_run{"launch_not_run", NPUPIPE_DOUBTED,
                                       "launch(es) never ran, although later ones on their stream did",
                                       "They failed, or ran before the device was being recorded."};
inline constexpr Reason launch_late{"launch_late", NPUPIPE_LOST,
                                    "launch(es) came too far out of order to be matched with their tasks",
                                    "Their tasks are written without a name."};
inline constexpr Reason launch_limit{"launch_limit", NPUPIPE_LOST,
                                     "launch(es) were dropped because too many launches were waiting for their tasks",
                                     "Their tasks are written without a name."};
inline constexpr Reason graph_not_run{"graph_not_run", NPUPIPE_SKIPPED, "task(s) of graphs were never replayed", ""};
inline constexpr Reason operator_missing{
    "operator_missing", NPUPIPE_LOST, "kernel(s) were launched as an operator that reported no details",
    "They are in task_time.csv but, as with the vendor's exporter, not in op_summary.csv."};
inline constexpr Reason operator_late{
    "operator_late", NPUPIPE_LOST, "kernel(s) were written before the record of their operator arrived",
    "They lack the operator's name, type and shapes. The launching thread was delayed, or a flush came first."};
inline constexpr Reason call_missing{
    "call_missing", NPUPIPE_LOST,
    "kernel(s) have no record of the call that launched them, although other runs of them have one",
    "They lack their operator's name, and api_statistic lacks the calls. Part of api_event is missing."};
inline constexpr Reason counters_missing{
    "counters_missing", NPUPIPE_LOST, "kernel(s) have no PMU record, although other runs of them have one",
    "Their PMU columns are empty. Part of ffts_profile or aicore.data is missing."};
inline constexpr Reason counters_ambiguous{
    "counters_ambiguous", NPUPIPE_LOST, "PMU record(s) may belong to another replay of their kernel",
    "They are left out. This chip's PMU records have no time, and records were lost before these."};
inline constexpr Reason context_missing{"context_missing", NPUPIPE_LOST,
                                        "mixed kernel(s) were launched without a record of their contexts",
                                        "As with the vendor's exporter, they have no name in task_time.csv, and "
                                        "op_summary.csv gives the times of the outer task."};
inline constexpr Reason details_unmatched{"details_unmatched", NPUPIPE_LOST,
                                          "record(s) of operator details belong to no operator's launch",
                                          "Their kernels lack a type or shapes."};
inline constexpr Reason event_unpaired{"event_unpaired", NPUPIPE_DOUBTED,
                                       "host event(s) have a begin but no end, or an end but no begin",
                                       "They make no span, and tasks inside them may lack a model id."};
inline constexpr Reason counters_unmatched{"counters_unmatched", NPUPIPE_DOUBTED, "PMU record(s) belong to no task",
                                           "They are left out."};
inline constexpr Reason subtask_not_listed{
    "subtask_not_listed", NPUPIPE_SKIPPED,
    "FFTS+ sub-task(s) have no row in task_time.csv, as with the vendor's exporter", ""};
inline constexpr Reason row_late{
    "row_late", NPUPIPE_DOUBTED, "task(s) are written after tasks that started later",
    "They ran so long that npupipe could not hold the later rows back. Sort by start time if the order matters."};

inline constexpr Reason collective_incomplete{"collective_incomplete", NPUPIPE_DOUBTED,
                                              "run(s) of communication operators lack some of their master tasks",
                                              "Their durations cover only their other tasks."};
inline constexpr Reason filtered{"filtered", NPUPIPE_SKIPPED, "record(s) were left out by a filter", ""};
inline constexpr Reason nothing_kept{"nothing_kept", NPUPIPE_DOUBTED, "filter(s) matched nothing",
                                     "Check the numbers, times and names that were asked for."};

// The lesser tables.
inline constexpr Reason mark_unpaired{"mark_unpaired", NPUPIPE_DOUBTED,
                                      "device mark(s) belong to no whole step, iteration or range",
                                      "They are left out. The capture began or ended inside one."};
inline constexpr Reason kernel_out_of_order{
    "kernel_out_of_order", NPUPIPE_DOUBTED, "kernel(s) reached `summarize` too far out of order to be sorted",
    "Busy and idle time may miss the first part of each. Give `correlate` the option `order: start`."};
inline constexpr Reason range_early{
    "range_early", NPUPIPE_DOUBTED, "kernel(s) arrived after the ranges that launched them had been written",
    "They are left out of those ranges. Wait for the device before a flush, or record fewer scopes."};
inline constexpr Reason range_inexact{"range_inexact", NPUPIPE_DOUBTED, "range(s) have an estimated count of kernels",
                                      "They cover so many kernels that npupipe kept only totals of the older ones."};
inline constexpr Reason reduce_limit{
    "reduce_limit", NPUPIPE_LOST, "all-reduce(s) have no column in step_trace.csv",
    "The number of columns was fixed by the first rows, and these steps have more all-reduces."};
inline constexpr Reason release_unmatched{"release_unmatched", NPUPIPE_DOUBTED,
                                          "release(s) of memory have no known allocation",
                                          "They are in memory_record.csv, but not in operator_memory.csv."};
inline constexpr Reason fusion_unplaced{"fusion_unplaced", NPUPIPE_DOUBTED, "fused operator(s) belong to no model",
                                        "They are left out of fusion_op.csv."};
inline constexpr Reason torch_op_missing{"torch_op_missing", NPUPIPE_DOUBTED,
                                         "kernel(s) were launched outside any known PyTorch operator",
                                         "Their time is not in operator_details.csv. If they are many, the files in "
                                         "FRAMEWORK are incomplete, or from another run."};
inline constexpr Reason torch_mark_unpaired{
    "torch_mark_unpaired", NPUPIPE_SKIPPED,
    "mark(s) of torch_npu's task queue or Python tracer have no partner, as at the start and the end of profiling", ""};
inline constexpr Reason torch_limit{"torch_limit", NPUPIPE_LOST,
                                    "record(s) of torch_npu's are past a limit on threads, nesting or live allocations",
                                    "They are left out. Profile fewer steps, or check that the files are not damaged."};
inline constexpr Reason torch_op_too_old{"torch_op_too_old", NPUPIPE_LOST,
                                         "task(s) ran too long after their launch to find their PyTorch operator",
                                         "Their time is missing from operator_details.csv."};

// Counters.
inline constexpr Reason counters_overflowed{"counters_overflowed", NPUPIPE_DOUBTED,
                                            "task(s) overflowed their PMU counters", "Do not trust their PMU columns."};
inline constexpr Reason counters_impossible{"counters_impossible", NPUPIPE_DOUBTED,
                                            "task(s) report more cycles than their cores had",
                                            "They are printed as the vendor does. Do not trust their PMU columns."};
inline constexpr Reason group_unknown{"group_unknown", NPUPIPE_DOUBTED,
                                      "PMU metric group(s) are unknown to this release",
                                      "Only time and cycles are decoded. The raw counters are in jsonl."};

// Live collection.
inline constexpr Reason queue_full{
    "queue_full", NPUPIPE_LOST, "host record(s) were dropped at the collector's full queue",
    "The collector's thread did not get to run. Leave a CPU core free for it, or lower the profiling level."};
inline constexpr Reason link_full{
    "link_full", NPUPIPE_LOST, "record(s) were dropped because npupipe did not take them",
    "npupipe had stalled or ended. Use faster sinks, `when_full: drop`, or a lower level."};
inline constexpr Reason channel_failed{"channel_failed", NPUPIPE_LOST,
                                       "channel(s) of a device did not start, or stopped answering",
                                       "Each is tried again every second."};
inline constexpr Reason read_failed{"read_failed", NPUPIPE_DOUBTED, "read(s) of a device's channel failed",
                                    "Each was tried again. If records were lost, they are counted separately."};
inline constexpr Reason clock_failed{"clock_failed", NPUPIPE_LOST,
                                     "device(s) did not let the collector read their clock counter",
                                     "Tasks cannot be timed without it, so they are not collected. Update the driver."};
inline constexpr Reason process_refused{"process_refused", NPUPIPE_LOST, "process(es) could not be collected from",
                                        "The others are not affected."};
inline constexpr Reason process_vanished{"process_vanished", NPUPIPE_LOST,
                                         "process(es) ended or hung before they had sent everything",
                                         "If they were killed, or called _exit, their last 20 ms or so are missing. If "
                                         "npupipe had stalled, each printed how many records it could not deliver."};
inline constexpr Reason process_outlived{
    "process_outlived", NPUPIPE_LOST, "process(es) were still running when the run was stopped",
    "The rest of their work is not recorded. A command that starts them in the background must `wait` for them."};
inline constexpr Reason switched_midway{"switched_midway", NPUPIPE_DOUBTED,
                                        "task(s) were under way when collection was switched on or off",
                                        "They are left out, or are written without a name."};
inline constexpr Reason keep_full{"keep_full", NPUPIPE_LOST, "kept capture(s) end early, at the limit on their size",
                                  "Raise keep.mib. The other outputs are complete."};
inline constexpr Reason keep_failed{"keep_failed", NPUPIPE_LOST, "kept capture(s) could not be written",
                                    "The other outputs are complete."};

// Inside a kernel.
inline constexpr Reason core_buffer_full{
    "core_buffer_full", NPUPIPE_LOST, "core(s) filled their buffer of 10,000 tasks",
    "Their later tasks were not recorded. Profile fewer launches, or empty the buffers in between."};
inline constexpr Reason core_buffer_cleared{"core_buffer_cleared", NPUPIPE_LOST,
                                            "core buffer(s) were emptied by someone else",
                                            "Their latest tasks may be missing. Turn off PyPTO's own dump."};
inline constexpr Reason core_buffer_unread{"core_buffer_unread", NPUPIPE_LOST,
                                           "core buffer(s) could not be read at the end",
                                           "Their latest tasks may be missing."};
inline constexpr Reason core_buffer_kept{
    "core_buffer_kept", NPUPIPE_DOUBTED, "core buffer(s) were not freed",
    "A launch may still be writing to them, or the runtime refused. Each holds 10.8 MB of device memory."};
inline constexpr Reason copy_failed{"copy_failed", NPUPIPE_DOUBTED, "copy(s) to or from the device failed",
                                    "Each was tried again. Data that could still not be read is counted separately."};
inline constexpr Reason entry_torn{"entry_torn", NPUPIPE_LOST, "leaf task(s) could not be read whole",
                                   "They are left out. A core was writing them at the stop, or the copies failed."};
inline constexpr Reason entry_reread{"entry_reread", NPUPIPE_SKIPPED,
                                     "read(s) of a leaf task were repeated, because a core was still writing it", ""};
inline constexpr Reason entry_repeated{"entry_repeated", NPUPIPE_SKIPPED, "leaf task(s) were reported twice", ""};
inline constexpr Reason sync_corrupt{"sync_corrupt", NPUPIPE_LOST, "sync time(s) of leaf tasks are corrupt",
                                     "They are left out."};
inline constexpr Reason stages_missing{
    "stages_missing", NPUPIPE_LOST, "round(s) or block(s) of stage times are missing",
    "Cores record stage times only for their first 200 rounds, and 1,600 stages in each. Leaf tasks are not affected."};
inline constexpr Reason round_at_stop{
    "round_at_stop", NPUPIPE_LOST, "round(s) were just beginning as the run was stopped",
    "They may be recorded on only some cores, while the others seem idle. Stop between launches."};
inline constexpr Reason no_core_tasks{
    "no_core_tasks", NPUPIPE_DOUBTED, "source(s) found no leaf task",
    "Check that the operator ran, with runtime_debug_mode 1 or under msprof --task-time=l3."};
inline constexpr Reason core_group_missing{"core_group_missing", NPUPIPE_DOUBTED,
                                           "source(s) have counters of leaf tasks, but no PMU group was given",
                                           "The counters have numbers in place of names. Give the group that "
                                           "PYPTO_PROF_PMU_EVENT_TYPE chose for the run (--pmu 2 if it was unset)."};
inline constexpr Reason topology_missing{
    "topology_missing", NPUPIPE_DOUBTED,
    "source(s) of leaf tasks have no usable dependency file (dyn_topo.txt, topo.json or deps.json)",
    "Without it there is no critical path, no arrows, and no causes for the "
    "waits. Give the file of the same run with --topology."};
inline constexpr Reason topology_unended{
    "topology_unended", NPUPIPE_DOUBTED, "topology file(s) end inside a line",
    "PyPTO ends each line, so the last row may be cut short. It is used as it is."};
inline constexpr Reason cores_guessed{
    "cores_guessed", NPUPIPE_DOUBTED, "round(s) do not show how many cores were in use",
    "Idle cores may be miscounted, so the utilisation may be wrong. Give the right --cube-cores."};
inline constexpr Reason successor_unknown{"successor_unknown", NPUPIPE_LOST,
                                          "edge(s) lead to a task that the topology lacks",
                                          "They are left out. The file may be cut short."};
inline constexpr Reason core_task_unknown{
    "core_task_unknown", NPUPIPE_LOST, "leaf task(s) are not in the topology",
    "They are written without dependencies, and the critical path may be too short. "
    "The topology is cut short, or is from another launch."};
inline constexpr Reason core_task_untimed{"core_task_untimed", NPUPIPE_LOST,
                                          "leaf task(s) of the topology have no times",
                                          "They count as taking no time, so waits and the critical path are inexact."};
inline constexpr Reason core_task_early{
    "core_task_early", NPUPIPE_DOUBTED, "leaf task(s) start before a predecessor has ended",
    "They have no schedule wait. If they are many, the topology is from another launch."};

// The scope profiler.
inline constexpr Reason scope_dropped{"scope_dropped", NPUPIPE_LOST, "scope(s) were dropped at a thread's full buffer",
                                      "Raise thread_kib, shorten poll, or use a faster sink."};
inline constexpr Reason report_dropped{"report_dropped", NPUPIPE_LOST,
                                       "mark(s) or report(s) were dropped at a thread's full buffer",
                                       "Raise thread_kib, shorten poll, or use a faster sink."};
inline constexpr Reason report_refused{"report_refused", NPUPIPE_LOST,
                                       "report(s) are larger than 16 KiB, or have an impossible start",
                                       "They are left out. Split long lists, and take start times from scopes::now()."};
inline constexpr Reason thread_limit{"thread_limit", NPUPIPE_LOST,
                                     "scope(s) or report(s) came from threads that got no buffer",
                                     "At most 4096 threads record at a time, and each needs thread_kib of memory."};
inline constexpr Reason scope_name_limit{
    "scope_name_limit", NPUPIPE_LOST, "name(s) of scopes are past the limits on the size of names",
    "A placeholder is shown in their place. Use fewer distinct names, or shorter ones."};
inline constexpr Reason scope_open{"scope_open", NPUPIPE_DOUBTED, "scope(s) were still open when the recording ended",
                                   "They make no span."};
inline constexpr Reason self_time_inexact{
    "self_time_inexact", NPUPIPE_DOUBTED, "scope(s) have an estimated self time",
    "The clock stepped back, threads share an id, or a scope holds very many others. The other columns are exact."};

// GE dumps.
inline constexpr Reason line_foreign{"line_foreign", NPUPIPE_SKIPPED, "line(s) are no part of a dump", ""};
inline constexpr Reason dump_unfinished{
    "dump_unfinished", NPUPIPE_LOST, "dump(s) lack their first or last line",
    "What they hold was used. The process was killed, or the file was copied in part."};
inline constexpr Reason dump_overflow{"dump_overflow", NPUPIPE_LOST,
                                      "record(s) did not fit into the graph engine's buffer",
                                      "The end of the run is missing. Profile for a shorter time."};
inline constexpr Reason dump_record_missing{
    "dump_record_missing", NPUPIPE_LOST, "record(s) that a dump's header counts are missing or unreadable",
    "They were dropped before the dump was written, or the file is cut short or mixed with other output."};
inline constexpr Reason dump_record_extra{"dump_record_extra", NPUPIPE_DOUBTED,
                                          "record(s) are in a dump, but are not counted in its header",
                                          "They were used. Several processes may have written to the file at once."};
inline constexpr Reason dump_unpaired{"dump_unpaired", NPUPIPE_LOST,
                                      "Start or End record(s) have no partner on their thread", "They are left out."};
inline constexpr Reason dump_backwards{"dump_backwards", NPUPIPE_LOST, "scope(s) end before they start",
                                       "They are left out. The wall clock stepped back while they were open."};

// Exported profiles.
inline constexpr Reason trace_cut{
    "trace_cut", NPUPIPE_LOST, "trace(s) are cut short",
    "Their whole events were used, and the rest are missing. Copy or export the trace again."};
inline constexpr Reason starts_unusable{"starts_unusable", NPUPIPE_DOUBTED, "table(s) have no usable start times",
                                        "The totals of operators are right, but there is no timeline and no idle time. "
                                        "Give the file as the profiler wrote it."};
inline constexpr Reason table_unjoined{"table_unjoined", NPUPIPE_DOUBTED,
                                       "table(s) could not be joined with the trace beside them",
                                       "The tasks lack shapes and counters. To read the table, give it by itself."};
inline constexpr Reason row_unmatched{
    "row_unmatched", NPUPIPE_LOST, "row(s) of the table match no task of the trace beside it",
    "They are left out. The two files may be from different exports: give the table by itself."};
inline constexpr Reason row_foreign{"row_foreign", NPUPIPE_SKIPPED,
                                    "row(s) of a table hold a note or a total, and no task", ""};
inline constexpr Reason cell_unreadable{"cell_unreadable", NPUPIPE_DOUBTED, "cell(s) of a table cannot be read",
                                        "Their rows are used without them."};
inline constexpr Reason collective_repeated{"collective_repeated", NPUPIPE_SKIPPED, "collective(s) are listed twice",
                                            ""};
inline constexpr Reason no_device_tasks{
    "no_device_tasks", NPUPIPE_DOUBTED, "profile(s) hold no kernels",
    "Nothing ran on the device, or its activity was not recorded, or this is only a part of the profile."};

// Many ranks.
inline constexpr Reason group_limit{"group_limit", NPUPIPE_DOUBTED,
                                    "collective(s) are past the limit of 256 communication groups for each device",
                                    "Ranks are not aligned on them. The other tables are complete."};
inline constexpr Reason link_limit{"link_limit", NPUPIPE_DOUBTED,
                                   "transfer(s) are past the limit on the size of the table of transfers",
                                   "Their links are not judged. The other tables are complete."};
inline constexpr Reason summary_unreadable{"summary_unreadable", NPUPIPE_LOST, "summary file(s) could not be read",
                                           "Their ranks are left out. Export them again."};
inline constexpr Reason profile_failed{"profile_failed", NPUPIPE_LOST, "profile(s) of the job were not exported",
                                       "The errors say why."};
inline constexpr Reason rank_missing{"rank_missing", NPUPIPE_DOUBTED, "rank(s) of the job have no summary",
                                     "They were not profiled, or their export failed."};
inline constexpr Reason rank_repeated{"rank_repeated", NPUPIPE_LOST, "capture(s) are of a rank that has an earlier one",
                                      "They are left out. Merge each run, and each stretch of profiling, by itself."};
inline constexpr Reason rank_incomplete{"rank_incomplete", NPUPIPE_LOST, "rank(s) lost records",
                                        "The stats.json beside each summary says which records."};

}  // namespace reason
}  // namespace npupipe::core
