#include "console/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "console/row.hpp"
#include "output/profile_facts.hpp"

namespace npupipe::console {
namespace {

using namespace text;

Line device_line(const Row& row) {
    const npupipe_cell busy = row["busy_ns"];
    const npupipe_cell window = row["window_ns"];
    std::string share = unknown;
    if (busy.type == NPUPIPE_CELL_DURATION && window.type == NPUPIPE_CELL_DURATION && window.value.integer > 0) {
        share =
            spell_percent(100 * static_cast<double>(busy.value.integer) / static_cast<double>(window.value.integer));
    }
    return {{row.spell("device_id"), row.spell("tasks"), row.spell("window_ns"), row.spell("busy_ns"),
             row.spell("idle_ns"), share}};
}

/// A GPU kernel's name may be a whole C++ signature. Its two ends then say less than its type does.
std::string operator_name(const Row& row, bool is_gpu) {
    const std::string name = row.spell("name");
    const std::string type = row.whole("op_type");
    const bool is_cut = name != row.whole("name");
    return is_gpu && is_cut && !type.empty() && type != row.whole("name") ? spell_name(type) + "<...>" : name;
}

Line operator_line(const Row& row, bool is_gpu) {
    return {
        row.spell({"ratio_percent", "total_time_ns", "busy_ns", "count", "median_ns", "p99_ns", "max_ns", "verdict"}),
        operator_name(row, is_gpu)};
}

/// Leaves out the busy time where it only repeats the total, and the verdict where no operator has one.
std::string operator_lines(std::vector<Line> lines) {
    constexpr std::ptrdiff_t total = 1;
    constexpr std::ptrdiff_t busy = 2;
    const bool has_busy = std::any_of(lines.begin(), lines.end(), [](const Line& line) {
        return line.figures[busy] != unknown && line.figures[busy] != line.figures[total];
    });
    const bool has_verdict =
        std::any_of(lines.begin(), lines.end(), [](const Line& line) { return line.figures.back() != unknown; });
    lines.insert(lines.begin(), {{"Share", "Total", "Busy", "Count", "Median", "P99", "Max", "Verdict"}, "Name"});
    for (Line& line : lines) {
        if (!has_verdict) line.figures.pop_back();
        if (!has_busy) line.figures.erase(line.figures.begin() + busy);
    }
    return line_up(lines);
}

}  // namespace

void Summary::add(Capture capture) {
    has_records_ = true;
    capture_ = spell_name(output::device_name(capture));
    flags_ = capture.raw().flags;
    filter_ = make_printable(capture.filter());
    if (const auto rank = capture.rank()) *capture_ += fmt::format(", rank {}", *rank);
}

void Summary::add(Task task) {
    if (task.has(NPUPIPE_TASK_PRIMARY)) ++(task.has(NPUPIPE_TASK_XPU) ? xpu_tasks_ : tasks_);
}

void Summary::add(Batch<CoreTask> tasks) {
    has_records_ = true;
    cores_.add(tasks);
}

void Summary::add(Loss loss) {
    LossTotal& total = (loss.is_lost() ? lost_ : doubted_)[make_printable(loss.reason())];
    total.count += loss.count();
    total.summary = make_printable(loss.summary());
}

void Summary::add_findings(Table table) {
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const Row row{table, i};
        // The list of operators below shows the smaller ones.
        constexpr std::size_t leading_findings = 4;
        if (i >= leading_findings && row.whole("kind") == "operator") continue;
        const std::string advice = row.whole("advice");
        const bool is_new = advice_.insert(advice).second;
        findings_ += wrap(row.whole("finding") + ' ' + (is_new ? advice : ""), "  - ");
    }
}

void Summary::add(Table table) {
    has_tables_ = true;
    model_.add(table);
    cores_.add(table);
    ranks_.add(table);
    sweep_.add(table);
    if (table.name() == "device_time") {
        add_devices(table);
    } else if (table.name() == "operators") {
        if (!operators_) operators_.emplace();
        for (std::size_t i = 0; i < table.row_count(); ++i) {
            const Row row{table, i};
            const npupipe_cell device = row["device_id"];
            Operators& listed = (*operators_)[device.type == NPUPIPE_CELL_INTEGER ? device.value.integer : 0];
            if (listed.count++ < top_) listed.top.push_back(operator_line(row, (flags_ & NPUPIPE_CAPTURE_GPU) != 0));
        }
    } else if (table.name() == "findings") {
        add_findings(table);
    } else if (table.name() == "idle_causes") {
        for (std::size_t i = 0; i < table.row_count(); ++i) {
            const Row row{table, i};
            // A cause with under a hundredth of the time of the largest one is left to the table.
            largest_cause_ns_ = std::max(largest_cause_ns_, row["time_ns"].value.integer);
            if (row["time_ns"].value.integer < largest_cause_ns_ / 100) continue;
            idle_causes_.push_back({{row.spell("time_ns"), row.spell("count")}, row.spell("cause")});
        }
    } else if (table.name() == "scope_summary") {
        add_scopes(table);
    }
}

void Summary::add_devices(Table table) {
    if (!devices_) devices_.emplace();
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const Row row{table, i};
        devices_->push_back(device_line(row));
        if (row["communication_ns"].value.integer == 0) continue;
        overlaps_.push_back({{row.spell("device_id"), row.spell("computing_ns"), row.spell("communication_ns"),
                              row.spell("overlapped_ns")}});
    }
}

void Summary::add_scopes(Table table) {
    scope_types_ += table.row_count();
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const Row row{table, i};
        const npupipe_cell self = row["self_ns"];
        top_scopes_.emplace(
            self.type == NPUPIPE_CELL_DURATION ? self.value.integer : 0,
            Line{{row.spell("self_ns"), row.spell("total_ns"), row.spell("count")}, row.spell("event")});
        if (top_scopes_.size() > top_) top_scopes_.erase(std::prev(top_scopes_.end()));
    }
}

std::string Summary::text(Ending ending) const {
    std::string text;
    const std::string findings = findings_.empty() ? "" : "Findings\n" + findings_;
    const std::string idle = idle_causes_.empty() ? "" : with_header({{"Idle", "Gaps"}, "Cause"}, idle_causes_);
    for (const std::string& paragraph : {headline(), model_.text(), findings, device_time(), idle, operators(),
                                         cores_.text(), ranks_.text(), sweep_.text(), scopes(), verdict(ending)}) {
        if (!text.empty() && !paragraph.empty()) text += '\n';
        text += paragraph;
    }
    return text;
}

std::string Summary::headline() const {
    if (!capture_) return "";
    const std::string xpu = xpu_tasks_ == 0 ? "" : " and " + spell_count(xpu_tasks_, "XPU task");
    const std::string tasks =
        (flags_ & NPUPIPE_CAPTURE_NO_TASKS) != 0 ? "no kernels in this profile" : spell_count(tasks_, "task");
    return fmt::format("{}: {}{}\n", *capture_, tasks, xpu) +
           (filter_.empty() ? "" : wrap("Filtered to " + filter_ + '.', ""));
}

std::string Summary::device_time() const {
    if ((flags_ & NPUPIPE_CAPTURE_NO_TIMELINE) != 0 && (!devices_ || devices_->empty()))
        return "Busy and idle time are unknown: this profile has durations, but no usable start times.\n";
    if (!devices_) {
        if (tasks_ == 0) return "";
        return has_tables_ ? "Busy time was not analysed.\n"
                           : "For busy time and top operators, add a 'summarize' to this sink's inputs.\n";
    }
    if (devices_->empty()) return (flags_ & NPUPIPE_CAPTURE_NO_TASKS) != 0 ? "" : "No task ran on a device.\n";
    return with_header({{"Device", "Tasks", "Window", "Busy", "Idle", "Busy share"}}, *devices_) +
           (overlaps_.empty()
                ? ""
                : '\n' + with_header({{"Device", "Computing", "Communication", "Overlapped"}}, overlaps_));
}

std::string Summary::operators() const {
    if (!operators_ || top_ == 0) return "";
    if (operators_->empty()) return tasks_ == 0 ? "" : "No task belongs to an operator.\n";
    std::string text;
    for (const auto& [device, listed] : *operators_) {
        if (!text.empty()) text += '\n';
        text += fmt::format("Top operators on device {} ({} of {})\n", device, spell_count(listed.top.size()),
                            spell_count(listed.count));
        text += operator_lines(listed.top);
    }
    return text;
}

std::string Summary::scopes() const {
    if (top_scopes_.empty()) return "";
    std::vector<Line> lines;
    for (const auto& [self_ns, line] : top_scopes_) lines.push_back(line);
    return fmt::format("Top scopes by self time ({} of {})\n", spell_count(lines.size()), spell_count(scope_types_)) +
           with_header({{"Self", "Total", "Count"}, "Type"}, lines);
}

std::string Summary::verdict(Ending ending) const {
    const auto list = [](const std::string& title, const LossTotals& totals) {
        std::vector<Line> lines;
        for (const auto& [reason, total] : totals) {
            lines.push_back({{spell_count(total.count)}, fmt::format("{} ({})", total.summary, reason)});
        }
        return lines.empty() ? "" : title + line_up(lines);
    };

    std::string text;
    if (ending == Ending::cut_short) {
        text = "The run was cut short: these figures cover only a part of the input.\n";
    } else if (lost_.empty() && (has_records_ || !ranks_.empty())) {
        // Losses travel with the other records. A sink that gets only tables cannot tell that there were none.
        text = "Nothing was lost.\n";
    }
    return text + list("Lost\n", lost_) + list("In doubt\n", doubted_);
}

}  // namespace npupipe::console
