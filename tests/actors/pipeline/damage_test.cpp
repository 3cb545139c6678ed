// Real captures that are damaged, or kept in awkward places.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "standard_run.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t record_bytes = 64;  // of a track, and of a log entry
const std::string tracks = "host/data/aging.compact.task_track.slice_";
const std::string calls = "host/data/aging.api_event.data.slice_";
const std::string log = "device_0/data/stars_soc.data.0.slice_";

/// A copy of a real capture, with its tracks and its log each cut anew into four slices.
class Damage : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        const std::optional<fs::path> captures = real_captures();
        if (!captures) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
        const fs::path original = fs::directory_iterator { *captures / GetParam() / "raw" } -> path();
        for (const fs::path& file : fs::recursive_directory_iterator{original}) {
            if (fs::is_regular_file(file)) write_file(capture / file.lexically_relative(original), read_file(file));
        }
        slice(tracks);
        slice(log);
        clean = run(writing(reading(original), dir / "clean"));
    }

    void slice(const std::string& stem, std::size_t unit = record_bytes) const {
        std::string bytes;
        for (int number = 0; fs::exists(capture / (stem + std::to_string(number))); ++number) {
            bytes += read_file(capture / (stem + std::to_string(number)));
            remove(stem + std::to_string(number));
        }
        const std::size_t size = (bytes.size() / unit / 4 + 1) * unit;
        for (int number = 0; number < 4; ++number) {
            write_closed(stem + std::to_string(number), bytes.substr(number * size, size));
        }
    }

    void write_closed(const std::string& file, const std::string& bytes) const {
        write_file(capture / file, bytes);
        write_file(capture / (file + ".done"), fmt::format("filesize:{}\n", bytes.size()));
    }

    void edit(const std::string& file, const char* pattern, const std::string& replacement) const {
        const std::string text = read_file(capture / file);
        ASSERT_TRUE(std::regex_search(text, std::regex{pattern})) << file;
        write_closed(file, std::regex_replace(text, std::regex{pattern}, replacement));
    }

    void remove(const std::string& file) const {
        ASSERT_TRUE(fs::remove(capture / file)) << file;
        fs::remove(capture / (file + ".done"));
    }

    std::size_t records_in(const std::string& file) const { return fs::file_size(capture / file) / record_bytes; }

    void overwrite(const std::string& file, std::size_t offset, std::size_t size) const {
        std::string bytes = read_file(capture / file);
        std::mt19937 random{1};
        std::generate_n(&bytes[offset], size, [&] { return static_cast<char>(random()); });
        write_file(capture / file, bytes);
    }

    /// At most so many rows differ from the clean ones, and those only in what they lack.
    void expect(std::size_t most_harmed, const std::string& file, const std::string& cause) const {
        const Result result = run(reading(capture));
        EXPECT_THAT(result.report.errors, testing::IsEmpty());
        EXPECT_FALSE(result.report.complete());
        EXPECT_TRUE(balances(result.report));
        EXPECT_THAT(result.report.warnings, Contains(AllOf(HasSubstr(capture / file), HasSubstr(cause))));
        std::size_t intact = 0;
        for (const Row& row : result.rows) {
            if (clean.has(row)) {
                ++intact;
            } else if (row.launch_ns != 0) {  // then it is a mixed task that lost its sub-task, or lacks its names
                const auto has_launch = [&](const Row& other) {
                    return other.launch_ns == row.launch_ns && other.task_id == row.task_id &&
                           std::abs(other.start_ns - row.start_ns) < 10'000 &&
                           std::abs(other.end_ns - row.end_ns) < 10'000;
                };
                EXPECT_TRUE(std::any_of(clean.rows.begin(), clean.rows.end(), has_launch)) << row;
            }
        }
        EXPECT_LE(clean.rows.size() - intact, most_harmed);
        EXPECT_GE(result.rows.size() + (file.starts_with("host") ? 0 : most_harmed), clean.rows.size());
    }

    void expect_clean_tables(const fs::path& path) const {
        const TempDir out;
        EXPECT_EQ(run(writing(reading(path), out.path())).report.lost, clean.report.lost);
        for (const fs::path& table : fs::directory_iterator{dir / "clean"}) {
            if (table.extension() != ".csv") continue;
            EXPECT_TRUE(read_file(table) == read_file(out / table.filename())) << table;
        }
    }

    TempDir dir;
    fs::path capture = dir / "PROF_1";
    Result clean;
};

/// A stretch of the log holds two records of each task, and may cut into one more at either end.
std::size_t tasks_in_log(std::size_t records) { return records / 2 + 2; }

TEST_P(Damage, ALogCutInsideARecordCostsItsLastTask) {
    fs::resize_file(capture / (log + "3"), fs::file_size(capture / (log + "3")) - 20);
    expect(1, log + "3", "ends 44 bytes into a record");
}

TEST_P(Damage, TracksCutInsideARecordCostOneName) {
    fs::resize_file(capture / (tracks + "3"), fs::file_size(capture / (tracks + "3")) - 20);
    expect(1, tracks + "3", "ends 44 bytes into a record");
}

TEST_P(Damage, TracksThatAgedOutCostTheirNames) {
    const std::size_t records = records_in(tracks + "0") + records_in(tracks + "1");
    remove(tracks + "0");
    remove(tracks + "1");
    expect(records, tracks + "0", "to slice_1, aged out");
}

TEST_P(Damage, ALogThatAgedOutCostsItsTasks) {
    const std::size_t records = records_in(log + "0");
    remove(log + "0");
    expect(tasks_in_log(records), log + "0", "aged out");
}

TEST_P(Damage, AMissingSliceOfTracksCostsItsNames) {
    const std::size_t records = records_in(tracks + "1");
    remove(tracks + "1");
    expect(records, tracks + "1", "missing in the middle");
}

TEST_P(Damage, AMissingSliceOfTheLogCostsItsTasks) {
    const std::size_t records = records_in(log + "2");
    remove(log + "2");
    expect(tasks_in_log(records), log + "2", "missing in the middle");
}

TEST_P(Damage, GapsOnBothSidesCostOnlyWhatTheyHeld) {
    const std::size_t most = records_in(tracks + "1") + tasks_in_log(records_in(log + "2"));
    remove(tracks + "1");
    remove(log + "2");
    expect(most, log + "2", "missing in the middle");
}

TEST_P(Damage, AnEmptyFileCostsWhatItHeld) {
    const std::size_t records = records_in(log + "1");
    write_file(capture / (log + "1"), "");
    expect(tasks_in_log(records), log + "1", "is empty");
}

TEST_P(Damage, GarbageInTheLogCostsTheTasksUnderIt) {
    overwrite(log + "1", 10 * record_bytes, 30 * record_bytes + 5);
    expect(tasks_in_log(31), log, "holds garbage");
}

TEST_P(Damage, GarbageAmongTheTracksCostsTheNamesUnderIt) {
    overwrite(tracks + "2", 10 * record_bytes, 30 * record_bytes + 5);
    expect(31, tracks, "holds garbage");
}

TEST_P(Damage, AHostRecordThatKeptOnlyItsMagicNumberIsCorrupt) {
    for (const auto& [file, size] : {std::pair{tracks + "1", record_bytes}, std::pair{calls + "0", std::size_t{40}}}) {
        const std::string whole = read_file(capture / file);
        write_file(capture / file, std::string{whole}.replace(10 * size + 4, size - 4, size - 4, '\0'));
        EXPECT_TRUE(run(reading(capture)).report.lost.contains("record_corrupt")) << file;
        write_file(capture / file, whole);
    }
}

TEST_P(Damage, IsNotDoneByAUsersFileAmongTheSlices) {
    write_file(capture / "host/data/notes.txt", "mine");
    EXPECT_EQ(run(reading(capture)).report.warnings, clean.report.warnings);
}

TEST_P(Damage, WithoutDictionariesEveryTaskKeepsItsTimes) {
    for (const fs::path& file : fs::directory_iterator{capture / "host/data"}) {
        if (file.string().find("_dic.") != std::string::npos) fs::remove(file);
    }
    expect(clean.rows.size(), "host/data/unaging.additional.type_info_dic", "missing");
}

TEST_P(Damage, ALastSliceThatIsGoneShowsInItsMarker) {
    const std::size_t records = records_in(tracks + "3");
    fs::remove(capture / (tracks + "3"));
    expect(records, tracks + "3", "No such file");
}

TEST_P(Damage, GarbageInADictionaryIsCalledThat) {
    const std::string types = "host/data/unaging.additional.type_info_dic.slice_0";
    write_file(capture / types, read_file(capture / types) + "\x01\xfe garbage\n");
    expect(0, types, "holds garbage");
}

TEST_P(Damage, EitherCopyOfTheSettingsWillDo) {
    for (const char* file : {"host/sample.json", "device_0/sample.json"}) {
        const std::string text = read_file(capture / file);
        write_file(capture / file, "");
        expect(0, file, "the file is empty");
        run(writing(reading(capture), dir / "out"));
        EXPECT_TRUE(read_file(dir / "out/op_summary.csv") == read_file(dir / "clean/op_summary.csv")) << file;
        write_file(capture / file, text);
    }
}

TEST_P(Damage, CountersThatAreEmptyOrSampledAreNamed) {
    const std::string pmu = "device_0/data/ffts_profile.data.0";
    write_file(capture / (pmu + ".slice_0"), "");
    const bool has_counters = read_file(dir / "clean/op_summary.csv").find("total_cycles") != std::string::npos;
    EXPECT_THAT(run(reading(capture)).report.warnings,
                Contains(AllOf(HasSubstr(capture / pmu), HasSubstr(has_counters ? "is empty" : "are not read"))));
}

TEST_P(Damage, WithoutEndInfoNoTaskIsHarmed) {
    remove("host/end_info");
    remove("device_0/end_info.0");
    expect(0, "host/end_info", "never closed");
}

TEST_P(Damage, AStartTimeAfterEveryTaskIsNotPassedOverInSilence) {
    const std::string warning = "ran all their tasks before profiling started";
    EXPECT_THAT(clean.report.warnings, testing::Not(Contains(HasSubstr(warning))));
    const fs::path start_log = capture / "device_0/dev_start.log.0";
    const std::string text = read_file(start_log);
    std::smatch counter;
    ASSERT_TRUE(std::regex_search(text, counter, std::regex{R"(cntvct: *(\d+))"}));
    constexpr std::uint64_t an_hour = 3600 * 50'000'000ULL;
    write_file(start_log, fmt::format("{}cntvct: {}{}", counter.prefix().str(), std::stoull(counter[1]) + an_hour,
                                      counter.suffix().str()));
    const Result result = run(reading(capture));
    EXPECT_THAT(result.rows, testing::IsEmpty());
    EXPECT_FALSE(result.report.complete());
    EXPECT_THAT(result.report.warnings, Contains(HasSubstr(warning)));
}

TEST_P(Damage, ASliceThatIsThereTwiceChangesNothing) {
    write_closed(log + "4", read_file(capture / (log + "1")));
    write_file(capture / (tracks + "4"), read_file(capture / (tracks + "3")));
    expect_clean_tables(capture);
    EXPECT_THAT(run(reading(capture)).report.warnings, Contains(HasSubstr(log + "4 repeats slice_1")));
}

TEST_P(Damage, HostSlicesThatWereSwappedAreReadInOrderOfTime) {
    slice(calls, 40);
    for (const std::string& stem : {tracks, calls}) {
        const std::string first = read_file(capture / (stem + "0"));
        write_closed(stem + "0", read_file(capture / (stem + "3")));
        write_closed(stem + "3", first);
    }
    expect_clean_tables(capture);
}

TEST_P(Damage, CallsThatAreGoneWithTheirMarkerShowInTheirKernels) {
    slice(calls, 40);
    remove(calls + "3");
    EXPECT_THAT(run(reading(capture)).report.lost, Contains(testing::Key("call_missing")));
    for (const char* number : {"0", "1", "2"}) remove(calls + number);
    EXPECT_THAT(run(reading(capture)).report.warnings,
                Contains(AllOf(HasSubstr("are missing"), HasSubstr("api_event"))));
}

TEST_P(Damage, CountersThatAreGoneWithTheirMarkerShowInTheirKernels) {
    const std::string pmu = "device_0/data/ffts_profile.data.0.slice_0";
    if (!fs::exists(capture / pmu)) GTEST_SKIP() << "it has no counters";
    const std::string bytes = read_file(capture / pmu);
    write_closed(pmu, bytes.substr(0, bytes.size() - std::size_t{5} * 128));
    EXPECT_EQ(run(reading(capture)).report.lost, (Reasons{{"counters_missing", 5}}));
    remove(pmu);
    expect(0, "device_0/data/ffts_profile.data.0", "are missing");
}

TEST_P(Damage, ASliceWithoutAMarkerIsSuspectUnlessNoSliceHasOne) {
    fs::remove(capture / (tracks + "3.done"));
    expect(0, tracks + "3", "no usable .done marker");
    for (const fs::path& file : std::vector<fs::path>(fs::recursive_directory_iterator{capture}, {})) {
        if (file.extension() == ".done") fs::remove(file);
    }
    expect_clean_tables(capture);
}

TEST_P(Damage, ADictionaryThatWindowsSavedIsNone) {
    const fs::path names = capture / "host/data/unaging.additional.hash_dic.slice_0";
    write_file(names, std::regex_replace(read_file(names), std::regex{"\n"}, "\r\n"));
    expect_clean_tables(capture);
}

TEST_P(Damage, ALogThatIsCutInsideANumberIsNotBelieved) {
    const fs::path start_log = capture / "device_0/dev_start.log.0";
    fs::resize_file(start_log, fs::file_size(start_log) - 4);
    const Result result = run(reading(capture));
    EXPECT_THAT(result.rows, testing::IsEmpty());
    EXPECT_THAT(result.report.warnings, Contains(AllOf(HasSubstr(start_log), HasSubstr("is cut short"))));
}

TEST_P(Damage, BrokenHostMetadataCostsNoTask) {
    const auto expect_all_tasks = [&](const std::string& file) {
        const Result result = run(reading(capture));
        EXPECT_THAT(result.report.warnings, Contains(HasSubstr(capture / file)));
        EXPECT_FALSE(result.report.complete());
        ASSERT_EQ(result.rows.size(), clean.rows.size()) << file;
        EXPECT_EQ(result.rows.back().start_ns, clean.rows.back().start_ns) << file;
    };
    for (const char* file : {"host/info.json", "host/start_info", "host/host_start.log"}) {
        const std::string text = read_file(capture / file);
        fs::resize_file(capture / file, 30);
        expect_all_tasks(file);
        write_file(capture / file, text);
    }
    fs::remove_all(capture / "host");
    expect_all_tasks("host/info.json");
}

TEST_P(Damage, AStartInfoOfAnotherRunIsReplacedByTheHosts) {
    edit("device_0/start_info.0", R"(("clockMonotonicRaw":")\d+)", "$0199999999000000000");
    const Result result = run(reading(capture));
    EXPECT_EQ(result.report.lost, (Reasons{{"file_foreign", 1}}));
    ASSERT_EQ(result.rows.size(), clean.rows.size());
    EXPECT_LT(std::abs(result.rows.back().start_ns - clean.rows.back().start_ns), 10'000);
}

TEST_P(Damage, AHostCounterOfOneGigahertzIsToldFromStampsInNanoseconds) {
    // The counter runs at 100 MHz. Said to be ten times as fast, it keeps the launches near their anchor.
    for (const char* file : {"host/info.json", "device_0/info.json.0"})
        edit(file, R"("100.000000")", R"("1000.000000")");
    for (const Row& row : run(reading(capture)).rows) {
        if (row.launch_ns == 0) continue;
        ASSERT_LT(std::abs(row.launch_ns - row.start_ns), 2'000'000'000);
    }
}

TEST_P(Damage, ThatLeavesNothingUsableIsAnError) {
    for (const fs::path& file : fs::recursive_directory_iterator{capture}) {
        if (file.parent_path().filename() == "data") overwrite(file, 0, fs::file_size(file));
    }
    EXPECT_THAT(run(reading(capture)).report.errors, Contains(AllOf(HasSubstr(capture), HasSubstr("no usable task"))));

    for (const char* file : {"host/info.json", "device_0/info.json.0"})
        write_file(capture / file, "{\"platform_version\": ");
    EXPECT_THAT([&] { run(reading(capture)); }, ThrowsMessage<StartError>(HasSubstr("host/info.json: not valid JSON")));
}

TEST_P(Damage, AnotherChipIsRefusedByName) {
    const std::regex version{R"(("platform_version"\s*:\s*")\d+)"};
    write_file(capture / "host/info.json", std::regex_replace(read_file(capture / "host/info.json"), version, "$010"));
    EXPECT_THAT([&] { run(reading(capture)); }, ThrowsMessage<StartError>(HasSubstr("Ascend 310 (")));
}

TEST_P(Damage, IsNotDoneByALinkAnOddPathOrAReadOnlyFolder) {
    const fs::path odd = dir / "性能 数据/run 1";
    fs::create_directories(odd);
    fs::rename(capture, odd / "PROF_1");
    fs::create_directory_symlink(odd, dir / "link");
    const auto set_writable = [&](fs::perm_options how) {
        for (const fs::path& entry : fs::recursive_directory_iterator{odd}) {
            fs::permissions(entry, fs::perms::owner_write, how);
        }
    };
    const auto newest_change = [&] {
        fs::file_time_type newest = fs::file_time_type::min();
        for (const auto& entry : fs::recursive_directory_iterator{odd})
            newest = std::max(newest, entry.last_write_time());
        return newest;
    };
    const fs::file_time_type before = newest_change();
    set_writable(fs::perm_options::remove);
    expect_clean_tables(odd);
    expect_clean_tables(dir / "link/PROF_1");
    set_writable(fs::perm_options::add);
    EXPECT_TRUE(newest_change() == before);  // root may write anywhere, so the permissions alone prove little
}

INSTANTIATE_TEST_SUITE_P(RealCaptures, Damage, testing::Values("910_93-torch-qwen", "910b-torch-add"));

TEST(HostFrequency, Of1000MeansStampsInNanoseconds) {
    const std::optional<fs::path> captures = real_captures();
    if (!captures) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    const fs::path original = fs::directory_iterator { *captures / "910b-eye-shapes/raw" } -> path();
    const TempDir dir;
    for (const fs::path& file : fs::recursive_directory_iterator{original}) {
        if (!fs::is_regular_file(file)) continue;
        std::string bytes = read_file(file);
        const std::string empty = R"("Frequency":"")";
        if (const std::size_t at = bytes.find(empty); at != std::string::npos)
            bytes.insert(at + empty.size() - 1, "1000");
        write_file(dir / "PROF_1" / file.lexically_relative(original), bytes);
    }
    ASSERT_THAT(read_file(dir / "PROF_1/host/info.json"), HasSubstr(R"("Frequency":"1000")"));
    const Result result = run(reading(dir.path()));
    EXPECT_EQ(result.rows, run(reading(original)).rows);
    EXPECT_TRUE(result.report.complete());
}

TEST(HostileName, InACapturesDictionaryStaysOneTextCell) {
    const TempDir dir;
    run(simulating({{"tasks", 100}, {"save", dir / "sim"}}));
    const fs::path dictionary = fs::path{dir / "sim"} / "PROF_000001_20260101000000000_SIMULATEDCAPTURE/host/data" /
                                "unaging.additional.hash_dic.slice_0";
    write_file(dictionary,
               std::regex_replace(read_file(dictionary), std::regex{":RmsNorm\n"}, ":=a,\"b\"\x1b\xff:c\n"));
    run(writing(reading(dir / "sim"), dir / "out"));
    for (const char* table : {"op_summary.csv", "op_statistic.csv"}) {
        EXPECT_THAT(read_file(dir / "out" / table), HasSubstr(R"(,"'=a,""b""\x1b\xff:c",)")) << table;
    }
    EXPECT_THAT(read_file(dir / "out/records.jsonl"), HasSubstr(R"("op_type":"=a,\"b\"\u001b\ufffd:c")"));
}

}  // namespace
}  // namespace npupipe::test
