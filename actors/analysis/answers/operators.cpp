#include "answers/operators.hpp"

#include <tuple>

#include "answers/operator_names.hpp"
#include "answers/shapes.hpp"

namespace npupipe::actors {

void OperatorTotals::merge(const OperatorTotals& other) {
    durations.merge(other.durations);
    quantiles.merge(other.quantiles);
    tasks += other.tasks;
    for (std::size_t i = 0; i < busy_ns.size(); ++i) busy_ns[i] = saturated_sum(busy_ns[i], other.busy_ns[i]);
    ai_cpu_ns = saturated_sum(ai_cpu_ns, other.ai_cpu_ns);
    ai_cpu_calls += other.ai_cpu_calls;
    joint_ns = saturated_sum(joint_ns, other.joint_ns);
    alone_ns += other.alone_ns;
    counters.merge(other.counters);
    work.merge(other.work);
}

[[gnu::noinline]] Operators::Group& Operators::make_group(const Key& key) {
    Group& group = groups_.emplace_back(Group{{key.device, key.name, key.type}});
    if (const std::string_view type = type_in_name(core::view(key.name)); key.type == nullptr && !type.empty()) {
        group.type = names_.try_intern(type);
    }
    group.is_kept = key.is_kept;
    Named*& named = by_name_[{key.device, key.name, key.is_kept}];
    if (named == nullptr) named = &named_.emplace_back();
    group.named = named;
    if (group.type != nullptr) group.type_busy = &by_type_[{key.device, group.type, key.is_kept}];
    return group;
}

[[gnu::noinline]] Work Operators::work_of_task(const npupipe_task& task) {
    const auto look_up = [&] { return knowledge_of(core::view(task.op_type)); };
    const OperatorKnowledge known =
        task.op_type == nullptr ? OperatorKnowledge{} : knowledge_.get(task.op_type->id, look_up);
    Work work = work_of(known.formula, {task.tensors, task.tensor_count}, (task.flags & NPUPIPE_TASK_HF32) != 0);
    if (work.flops) return work;
    // Attention without a formula may have whole caches among its inputs.
    if (known.role == OpRole::attention) work.bytes.reset();
    constexpr OpRoles on_cube_cores{OpRole::product, OpRole::convolution, OpRole::attention, OpRole::experts};
    work.lacks_flops |= on_cube_cores.has(known.role) || core::view(task.core_type) == "MIX_AIC";
    return work;
}

Operators::Group& Operators::group_of(const npupipe_task& task, const TaskFacts& facts) {
    const Tensors tensors{task.tensors, task.tensor_count};
    // A kernel that was launched directly reports no tensors. PyTorch's inputs then stand in for them.
    const bool asks_torch = tensors.empty() && task.framework != nullptr && task.communication == nullptr &&
                            (task.flags & (NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_DETAILED)) == NPUPIPE_TASK_OPERATOR;
    const std::string_view torch_shapes = asks_torch ? core::view(task.framework->input_shapes) : "";
    Key key{task.device, facts.name, task.op_type, tensors.empty() ? 0 : hash_of(tensors), facts.is_kept()};
    if (!torch_shapes.empty()) key.shapes = std::hash<std::string_view>{}(torch_shapes) | 1U;
    const bool has_shapes = key.shapes != 0;
    if (const auto known = by_key_.find(key); known != by_key_.end()) return *known->second;

    const bool is_full = groups_.size() >= max_groups;
    const bool is_one_shape = has_shapes && shapes_.size() < max_shapes && !is_full;
    if (!is_one_shape) key.shapes = 0;
    if (is_full && !by_key_.contains(key)) key = {task.device, others_, nullptr, 0, key.is_kept};
    Group*& group = by_key_[key];
    if (group == nullptr) group = &make_group(key);
    group->communicates = task.communication != nullptr;
    if (is_one_shape) {
        Shape& shape = shapes_.emplace_back();
        shape.text = tensors.empty() ? std::string{torch_shapes} : input_shapes(tensors);
        group->shape = &shape;
        group->shapes = shape.text;
        if (tensors.empty()) return *group;
        shape.work = work_of_task(task);
        group->misfit = shape.work.misfit;
    } else if (has_shapes) {
        group->shapes = "(other shapes)";
    }
    return *group;
}

void Operators::add(const npupipe_task& task, TaskFacts& facts, bool has_start) {
    Group& group = group_of(task, facts);
    facts.totals = &group;
    const bool has_cpu_type = core::view(task.type).ends_with("CPU");
    group.has_cpu_type |= has_cpu_type;
    // A table of level 0 has no types. There, only the tasks on the AI cores have counters.
    const bool is_untyped = task.core_type == nullptr && task.host_type == nullptr && task.device_type == nullptr;
    facts.is_on_ai_cpu = has_cpu_type || (is_untyped && task.metrics == nullptr && task.communication == nullptr &&
                                          counters_.is_complete());
    ++group.tasks;
    if (task.pmu != nullptr || task.metrics != nullptr) counters_.add(task, group.counters.edit());
    if (task.tensor_count > 0 && !facts.repeats_time)
        group.work.edit().add(group.shape != nullptr ? group.shape->work : work_of_task(task), facts.duration_ns());
    // Such as an XPU's task. It is no part of the device's time, and does not come again.
    if (facts.repeats_time) return add_call({&group, facts.start_ns, facts.end_ns});
    if (!has_start) add_call({&group, facts.start_ns, facts.end_ns, facts.stream, facts.is_on_ai_cpu});
}

void Operators::add_by_start(const TaskFacts& task) {
    if (task.totals == nullptr || task.repeats_time) return;
    auto& group = static_cast<Group&>(*task.totals);
    const std::int64_t of_name = group.named->busy.add(task);
    const std::array more{of_name, group.type_busy != nullptr ? group.type_busy->add(task) : of_name,
                          group.own_busy.add(task)};
    for (std::size_t i = 0; i < more.size(); ++i) group.busy_ns[i] = saturated_sum(group.busy_ns[i], more[i]);
    group.named->calls.add({&group, task.start_ns, task.end_ns, task.stream, task.is_on_ai_cpu},
                           [this](const Calls::Part& call) { add_call(call); });
}

void Operators::finish() {
    for (const Group& group : groups_) group.named->calls.finish([this](const Calls::Part& call) { add_call(call); });
    // Writing the tables needs memory too, and with very many names these hold a quarter of it.
    by_key_ = decltype(by_key_){};
    by_name_ = decltype(by_name_){};
    named_ = decltype(named_){};
}

void Operators::compare_with_peaks(Rooflines& devices) {
    for (Group& group : groups_) {
        if (group.work.empty()) continue;
        DeviceRoofline& device = devices[group.device];
        group.work.edit().compare(device.peak);
        device.work.merge(group.work.get());
    }
}

void Operators::add_call(const Calls::Part& call) {
    OperatorTotals& totals = *call.totals;
    const std::int64_t ns = call.end_ns - call.start_ns;
    totals.durations.add(ns);
    // Missing counters alone do not show where a call ran.
    const bool is_certain = call.is_joint || static_cast<const Group&>(totals).has_cpu_type;
    if (call.uses_ai_cpu && is_certain) {
        totals.ai_cpu_ns = saturated_sum(totals.ai_cpu_ns, ns);
        ++totals.ai_cpu_calls;
    }
    if (call.is_joint) totals.joint_ns = saturated_sum(totals.joint_ns, ns);
    if (totals.quantiles.add(ns)) {
        buckets_ -= totals.quantiles.size() - 1;
        totals.quantiles.shrink_to(buckets_each_);
        buckets_ += totals.quantiles.size();
        keep_buckets_bounded();
    }
}

void Operators::keep_buckets_bounded() {
    if (buckets_ <= max_buckets || buckets_each_ <= 16) return;
    buckets_each_ /= 2;
    buckets_ = 0;
    for (Group& group : groups_) {
        group.quantiles.shrink_to(buckets_each_);
        buckets_ += group.quantiles.size();
    }
}

std::map<std::uint32_t, std::int64_t> Operators::totals_ns() const {
    std::map<std::uint32_t, std::int64_t> totals;
    for (const Group& group : groups_)
        totals[group.device] = saturated_sum(totals[group.device], group.durations.total_ns);
    return totals;
}

RankedOperators Operators::ranked(By by) const {
    std::vector<const OperatorTotals*> groups;
    for (const Group& group : groups_) {
        if (group.is_kept && (by != By::shape || !group.shapes.empty())) groups.push_back(&group);
    }
    const auto key = [by](const OperatorTotals* totals) {
        const bool is_type = by == By::type && totals->type != nullptr;
        return std::tuple{totals->device, is_type, core::view(is_type ? totals->type : totals->name),
                          by == By::shape ? totals->shapes : std::string_view{}};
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
    // A group has no calls if its tasks all are the AI CPU's part of another group's calls.
    std::erase_if(ranked.rows, [](const OperatorTotals* row) { return row->durations.count == 0; });
    std::stable_sort(ranked.rows.begin(), ranked.rows.end(), [](const OperatorTotals* a, const OperatorTotals* b) {
        return std::pair{a->device, -a->durations.total_ns} < std::pair{b->device, -b->durations.total_ns};
    });
    return ranked;
}

}  // namespace npupipe::actors
