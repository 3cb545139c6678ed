#include "diff/unit_sums.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "answers/operators.hpp"
#include "diff/run.hpp"

namespace npupipe::actors::comparing {

class UnitSums::Rows {
public:
    Rows(const Heading& heading, WorkTables& tables)
        : device{core::cell::integer(heading.device)},
          unit{core::cell::text(tables.names.intern(heading.is_step ? "step" : "run"))},
          kind{core::cell::text(heading.kind)},
          tables_{tables} {}

    void add(const char* grouping, std::string_view name, std::int64_t ns) {
        if (ns != 0) add(grouping, name, "", {}, ns);
    }
    void add(const char* grouping, std::string_view name, std::string_view shapes, npupipe_cell calls,
             std::int64_t ns) {
        core::TableBuilder& table = tables_.parts;
        table.add_row({device, unit, kind, core::cell::text(tables_.names.intern(grouping)), table.own(name),
                       shapes.empty() ? npupipe_cell{} : table.own(shapes), calls, core::cell::duration(ns)});
    }

    npupipe_cell device;
    npupipe_cell unit;
    npupipe_cell kind;

private:
    WorkTables& tables_;
};

void UnitSums::add(const LoggedKernel& kernel, std::int64_t position, bool begins_step) {
    for (const TimeLog::Entry entry : kernel.gap)
        (begins_step ? between_.values[entry.part()] : parts_[entry.part()].ns) += entry.ns();
    parts_[TimeLog::communication].ns += kernel.communication_ns;
    ++parts_[kernel.part].kernels;
    parts_[kernel.part].ns += kernel.computing_ns;
    time_ns_ += kernel.ns();
    busy_.add(position, kernel.communication_ns + kernel.computing_ns);
    idle_.add(position, kernel.idle_ns);

    const Label& label = kernel.label;
    blocks_[static_cast<std::size_t>(label.block)] += kernel.computing_ns;
    blocks_[static_cast<std::size_t>(Block::communication)] += kernel.communication_ns;
    if (!label.is_in_layer()) return;
    if (label.layer >= layers_.size()) layers_.resize(label.layer + 1U);
    const std::size_t pass = label.layer_kind == LayerKind::draft ? 2 : label.is_backward() ? 1 : 0;
    layers_[label.layer][pass] += kernel.ns() - (begins_step ? kernel.idle_ns : 0);
}

void UnitSums::write_operators(Rows& rows) const {
    using Key = std::pair<std::string_view, std::string_view>;
    using Row = std::pair<Key, std::pair<double, std::int64_t>>;  // with its calls and its time
    std::map<Key, std::pair<double, std::int64_t>> sums;
    std::map<std::string_view, std::int64_t> torch_operators;
    for (std::size_t i = TimeLog::first_operator; i < parts_.size(); ++i) {
        if (parts_[i].kernels == 0) continue;
        const TimeLog::Part& part = log_.parts()[i];
        const OperatorTotals& totals = *part.totals;
        auto& [calls, ns] = sums[{core::view(totals.name), totals.shapes}];
        // A call can be several tasks.
        calls += static_cast<double>(parts_[i].kernels) * static_cast<double>(totals.durations.count) /
                 static_cast<double>(totals.tasks);
        ns += parts_[i].ns;
        if (part.torch_operator != nullptr) torch_operators[core::view(part.torch_operator)] += parts_[i].ns;
    }
    const auto ranked = [&] {
        std::vector<Row> all{sums.begin(), sums.end()};
        std::stable_sort(all.begin(), all.end(),
                         [](const Row& a, const Row& b) { return a.second.second > b.second.second; });
        return all;
    };
    std::vector<Row> all = ranked();
    for (std::size_t i = max_operator_rows; i < all.size(); ++i) {
        if (all[i].first.second.empty()) continue;
        const auto small = sums.extract(all[i].first).mapped();
        auto& others = sums[{all[i].first.first, "(other shapes)"}];
        others = {others.first + small.first, others.second + small.second};
    }
    all = ranked();
    std::int64_t others_ns = parts_[TimeLog::others].ns;
    for (std::size_t i = 0; i < all.size(); ++i) {
        const auto& [key, sum] = all[i];
        if (i < 2 * max_operator_rows) {
            rows.add(grouping::operators, key.first, key.second, core::cell::integer(std::llround(sum.first)),
                     sum.second);
        } else {
            others_ns += sum.second;
        }
    }
    rows.add(grouping::other, "other operators", others_ns);
    rows.add(grouping::other, "operators that the filter leaves out", parts_[TimeLog::filtered].ns);
    for (const auto& [name, ns] : torch_operators) rows.add(grouping::torch, name, ns);
}

void UnitSums::write(const Heading& heading, WorkTables& tables) const {
    namespace cell = core::cell;
    Rows rows{heading, tables};
    const auto noise = [](const SumVariance& sum) {
        return cell::duration(std::llround(std::min(std::sqrt(sum.variance()), 0x1p62)));
    };
    tables.units.add_row(
        {rows.device, rows.unit, rows.kind,
         cell::text(heading.is_step ? tables.names.intern(heading.is_inferred ? "inferred" : "marked") : nullptr),
         cell::integer(heading.count), cell::duration(time_ns_),
         heading.has_time_between ? cell::duration(between_.sum()) : npupipe_cell{}, noise(busy_), noise(idle_)});
    write_operators(rows);
    rows.add(grouping::communication, exposed_communication, parts_[TimeLog::communication].ns);
    for (std::size_t i = 0; i < cause_names.size(); ++i) rows.add(grouping::idle, cause_names[i], parts_[i].ns);
    for (std::size_t i = 0; i < cause_names.size(); ++i)
        rows.add(grouping::between_steps, cause_names[i], between_.values[i]);
    for (std::size_t i = 0; i < blocks_.size(); ++i) rows.add(grouping::block, block_names[i], blocks_[i]);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
        rows.add(grouping::layer, fmt::format("layer {}", i), layers_[i][0]);
        rows.add(grouping::layer, fmt::format("layer {}, backward", i), layers_[i][1]);
        rows.add(grouping::layer, fmt::format("draft layer {}", i), layers_[i][2]);
    }
}

}  // namespace npupipe::actors::comparing
