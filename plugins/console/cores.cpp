#include "console/cores.hpp"

#include <fmt/core.h>

#include "console/row.hpp"

namespace npupipe::console {

using text::spell_count;

void Cores::add(Batch<CoreTask> tasks) {
    for (const CoreTask task : tasks) tasks_ += task.has(NPUPIPE_CORE_TASK_TIMED) ? 1 : 0;
}

void Cores::add(Table table) {
    if (!table.name().starts_with("core_")) return;
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const Row row{table, i};
        if (table.name() == "core_utilisation") {
            utilisation_.push_back({row.spell({"device_id", "cores", "tasks", "utilisation_percent", "busy_ns",
                                               "schedule_wait_ns", "predecessor_wait_ns", "idle_after_ns"}),
                                    row.spell("type")});
        } else if (table.name() == "core_rounds" && round_count_++ < top_) {
            rounds_.push_back({row.spell({"device_id", "round", "time_ns", "critical_path_ns", "best_time_ns",
                                          "core_start_up_ns", "core_wind_down_ns", "control_build_ns"})});
        } else if (table.name() == "core_bubbles" && bubbles_.size() < top_) {
            bubbles_.push_back(
                {row.spell({"time_ns", "schedule_wait_ns", "predecessor_wait_ns", "round"}),
                 fmt::format("{} {}, before task {} of device task {}", row.spell("type"), row["core"].value.integer,
                             row["task_id"].value.integer, row["device_task"].value.integer)});
        }
    }
}

std::string Cores::text() const {
    if (round_count_ == 0) {
        return tasks_ == 0 ? ""
                           : spell_count(tasks_, "leaf task") +
                                 ". For the cores' time, add a 'summarize' to this sink's inputs.\n";
    }
    std::string text =
        fmt::format("Inside the kernel: {}{}\n", tasks_ == 0 ? "" : spell_count(tasks_, "leaf task") + " in ",
                    spell_count(round_count_, "round"));
    if (!utilisation_.empty()) {
        text += with_header(
            {{"Device", "Cores", "Tasks", "Used", "Busy", "Schedule wait", "Predecessor wait", "Idle after"}, "Type"},
            utilisation_);
    }
    if (!rounds_.empty()) {
        text +=
            fmt::format("\nRounds ({} of {})\n", spell_count(rounds_.size()), spell_count(round_count_)) +
            with_header({{"Device", "Round", "Time", "Critical path", "Best time", "Start-up", "Wind-down", "Build"}},
                        rounds_);
    }
    if (!bubbles_.empty())
        text += "\nLongest bubbles\n" + with_header({{"Idle", "Schedule", "Predecessor", "Round"}, "Core"}, bubbles_);
    return text;
}

}  // namespace npupipe::console
