// Real profiles against what is known of them. NPUPIPE_TEST_PROFILES names their folder.
#include <sqlite3.h>

#include "forms/find.hpp"
#include "imports/imported.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

class RealProfiles : public testing::Test {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    }
    static fs::path root() { return folder_in("NPUPIPE_TEST_PROFILES").value(); }

    /// Each folder ASCEND_PROFILER_OUTPUT.
    static std::vector<fs::path> torch_outputs() {
        std::vector<fs::path> folders;
        for (const fs::path& path : fs::recursive_directory_iterator{root()}) {
            if (path.filename() == "ASCEND_PROFILER_OUTPUT") folders.push_back(path);
        }
        return folders;
    }
};

std::vector<std::string> columns_of(const Imported& seen, const std::string& table,
                                    const std::vector<std::string>& ids) {
    std::vector<std::string> cells;
    for (const SeenRow& row : seen.tables.at(table)) {
        for (const std::string& id : ids) cells.push_back(row[id]);
    }
    return cells;
}

/// Without the host's calls, a trace can tell that a launch was late, but not what the host did meanwhile.
std::map<std::string, double> idle_causes_of(const Imported& seen, bool splits_late) {
    std::map<std::string, double> causes;
    for (const SeenRow& row : seen.tables.at("idle_causes")) {
        const bool is_late = row["cause"].starts_with("host launched late");
        causes[is_late && !splits_late ? "late" : row["cause"]] += row.number("time_ns");
    }
    return causes;
}

TEST_F(RealProfiles, QwenGivesTheSameInAllItsForms) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    const Imported raw = decode_capture(*real_captures() / "910_93-torch-qwen/raw");
    const double idle_ns = raw.sum("idle_causes", "time_ns");
    for (const std::string file : {"ascend_pytorch_profiler.db", "trace_view.json", "kernel_details.csv"}) {
        SCOPED_TRACE(file);
        const Imported seen = import_profile(root() / "qwen-eager_ascend_pt/ASCEND_PROFILER_OUTPUT" / file);
        EXPECT_EQ(columns_of(seen, "operators", {"name", "count", "total_time_ns"}),
                  columns_of(raw, "operators", {"name", "count", "total_time_ns"}));
        EXPECT_EQ(columns_of(seen, "steps", {"step", "kernels", "busy_ns"}),
                  columns_of(raw, "steps", {"step", "kernels", "busy_ns"}));
        EXPECT_EQ(seen.tables.at("steps").size(), 3U);
        EXPECT_EQ(seen.sum("steps", "busy_ns"), 44'875'880);
        if (file.ends_with(".csv")) {
            for (const SeenRow& row : seen.tables.at("findings"))
                EXPECT_THAT(row["finding"], testing::Not(testing::HasSubstr("is host-bound")));
            continue;
        }
        std::map<std::string, double> causes = idle_causes_of(seen, file.ends_with(".db"));
        for (const auto& [cause, ns] : idle_causes_of(raw, file.ends_with(".db"))) causes[cause] -= ns;
        for (const auto& [cause, difference] : causes) EXPECT_NEAR(difference, 0, 0.02 * idle_ns) << cause;
    }
}

/// Computing, communication, overlap and free time of each step in µs, as the vendor worked them out.
std::vector<std::array<double, 4>> vendor_times(const fs::path& folder) {
    std::vector<std::array<double, 4>> steps;
    for (const CsvRow& row : read_csv(folder / "step_trace_time.csv")) {
        steps.push_back({std::stod(row.at("Computing")), std::stod(row.at("Communication")),
                         std::stod(row.at("Overlapped")), std::stod(row.at("Free"))});
    }
    if (!steps.empty()) return steps;
    sqlite3* database = nullptr;
    sqlite3_stmt* query = nullptr;
    sqlite3_open_v2((folder / "analysis.db").c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
    sqlite3_prepare_v2(database, "SELECT computing, communication, overlapped, free FROM StepTraceTime", -1, &query,
                       nullptr);
    while (sqlite3_step(query) == SQLITE_ROW) {
        steps.push_back({sqlite3_column_double(query, 0), sqlite3_column_double(query, 1),
                         sqlite3_column_double(query, 2), sqlite3_column_double(query, 3)});
    }
    sqlite3_finalize(query);
    sqlite3_close(database);
    return steps;
}

void expect_vendor_times(const Imported& seen, const fs::path& folder, std::size_t columns = 4) {
    const std::array ids{"computing_ns", "communication_ns", "overlapped_ns", "free_ns"};
    const std::vector<std::array<double, 4>> expected = vendor_times(folder);
    const std::vector<SeenRow>& rows = seen.tables.at("step_trace_time");
    ASSERT_EQ(rows.size(), expected.size());
    for (std::size_t step = 0; step < rows.size(); ++step) {
        for (std::size_t i = 0; i < columns; ++i) {
            EXPECT_NEAR(rows[step].number(ids[i]) / 1000, expected[step][i], 0.005 * expected[step][i])
                << ids[i] << " of row " << step;
        }
    }
}

/// Until October 2024, analysis.db counted the tasks of the collectives, without the gaps between them.
void expect_split_of_2024(const Imported& seen, const fs::path& folder) {
    std::int64_t total_ns = 0;
    std::int64_t until_ns = 0;
    for (const SeenTask& task : seen.tasks) {
        if (task.raw.communication == nullptr || task.has(NPUPIPE_TASK_COLLECTIVE)) continue;
        total_ns += std::max<std::int64_t>(task.raw.end_ns - std::max(task.raw.start_ns, until_ns), 0);
        until_ns = std::max(until_ns, task.raw.end_ns);
    }
    expect_vendor_times(seen, folder, 1);
    EXPECT_NEAR(static_cast<double>(total_ns), vendor_times(folder).at(0)[1] * 1000, 1);
}

TEST_F(RealProfiles, EachRankHasTheVendorsSplitOfTime) {
    const std::vector<fs::path> folders = torch_outputs();
    EXPECT_GE(folders.size(), 18U);
    for (const fs::path& folder : folders) {
        SCOPED_TRACE(folder);
        const Imported seen = import_profile(folder);
        EXPECT_TRUE(seen.report.complete()) << seen.warnings();
        expect_vendor_times(seen, folder);
    }
}

/// Those totals come from the vendor's own file. Here each file of tasks is read alone, so that they are worked out.
TEST_F(RealProfiles, TheTasksAloneGiveTheVendorsSplitOfTime) {
    int compared = 0;
    for (const fs::path& folder : torch_outputs()) {
        const auto is_in = [&](const char* name) { return folder.native().find(name) != std::string::npos; };
        for (const fs::path& file : fs::directory_iterator{folder}) {
            const std::string name = file.filename();
            const bool is_table = name == "kernel_details.csv" && !is_in("two-ranks-2023");
            if (!is_table && name != "trace_view.json" && !name.starts_with("ascend_pytorch_profiler")) continue;
            SCOPED_TRACE(file);
            const Imported seen = import_text(read_file(file));
            ++compared;
            if (is_in("two-ranks-db")) {
                expect_split_of_2024(seen, folder);
            } else if (is_table) {  // it lacks the ends of the host's steps, and with them some free time
                expect_vendor_times(seen, folder, 3);
            } else if (is_in("two-ranks-text-level2")) {  // that release left out the time before the first kernel
                const auto in_step = [](const SeenTask& task) { return task.step != NPUPIPE_NONE; };
                const auto is_kernel = [](const SeenTask& task) { return task.has(NPUPIPE_TASK_OPERATOR); };
                const std::int64_t before_ns =
                    std::find_if(seen.tasks.begin(), seen.tasks.end(), is_kernel)->raw.start_ns -
                    std::find_if(seen.tasks.begin(), seen.tasks.end(), in_step)->raw.start_ns;
                expect_vendor_times(seen, folder, 3);
                EXPECT_NEAR(seen.sum("step_trace_time", "free_ns") - static_cast<double>(before_ns),
                            vendor_times(folder).at(0)[3] * 1000, 100);
            } else {
                expect_vendor_times(seen, folder);
            }
        }
    }
    EXPECT_GE(compared, 23);
}

TEST_F(RealProfiles, PyTorchsOperatorsHaveTheVendorsDeviceTimes) {
    const fs::path folder = root() / "cann91_ascend_pt/ASCEND_PROFILER_OUTPUT";
    const Imported seen = import_profile(folder);
    // The sums of the columns of its operator_details.csv.
    EXPECT_EQ(seen.tables.at("operator_details").size(), 185U);
    EXPECT_NEAR(seen.sum("operator_details", "device_self_duration_ns"), 174'320, 100);
    EXPECT_NEAR(seen.sum("operator_details", "device_total_duration_ns"), 485'140, 100);
    EXPECT_NEAR(seen.sum("operator_details", "host_self_duration_ns"), 7'262'150, 100);
}

TEST_F(RealProfiles, ADatabaseHasTheCountersOfItsRawCapture) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    const auto first_kernel = [](const Imported& seen) {
        return *std::find_if(seen.tasks.begin(), seen.tasks.end(),
                             [](const SeenTask& task) { return !task.metrics.empty(); });
    };
    for (const char* name : {"910b-eye-shapes", "910b-spmm-mix-l2cache"}) {
        const SeenTask own = first_kernel(import_profile(*real_captures() / name / "expected/msprof.db"));
        SeenTask raw = first_kernel(decode_capture(*real_captures() / name / "raw"));
        raw.metrics.erase("cube_utilization(%)");  // the database lacks it
        EXPECT_EQ(own.tensors, raw.tensors);
        ASSERT_EQ(own.metrics.size(), raw.metrics.size()) << name;
        for (const auto& [header, value] : raw.metrics)
            EXPECT_NEAR(own.metrics.at(header), value, 0.001 + 1e-9 * value) << header;
    }
}

TEST_F(RealProfiles, GpuTracesHaveThePublishedTotals) {
    for (const char* name : {"qwen-h100", "sglang-prefill"}) {
        const Imported seen = import_profile(root() / "gpu" / name);
        EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_GPU));
        std::map<std::string, double> own_ns;
        std::map<std::string, std::int64_t> until_ns;
        for (const SeenTask& task : seen.tasks) {
            if (task.raw.launch_ns == 0) continue;  // as the publisher does
            for (const std::string total : {"busy_time", "computation_time"}) {
                if (total == "computation_time" && !task.has(NPUPIPE_TASK_OPERATOR)) continue;
                const std::int64_t from_ns = std::max(task.raw.start_ns, until_ns[total]);
                until_ns[total] = std::max(from_ns, task.raw.end_ns);
                own_ns[total] += static_cast<double>(until_ns[total] - from_ns);
            }
        }
        std::map<std::string, double> published_ns;
        for (const CsvRow& row : read_csv(root() / "gpu" / name / "published_totals.csv"))
            published_ns[row.at("type")] = std::stod(row.at("time ms")) * 1e6;
        ASSERT_EQ(own_ns.size(), 2U);
        for (const auto& [total, ns] : own_ns)
            EXPECT_NEAR(ns, published_ns.at(total), 1e-5 * ns) << name << " " << total;
    }
}

TEST_F(RealProfiles, AreAllReadWithoutLossOrAreNamed) {
    for (const char* name :
         {"deepseek-v32-decode", "triton-pair", "host-bound-2024", "counter-tracks", "gpu/two-ranks", "excerpts/310p",
          "excerpts/vllm-moe-graph", "cann91_ascend_pt/PROF_000001_20260601142437347_00059186NEKMCJOO"}) {
        const imports::Found found = imports::find_in_folder(root() / name);
        EXPECT_FALSE(found.profiles.empty()) << name;
        for (const imports::FoundProfile& profile : found.profiles)
            EXPECT_TRUE(import_profile(profile.path).report.complete()) << profile.path;
    }
    EXPECT_THAT(error_of(root() / "excerpts/sampling"), testing::HasSubstr("holds no tasks"));
    EXPECT_THAT(error_of(root() / "excerpts/rope-fusion/v1_rope"), testing::HasSubstr("holds no tasks"));
}

}  // namespace
}  // namespace npupipe::test
