// The structure of the model that each device runs: its steps, layers, blocks, unfused patterns and modules.
#include <boost/unordered/unordered_flat_set.hpp>

#include "host/analysis.hpp"
#include "model/kernel_labels.hpp"
#include "model/model_findings.hpp"
#include "model/module_labels.hpp"
#include "model/module_tree.hpp"
#include "model/tables.hpp"

namespace npupipe::actors {
namespace {

constexpr Option labels_option{"labels", false,
                               "Also make the table kernel_labels, with each kernel's step, layer, block and pattern"};

struct ModelSettings {
    bool wants_labels = false;
};

/// The tables that are made at the end.
struct ClosingTables {
    explicit ClosingTables(core::Names& names)
        : kinds{names, step_kinds_table},
          outliers{names, step_outliers_table},
          blocks{names, blocks_table},
          layer_blocks{names, layer_blocks_table},
          block_operators{names, block_operators_table},
          patterns{names, patterns_table},
          avoidable_work{names, avoidable_work_table},
          modules{names, modules_table} {}

    core::TableBuilder kinds, outliers, blocks, layer_blocks, block_operators, patterns, avoidable_work, modules;
};

class StepsAnalysis final : public Analysis {
public:
    /// Of the messages of mstx ranges. A range with a further one counts as a part of the range around it.
    static constexpr std::size_t max_messages = 4096;

    explicit StepsAnalysis(AnalysisContext& context)
        : context_{context},
          results_{context.shared<ModelResults>()},
          python_level_{context.names.intern("python")},
          user_range_{context.names.intern("record_function")},
          steps_{context.names, steps_table},
          layers_{context.names, layers_table},
          closing_{context.names} {
        results_.modules = modules_;
        if (context.shared<ModelSettings>().wants_labels) labels_.emplace();
    }

    void on_records(core::Batch& batch) override {
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) device_of(mark.at.device).structure.add(mark);
        for (const TorchUserRange& range : records_of<TorchUserRange>(batch))
            add_call({range.at.time_ns, range.end_ns, range.name, range.thread});
        for (const TxMessage& message : records_of<TxMessage>(batch)) add_message(message);
        if (context_.has_timeline()) return;
        for (const StepTotals& step : records_of<StepTotals>(batch)) add_listed_step(step);
    }

    void on_framework_spans(std::span<const npupipe_span> spans) override {
        for (const npupipe_span& span : spans) {
            const bool is_module =
                span.level == python_level_ && core::view(span.name).starts_with(ModuleName::module_prefix);
            if (is_module || span.item == user_range_) add_call({span.start_ns, span.end_ns, span.name, span.thread});
        }
    }

    void annotate(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts) override {
        if (labels_) KernelLabels::number(tasks, facts, operator_rows_);
    }

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts) override {
        if (labels_) labels_->add_unordered(tasks, facts, context_.has_timeline());
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        for (const OrderedTask& task : tasks) {
            if (task.is_kernel() || task.role == Role::graph_start) device_of(task.device).structure.add(task);
        }
    }

    void flush() override {
        for (auto& [id, device] : devices_) device.structure.hurry();
    }

    void finish() override {
        for (auto& [id, device] : devices_) {
            device.structure.finish();
            device.steps.finish();
            conclude(id, device);
        }
        modules_->write(closing_.modules);
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!has_more_) {
            steps_.move_to(tables, is_last);
            layers_.move_to(tables, is_last);
            if (!is_last) return;
            for (const core::TableBuilder* table :
                 {&closing_.kinds, &closing_.outliers, &closing_.blocks, &closing_.layer_blocks,
                  &closing_.block_operators, &closing_.patterns, &closing_.avoidable_work, &closing_.modules})
                table->write_to(tables);
        }
        if (!labels_) return;
        core::TableBuilder table{context_.names, kernel_labels_table};
        has_more_ = labels_->write_some(table, context_.names);
        table.write_to(tables);
    }

    bool has_more() const override { return has_more_; }

private:
    struct Device {
        Device(std::uint32_t id, StepsAnalysis& analysis)
            : structure{analysis.context_.has(NPUPIPE_CAPTURE_STEPS),
                        [this, id, &analysis](ModelKernels kernels, StepSource source) {
                            analysis.add_labelled(id, *this, kernels, source);
                        }},
              steps{id, analysis.context_, analysis.steps_, analysis.layers_} {}

        Structure structure;
        StepSums steps;
        BlockSums blocks;
        std::shared_ptr<DeviceModel> model = std::make_shared<DeviceModel>();
    };

    Device& device_of(std::uint32_t id) { return devices_.of(id, id, *this); }

    void add_call(const ModuleCall& call) {
        if (call.name == nullptr) return;
        module_labels_.add(call);
        modules_->add(call);
    }

    void add_message(const TxMessage& message) {
        if (message.end_ns <= message.at.time_ns || message.segment > 0) return;
        const std::string text{message.text.begin(), std::find(message.text.begin(), message.text.end(), 0)};
        if (text.empty() || (messages_.size() == max_messages && !messages_.contains(text))) return;
        messages_.insert(text);
        add_call({message.at.time_ns, message.end_ns, context_.names.try_intern(text), message.thread});
    }

    /// Without a timeline, the profile's own totals are all that is known of a step.
    void add_listed_step(const StepTotals& step) {
        if (step.at.is_hidden || step.step == NPUPIPE_NONE) return;
        const std::int64_t busy_ns = step.computing_ns + step.exposed_ns;
        const npupipe_cell unknown{};
        steps_.add_row({cell::integer(step.at.device), cell::integer(step.step),
                        cell::text(context_.names.intern("torch")), unknown, cell::duration(busy_ns + step.free_ns),
                        unknown, cell::duration(busy_ns), cell::duration(step.free_ns), unknown,
                        cell::duration(step.computing_ns), unknown, unknown});
    }

    void add_labelled(std::uint32_t id, Device& device, ModelKernels kernels, StepSource source) {
        module_labels_.relabel(kernels, id);
        device.steps.add(kernels, source);
        device.blocks.add(kernels);
        // A live run has no end that would bound the temporary file, so it pays for one only once it has a range.
        if (context_.profile.origin != nullptr || modules_->has_calls()) modules_->add(kernels, id);
        if (labels_) labels_->add(kernels, id);
        if (!results_.keeps_labels) return;
        for (const ModelKernel& kernel : kernels) device.model->labels.add(kernel.label);
    }

    void conclude(std::uint32_t id, Device& device) {
        const std::vector<KindFigures> kinds = figures_of_kinds(device.steps.steps());
        for (const KindFigures& kind : kinds) {
            device.model->kinds.push_back(kind.summary);
            add_rows(id, device.steps, kind);
        }
        device.steps.steps().for_each([&](const StepFigures& step) { device.model->steps.add(step.step); });
        if (device.steps.kernel_count() > 0) results_.devices[id] = device.model;
        device.blocks.write_blocks(closing_.blocks, id, context_);
        device.blocks.write_patterns(closing_.patterns, id, context_);
        device.blocks.write_avoidable_work(closing_.avoidable_work, id, context_);
        hand_in_model_findings(context_, id, device.steps, kinds, device.blocks);
    }

    void add_rows(std::uint32_t id, const StepSums& steps, const KindFigures& kind) {
        const StepKind& summary = kind.summary;
        const std::array lead{cell::integer(id), cell::text(summary.name)};
        const std::int64_t layers = kind.typical.layer_count();
        closing_.kinds.add_row({lead[0], lead[1], cell::integer(summary.count), cell::duration(summary.total_ns),
                                cell::duration(summary.median_ns), cell::duration(kind.p99_ns),
                                cell::duration(kind.slowest.time_ns), cell::duration(kind.median.stretch.busy_ns),
                                cell::duration(kind.median.stretch.idle_ns), cell::integer(kind.median.kernels),
                                layers == 0 ? npupipe_cell{} : cell::integer(layers),
                                cell::integer(kind.typical.step.number), cell::integer(kind.slowest.number),
                                layers == 0 ? npupipe_cell{} : closing_.kinds.own(kind.typical.layers_in_words())});
        for (const SlowStep& slow : kind.slow) {
            if (!slow.step.is_kept) continue;
            closing_.outliers.add_row({lead[0], cell::integer(slow.step.number), lead[1],
                                       closing_.outliers.own(slow.is_warm_up ? "warm-up" : "outlier"),
                                       cell::duration(slow.step.time_ns), cell::duration(summary.median_ns),
                                       closing_.outliers.own(slow.cause), cell::duration(slow.cause_ns)});
        }
        for (const StepSums::Kind& each : steps.kinds()) {
            if (each.name != summary.name) continue;
            each.parts.write_layers(closing_.layer_blocks, lead, summary.count, context_.names);
            each.parts.write_operators(closing_.block_operators, lead, summary.count, context_.names);
        }
    }

    AnalysisContext& context_;
    ModelResults& results_;
    core::Name python_level_;
    core::Name user_range_;  ///< the item of such a span in an imported trace
    core::TableBuilder steps_;
    core::TableBuilder layers_;
    ClosingTables closing_;
    PerDevice<Device> devices_;
    ModuleLabels module_labels_;
    std::shared_ptr<ModuleTree> modules_ = std::make_shared<ModuleTree>();
    boost::unordered_flat_set<std::string> messages_;
    std::optional<KernelLabels> labels_;
    std::uint32_t operator_rows_ = 0;  ///< that `annotate` has numbered
    bool has_more_ = false;
};

}  // namespace

AnalysisType steps_analysis() {
    return {
        .name = "steps",
        .tables = {steps_table, layers_table, step_kinds_table, step_outliers_table, blocks_table, layer_blocks_table,
                   block_operators_table, patterns_table, avoidable_work_table, modules_table, kernel_labels_table},
        .needs = need::tasks | need::tasks_by_start | need::records | need::framework_spans,
        .make = make_analysis<StepsAnalysis>,
        .stage = Stage::model,
        .uses = {"idle"},
        .options = {labels_option.raw()},
        .configure = [](const Options& options, SharedValues& context) {
            context.shared<ModelSettings>().wants_labels = options[labels_option];
            return std::string{};
        }};
}

}  // namespace npupipe::actors
