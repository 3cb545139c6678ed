// Exports of sampled series. Their files are written here by the layouts in the vendor's source, or by the simulator.
#include <fmt/core.h>

#include <boost/json.hpp>
#include <random>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pointwise;
using Numbers = std::vector<double>;

template <class... Field>
std::string packed(Field... fields) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
    return bytes;
}

std::string counted(std::uint64_t time_us, std::uint64_t count, std::uint32_t event, std::uint32_t part) {
    return packed(time_us, count, event, part);
}

/// In 10 ms, this count of 32 bytes each is 100 MB/s.
constexpr std::uint64_t hundred = 32'768;

/// Stack 0 reads 100 MB/s times the sample's number, and writes 50 MB/s.
std::string hbm_samples(std::uint64_t first, std::uint64_t end) {
    std::string bytes;
    for (std::uint64_t i = first; i < end; ++i)
        bytes += counted(10'000 * (i + 1), hundred * i, 0, 0) + counted(10'000 * (i + 1), hundred / 2, 1, 0);
    return bytes;
}

class Sampling : public Program {
protected:
    void simulate(const std::string& scenario, const std::string& chip = "910B") {
        write_file(dir / "scenario.yaml", "tasks: 400\nlayers: 2\n" + scenario);
        succeed({"sim", "-o", "run_ascend_pt", "--scenario", "scenario.yaml", "--chip", chip});
    }

    /// A capture with the settings for sampling, and no samples yet.
    void prepare(const std::string& chip = "910B") {
        simulate("extras: [sampling]", chip);
        for (const fs::path& side : {root() / "host/data", root() / "device_0/data"}) {
            for (const fs::path& file : std::vector<fs::path>{fs::directory_iterator{side}, {}}) {
                const std::string name = file.filename();
                const auto is_it = [&](const char* start) { return name.starts_with(start); };
                const std::array series{"hbm",  "ddr",    "llc", "pcie",  "hccs",      "nic",
                                        "roce", "netdev", "qos", "host_", "stars_soc_"};
                if (std::any_of(series.begin(), series.end(), is_it)) fs::remove(file);
            }
        }
    }

    fs::path root() const { return dir / "run_ascend_pt/PROF_000001_20260101000000000_SIMULATEDCAPTURE"; }
    void put(const std::string& name, const std::string& bytes, int slice = 0) const {
        write_file(root() / fmt::format("device_0/data/{}.0.slice_{}", name, slice), bytes);
    }
    void edit(const fs::path& file, const std::string& from, const std::string& to) const {
        std::string text = read_file(root() / file);
        ASSERT_THAT(text, HasSubstr(from));
        write_file(root() / file, text.replace(text.find(from), from.size(), to));
    }

    /// A reading of the device's clocks when they were anchored.
    std::uint64_t anchor(const std::string& key) const {
        const std::string log = read_file(root() / "device_0/dev_start.log.0");
        return std::stoull(log.substr(log.find(key + ':') + key.size() + 1));
    }
    std::string driver_time(std::uint64_t ms) const {
        const std::uint64_t ns = anchor("clock_monotonic_raw") + ms * 1'000'000;
        return fmt::format("{}:{:09}", ns / 1'000'000'000, ns % 1'000'000'000);
    }

    /// Returns what was lost.
    std::string exported(Arguments more = {}) {
        fs::remove_all(dir / "out");
        more.insert(more.begin(), {"export", "run_ascend_pt", "-o", "out"});
        EXPECT_EQ(npupipe(more).status, 0);
        return boost::json::serialize(boost::json::parse(read("out/stats.json")).at("lost"));
    }
    std::vector<CsvRow> table(const std::string& name) const {
        const fs::path file = dir / "out" / (name + ".csv");
        return fs::exists(file) ? read_csv(file) : std::vector<CsvRow>{};
    }
    Numbers numbers(const std::string& name, const std::string& column) const {
        Numbers values;
        for (const CsvRow& row : table(name)) values.push_back(std::stod(row.at(column)));
        return values;
    }
    Numbers finding_us(const std::string& kind) const {
        Numbers values;
        for (const CsvRow& row : table("findings")) {
            if (row.at("Kind") == kind) values.push_back(std::stod(row.at("Time(us)")));
        }
        return values;
    }
};

TEST_F(Sampling, AnHbmCountBecomesARateAndASampleBeforeTheStartCountsOnlyInTheAverage) {
    prepare();
    // Profiling now starts 3 ms after the clocks were anchored.
    edit("device_0/start_info.0", "1767225600000000", "1767225600003000");
    edit("device_0/start_info.0", "86400000000000", "86400003000000");
    std::string bytes;
    for (const std::uint64_t i : {0U, 1U, 2U, 3U})
        bytes += counted(10'000 * i + 1000, hundred * i, 0, 0) + counted(10'000 * i + 1000, hundred / 2, 1, 0);
    put("hbm.data", bytes);
    EXPECT_EQ(exported(), "{}");
    EXPECT_THAT(numbers("hbm_samples", "Read(MB/s)"), ElementsAre(100, 200, 300));
    EXPECT_EQ(table("hbm_samples").at(0).at("Timestamp(us)"), "1767225600011000.000");
    EXPECT_EQ(read("out/hbm.csv"), "Device_id,Metric,Read(MB/s),Write(MB/s)\n0,Average,150,37.5\n0,0,150,37.5\n");
}

TEST_F(Sampling, ACaptureOfVersion2HasOtherRecordsWithUnixTimes) {
    prepare();
    edit("host/info.json", R"("version":"1.0")", R"("version":"2.0")");
    std::string bytes;
    for (const std::uint64_t ns : {1'767'225'600'010'000'000U, 1'767'225'600'020'000'000U})
        bytes += packed(0U, 0U, 1U, 3U, hundred, ns);
    put("hbm.data", bytes);
    EXPECT_EQ(exported(), "{}");
    EXPECT_THAT(
        table("hbm_samples").at(1),
        testing::IsSupersetOf(CsvRow{
            {"Timestamp(us)", "1767225600020000.000"}, {"Stack", "3"}, {"Read(MB/s)", "N/A"}, {"Write(MB/s)", "100"}}));
}

TEST_F(Sampling, DdrAddsUpItsControllersAcrossTheWrapOfItsClock) {
    prepare("310B");
    std::string bytes;
    for (const std::uint32_t us : {0xFFFFFFFFU - 14'999, 0xFFFFFFFFU - 4999, 5000U}) {
        for (const std::uint32_t controller : {0U, 1U}) bytes += packed(us, 32'768U, 0U, controller, 0xFFFFFFFFU);
    }
    put("ddr.data", bytes);
    EXPECT_EQ(exported(), "{}");
    EXPECT_THAT(numbers("ddr_samples", "Read(MB/s)"), ElementsAre(0, 100, 100));  // 16 bytes a count on this chip
}

TEST_F(Sampling, TheHeadersAreThoseOfRealTables) {
    const std::optional<fs::path> profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    simulate("extras: [sampling]");
    exported();
    for (const std::string name : {"hbm", "llc_read_write"}) {
        const fs::path real = *profiles / "excerpts/sampling" / (name + "_20241009063603.csv");
        const std::string text = read_file(real);
        EXPECT_THAT(read("out/" + name + ".csv"),
                    testing::StartsWith(text.substr(0, text.find_first_of("\r\n")) + '\n'));
        EXPECT_EQ(table(name).size(), read_csv(real).size());
    }
}

TEST_F(Sampling, SlicesMayEndInsideARecordOrALine) {
    prepare();
    const std::string hbm = hbm_samples(0, 4);
    put("hbm.data", hbm.substr(0, 61));
    put("hbm.data", hbm.substr(61), 1);
    std::string hccs = "\xEF\xBB\xBFtime_stamp(s):time_stamp(ns) send_amount receive_amount\r\n";
    for (const std::uint64_t i : {1U, 2U, 3U, 4U})
        hccs += fmt::format("{} {} 7\r\n", driver_time(10 * i), i * i << 20U);
    put("hccs.data", hccs.substr(0, 100));
    put("hccs.data", hccs.substr(100), 1);
    EXPECT_EQ(exported(), "{}");
    EXPECT_THAT(numbers("hbm_samples", "Read(MB/s)"), ElementsAre(0, 100, 200, 300));
    EXPECT_THAT(numbers("hccs_samples", "Tx(MB/s)"), ElementsAre(300, 500));  // the vendor leaves the last one out
}

TEST_F(Sampling, AfterDamageNoRateIsWrong) {
    prepare();
    put("hbm.data", hbm_samples(0, 3) + std::string(31, '\xFF') + hbm_samples(4, 9));
    put("hbm.data", hbm_samples(11, 14) + "cut", 2);
    EXPECT_THAT(exported(), testing::AllOf(HasSubstr(R"("record_corrupt":2)"), HasSubstr(R"("slice_missing":1)"),
                                           HasSubstr(R"("record_cut":1)")));
    EXPECT_THAT(numbers("hbm_samples", "Read(MB/s)"), ElementsAre(0, 100, 200, 500, 600, 700, 800, 1200, 1300));
}

TEST_F(Sampling, AFileWhoseMetadataIsLackingIsCountedAndTheOthersAreRead) {
    simulate("extras: [sampling]");
    for (const char* file : {"host/sample.json", "device_0/sample.json"}) edit(file, "llc_profiling", "other");
    EXPECT_EQ(exported(), R"({"file_damaged":1})");
    EXPECT_THAT(table("llc_read_write"), IsEmpty());
    EXPECT_EQ(table("hbm").size(), 5);
}

TEST_F(Sampling, RandomDamageIsNeverFatal) {
    simulate("extras: [sampling, communication]");
    std::map<fs::path, std::string> files;
    for (const fs::path& file : fs::recursive_directory_iterator{root()}) {
        const std::string name = file.filename();
        const bool is_of_tasks = name.find("aging") != std::string::npos || name.starts_with("stars_soc.") ||
                                 name.starts_with("ffts") || name.starts_with("ts_");
        if (name.ends_with("slice_0") && !is_of_tasks) files[file] = read_file(file);
    }
    ASSERT_EQ(files.size(), 12);
    std::mt19937 random{1};
    for (int trial = 0; trial < 8; ++trial) {
        for (auto [file, bytes] : files) {
            for (int i = 0; i < 6; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
            write_file(file, bytes.erase(random() % bytes.size(), 1 + random() % 40));
        }
        EXPECT_THAT(exported({"--format", "csv,sqlite,chrome"}), HasSubstr("record_corrupt"));
        EXPECT_EQ(table("task_time").size(), 400);
    }
}

TEST_F(Sampling, TheHostsThreadsCountForTheirCpusWhateverTheyAreCalled) {
    prepare();
    const auto reading = [](int step) {
        std::string text =
            fmt::format("time {}\n{}.00 9.00\n", 86'400'000'000'000 + step * 1'000'000'000LL, 100 + step);
        for (const int thread : {1, 2, 3}) {
            text += fmt::format("{} (a b) c) S 1 1 1 0 0 0 0 0 0 0 {} {}", thread, 10 * thread * step, step);
            for (int field = 15; field < 38; ++field) text += " 0";
            text += thread == 3 ? " 7 0\n" : " 5 0\n";
        }
        return text;
    };
    write_file(root() / "host/data/host_cpu.data.slice_0", reading(1) + reading(2));
    EXPECT_EQ(exported(), "{}");
    EXPECT_THAT(numbers("host_cpu_samples", "Usage(%)"), Pointwise(DoubleNear(0.001), Numbers{32, 31, 63.0 / 192}));
    EXPECT_THAT(read("out/host_cpu_usage.csv"), testing::EndsWith("\nhost,192,2,2\n"));
}

TEST_F(Sampling, AFilterNarrowsTheSamplesAndTheirSummaries) {
    simulate("extras: [sampling]\ndevices: 2\nsampling_interval: 200us");
    exported();
    const std::size_t all = table("hbm_samples").size();
    exported({"--devices", "1", "--until", "7ms"});
    EXPECT_THAT(table("hbm_samples").size(), testing::AllOf(testing::Gt(0), testing::Lt(all / 2)));
    EXPECT_THAT(numbers("hbm", "Device_id"), ElementsAre(1, 1, 1, 1, 1));
    double sum = 0;
    for (const double read : numbers("hbm_samples", "Read(MB/s)")) sum += read;
    EXPECT_NEAR(numbers("hbm", "Read(MB/s)").at(0), sum / static_cast<double>(table("hbm_samples").size()), 0.002);
}

TEST_F(Sampling, AnalyseWritesTheTablesAndCountersOfTorchNpu) {
    simulate("extras: [sampling, torch, communication]");
    succeed({"analyse", "run_ascend_pt", "--strict"});
    EXPECT_THAT(names_in("run_ascend_pt/ASCEND_PROFILER_OUTPUT"),
                testing::IsSupersetOf({"nic.csv", "roce.csv", "pcie.csv", "hccs.csv"}));
    exported({"--format", "csv,chrome"});
    for (const std::string file : {"run_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", "out/trace.json"}) {
        const boost::json::value trace = boost::json::parse(read(file));
        const boost::json::array& events = (trace.is_array() ? trace : trace.at("traceEvents")).as_array();
        const auto count = std::count_if(events.begin(), events.end(), [](const boost::json::value& event) {
            return event.at("ph") == "C" && event.at("name").as_string().starts_with("HBM 2/Write");
        });
        EXPECT_EQ(4 * count, table("hbm_samples").size()) << file;
    }
}

TEST_F(Sampling, ThrottledCoresCostTheirShareOfTheComputing) {
    simulate("streams: 1");
    exported();
    EXPECT_THAT(finding_us("throttled"), IsEmpty());
    std::string log = packed(1U, 0U, anchor("cntvct") + 1, 900U);  // half the rated frequency, from the start on
    log.resize(888);
    put("lpmFreqConv.data", log);
    exported();
    double on_cores_us = 0;
    for (const CsvRow& row : table("op_summary"))
        on_cores_us += row.at("Task Type") == "AI_CPU" ? 0 : std::stod(row.at("Task Duration(us)"));
    EXPECT_THAT(finding_us("throttled"), ElementsAre(DoubleNear(on_cores_us / 2, on_cores_us / 200)));
}

TEST_F(Sampling, HccsIsFullFrom80PercentOf196GigabytesInEitherDirection) {
    simulate("extras: [sampling, communication]\nstreams: 1");
    fs::remove(root() / "device_0/data/hccs.data.0.slice_0.done");
    const auto found_us = [&](std::uint64_t sent_gigabytes, std::uint64_t received_gigabytes) {
        std::string lines;
        for (std::uint64_t ms = 0; ms < 100; ++ms) {
            lines += fmt::format("{} {} {}\n", driver_time(ms), ms * sent_gigabytes * 1'000'000,
                                 ms * received_gigabytes * 1'000'000);
        }
        put("hccs.data", lines);
        exported();
        return finding_us("hccs_saturated");
    };
    EXPECT_THAT(found_us(156, 156), IsEmpty());
    const double exposed_us =
        numbers("device_time", "Communication(us)").at(0) - numbers("device_time", "Overlapped(us)").at(0);
    ASSERT_GT(exposed_us, 0);
    EXPECT_THAT(found_us(157, 0), ElementsAre(DoubleNear(exposed_us, 0.01)));
    EXPECT_THAT(found_us(0, 157), ElementsAre(DoubleNear(exposed_us, 0.01)));
    EXPECT_THAT(finding_us("roce_saturated"), IsEmpty());
    EXPECT_THAT(found_us(1'000'000, 0), IsEmpty()) << "no link is so fast";
}

TEST_F(Sampling, AnImpossibleCountOrACutNumberIsNoSample) {
    prepare();
    put("hbm.data", hbm_samples(0, 4) + counted(50'000, UINT64_MAX, 0, 0) + hbm_samples(5, 9));
    std::string hccs;
    for (const std::uint64_t i : {1U, 2U, 3U, 4U, 5U, 6U})
        hccs += fmt::format("{} {} 0\n", driver_time(10 * i), i == 3 ? UINT64_MAX : i << 20U);
    put("hccs.data", hccs);
    put("roce.data", fmt::format("{} 200000 0 {} 0 0 0 0 0 0 0 0 0 0\n", driver_time(10), UINT64_MAX));
    write_file(root() / "host/data/host_mem.data.slice_0",
               "86400010000000 9000 2000 1 1 0 5 0\n86400020000000 9000 2000 1 1 0 5 0\n86400030000000 9000 20");
    EXPECT_EQ(exported(), R"({"record_corrupt":4})");
    EXPECT_THAT(numbers("hbm_samples", "Read(MB/s)"), ElementsAre(0, 100, 200, 300, 600, 700, 800));
    EXPECT_THAT(numbers("hccs_samples", "Tx(MB/s)"), ElementsAre(100, 100));
    EXPECT_THAT(table("roce_samples"), IsEmpty());
    EXPECT_EQ(table("host_memory_samples").size(), 1);
}

TEST_F(Sampling, OnlyAFullLinkExplainsTheExposedCommunication) {
    simulate("extras: [sampling, communication]\nstreams: 1");
    for (const int gigabytes : {10, 24}) {  // of the port's 25 a second
        std::string lines;
        for (std::uint64_t ms = 1; ms < 100; ++ms)
            lines += fmt::format("{} 200000 0 {}000000000 0 0 0 0 0 0 0 0 0 0\n", driver_time(ms), gigabytes);
        fs::remove(root() / "device_0/data/roce.data.0.slice_0.done");
        put("roce.data", lines);
        exported();
        const double exposed_us =
            numbers("device_time", "Communication(us)").at(0) - numbers("device_time", "Overlapped(us)").at(0);
        EXPECT_THAT(finding_us("roce_saturated"),
                    Pointwise(DoubleNear(0.01), gigabytes == 10 ? Numbers{} : Numbers{exposed_us}));
        EXPECT_THAT(finding_us("hccs_saturated"), IsEmpty());
    }
}

}  // namespace
}  // namespace npupipe::test
