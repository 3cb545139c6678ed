#include "answers/answers.hpp"

#include <map>

#include "answers/alone_time.hpp"
#include "answers/collective_window.hpp"
#include "answers/findings.hpp"
#include "answers/operator_table.hpp"
#include "answers/ranges.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

constexpr std::size_t max_fusion_candidates = 20;

class Answers final : public Listing {
public:
    Answers(const Context& context, const npupipe_capture& capture, Ranges& ranges)
        : names_{context.names},
          ranges_{ranges},
          is_thinned_{(capture.flags & NPUPIPE_CAPTURE_THINNED) != 0},
          pipe_counters_{context.profile.pipe_counters},
          operators_{context.profile},
          order_{names_},
          steps_{Steps::make_table(names_)} {
        ranges_.expect_kernels();
        for (const ProfiledDevice& info : context.profile.devices) {
            const bool has_steps = (capture.flags & NPUPIPE_CAPTURE_STEPS) != 0;
            devices_.try_emplace(info.id, Device{IdleCauses{calls_}, Steps{info.id, has_steps, names_, steps_}});
            if (is_thinned_) devices_.at(info.id).causes.doubt(0, INT64_MAX);
        }
    }

    void on_records(core::Batch& batch) override {
        for (const TxMessage& message : records_of<TxMessage>(batch)) ranges_.add(message);
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) devices_.at(mark.at.device).steps.add(mark);
        for (const ClockOffset& offset : records_of<ClockOffset>(batch)) devices_.at(offset.at.device).clock = offset;
    }

    void on_spans(std::span<const npupipe_span> spans) override { calls_.add(spans); }

    void on_losses(std::span<const npupipe_loss> losses) override {
        for (const npupipe_loss& loss : losses) {
            const auto device = devices_.find(loss.device);
            if (loss.severity != NPUPIPE_LOST || loss.start_ns == 0 || device == devices_.end()) continue;
            device->second.causes.doubt(loss.start_ns, loss.end_ns);
        }
    }

    [[gnu::flatten]] void on_tasks(std::span<const npupipe_task> tasks) override {
        for (const npupipe_task& task : tasks) {
            const bool has_operator = (task.flags & NPUPIPE_TASK_OPERATOR) != 0;
            // Each run of a communication operator has a name of its own.
            core::Name name = (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0 ? task.communication->name : task.op_name;
            if (name == nullptr) name = task.kernel_name != nullptr ? task.kernel_name : task.type;
            order_.add(task, name, has_operator ? &operators_.add(task, name) : nullptr);
            sweep(TaskOrder::max_held);
        }
        std::optional<std::int64_t> needed_ns;
        for (const auto& [id, device] : devices_) {
            if (const auto time_ns = device.causes.busy_until())
                needed_ns = std::min(*time_ns, needed_ns.value_or(*time_ns));
        }
        // The offset may yet rise.
        if (needed_ns) calls_.forget_before(*needed_ns - offset_margin_ns);
    }

    void flush() override {
        sweep(0);
        ranges_.flush();
    }

    void write(core::Batch& tables, bool is_last) override {
        if (is_last) finish(tables);
        steps_.move_to(tables, is_last);
        ranges_.write(tables, is_last);
    }

private:
    static constexpr std::int64_t offset_margin_ns = 2'000'000;

    struct Device {
        IdleCauses causes;
        Steps steps;
        IdleTotals idle;
        AloneTime alone;
        Sequences sequences;
        std::optional<ClockOffset> clock;
        CollectiveWindow window;
        std::int64_t computing_until_ns = 0;
        std::int64_t busy_ns = 0;
        std::int64_t busy_until_ns = 0;
        std::optional<std::int64_t> host_until_ns;  ///< the same on the host's clock
        std::int64_t idle_ns = 0;                   ///< since the last kernel
        std::int64_t late_ns = 0;                   ///< of that
    };

    void sweep(std::size_t most_held) {
        while (const std::optional<TaskFacts> task = order_.take(most_held)) {
            Device& device = devices_.at(task->device);
            if (!is_thinned_) device.sequences.add(*task);
            if (const Gap* gap = device.causes.add(*task)) {
                device.idle.add(*gap);
                if (gap->previous != nullptr) {
                    device.idle_ns += gap->ns;
                    device.late_ns += gap->causes.late();
                }
            }
            if (task->is_kernel()) add_kernel(*task, device);
        }
    }

    void add_kernel(const TaskFacts& kernel, Device& device) {
        Stretch stretch{.idle_ns = std::exchange(device.idle_ns, 0), .late_ns = std::exchange(device.late_ns, 0)};
        stretch.start_ns = device.host_until_ns.value_or(kernel.start_ns - kernel.offset_ns);
        device.host_until_ns = stretch.end_ns = std::max(stretch.start_ns, kernel.end_ns - kernel.offset_ns);
        stretch.busy_ns = std::max<std::int64_t>(kernel.end_ns - std::max(kernel.start_ns, device.busy_until_ns), 0);
        device.busy_until_ns = std::max(device.busy_until_ns, kernel.end_ns);
        device.busy_ns += stretch.busy_ns;
        if (kernel.role == Role::computing) {
            stretch.computing_ns =
                std::max<std::int64_t>(kernel.end_ns - std::max(kernel.start_ns, device.computing_until_ns), 0);
            device.computing_until_ns = std::max(device.computing_until_ns, kernel.end_ns);
        }
        device.window.add(kernel, stretch);
        device.steps.add(kernel, stretch);
        device.alone.add(kernel);
        ranges_.add(kernel);
    }

    void finish(core::Batch& tables) {
        flush();
        std::map<std::uint32_t, const IdleTotals*> idle;
        core::TableBuilder windows = CollectiveWindow::make_table(names_);
        for (auto& [id, device] : devices_) {
            device.window.add_row(id, windows);
            if (const std::optional<Gap> gap = device.causes.finish()) device.idle.add(*gap);
            device.alone.finish();
            device.steps.finish();
            idle[id] = &device.idle;
        }
        write_idle_tables(idle, names_, tables);
        clock_table().write_to(tables);
        windows.write_to(tables);

        using By = Operators::By;
        const std::vector<OperatorTotals> operators = operators_.ranked(By::name);
        operator_table(names_, By::name, operators, operators, pipe_counters_).write_to(tables);
        for (const By by : {By::type, By::shape}) {
            operator_table(names_, by, operators_.ranked(by), operators, pipe_counters_).write_to(tables);
        }
        write_findings(operators, tables);
    }

    void write_findings(std::span<const OperatorTotals> operators, core::Batch& tables) const {
        core::TableBuilder fusions{
            names_, "fusion_candidates", {"Device_id", "Kernels", "Length", "Count", "Time(us)", "Launches Saved"}};
        std::vector<Finding> findings;
        for (const auto& entry : devices_) {
            const std::uint32_t id = entry.first;
            const Device& device = entry.second;
            const std::vector<Sequences::Candidate> sequences = device.sequences.ranked(max_fusion_candidates);
            for (const Sequences::Candidate& sequence : sequences) {
                fusions.add_row({cell::integer(id), fusions.own(sequence.text()),
                                 cell::integer(std::ssize(sequence.kernels)), cell::integer(sequence.count),
                                 cell::duration(sequence.ns), cell::integer(sequence.launches_saved())});
            }
            const std::size_t own =
                std::count_if(operators.begin(), operators.end(), [&](const auto& row) { return row.device == id; });
            const std::vector<Finding> more =
                findings_of({id, device.busy_ns, device.idle, operators.first(own), pipe_counters_, sequences,
                             device.steps.summary(), device.clock, is_thinned_});
            findings.insert(findings.end(), more.begin(), more.end());
            operators = operators.subspan(own);
        }
        fusions.write_to(tables);
        findings_table(std::move(findings), devices_.size() > 1, names_).write_to(tables);
    }

    core::TableBuilder clock_table() const {
        core::TableBuilder table{
            names_,
            "clock_offsets",
            {"Device_id", "Offset(us)", "Least(us)", "Most(us)", "At(us)", "Early Tasks", "Earliest(us)"}};
        for (const auto& [id, device] : devices_) {
            if (!device.clock) continue;
            const ClockOffset& clock = *device.clock;
            table.add_row({cell::integer(id), cell::duration(clock.offset_ns),
                           clock.has_least ? cell::duration(clock.least_ns) : npupipe_cell{},
                           cell::duration(clock.most_ns), cell::instant(clock.at.time_ns - clock.offset_ns),
                           cell::integer(clock.early_tasks), cell::duration(clock.earliest_ns)});
        }
        return table;
    }

    core::Names& names_;
    Ranges& ranges_;
    bool is_thinned_;
    PipeCounters pipe_counters_;
    Operators operators_;
    TaskOrder order_;
    HostCalls calls_;
    core::TableBuilder steps_;
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace

std::unique_ptr<Listing> make_answers(const Listing::Context& context, const npupipe_capture& capture, Ranges& ranges) {
    return std::make_unique<Answers>(context, capture, ranges);
}

}  // namespace npupipe::actors
