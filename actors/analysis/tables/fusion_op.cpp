// fusion_op: the operators that a model's compiler fused, and their memory.
#include <algorithm>
#include <deque>
#include <map>

#include "host/listings.hpp"
#include "record/table_records.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

class FusionOp final : public Listing {
public:
    /// Of fusions that wait for their model's span, and of models' names.
    static constexpr std::size_t max_waiting = 1 << 17;

    explicit FusionOp(const Context& context)
        : account_{context.account},
          model_{context.names.intern("model")},
          node_{context.names.intern("node")},
          rows_{context.names,
                "fusion_op",
                {"Device_id", "Model Name", "Model ID", "Fusion Op", "Original Ops", "Memory Input(KB)",
                 "Memory Output(KB)", "Memory Weight(KB)", "Memory Workspace(KB)", "Memory Total(KB)"}} {}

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
    void on_spans(std::span<const npupipe_span> spans) override {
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
        Row row{fusion.at.time_ns};
        row << "host" << cell::text(name != names_.end() ? name->second : nullptr) << cell::integer(model)
            << cell::text(fusion.name) << originals;
        for (const std::uint64_t bytes : fusion.bytes) row << kibibytes(static_cast<double>(bytes));
        rows_.add(std::move(row));
    }

    core::Account& account_;
    Name model_;
    Name node_;
    std::map<std::uint32_t, Name> names_;
    std::multimap<std::pair<std::uint32_t, std::int64_t>, Fusion> waiting_;  ///< by thread and time
    RowWindow rows_;
};

}  // namespace

std::unique_ptr<Listing> make_fusion_op(const Listing::Context& context) { return std::make_unique<FusionOp>(context); }

}  // namespace npupipe::actors
