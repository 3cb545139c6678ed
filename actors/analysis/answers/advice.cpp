#include "answers/advice.hpp"

#include <fmt/core.h>

#include <array>

#include "answers/point_to_point.hpp"
#include "knowledge/operators.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {

std::string Adviser::on_operator(const OperatorTotals& totals, std::optional<Verdict> verdict) const {
    constexpr std::array<const char*, 5> by_verdict{
        "The cube unit is the limit: try a narrower data type, or less arithmetic.",
        "The vector unit is the limit: try a narrower data type, fewer casts, or fewer passes over the data.",
        "Moving data is the limit: try a narrower data type, or fusing it with a neighbour. In a kernel of your own, "
        "try larger tiles that reuse data, and aligned transfers.",
        "Scalar code is the limit: try another data type or shape. In a kernel of your own, move address arithmetic "
        "out of loops, and look for waits that spin.",
        "No pipe is kept busy: give each call more work. In a kernel of your own, overlap transfers and computing "
        "with double buffers.",
    };
    if (totals.communicates && is_point_to_point(core::view(totals.name))) {
        return "It includes waiting for the rank at the other end, so compare the ranks. In a pipeline that wait is "
               "the bubble: balance the stages, or use more micro-batches.";
    }
    if (totals.communicates)
        return "It includes waiting for the last rank, so compare the ranks first. Then overlap it with computing.";
    if (waits_for_ranks(totals.kind())) {
        return "It exchanges data with other ranks, and its time includes waiting for them. Compare the ranks: the "
               "late one spends the least time in it.";
    }
    if (verdict) return by_verdict[static_cast<std::size_t>(*verdict)];
    if (has(NPUPIPE_CAPTURE_GPU)) return "A trace does not say what limits it. The GPU's kernel profiler does.";
    if (totals.is_mostly(totals.joint_ns)) {
        return "AI CPU tasks run beside its kernel. The cores spin while they wait for those, so the counters do not "
               "show "
               "what limits it. If it is PyPTO's, profile its leaf tasks with msprof --task-time=l3.";
    }
    if (totals.is_mostly(totals.ai_cpu_ns)) {
        const bool is_all = totals.ai_cpu_ns >= totals.durations.total_ns;
        return fmt::format(
            "{} on the AI CPU, which is much slower than the AI cores. Try a data type or an operator that the cores "
            "support.",
            is_all ? "It runs" : "Most of that time is in calls that run");
    }
    if (counts_pipes_) return "Its counters are missing or cannot be true, so what limits it is unknown.";
    return on_missing_counters();
}

std::string Adviser::on_missing_counters() const {
    const std::string_view group = core::view(settings_.metric_group);
    if (group.starts_with("Pipe")) {
        return has(NPUPIPE_CAPTURE_IMPORTED) ? "The pipes' counters would show what limits it. They were collected, "
                                               "but this file lacks them: give "
                                               "npupipe the whole profile."
                                             : "What limits it is unknown: the pipes' counters were asked for, but the "
                                               "capture does not have them.";
    }
    // At Level0, torch_npu resets aic_metrics to none.
    const std::string torch =
        fmt::format("{}aic_metrics=AiCMetrics.PipeUtilization",
                    settings_.level.value_or(0) > 0 ? "" : "profiler_level=ProfilerLevel.Level1 and ");
    const std::string how =
        is_from_torch() ? torch : "msprof --ai-core=on --aic-metrics=PipeUtilization, or with torch_npu's " + torch;
    const std::string counted = group.empty() ? "" : fmt::format(" This profile counted {}.", text::spell_name(group));
    return fmt::format("To learn what limits it, profile with {}.{}", how, counted);
}

std::string Adviser::on_late_launches(std::string_view call) const {
    const auto is = [&](std::string_view word) { return call.find(word) != std::string_view::npos; };
    if (is("Compile") && !has(NPUPIPE_CAPTURE_GPU)) {
        return "That call prepares an operator at run time. With torch_npu, use the prebuilt operators: call "
               "torch_npu.npu.set_compile_mode(jit_compile=False), and set torch_npu.npu.config.allow_internal_format "
               "= False.";
    }
    if (is("Synchronize") || is("Memcpy"))
        return "That call blocks. Take it out of the loop, or queue the next kernels before it.";
    if (is("Malloc") || is("Free")) return "Reuse memory in the loop, and warm up before you profile.";
    return fmt::format("Launch fewer and larger kernels, replay them as a graph, or {}.",
                       call.empty() ? "profile the host's code between launches" : "make that call less often");
}

std::string Adviser::on_unknown_gaps() const {
    if (!has(NPUPIPE_CAPTURE_GPU)) return "Their cause is unknown. See stats.json for what was lost.";
    return "A GPU's trace does not show waits for other streams, or other processes. It may also lack the work that "
           "was queued before profiling began, so synchronise before you start the profiler.";
}

std::string Adviser::on_dispatch() const {
    const bool has_counters = counts_pipes_ || capture_.metric_count > 0;
    return fmt::format("Use fewer and longer kernels.{}",
                       has_counters ? " Collecting PMU counters adds a few microseconds to each." : "");
}

// torch_npu marks a step with record_function, which needs the CPU activity, and only if it was given a schedule.
std::string Adviser::on_inferred_steps() const {
    const bool lacks_cpu = settings_.has_cpu_activity == false;
    const bool lacks_schedule = settings_.has_schedule == false;
    if (lacks_cpu && settings_.has_schedule == true) {
        return "To have the real ones, add ProfilerActivity.CPU to the profiler's activities. Without it, step() marks "
               "nothing.";
    }
    if (lacks_schedule && settings_.has_cpu_activity == true) {
        return "To have the real ones, give the profiler a schedule. Without one, step() marks nothing.";
    }
    if (settings_.has_cpu_activity == true && settings_.has_schedule == true) {
        return "The profiler marked the real ones, but they are not in this part of the profile. Give npupipe the "
               "whole "
               "folder.";
    }
    return fmt::format(
        "PyTorch's profiler marks the real ones if it has both a schedule and ProfilerActivity.CPU, and its "
        "step() is called after each.{}",
        is_from_torch() || has(NPUPIPE_CAPTURE_GPU) ? "" : " Without PyTorch, aclprofGetStepTimestamp() marks them.");
}

}  // namespace npupipe::actors
