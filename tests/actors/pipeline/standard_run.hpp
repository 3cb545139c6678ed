// Runs the standard pipeline in the test's own process, and keeps its tasks.
#pragma once

#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <ostream>
#include <string>
#include <tuple>
#include <vector>

namespace npupipe::test {

/// A primary task, as the pipeline or the simulator's truth tells it.
struct Row {
    std::int64_t start_ns = 0;
    bool is_xpu = false;
    std::uint32_t device = 0;
    std::uint32_t task_id = 0;
    std::uint32_t stream = 0;
    std::int64_t end_ns = 0;
    std::int64_t launch_ns = 0;
    std::string kernel_name;
    std::string op_name;
    std::string type;
    std::uint32_t model = NPUPIPE_NONE;
    std::uint32_t replay = 0;

    friend bool operator==(const Row&, const Row&) = default;
    friend bool operator<(const Row& a, const Row& b) {
        return std::tie(a.start_ns, a.is_xpu, a.device, a.task_id, a.stream) <
               std::tie(b.start_ns, b.is_xpu, b.device, b.task_id, b.stream);
    }
    friend std::ostream& operator<<(std::ostream& out, const Row& row) {
        return out << (row.is_xpu ? "xpu " : "device ") << row.device << " stream " << row.stream << " id "
                   << row.task_id << " from " << row.start_ns << " to " << row.end_ns << " launched " << row.launch_ns
                   << " '" << row.kernel_name << "' '" << row.op_name << "' " << row.type << " model " << row.model
                   << " replay " << row.replay;
    }
};

struct Result {
    std::vector<Row> rows;  ///< sorted
    Report report;

    bool has(const Row& row) const {
        const auto found = std::lower_bound(rows.begin(), rows.end(), row);
        return found != rows.end() && *found == row;
    }
};

/// Adds the transforms up to "ops".
inline Config with_transforms(Config config, const Inputs& sources, const Settings& join = {}) {
    return config.add_transform("tasks", "correlate", sources, join)
        .add_transform("timed", "clock", {"tasks"})
        .add_transform("ops", "pmu_decode", {"timed"});
}

inline Config reading(const std::filesystem::path& capture) {
    Config config;
    config.add_source("host", "task_track", {{"path", capture}}).add_source("device", "soc_log", {{"path", capture}});
    return with_transforms(config, {"host", "device"});
}

inline Config simulating(const Settings& scenario, const Settings& join = {}) {
    return with_transforms(Config{}.add_source("npu", "device_sim", scenario), {"npu"}, join);
}

/// Adds the sinks that write files, and the tables that they show.
inline Config writing(Config config, const std::filesystem::path& dir) {
    return config.add_transform("totals", "summarize", {"ops"})
        .add_sink("tables", "csv", {"ops", "totals"}, {{"dir", dir}})
        .add_sink("lines", "jsonl", {"ops"}, {{"dir", dir}});
}

inline Result run(Config config, unsigned threads = 1) {
    Result result;
    const auto keep = [&](Batch<Task> tasks) {
        for (const Task task : tasks) {
            if (!task.has(NPUPIPE_TASK_PRIMARY)) continue;
            const npupipe_task& raw = task.raw();
            result.rows.push_back({raw.start_ns, task.has(NPUPIPE_TASK_XPU), raw.device, raw.task_id, raw.stream,
                                   raw.end_ns, raw.launch_ns, std::string{task.kernel_name()},
                                   std::string{task.op_name()}, std::string{task.type()}, raw.model, raw.replay});
        }
    };
    Pipeline pipeline{config.add_sink("rows", keep, {"ops"}), threads};
    pipeline.start();
    result.report = pipeline.wait();
    std::sort(result.rows.begin(), result.rows.end());
    return result;
}

}  // namespace npupipe::test
