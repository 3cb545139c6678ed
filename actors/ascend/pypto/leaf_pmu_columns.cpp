#include "pypto/leaf_pmu_columns.hpp"

namespace npupipe::actors {

void LeafPmuColumns::add_device(const CoreDevice& device) {
    if (!device.has_counters || metrics_.contains(device.id)) return;
    const std::string choice = choice_.empty() ? wire::pmu_choice_of_environment() : choice_;
    if (choice.empty() && metrics_.empty()) account_.note(core::reason::core_group_missing);
    metrics_.try_emplace(device.id, device, choice);
}

void LeafPmuColumns::add_values(core::Batch& tasks) const {
    const auto metrics = metrics_.find(tasks.records<npupipe_core_task>().front().device);
    if (metrics == metrics_.end()) return;
    const std::vector<npupipe_metric> columns = metric_columns(metrics->second.headers(), names_);
    const npupipe_metric* kept = tasks.arena().copy<npupipe_metric>(columns);
    for (npupipe_core_task& task : tasks.records<npupipe_core_task>()) {
        task.metric_columns = kept;
        task.metric_count = static_cast<std::uint32_t>(columns.size());
        if (task.counters == nullptr) continue;
        const std::span<double> values = tasks.arena().allocate<double>(columns.size());
        metrics->second.compute(task, values);
        task.metrics = values.data();
    }
}

}  // namespace npupipe::actors
