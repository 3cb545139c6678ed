#include "torch/torch_links.hpp"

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

/// The framework stamps its records with the host's counter, unless its settings say otherwise.
TickClock clock_of(const CaptureInfo& capture, core::Account& account) {
    for (const fs::path& file : files_in(capture.torch_folder)) {
        if (!file.filename().native().starts_with("profiler_info") || file.extension() != ".json") continue;
        try {
            const MetadataFile info{file, read_metadata_file(file)};
            return info.text("/start_info/syscnt_enable") == "false" ? capture.monotonic_clock : capture.host_clock;
        } catch (const std::runtime_error&) {
            account.note(core::reason::file_damaged, 1, {.detail = file.native() + " cannot be read as JSON"});
        }
    }
    return capture.host_clock;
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

    const HostMoment launch{capture_.host_clock.unix_ns(ticks.launch()), task.thread};
    const std::optional<HostMoment> origin = queue_.origin_of(launch);
    set_step(steps_.at(origin.value_or(launch).time_ns), task, framework);
    const bool is_collective = (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0;
    const bool counts = is_collective || ((task.flags & NPUPIPE_TASK_PRIMARY) != 0 && task.communication == nullptr);
    if (!origin || operators_.has_forgotten(*origin)) {
        return account_.note(core::reason::torch_op_too_old, counts ? 1 : 0, {task.device, task.start_ns});
    }
    TorchOperators::Operator* around = operators_.around(*origin);
    if (around == nullptr) {
        const bool is_missed = has_files_ && (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
        return account_.note(core::reason::torch_op_missing, is_missed ? 1 : 0, {task.device, task.start_ns});
    }
    framework.op_name = around->name;
    if (!around->input_shapes.empty()) framework.input_shapes = arena.text(around->input_shapes);
    if (!around->call_stack.empty()) framework.call_stack = arena.text(around->call_stack);
    const std::int64_t duration_ns = task.end_ns - task.start_ns;
    if (counts) around->own += {0, duration_ns, task.type == ai_core_ ? duration_ns : 0};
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
