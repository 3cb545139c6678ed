#include "answers/operators.hpp"

#include <tuple>

#include "answers/shapes.hpp"

namespace npupipe::actors {

void OperatorTotals::merge(const OperatorTotals& other) {
    durations.merge(other.durations);
    quantiles.merge(other.quantiles);
    alone_ns += other.alone_ns;
    counters.merge(other.counters);
    bytes = {bytes.amount + other.bytes.amount, bytes.ns + other.bytes.ns};
    flops = {flops.amount + other.flops.amount, flops.ns + other.flops.ns};
}

Operators::Group& Operators::group_of(const npupipe_task& task, core::Name name) {
    const Tensors tensors{task.tensors, task.tensor_count};
    Key key{task.device, name, task.op_type, tensors.empty() ? 0 : hash_of(tensors)};
    if (const auto known = by_key_.find(key); known != by_key_.end()) return *known->second;

    const bool is_full = groups_.size() >= max_groups;
    const bool is_one_shape = !tensors.empty() && shapes_ < max_shapes && !is_full;
    if (!is_one_shape) key.shapes = 0;
    if (is_full && !by_key_.contains(key)) key = {task.device, others_, nullptr, 0};
    Group*& group = by_key_[key];
    if (group == nullptr) group = &groups_.emplace_back(Group{{task.device, key.name, key.type}, is_one_shape});
    group->totals.communicates = task.communication != nullptr;
    if (is_one_shape) {
        ++shapes_;
        group->totals.shapes = input_shapes(tensors);
        group->bytes = bytes_of(tensors);
        group->flops = flops_of(core::view(task.op_type), tensors);
    } else if (!tensors.empty()) {
        group->totals.shapes = "(other shapes)";
    }
    return *group;
}

OperatorTotals& Operators::add(const npupipe_task& task, core::Name name) {
    Group& group = group_of(task, name);
    OperatorTotals& totals = group.totals;
    const std::int64_t ns = task.end_ns - task.start_ns;
    totals.durations.add(ns);
    if (totals.quantiles.add(ns)) {
        buckets_ -= totals.quantiles.size() - 1;
        totals.quantiles.shrink_to(buckets_each_);
        buckets_ += totals.quantiles.size();
        keep_buckets_bounded();
    }
    counters_.add(task, totals.counters);
    if (const Tensors tensors{task.tensors, task.tensor_count}; !tensors.empty()) {
        totals.bytes.add(group.is_one_shape ? group.bytes : bytes_of(tensors), ns);
        totals.flops.add(group.is_one_shape ? group.flops : flops_of(core::view(task.op_type), tensors), ns);
    }
    return totals;
}

void Operators::keep_buckets_bounded() {
    if (buckets_ <= max_buckets || buckets_each_ <= 16) return;
    buckets_each_ /= 2;
    buckets_ = 0;
    for (Group& group : groups_) {
        group.totals.quantiles.shrink_to(buckets_each_);
        buckets_ += group.totals.quantiles.size();
    }
}

RankedOperators Operators::ranked(By by) const {
    std::vector<const OperatorTotals*> groups;
    for (const Group& group : groups_) {
        const OperatorTotals& totals = group.totals;
        if ((by != By::type || totals.type != nullptr) && (by != By::shape || !totals.shapes.empty()))
            groups.push_back(&totals);
    }
    const auto key = [by](const OperatorTotals* totals) {
        return std::tuple{totals->device, core::view(by == By::type ? totals->type : totals->name),
                          by == By::shape ? std::string_view{totals->shapes} : std::string_view{}};
    };
    std::stable_sort(groups.begin(), groups.end(), [&](const auto* a, const auto* b) { return key(a) < key(b); });

    RankedOperators ranked;
    for (const OperatorTotals* group : groups) {
        if (ranked.rows.empty() || key(ranked.rows.back()) != key(group)) {
            ranked.rows.push_back(group);
            continue;
        }
        if (ranked.merged->empty() || &ranked.merged->back() != ranked.rows.back()) {
            ranked.rows.back() = &ranked.merged->emplace_back(*ranked.rows.back());
        }
        ranked.merged->back().merge(*group);
    }
    std::stable_sort(ranked.rows.begin(), ranked.rows.end(), [](const OperatorTotals* a, const OperatorTotals* b) {
        return std::pair{a->device, -a->durations.total_ns} < std::pair{b->device, -b->durations.total_ns};
    });
    return ranked;
}

}  // namespace npupipe::actors
