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
constexpr std::string_view memory_file = "torch.memory_usage";
/// Only torch_npu's export_memory_timeline uses it.
constexpr std::string_view parameters_file = "torch.param_tensor_info";
constexpr std::array read_files{ranges_file,
                                marks_file,
                                memory_file,
                                PythonSpans::collections_file,
                                FrameEvents::events_file,
                                FrameEvents::names_file,
                                FrameEvents::old_events_file,
                                FrameEvents::old_modules_file};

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
    TorchFile file{framework_of(capture) / ranges_file, clock, unreported};
    const TorchRange* const first = file.next_range();
    return first != nullptr ? std::abs(first->start_ns - capture.start_ns) : INT64_MAX;
}

TickClock clock_of(const CaptureInfo& capture, core::Account& account) {
    std::optional<bool> has_ticks = says_ticks(capture, account);
    if (!has_ticks)
        has_ticks =
            distance_of_first(capture, capture.host_clock) <= distance_of_first(capture, capture.monotonic_clock);
    return *has_ticks ? capture.host_clock : capture.monotonic_clock;
}

}  // namespace

TorchLinks::TorchLinks(const CaptureInfo& capture, bool has_rows, core::Outlet& outlet)
    : capture_{capture},
      account_{outlet.account()},
      output_{outlet, has_rows},
      ai_core_{outlet.names().intern("AI_CORE")},
      node_level_{outlet.names().intern("node")},
      launch_{outlet.names().intern("launch")},
      clock_{clock_of(capture, account_)},
      queue_{{framework_of(capture) / marks_file, clock_, account_}},
      steps_{{framework_of(capture) / ranges_file, clock_, unreported_}},
      operators_{{framework_of(capture) / ranges_file, clock_, account_},
                 {framework_of(capture) / marks_file, clock_, unreported_},
                 output_},
      memory_{framework_of(capture) / memory_file, clock_,
              capture.devices.size() == 1 ? std::optional{capture.devices.front().id} : std::nullopt, output_} {
    if (output_.wants_spans()) python_.emplace(framework_of(capture), clock_, output_);
    for (const char* type : {"MEMCPY_ASYNC", "EVENT_RECORD", "EVENT_WAIT", "DAVID_EVENT_RECORD", "DAVID_EVENT_WAIT"})
        copies_and_events_.push_back(outlet.names().intern(type));
    const std::set<fs::path> files = files_in(framework_of(capture));
    if (files.empty() && capture.torch.has_cpu_activity == true) {
        account_.note(
            core::reason::file_missing, 1,
            {.detail = framework_of(capture).native() + " is missing or empty, although the CPU was profiled"});
    }
    for (const fs::path& file : files) {
        const std::string name = file.filename();
        has_operators_ |= name == ranges_file;
        has_queue_ |= name == marks_file;
        if (std::find(read_files.begin(), read_files.end(), name) != read_files.end()) continue;
        const bool is_unknown = name.starts_with("torch.") && name != parameters_file;
        account_.note(is_unknown ? core::reason::file_not_read : core::reason::file_not_needed, 1,
                      {.detail = file.native()});
    }
}

std::uint32_t TorchLinks::flags() const {
    return (has_steps() ? std::uint32_t{NPUPIPE_CAPTURE_STEPS} : 0U) |
           (has_queue_ ? std::uint32_t{NPUPIPE_CAPTURE_TASK_QUEUE} : 0U);
}

void TorchLinks::add(std::span<const TickSpan> spans) {
    if (!output_.wants_details() || !has_operators_) return;
    for (const TickSpan& ticks : spans) {
        if (ticks.span.name != launch_ || ticks.span.level != node_level_) continue;
        if (launches_.size() == max_waiting_launches) take_launch();
        launches_.insert_sorted(
            {{capture_.host_clock.unix_ns(ticks.start()), ticks.span.thread}, ticks.span.correlation_id},
            [](const LaunchSpan& launch) { return launch.start.time_ns; });
    }
}

/// Whatever needs an operator is taken in order of time, because operators are held only for a while.
bool TorchLinks::catch_up(std::int64_t time_ns) {
    if (python_ && !python_->write_until(time_ns)) return false;
    while (true) {
        const std::int64_t launch_ns = launches_.empty() ? INT64_MAX : launches_.front().start.time_ns;
        const std::int64_t next_ns = std::min(launch_ns, memory_.next_ns());
        if (!operators_.read_until(std::min(next_ns, time_ns))) return false;
        if (next_ns >= time_ns) return true;
        launch_ns == next_ns ? take_launch() : take_memory_event();
    }
}

void TorchLinks::take_launch() {
    const LaunchSpan launch = launches_.pop_front();
    const TaskQueue::Origin origin = queue_.origin_of(launch.start);
    const bool is_queued = origin.moment.thread != launch.start.thread;
    if (origin.is == TaskQueue::Origin::Is::known && is_queued == has_queue_)
        operators_.add_launch(origin.moment, launch.correlation_id);
}

void TorchLinks::take_memory_event() {
    const TorchMemory::Taken taken = memory_.take();
    if (taken.allocation == nullptr) return;
    const TaskQueue::Origin origin = queue_.origin_of({taken.allocation->at.time_ns, taken.thread});
    if (origin.is == TaskQueue::Origin::Is::known)
        taken.allocation->op_name = operators_.owner_of_memory(origin.moment, origin.moment.thread != taken.thread);
}

bool TorchLinks::link(core::Batch& tasks) {
    output_.resume();
    for (; linked_ < tasks.size(); ++linked_) {
        TickTask& ticks = tasks.records<TickTask>()[linked_];
        if (ticks.launch() != Ticks{0} && !catch_up(capture_.host_clock.unix_ns(ticks.launch()))) return false;
        npupipe_framework& framework = tasks.arena().allocate<npupipe_framework>(1).front();
        framework = {.step_start_ns = has_steps() ? 0 : steps_.first_start_ns(), .step = NPUPIPE_NONE};
        link(ticks, framework, tasks.arena());
        // Without steps or operators there is nothing to say.
        if (has_steps() || framework.step_start_ns != 0) ticks.task.framework = &framework;
    }
    linked_ = 0;
    output_.flush_records();
    return true;
}

bool TorchLinks::drain() {
    output_.resume();
    return catch_up(INT64_MAX) && !memory_.drain() && !operators_.drain();
}

void TorchLinks::finish() {
    output_.flush();
    operators_.emit_rows(true);
}

void TorchLinks::link(const TickTask& ticks, npupipe_framework& framework, core::Arena& arena) {
    npupipe_task task = ticks.task;
    const TickClock& clock = capture_.device(task.device)->clock;
    task.start_ns = clock.unix_ns(ticks.start());
    task.end_ns = clock.unix_ns(ticks.end());
    // A graph's task was launched when the graph was built, and not by what replays it.
    if (ticks.launch() == Ticks{0} || task.replay != 0) return set_step(nullptr, task, framework);

    using Is = TaskQueue::Origin::Is;
    const HostMoment launch{capture_.host_clock.unix_ns(ticks.launch()), task.thread};
    const TaskQueue::Origin origin = queue_.origin_of(launch);
    set_step(origin.is == Is::unrecorded ? nullptr : steps_.at(origin.moment.time_ns), task, framework);
    const std::int64_t device_ns = is_device_time(task) ? task.end_ns - task.start_ns : 0;
    const bool is_kernel = (has_operators_ || has_queue_) && (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
    if (is_kernel) check_ends(launch, origin.moment);
    const core::Place place{task.device, task.start_ns};
    if (origin.is == Is::unrecorded) return account_.note(core::reason::torch_op_missing, is_kernel ? 1 : 0, place);
    if (origin.is == Is::forgotten || operators_.has_forgotten(origin.moment)) {
        return account_.note(core::reason::torch_op_too_old, device_ns != 0 ? 1 : 0, place);
    }
    const TorchOperators::Times times{device_ns, task.type == ai_core_ ? device_ns : 0, 1ULL << task.device % 64};
    const TorchOperators::Caller caller = operators_.add(origin.moment, {times, task.device, is_kernel});
    framework.op_name = caller.name;
    framework.op_id = caller.span_id;
    framework.op_start_ns = caller.start_ns;
    framework.call_thread = origin.moment.thread;
    framework.call_ns = origin.moment.time_ns;
    if (!SharedTexts::view(caller.input_shapes).empty())
        framework.input_shapes = SharedTexts::in(arena, caller.input_shapes);
    if (!SharedTexts::view(caller.call_stack).empty()) framework.call_stack = SharedTexts::in(arena, caller.call_stack);
}

/// The two files end together, so each can show that the other was cut short between two records. An operator that is
/// under way when profiling stops has no range, so a few kernels prove nothing.
void TorchLinks::check_ends(HostMoment launch, HostMoment origin) {
    const auto count = [&](std::uint64_t& kernels, std::string_view file) {
        constexpr std::uint64_t proof = 16;
        if (++kernels != proof) return;
        const std::string detail = (framework_of(capture_) / file).native() + " ends before the run does";
        account_.note(core::reason::file_damaged, 1, {.detail = detail});
    };
    if (!operators_.ends_before(origin.time_ns)) {
        if (queue_.ends_before(launch)) count(kernels_after_marks_, marks_file);
    } else if (origin.thread != launch.thread && operators_.has_thread(origin.thread)) {
        count(kernels_after_operators_, ranges_file);
    }
}

/// torch_npu counts the tasks that the vendor's timeline links to the host: kernels, collectives, copies and events.
/// So the wait for a graph's replay is no device time.
bool TorchLinks::is_device_time(const npupipe_task& task) const {
    // The communication of an MC2 operator is not listed, because its two kernels already cover that time.
    if ((task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) return (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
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
