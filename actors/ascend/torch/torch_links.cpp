#include "torch/torch_links.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "capture/folder.hpp"
#include "capture/metadata_file.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ranges_file = "torch.op_range";
constexpr std::string_view marks_file = "torch.op_mark";

fs::path framework_of(const CaptureInfo& capture) { return fs::path{capture.torch_folder} / "FRAMEWORK"; }

std::set<fs::path> files_in(const fs::path& folder) {
    std::error_code absent;
    return {fs::directory_iterator{folder, absent}, {}};
}

/// Whether the framework's records have the host's counter, and not monotonic ns. Nothing if its settings do not say:
/// releases before 6.0 lack the key, and a process that is killed leaves no such file.
std::optional<bool> says_ticks(const CaptureInfo& capture, core::Account& account) {
    for (const fs::path& file : files_in(capture.torch_folder)) {
        if (!file.filename().native().starts_with("profiler_info") || file.extension() != ".json") continue;
        try {
            const std::string value = MetadataFile{file, read_metadata_file(file)}.text("/start_info/syscnt_enable");
            if (!value.empty()) return value != "false";
        } catch (const std::runtime_error&) {
            account.note(core::reason::file_damaged, 1, {.detail = file.native() + " cannot be read as JSON"});
        }
    }
    return std::nullopt;
}

/// How far from the capture's start a clock puts the first operator.
std::int64_t distance_of_first(const CaptureInfo& capture, const TickClock& clock) {
    core::Account unreported;
    const std::optional<TorchRange> first =
        TorchFile{framework_of(capture) / ranges_file, clock, unreported}.next_range();
    return first ? std::abs(first->start_ns - capture.start_ns) : INT64_MAX;
}

TickClock clock_of(const CaptureInfo& capture, core::Account& account) {
    std::optional<bool> has_ticks = says_ticks(capture, account);
    if (!has_ticks)
        has_ticks =
            distance_of_first(capture, capture.host_clock) <= distance_of_first(capture, capture.monotonic_clock);
    return *has_ticks ? capture.host_clock : capture.monotonic_clock;
}

}  // namespace

TorchLinks::TorchLinks(const CaptureInfo& capture, core::Names& names, core::Account& account)
    : capture_{capture},
      account_{account},
      ai_core_{names.intern("AI_CORE")},
      clock_{clock_of(capture, account)},
      queue_{{framework_of(capture) / marks_file, clock_, account}},
      steps_{{framework_of(capture) / ranges_file, clock_, unreported_}},
      operators_{{framework_of(capture) / ranges_file, clock_, account}, names, account} {
    for (const char* type : {"MEMCPY_ASYNC", "EVENT_RECORD", "EVENT_WAIT", "DAVID_EVENT_RECORD", "DAVID_EVENT_WAIT"})
        copies_and_events_.push_back(names.intern(type));
    for (const fs::path& file : files_in(framework_of(capture))) {
        if (file.filename() == ranges_file || file.filename() == marks_file) {
            has_files_ = true;
        } else {
            account.note(core::reason::file_not_read, 1, {.detail = file.native()});
        }
    }
}

void TorchLinks::link(core::Batch& tasks) {
    for (TickTask& ticks : tasks.records<TickTask>()) {
        npupipe_framework& framework = tasks.arena().allocate<npupipe_framework>(1).front();
        framework = {.step_start_ns = has_steps() ? 0 : steps_.first_start_ns(), .step = NPUPIPE_NONE};
        link(ticks, framework, tasks.arena());
        // Without steps or operators there is nothing to say.
        if (has_steps() || framework.step_start_ns != 0) ticks.task.framework = &framework;
    }
}

void TorchLinks::link(const TickTask& ticks, npupipe_framework& framework, core::Arena& arena) {
    npupipe_task task = ticks.task;
    const TickClock& clock = capture_.device(task.device)->clock;
    task.start_ns = clock.unix_ns(ticks.start());
    task.end_ns = clock.unix_ns(ticks.end());
    // A graph's task was launched when the graph was built, and not by what replays it.
    if (ticks.launch() == Ticks{0} || task.replay != 0) return set_step(nullptr, task, framework);

    using Is = TaskQueue::Origin::Is;
    const TaskQueue::Origin origin = queue_.origin_of({capture_.host_clock.unix_ns(ticks.launch()), task.thread});
    set_step(origin.is == Is::unrecorded ? nullptr : steps_.at(origin.moment.time_ns), task, framework);
    const std::int64_t device_ns = is_device_time(task) ? task.end_ns - task.start_ns : 0;
    const bool is_kernel = has_files_ && (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
    const core::Place place{task.device, task.start_ns};
    if (origin.is == Is::unrecorded) return account_.note(core::reason::torch_op_missing, is_kernel ? 1 : 0, place);
    if (origin.is == Is::forgotten || operators_.has_forgotten(origin.moment)) {
        return account_.note(core::reason::torch_op_too_old, device_ns != 0 ? 1 : 0, place);
    }
    const TorchOperators::Times times{0, device_ns, task.type == ai_core_ ? device_ns : 0, 1ULL << task.device % 64};
    const TorchOperators::Caller caller = operators_.add(origin.moment, {times, task.device, is_kernel});
    framework.op_name = caller.name;
    framework.call_thread = origin.moment.thread;
    framework.call_ns = origin.moment.time_ns;
    if (!caller.input_shapes.empty()) framework.input_shapes = arena.text(caller.input_shapes);
    if (!caller.call_stack.empty()) framework.call_stack = arena.text(caller.call_stack);
}

/// torch_npu counts the tasks that the vendor's timeline links to the host: kernels, collectives, copies and events.
/// So the wait for a graph's replay is no device time.
bool TorchLinks::is_device_time(const npupipe_task& task) const {
    if ((task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) return true;
    if (task.communication != nullptr) return false;
    if ((task.flags & NPUPIPE_TASK_OPERATOR) != 0) return true;
    return std::find(copies_and_events_.begin(), copies_and_events_.end(), task.host_type) != copies_and_events_.end();
}

/// A task that no step launched is in the one that its device is working on.
void TorchLinks::set_step(const TorchSteps::Step* own, const npupipe_task& task, npupipe_framework& framework) {
    if (!has_steps()) return;
    Current& current = current_[task.device];
    if (own != nullptr && own->start_ns > current.step.start_ns) current = {*own, own->end_ns};
    if (own != nullptr && own->number == current.step.number) current.end_ns = std::max(current.end_ns, task.end_ns);
    if (own == nullptr && task.start_ns > current.end_ns) return;
    const TorchSteps::Step& step = own != nullptr ? *own : current.step;
    framework.step = step.number;
    framework.step_start_ns = step.start_ns;
    framework.step_end_ns = step.end_ns;
}

}  // namespace npupipe::actors
