// A scratch folder in which a test profiles the simulated application.
#pragma once

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {

inline Arguments sim_app(const std::string& flags) {
    Arguments words;
    boost::split(words, flags, boost::is_space());
    words.insert(words.begin(), NPUPIPE_SIM_APP);
    return words;
}

/// Waits for something that another process brings about.
template <class Condition>
bool eventually(const Condition& holds) {
    for (int waited = 0; waited < 6000; ++waited) {
        if (holds()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return false;
}

class Record : public Program {
protected:
    Record() { variables = {"PATH=/usr/bin:/bin"}; }

    /// `options` go into the source's map, `sinks` beside the CSV sink, and `join` into the map of `correlate`.
    void write_pipeline(const std::string& options = "", const std::string& sinks = "",
                        const std::string& join = "") const {
        write_file(dir / "live.yaml", fmt::format(R"(
sources: {{npu: {{type: live, {0}}}}}
transforms:
  tasks: {{type: correlate, inputs: [npu], {2}}}
  timed: {{type: clock, inputs: [tasks]}}
  ops: {{type: pmu_decode, inputs: [timed]}}
  totals: {{type: summarize, inputs: [ops]}}
sinks: {{tables: {{type: csv, inputs: [ops, totals], dir: out}}, {1}}})",
                                                  options, sinks, join));
    }

    Launch recording(Arguments command) const {
        if (!fs::exists(dir / "live.yaml")) write_pipeline();
        command.insert(command.begin(), {"record", "live.yaml", "--stats", "stats.json", "--strict", "--"});
        return launch(command);
    }
    Outcome record(const Arguments& command) const { return Process{recording(command)}.wait(); }

    /// The application by itself, with the collector preloaded.
    Launch preloaded(const std::string& flags) const {
        return {sim_app(flags),
                dir.path(),
                {"LD_PRELOAD=" NPUPIPE_COLLECTOR, "NPUPIPE_SOCKET=socket", "ASAN_OPTIONS=verify_asan_link_order=0"}};
    }

    std::vector<CsvRow> tasks() const { return read_csv(dir / "out/task_time.csv"); }
    bool has_written_tasks() const {
        std::error_code not_yet;
        const std::uintmax_t size = fs::file_size(dir / "out/task_time.csv.partial", not_yet);
        return !not_yet && size > 1000;
    }

    /// Each task is there once, with its name and its times.
    static void expect_same_tasks(std::vector<CsvRow> rows, std::vector<CsvRow> truth) {
        const auto place = [](const CsvRow& row) {
            return std::tuple{row.at("Device_id"), row.at("stream_id"), row.at("task_id"), row.at("task_start(us)")};
        };
        for (auto* each : {&rows, &truth}) {
            std::sort(each->begin(), each->end(), [&](const auto& a, const auto& b) { return place(a) < place(b); });
        }
        ASSERT_EQ(rows.size(), truth.size());
        ASSERT_FALSE(rows.empty());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (const char* name : {"Device_id", "stream_id", "task_id", "kernel_name"}) {
                ASSERT_EQ(rows[i].at(name), truth[i].at(name));
            }
            ASSERT_LE(std::abs(ns_of(rows[i].at("task_time(us)")) - ns_of(truth[i].at("task_time(us)"))), 2000);
            // The wall clock may be slewed between the two readings of it.
            ASSERT_LE(std::abs(ns_of(rows[i].at("task_start(us)")) - ns_of(truth[i].at("task_start(us)"))), 1'000'000);
        }
    }
};

}  // namespace npupipe::test
