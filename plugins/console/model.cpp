#include "console/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace npupipe::console {
namespace {

constexpr std::size_t most_step_kinds = 4;

text::Line kind_line(const Row& row) {
    std::string label = row.whole("kind");
    if (row["layers"].type == NPUPIPE_CELL_INTEGER) {
        std::string kinds = row.whole("layer_kinds");
        if (kinds.find(',') == std::string::npos) kinds.erase(0, kinds.find(' ') + 1);  // the count is said already
        label += fmt::format(", with {} layers ({})", row.spell("layers"), kinds);
    }
    return {row.spell({"steps", "median_ns", "max_ns", "busy_ns", "kernels"}), label};
}

std::string memory_line(const Row& row) {
    std::vector<std::string> parts;
    for (const auto& [id, word] : {std::pair{"allocated_mb", "allocated"}, std::pair{"reserved_mb", "reserved"}}) {
        if (row[id].type != NPUPIPE_CELL_REAL || !(row[id].value.real >= 0 && row[id].value.real < 1e15)) continue;
        parts.push_back(fmt::format("{} MB {}", text::spell_count(std::llround(row[id].value.real)), word));
    }
    return parts.empty() ? "" : fmt::format("Memory peak of {}: {}.", row.spell("component"), fmt::join(parts, ", "));
}

}  // namespace

void Model::add(Table table) {
    const std::string_view name = table.name();
    if (name == "steps" && table.row_count() > 0) steps_are_inferred_ = Row{table, 0}.whole("source") == "inferred";
    if (name != "step_kinds" && name != "blocks" && name != "patterns" && name != "device_time" &&
        name != "memory_peaks")
        return;
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const Row row{table, i};
        if (row["device_id"].type == NPUPIPE_CELL_INTEGER) add(name, row, devices_[row["device_id"].value.integer]);
    }
}

void Model::add(std::string_view table, const Row& row, Device& device) {
    if (table == "step_kinds") {
        if (device.kind_count++ < most_step_kinds) device.kinds.push_back(kind_line(row));
        device.has_layers |= row["layers"].type == NPUPIPE_CELL_INTEGER;
    } else if (table == "blocks") {
        device.blocks.push_back(row.whole("block") + ' ' + row.spell("ratio_percent"));
        if (row.whole("block") == "other" && row["ratio_percent"].value.real > 50) device.is_mostly_other = true;
    } else if (table == "patterns") {
        device.patterns.push_back(
            fmt::format("{} (count {}, {})", row.whole("pattern"), row.spell("count"), row.spell("time_ns")));
    } else if (table == "device_time") {
        if (row["mfu_percent"].type == NPUPIPE_CELL_REAL)
            device.mfu = fmt::format("MFU: {}. {}", row.spell("mfu_percent"), row.whole("mfu_note"));
    } else if (device.memory.empty()) {
        device.memory = memory_line(row);
    }
}

std::string Model::Device::lines(bool steps_are_inferred) const {
    std::string lines =
        kinds.empty() ? "" : with_header({{"Steps", "Median", "Max", "Busy", "Kernels"}, "Kind"}, kinds);
    if (kind_count > kinds.size())
        lines +=
            fmt::format("  The table step_kinds has {}.\n", text::spell_count(kind_count - kinds.size(), "more kind"));
    if (!kinds.empty() && steps_are_inferred && !has_layers)
        lines += "  These are repetitions of the same kernels. Each may be a layer, and not a whole step.\n";
    if (!blocks.empty() && !is_mostly_other)
        lines += text::wrap(fmt::format("Blocks: {}.", fmt::join(blocks, ", ")), "  ");
    if (!patterns.empty()) lines += text::wrap(fmt::format("Not fused: {}.", fmt::join(patterns, ", ")), "  ");
    for (const std::string* line : {&mfu, &memory}) {
        if (!line->empty()) lines += text::wrap(*line, "  ");
    }
    return lines;
}

std::string Model::text() const {
    for (const auto& [id, device] : devices_) {
        const std::string lines = device.lines(steps_are_inferred_);
        if (lines.empty()) continue;
        return fmt::format("The model on device {}{}\n{}", id,
                           devices_.size() > 1 ? " (the tables have the other devices too)" : "", lines);
    }
    return "";
}

}  // namespace npupipe::console
