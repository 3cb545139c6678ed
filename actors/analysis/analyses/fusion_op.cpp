// fusion_op: the operators that a model's compiler fused, and their memory.
#include <algorithm>
#include <map>

#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto fusion_op_table = declare_table(
    "fusion_op", "A row for each operator that a model's compiler fused.",
    column::text("device_id", "Device_id", "Always the word host"),
    column::text("model_name", "Model Name", "The model's name"),
    column::integer("model_id", "Model ID", "The model's number"),
    column::text("fusion_op", "Fusion Op", "The name of the fused operator"),
    column::text("original_ops", "Original Ops", "The operators that it replaces, with semicolons in between"),
    column::real("memory_input_kb", "Memory Input(KB)", "The size of its inputs").in("KB").exact(),
    column::real("memory_output_kb", "Memory Output(KB)", "The size of its outputs").in("KB").exact(),
    column::real("memory_weight_kb", "Memory Weight(KB)", "The size of its weights").in("KB").exact(),
    column::real("memory_workspace_kb", "Memory Workspace(KB)", "The size of its workspace").in("KB").exact(),
    column::real("memory_total_kb", "Memory Total(KB)", "The size of all those").in("KB").exact());

class FusionOp final : public Analysis {
public:
    /// Of fusions that wait for their model's span, and of models' names.
    static constexpr std::size_t max_waiting = 1 << 17;

    explicit FusionOp(AnalysisContext& context)
        : account_{context.account},
          model_{context.names.intern("model")},
          node_{context.names.intern("node")},
          rows_{context.names, fusion_op_table} {}

    void on_records(core::Batch& batch) override {
        for (const ModelName& model : records_of<ModelName>(batch)) {
            if (names_.size() == max_waiting) names_.erase(names_.begin());
            names_[model.model] = model.name;
        }
        for (const Fusion& fusion : records_of<Fusion>(batch)) {
            if (fusion.at.is_hidden) continue;
            if (waiting_.size() < max_waiting) {
                waiting_.emplace(std::pair{fusion.thread, fusion.at.time_ns}, fusion);
            } else {
                account_.note(core::reason::fusion_unplaced);
            }
        }
    }

    /// The vendor lists those in a model's span, but none in a node.
    void on_spans(std::span<const npupipe_span> spans, Selections /*selections*/) override {
        for (const npupipe_span& span : spans) {
            if (waiting_.empty()) return;
            if (span.level != model_ && span.level != node_) continue;
            auto inside = waiting_.upper_bound({span.thread, span.start_ns});
            while (inside != waiting_.end() && inside->first <= std::pair{span.thread, span.end_ns}) {
                if (span.level == model_) add_row(inside->second, span.model);
                inside = waiting_.erase(inside);
            }
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (is_last) account_.note(core::reason::fusion_unplaced, waiting_.size());
        rows_.write(tables, is_last);
    }

private:
    void add_row(const Fusion& fusion, std::uint32_t model) {
        std::string originals;
        for (const Name& name : fusion.originals) {
            if (&name != fusion.originals.begin()) originals += ';';
            originals += core::view(name);
        }
        const auto name = names_.find(model);
        Row& row = rows_.add(fusion.at.time_ns);
        row << "host" << cell::text(name != names_.end() ? name->second : nullptr) << cell::integer(model)
            << cell::text(fusion.name) << originals;
        for (const std::uint64_t bytes : fusion.bytes) row << kibibytes(static_cast<double>(bytes));
    }

    core::Account& account_;
    Name model_;
    Name node_;
    std::map<std::uint32_t, Name> names_;
    std::multimap<std::pair<std::uint32_t, std::int64_t>, Fusion> waiting_;  ///< by thread and time
    RowWindow rows_;
};

}  // namespace

AnalysisType fusion_op_analysis() {
    return {.name = "fusion_op",
            .tables = {fusion_op_table},
            .needs = need::spans | need::records,
            .make = make_analysis<FusionOp>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
