// A simulated training job: what really ran, and what the standard pipeline makes of its files.
#pragma once

#include <gmock/gmock.h>

#include <map>

#include "sim/simulator.hpp"
#include "standard_run.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {

/// Times are in ns.
struct Cell {
    std::int64_t integer = 0;
    double real = 0;
    std::string text;

    bool operator==(const Cell&) const = default;
};
using Line = std::map<std::string, Cell>;

/// Keeps every table, and the tasks' text.
class Kept final : public Sink {
public:
    struct Entry {
        npupipe_task task;  ///< its pointers are stale
        std::string name;
        std::optional<std::uint32_t> step;
        std::string torch_op;
        std::string torch_shapes;
        npupipe_communication communication{};
    };
    std::vector<Entry> tasks;
    std::map<std::string, std::vector<Line>> tables;

    void on_tasks(Batch<Task> batch) override {
        for (const Task task : batch) {
            Entry& entry = tasks.emplace_back(Entry{task.raw(), std::string{task.name()}, task.step()});
            if (task.raw().communication != nullptr) entry.communication = *task.raw().communication;
            if (task.raw().framework == nullptr) continue;
            entry.torch_op = to_string_view(task.raw().framework->op_name);
            entry.torch_shapes = to_string_view(task.raw().framework->input_shapes);
        }
    }

    void on_table(Table table) override {
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            Line& line = tables[std::string{table.name()}].emplace_back();
            for (std::size_t i = 0; i < table.column_count(); ++i) {
                line.emplace(table.column(i), cell_of(table.row(row)[i], table.raw().declared[i]));
            }
        }
    }

    std::vector<Entry> with(npupipe_task_flag flag) const {
        std::vector<Entry> found;
        std::copy_if(tasks.begin(), tasks.end(), std::back_inserter(found),
                     [flag](const Entry& entry) { return (entry.task.flags & flag) != 0; });
        return found;
    }

private:
    static Cell cell_of(const npupipe_cell& cell, const npupipe_column& column) {
        if (cell.type == NPUPIPE_CELL_EMPTY && column.when_empty != nullptr) return {.text = column.when_empty};
        if (cell.type == NPUPIPE_CELL_TEXT) return {.text = std::string{to_string_view(cell.value.text)}};
        return cell.type == NPUPIPE_CELL_REAL ? Cell{.real = cell.value.real} : Cell{cell.value.integer};
    }
};

/// Adds the tables, and runs to the end.
inline std::pair<std::shared_ptr<Kept>, Report> keep_all(Config config, const std::string& last = "ops") {
    const auto kept = std::make_shared<Kept>();
    Pipeline pipeline{config.add_transform("totals", "summarize", {last}).add_sink("kept", kept, {last, "totals"})};
    pipeline.start();
    return {kept, pipeline.wait()};
}

/// Two devices with every kind of record, on the chip that is the parameter.
class Training : public testing::TestWithParam<const char*>, private sim::TruthSink, private wire::Collector {
protected:
    static constexpr std::int64_t layers = 3;

    void SetUp() override {
        const std::vector<std::string> extras{"communication", "steps", "marks",  "memory",
                                              "l2_cache",      "aicpu", "fusion", "torch"};
        sim::Scenario scenario{.tasks = 3000, .chip = GetParam(), .devices = 2, .layers = layers};
        for (const std::string& extra : extras) scenario.extras += (scenario.extras.empty() ? "" : "|") + extra;
        scenario.graphs = {"engine", 16, 2};
        sim::Simulator simulator{scenario, *this, this};
        while (simulator.advance()) continue;

        run(simulating({{"tasks", scenario.tasks},
                        {"chip", scenario.chip},
                        {"devices", scenario.devices},
                        {"layers", layers},
                        {"extras", extras},
                        {"graphs.kinds", "engine"},
                        {"graphs.kernels", 16},
                        {"graphs.replays", 2},
                        {"save", dir.path()}}));
        std::tie(kept, report) = keep_all(reading(dir.path()));
    }

    std::vector<sim::TrueTask> truth_where(const std::function<bool(const sim::TrueTask&)>& holds) const {
        std::vector<sim::TrueTask> found;
        std::copy_if(truth.begin(), truth.end(), std::back_inserter(found), holds);
        return found;
    }

    std::vector<sim::TrueTask> marks(std::uint32_t device, std::uint16_t what) const {
        return truth_where([=](const sim::TrueTask& task) { return task.device == device && task.mark == what; });
    }

    /// There must be some.
    std::vector<Line> lines(const std::string& table, std::uint32_t device) const {
        std::vector<Line> found = kept->tables.at(table);
        std::erase_if(found, [&](const Line& line) {
            return line.at("Device_id").integer != device || !line.at("Device_id").text.empty();
        });
        EXPECT_FALSE(found.empty()) << table;
        return found;
    }

    TempDir dir;
    std::vector<sim::TrueTask> truth;
    std::shared_ptr<Kept> kept;
    Report report;

private:
    void on_task(const sim::TrueTask& task) override { truth.push_back(task); }
    void on_metadata(std::string_view /*path*/, std::string_view /*text*/) override {}
    void on_data(const wire::Channel& /*channel*/, wire::Bytes /*bytes*/) override {}
};

}  // namespace npupipe::test
