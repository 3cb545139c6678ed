// The program's timelines of real and simulated captures, against the vendor's files and the tables.
#include <gtest/gtest.h>
#include <boost/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/csv.hpp"
#include "support/reference_load.hpp"
#include "timeline/trace.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;
using Row = CsvRow;
using LineSet = std::multiset<std::string>;

const std::vector<std::string> formats{"perfetto", "chrome"};

void run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), NPUPIPE_PROGRAM);
    const Outcome outcome = Process{{arguments}}.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

void export_all(const fs::path& input, const fs::path& output) {
    run({"export", input, "-o", output, "--format", "csv,perfetto,chrome"});
}

void simulate(const std::string& scenario, const fs::path& folder) {
    run({"sim", "-o", folder, "--tasks", "2500", "--scenario",
         NPUPIPE_SOURCE_DIR "/configs/scenarios/" + scenario + ".yaml"});
}

std::string length_of(const Drawn& slice) { return std::to_string(slice.end_ns - slice.start_ns); }

/// Each task's device, stream, id and duration, which is more than their count and total.
void expect_tasks(const Trace& trace, const fs::path& tables) {
    LineSet expected;
    for (const Row& row : read_csv(tables / "task_time.csv")) {
        expected.insert("Ascend Hardware (NPU " + row.at("Device_id") + ") Stream " + row.at("stream_id") + ' ' +
                        row.at("task_id") + ' ' + std::to_string(ns_of(row.at("task_time(us)"))));
    }
    LineSet found;
    for (const Drawn& slice : trace.slices) {
        if (!slice.group.starts_with("Ascend Hardware")) continue;
        const auto id = std::llround(std::get<double>(slice.arguments.at("Task Id")));
        found.insert(slice.group + ' ' + slice.track + ' ' + std::to_string(id) + ' ' + length_of(slice));
    }
    EXPECT_EQ(found, expected);
}

/// The vendor rounds a duration, and npupipe its two ends, so that each may differ by a nanosecond.
void expect_total(const Trace& trace, const std::vector<Row>& vendors_rows) {
    const std::vector<Drawn> tasks = trace.of("task");
    EXPECT_EQ(tasks.size(), vendors_rows.size());
    std::int64_t difference_ns = 0;
    for (const Drawn& task : tasks) difference_ns += task.end_ns - task.start_ns;
    for (const Row& row : vendors_rows) difference_ns -= ns_of(row.at("task_time(us)"));
    EXPECT_LE(std::abs(difference_ns), std::ssize(tasks));
}

/// Each operator is a slice of its name and duration, which one arrow reaches from the host.
void expect_operators(const Trace& trace, const fs::path& tables) {
    LineSet reached;
    for (const auto [from, to] : trace.arrows) {
        const Drawn& launch = trace.slices[from];
        const Drawn& kernel = trace.slices[to];
        ASSERT_LE(launch.start_ns, kernel.start_ns);
        if (launch.group == "PyTorch (CPU)") continue;
        ASSERT_EQ(launch.group, "CANN (CPU)");
        reached.insert(kernel.name + ' ' + length_of(kernel));
    }
    for (const Row& row : read_csv(tables / "op_summary.csv")) {
        const std::string wanted = row.at("Op Name") + ' ' + std::to_string(ns_of(row.at("Task Duration(us)")));
        ASSERT_FALSE(reached.extract(wanted).empty()) << wanted;
    }
}

TEST(Timeline, HasTheVendorsTasksAndCallsOfEveryRealCapture) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    std::size_t captures = 0;
    for (const fs::path& capture : fs::directory_iterator{*real_captures()}) {
        if (!fs::exists(capture / "raw")) continue;
        ++captures;
        const TempDir out;
        export_all(capture / "raw", out.path());
        std::size_t calls = 0;
        for (const Row& row : read_csv(capture / "expected/api_statistic.csv")) calls += std::stoul(row.at("Count"));
        for (const std::string& format : formats) {
            SCOPED_TRACE(capture.string() + ' ' + format);
            const Trace trace = read_trace(format, out / file_of(format));
            expect_tasks(trace, out.path());
            expect_operators(trace, out.path());
            expect_total(trace, read_csv(capture / "expected/task_time.csv"));
            EXPECT_EQ(trace.of("acl").size() + trace.of("node").size(), calls);
            for (const auto [from, to] : trace.arrows) {
                const Drawn& launch = trace.slices[from];
                if (launch.category != "node" || trace.slices[to].arguments.at("Task Type") == Value{"EVENT_RECORD"})
                    continue;
                ASSERT_EQ(launch.arguments.at("item_id"), Value{trace.slices[to].name});
            }
        }
    }
    EXPECT_GT(captures, 0);
}

/// The slices of the host's and the device's own processes, with the start of those on the host.
LineSet vendors_slices(const fs::path& file) {
    const boost::json::array events = boost::json::parse(read_file(file)).as_array();
    std::map<std::string, std::string> names;
    const auto key = [](const boost::json::value& event, const std::string& what, bool is_of_thread) {
        return what + serialize(event.at("pid")) + ' ' + (is_of_thread ? serialize(event.at("tid")) : "");
    };
    for (const boost::json::value& event : events) {
        const std::string name{event.at("name").as_string()};
        if (event.at("ph") != "M" || name.ends_with("index")) continue;
        names[key(event, name, name == "thread_name")] = event.at("args").as_object().begin()->value().as_string();
    }
    LineSet slices;
    for (const boost::json::value& event : events) {
        const std::string process = names.at(key(event, "process_name", false));
        if (event.at("ph") != "X" || process == "Overlap Analysis") continue;
        slices.insert(process + " (" + names.at(key(event, "process_labels", false)) + ") " +
                      names.at(key(event, "thread_name", true)) + ' ' + std::string{event.at("name").as_string()} +
                      ' ' + std::to_string(std::llround(event.at("dur").to_number<double>() * 1000)) + ' ' +
                      (process == "CANN" ? std::to_string(ns_of(std::string{event.at("ts").as_string()})) : ""));
    }
    return slices;
}

/// The vendor's are on the device's clock, whose offset can change between two kernels. So only work keeps its length.
void expect_overlap(const Trace& trace, const fs::path& vendors_file) {
    std::map<std::string, std::size_t> expected;
    LineSet expected_work;
    const boost::json::array events = boost::json::parse(read_file(vendors_file)).as_array();
    for (const boost::json::value& event : events) {
        if (event.at("ph") != "X" || (event.at("name") != "Computing" && event.at("name") != "Free")) continue;
        ++expected[std::string{event.at("name").as_string()}];
        if (event.at("name") == "Computing")
            expected_work.insert(std::to_string(std::llround(event.at("dur").to_number<double>() * 1000)));
    }
    std::map<std::string, std::size_t> found;
    LineSet work;
    for (const Drawn& slice : trace.of("overlap")) {
        ++found[slice.track];
        if (slice.name == "Computing") work.insert(length_of(slice));
    }
    EXPECT_EQ(found, expected);
    EXPECT_EQ(work, expected_work);
    EXPECT_FALSE(work.empty());
}

TEST(Timeline, AgreesWithTheVendorsOnNamesTracksAndDurations) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    for (const char* name : {"910b-eye-shapes", "910b-spmm-mix-l2cache"}) {
        const fs::path capture = *real_captures() / name;
        const TempDir out;
        export_all(capture / "raw", out.path());
        for (const std::string& format : formats) {
            SCOPED_TRACE(name + (' ' + format));
            const Trace trace = read_trace(format, out / file_of(format));
            LineSet found;
            for (const Drawn& slice : trace.slices) {
                const bool is_call = slice.group == "CANN (CPU)" && slice.category != "task_launch";
                if (!is_call && !slice.group.starts_with("Ascend Hardware")) continue;
                found.insert(slice.group + ' ' + slice.track + ' ' + slice.name + ' ' + length_of(slice) + ' ' +
                             (is_call ? std::to_string(slice.start_ns) : ""));
            }
            EXPECT_EQ(found, vendors_slices(capture / "expected/msprof.json"));
            expect_overlap(trace, capture / "expected/msprof.json");
            EXPECT_TRUE(trace.counters.contains("AI Core Freq (NPU 0): AI Core Freq [MHz]"));

            const Row first = read_csv(capture / "expected/op_summary.csv").at(0);
            const auto is_it = [&](const Drawn& slice) { return slice.name == first.at("Op Name"); };
            const Drawn& kernel = *std::find_if(trace.slices.begin(), trace.slices.end(), is_it);
            for (const char* column : {"aic_mac_ratio", "aiv_scalar_time(us)", "aiv_total_cycles", "Block Num"}) {
                const auto argument = kernel.arguments.find(column);
                const double value = argument == kernel.arguments.end() ? 0 : std::get<double>(argument->second);
                EXPECT_DOUBLE_EQ(value, std::stod(first.at(column))) << column;
            }
        }
    }
}

TEST(Timeline, HasEveryRowOfTheTablesOfSimulatedJobs) {
    for (const char* scenario : {"training", "ffts_xpu", "graph_replay", "faulty"}) {
        const TempDir dir;
        simulate(scenario, dir / "in");
        export_all(dir / "in", dir / "out");
        const auto rows = [&](const std::string& table) { return read_csv(dir / "out" / (table + ".csv")).size(); };
        for (const std::string& format : formats) {
            SCOPED_TRACE(scenario + (' ' + format));
            const Trace trace = read_trace(format, dir / "out" / file_of(format));
            expect_tasks(trace, dir / "out");
            EXPECT_EQ(trace.of("xpu_task").size(), rows("xpu_task_time"));
            EXPECT_EQ(trace.of("training_step").size(), rows("steps"));
            EXPECT_EQ(trace.of("idle").size(), rows("idle_gaps"));
            std::size_t samples = 0;
            for (const auto& [name, values] : trace.counters)
                samples += name.starts_with("NPU MEM") ? values.size() : 0;
            EXPECT_EQ(samples, 3 * rows("npu_mem") + 2 * rows("memory_record") + rows("npu_module_mem"));
            const auto is_host_mark = [](const Drawn& slice) { return slice.group == "Marks (CPU)"; };
            EXPECT_EQ(std::count_if(trace.slices.begin(), trace.slices.end(), is_host_mark), rows("msprof_tx"));
            if (scenario == std::string{"faulty"}) {
                EXPECT_FALSE(trace.of("loss").empty());
            } else {
                expect_operators(trace, dir / "out");
            }
        }
    }
}

TEST(Timeline, HasPyTorchsWorkAndAnArrowFromEachKernelsOperator) {
    const TempDir dir;
    simulate("pytorch", dir / "in");
    export_all(dir / "in", dir / "out");
    const auto rows = [&](const std::string& table) { return read_csv(dir / "out" / (table + ".csv")).size(); };
    const auto records = [&](const char* file, std::size_t bytes) {
        return fs::file_size(dir / "in/FRAMEWORK" / file) / bytes;
    };
    for (const std::string& format : formats) {
        SCOPED_TRACE(format);
        const Trace trace = read_trace(format, dir / "out" / file_of(format));
        EXPECT_EQ(trace.of("torch").size() + trace.of("range").size(), rows("operator_details"));
        EXPECT_EQ(trace.of("range").size(), rows("ranges"));
        EXPECT_EQ(trace.of("step").size(), rows("steps"));
        EXPECT_EQ(trace.of("gc").size(), records("torch.gc_record", 24));
        // Two frames never return.
        EXPECT_EQ(2 * trace.of("python").size(), records("torch.python_tracer_func", 33) + 2);
        for (const Drawn& queued : trace.of("queue")) ASSERT_EQ(queued.depth > 0, queued.name.starts_with("Enqueue@"));

        std::size_t kernels = 0;
        for (const auto [from, to] : trace.arrows) {
            const Drawn& task = trace.slices[to];
            if (trace.slices[from].group != "PyTorch (CPU)") continue;
            ASSERT_EQ(Value{trace.slices[from].name}, task.arguments.at("Torch Operator"));
            kernels += task.arguments.count("OP Type");
        }
        EXPECT_EQ(kernels, rows("op_summary"));
    }
}

TEST(Timeline, HasTheArrowsFromOperatorsThatARealTimelineOfTorchNpusHas) {
    const auto profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const fs::path profile = *profiles / "cann91_ascend_pt";
    const boost::json::value events = boost::json::parse(read_file(profile / "ASCEND_PROFILER_OUTPUT/trace_view.json"));
    std::multiset<std::int64_t> expected;
    for (const boost::json::value& event : events.as_array()) {
        if (event.at("name") == "torch_to_npu" && event.at("ph") == "s")
            expected.insert(ns_of(std::string{event.at("ts").as_string()}));
    }
    const TempDir out;
    export_all(profile, out.path());
    for (const std::string& format : formats) {
        const Trace trace = read_trace(format, out / file_of(format));
        std::multiset<std::int64_t> starts;
        for (const Arrow& arrow : trace.arrows) {
            if (trace.slices[arrow.from].category == "torch") starts.insert(trace.slices[arrow.from].start_ns);
        }
        EXPECT_EQ(starts, expected) << format;
    }
    EXPECT_EQ(expected.size(), 35);
}

TEST(Timeline, IsTheSameFileAtAnyThreadCount) {
    const TempDir dir;
    simulate("training", dir / "in");
    for (const char* threads : {"1", "4"}) {
        run({"export", dir / "in", "-o", dir / threads, "--format", "perfetto,chrome", "--threads", threads});
    }
    for (const std::string& format : formats) {
        EXPECT_TRUE(read_file(dir / "1" / file_of(format)) == read_file(dir / "4" / file_of(format))) << format;
    }
}

TEST(Timeline, HasTheScopesOfRealDumpsAsTheVendorsAnalyserCountsThem) {
    const auto dumps = folder_in("NPUPIPE_TEST_GE_DUMPS");
    if (!dumps) GTEST_SKIP() << "NPUPIPE_TEST_GE_DUMPS is not set";
    for (const std::string name : {"pytorch_ns", "pytorch_acl"}) {
        const TempDir out;
        export_all(*dumps / (name + ".log"), out.path());
        std::map<std::string, int> expected;
        for (const Row& row : read_csv(*dumps / "expected" / (name + "_summary_0.csv"))) {
            expected[row.at("event")] = std::stoi(row.at("count"));
        }
        for (const std::string& format : formats) {
            std::map<std::string, int> found;
            for (const Drawn& slice : read_trace(format, out / file_of(format)).of("scope"))
                ++found['[' + slice.name + ']'];
            EXPECT_EQ(found, expected) << name << ' ' << format;
        }
    }
}

TEST(Timeline, DecodesWithProtocAgainstPerfettosSchema) {
    const auto schema = folder_in("NPUPIPE_TEST_PERFETTO_SCHEMA");
    if (!schema) GTEST_SKIP() << "NPUPIPE_TEST_PERFETTO_SCHEMA does not name perfetto_trace.proto";
    const TempDir dir;
    simulate("training", dir / "in");
    export_all(dir / "in", dir / "out");
    const fs::path compressed = dir / "out/trace.pftrace";
    const fs::path plain = write_file(dir / "plain", inflate_packets(read_file(compressed)));
    for (const fs::path& file : {compressed, plain}) {
        const Outcome decoded = Process{
            {.command = {"/bin/sh", "-c", R"("$0" --decode=perfetto.protos.Trace -I "$1" "$2" <"$3")", NPUPIPE_PROTOC,
                         schema->parent_path(), *schema,
                         file}}}.wait();
        ASSERT_EQ(decoded.status, 0) << decoded.err;
        EXPECT_NE(decoded.out.find(file == plain ? "terminating_flow_ids" : "compressed_packets"), std::string::npos);
        // protoc shows a field by its number if the schema lacks it, or has it with another type.
        std::istringstream lines{decoded.out};
        for (std::string line; std::getline(lines, line);) {
            ASSERT_FALSE(std::isdigit(line.at(line.find_first_not_of(' ')))) << line;
        }
    }
}

TEST(Timeline, HasASwimlaneForEachCoreAndAnArrowForEachDependency) {
    const TempDir dir;
    run({"sim", "--pypto", "-o", dir / "in", "--tasks", "400", "--chip", "950"});
    export_all(dir / "in", dir / "out");
    std::ifstream topology{dir / "in/dyn_topo.txt"};
    std::size_t edges = 0;  // of all rounds, since each appends its graph to the file
    std::string line;
    for (std::getline(topology, line); std::getline(topology, line);) {
        edges += std::count(line.begin(), line.end(), ',') - (line.ends_with(',') ? 11 : 10);
    }
    LineSet expected;
    for (const Row& row : read_csv(dir / "in/truth.csv")) {
        expected.insert(row.at("Type") + ' ' + row.at("Core") + ' ' + std::to_string(ns_of(row.at("Duration(us)"))));
    }
    for (const std::string& format : formats) {
        const Trace trace = read_trace(format, dir / "out" / file_of(format));
        LineSet drawn;
        for (const Drawn& slice : trace.of("core_task")) drawn.insert(slice.track + ' ' + length_of(slice));
        EXPECT_EQ(drawn, expected) << format;
        EXPECT_EQ(trace.arrows.size(), edges) << format;
        for (const Arrow& arrow : trace.arrows)
            EXPECT_LE(trace.slices[arrow.from].end_ns, trace.slices[arrow.to].start_ns);
        EXPECT_EQ(trace.of("critical_path").size(), read_csv(dir / "out/critical_path.csv").size());
        ASSERT_EQ(trace.counters.size(), 3);
        for (const auto& [name, samples] : trace.counters) EXPECT_EQ(samples.back().second, 0) << name;
    }
}

TEST(Timeline, IsATwentiethOfTheVendorsOnTheReferenceLoad) {
    if (!can_make_reference_load()) GTEST_SKIP() << "NPUPIPE_TEST_DATA or NPUPIPE_TEST_TOOLS is not set";
    // A fortieth of the load has more spans than are held back.
    constexpr int tiles = reference_tiles / 40;
    constexpr std::uintmax_t vendors_bytes = std::uintmax_t{1'974'000'000} / 40;
    const TempDir dir;
    make_reference_load(dir / "in", tiles);
    run({"export", dir / "in", "-o", dir / "out", "--format", "perfetto"});
    EXPECT_LE(fs::file_size(dir / "out/trace.pftrace"), vendors_bytes / 20);
    const Trace trace = read_perfetto(dir / "out/trace.pftrace");
    EXPECT_EQ(trace.of("task").size(), tiles * read_csv(reference_capture() / "expected/task_time.csv").size());
    EXPECT_EQ(trace.arrows.size(), trace.of("task").size());
    EXPECT_TRUE(trace.of("task_launch").empty());
}

}  // namespace
}  // namespace npupipe::test
