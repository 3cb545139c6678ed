#include "staging/operator_text.hpp"

#include <algorithm>
#include <string>

#include "support/parsing.hpp"

namespace npupipe::imports {
namespace {

/// The most tensors of one direction. An optimiser's fused update can have several thousand.
constexpr std::size_t max_tensors = 16384;

std::size_t item_count(std::string_view list) {
    return list.empty() || list == "N/A" ? 0 : std::count(list.begin(), list.end(), ';') + 1;
}

std::string_view without_quotes(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('"'), text.size()));
    return text.substr(0, text.find_last_not_of('"') + 1);
}

/// Removes "_" and a number from the end of a name, if it ends so. The vendor writes "N/A" for a group it does not
/// know.
std::optional<std::string_view> cut_last_number(std::string_view& name) {
    const std::size_t border = name.rfind('_');
    if (border == std::string_view::npos) return std::nullopt;
    const std::string_view last = name.substr(border + 1);
    if (last != "N/A" && !text::number<std::int64_t>(last)) return std::nullopt;
    name = name.substr(0, border);
    return last;
}

}  // namespace

void read_tensors(std::string_view shapes, std::string_view data_types, std::string_view formats, bool are_outputs,
                  NameCache& names, std::vector<npupipe_tensor>& tensors) {
    shapes = without_quotes(shapes);
    if (shapes == "N/A") return;
    // One scalar has an empty shape, so only its type shows it.
    const std::size_t count = std::min(std::max(item_count(shapes), item_count(data_types)), max_tensors);
    for (std::size_t i = 0; i < count; ++i) {
        npupipe_tensor tensor{names.optional(text::trimmed(text::cut(data_types, ';'))),
                              names.optional(text::trimmed(text::cut(formats, ';'))), are_outputs ? 1U : 0U};
        for (std::string_view shape = text::cut(shapes, ';'); !shape.empty() && tensor.rank < NPUPIPE_MAX_RANK;) {
            // A dynamic extent is -1, which the vendor prints as unsigned.
            const auto extent = text::number<std::int64_t>(text::trimmed(text::cut(shape, ',')));
            if (extent) tensor.shape[tensor.rank++] = static_cast<std::uint32_t>(*extent);
        }
        tensors.push_back(tensor);
    }
}

std::uint32_t detail_flags(std::string_view state, std::string_view hf32) {
    std::uint32_t flags = 0;
    if (state == "static" || state == "dynamic") flags |= NPUPIPE_TASK_DETAILED;
    if (state == "dynamic") flags |= NPUPIPE_TASK_DYNAMIC;
    if (hf32 == "YES") flags |= NPUPIPE_TASK_HF32;
    return flags;
}

npupipe_metric metric_column(std::string_view header, NameCache& names) {
    const auto has = [&](std::string_view part) { return header.find(part) != std::string_view::npos; };
    if (header.ends_with("(%)")) return {names(header), NPUPIPE_METRIC_PERCENT};
    const bool is_real = has("(") || has("ratio") || has("rate") || has("bound");
    return {names(header), is_real ? NPUPIPE_METRIC_REAL : NPUPIPE_METRIC_COUNT};
}

CounterCheck::CounterCheck(std::span<const npupipe_metric> columns) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::string_view header = core::view(columns[i].name);
        if (header == "aicore_time(us)" || header == "aiv_time(us)") times_.push_back(i);
        if (header.ends_with("_ratio")) shares_.push_back({i, 2});
        if (header == "cube_utilization(%)") shares_.push_back({i, 200});
    }
}

bool CounterCheck::is_impossible(const npupipe_task& task) const {
    // Counting starts a little before a mixed kernel's sub-task does, and cores may run above their rated frequency.
    const double most_us = 2 * (static_cast<double>(task.end_ns - task.start_ns) / 1000 + 10);
    return std::any_of(times_.begin(), times_.end(), [&](std::size_t i) { return task.metrics[i] > most_us; }) ||
           std::any_of(shares_.begin(), shares_.end(),
                       [&](Bound bound) { return task.metrics[bound.column] > bound.most; });
}

bool is_communication_kernel(std::string_view name) {
    return name.ends_with("AivKernel") || name.ends_with("AicpuKernel");
}

std::optional<CollectiveName> split_collective_name(std::string_view name) {
    const std::optional<std::string_view> last = cut_last_number(name);
    const std::optional<std::string_view> second = last ? cut_last_number(name) : std::nullopt;
    if (!second) return std::nullopt;
    std::string_view shorter = name;
    const std::optional<std::string_view> third = cut_last_number(shorter);
    // A group has three digits. A graph's operator may end in a number of its own, as "HcomAllGather_1" does.
    const bool has_run = third && (third->size() == 3 || second->size() != 3);
    return has_run ? CollectiveName{shorter, *third} : CollectiveName{name, *second};
}

bool is_collective_name(std::string_view name) {
    return (name.starts_with("hcom_") || name.starts_with("Hcom")) && split_collective_name(name);
}

void make_collective(npupipe_task& task, const npupipe_text& name, npupipe_communication& communication,
                     const Facts& facts, NameCache& names) {
    const CollectiveName parts = split_collective_name(core::view(&name)).value_or(CollectiveName{core::view(&name)});
    communication.name = names(parts.op);
    if (communication.group == nullptr) {
        const auto known = facts.groups.find(parts.group);
        const bool is_known = known != facts.groups.end() && known->second != nullptr;
        communication.group = is_known ? known->second : names.optional(parts.group);
    }
    task.op_name = &name;
    task.core_type = names("COMMUNICATION");
    task.communication = &communication;
    task.flags = NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_COLLECTIVE;
    task.stream = task.task_id = task.context = NPUPIPE_NONE;
}

}  // namespace npupipe::imports
