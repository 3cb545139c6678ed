// Pushing a capture's raw bytes into a pipeline.
#include <gmock/gmock.h>

#include <future>
#include <map>
#include <random>
#include <thread>

#include "api/simulated.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr const char* soc_log = "device_0/data/stars_soc.data.0";
constexpr const char* api_calls = "host/data/aging.api_event.data";

std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span{text}); }

Report run(const Config& config) {
    Pipeline pipeline{config};
    pipeline.start();
    return pipeline.wait();
}

/// A capture folder's files, as a feed takes them.
struct Files {
    std::map<std::string, std::string> metadata;
    std::map<std::string, std::string> channels;

    explicit Files(const fs::path& folder) {
        const fs::path root = find_captures(folder).at(0);
        std::map<std::pair<std::string, int>, fs::path> slices;
        for (const fs::directory_entry& file : fs::recursive_directory_iterator{root}) {
            const std::string path = file.path().lexically_relative(root);
            if (file.is_directory() || path.ends_with(".done") || path.ends_with(".complete")) continue;
            if (const std::size_t mark = path.find(".slice_"); mark != std::string::npos) {
                slices[{path.substr(0, mark), std::stoi(path.substr(mark + 7))}] = file;
            } else if (std::count(path.begin(), path.end(), '/') == 1) {
                metadata[path] = read_file(file);
            }
        }
        for (const auto& [slice, file] : slices) channels[slice.first] += read_file(file);
    }

    void describe(CaptureFeed& feed) const {
        for (const auto& [path, text] : metadata) feed.push_metadata(path, text);
    }

    /// Each channel from a thread of its own, in pieces that end inside records.
    void push(CaptureFeed& feed) const {
        describe(feed);
        std::vector<std::jthread> threads;
        threads.reserve(channels.size());
        for (const auto& channel : channels) {
            threads.emplace_back([&] {
                std::minstd_rand random{1};
                for (std::string_view rest = channel.second; !rest.empty();) {
                    const std::string_view piece = rest.substr(0, random() % 3000);
                    ASSERT_EQ(feed.push(channel.first, bytes_of(piece)), Pushed::taken);
                    rest.remove_prefix(piece.size());
                }
            });
        }
    }
};

Config fed_by(CaptureFeed& feed) {
    Config config;
    return add_transforms(config.add_source("npu", feed), {"npu"});
}

Config with_tables(Config config, const fs::path& dir) {
    return config.add_transform("ops", "pmu_decode", {"timed"}).add_sink("out", "csv", {"ops"}, {{"dir", dir}});
}

/// A simulated capture, and when each of its tasks ended.
class Feeding : public testing::Test {
protected:
    static constexpr int tasks = 6000;

    Files simulate() {
        const auto note = [&](Batch<Task> batch) {
            for (const Task task : batch) {
                if (task.has(NPUPIPE_TASK_PRIMARY)) ends.push_back(task.end());
            }
        };
        run(simulated(tasks, {{"save", dir / "capture"}}).add_sink("note", note, {"timed"}));
        std::sort(ends.begin(), ends.end());
        return Files{dir / "capture"};
    }

    TempDir dir;
    std::vector<Instant> ends;
    Files files = simulate();
    std::shared_ptr<Counter> counter = std::make_shared<Counter>();
};

void expect_the_tables_of_the_files(const fs::path& capture) {
    const TempDir out;
    Config read;
    read.add_source("host", "task_track", {{"path", capture}}).add_source("device", "soc_log", {{"path", capture}});
    const Report expected = run(with_tables(add_transforms(read, {"host", "device"}), out / "read"));

    CaptureFeed feed;
    Pipeline pipeline{with_tables(fed_by(feed), out / "pushed")};
    pipeline.start();
    Files{capture}.push(feed);
    feed.close();
    const Report report = pipeline.wait();

    EXPECT_THAT(report.errors, IsEmpty());
    EXPECT_EQ(report.tasks, expected.tasks);
    EXPECT_EQ(report.complete(), expected.complete());
    EXPECT_TRUE(balances(report));
    for (const fs::directory_entry& entry : fs::directory_iterator{out / "read"}) {
        const fs::path& table = entry.path();
        if (table.stem() == "manifest") continue;
        EXPECT_TRUE(read_file(table) == read_file(out / "pushed" / table.filename())) << table;
    }
}

TEST_F(Feeding, PushedBytesGiveTheTablesThatTheirFilesGive) { expect_the_tables_of_the_files(dir / "capture"); }

TEST(RealCaptures, PushedBytesGiveTheTablesThatTheirFilesGive) {
    if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    int seen = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator{*real_captures()}) {
        const fs::path& capture = entry.path();
        if (!is_directory(capture / "raw")) continue;
        SCOPED_TRACE(capture);
        expect_the_tables_of_the_files(capture / "raw");
        ++seen;
    }
    EXPECT_GT(seen, 0);
}

TEST_F(Feeding, KernelsWhoseOperatorsComeAfterThemAreCounted) {
    const auto details_in = [&](bool are_spans_late) {
        std::uint64_t detailed = 0;
        const auto count = [&](Batch<Task> batch) {
            for (const Task task : batch) detailed += task.has(NPUPIPE_TASK_PRIMARY) && task.has(NPUPIPE_TASK_DETAILED);
        };
        Files early = files;
        constexpr std::size_t late_bytes = 6400;  // a hundred calls
        if (are_spans_late) early.channels.at(api_calls).resize(files.channels.at(api_calls).size() - late_bytes);

        CaptureFeed feed;
        Pipeline pipeline{fed_by(feed).add_sink("count", count, {"timed"})};
        pipeline.start();
        early.push(feed);
        feed.advance(ends.back() + 1min);
        pipeline.flush();
        EXPECT_EQ(
            feed.push(api_calls, bytes_of(files.channels.at(api_calls)).subspan(early.channels.at(api_calls).size())),
            Pushed::taken);
        feed.close();
        Report report = pipeline.wait();
        return std::pair{detailed, report.lost["operator_late"]};
    };
    const auto [all, none] = details_in(false);
    const auto [fewer, late] = details_in(true);
    EXPECT_EQ(none, 0);
    EXPECT_GT(late, 0);
    EXPECT_EQ(fewer + late, all);
}

TEST_F(Feeding, AKernelWaitsForItsOperatorFromWhenItsLaunchCame) {
    Files early = files;
    early.channels.at(api_calls).clear();
    CaptureFeed feed;
    Pipeline pipeline{fed_by(feed).add_sink("count", counter, {"timed"})};
    pipeline.start();
    files.describe(feed);
    ASSERT_EQ(feed.push(api_calls, {}), Pushed::taken);  // the capture begins with the first push
    feed.advance(ends.back() + 1s);
    pipeline.flush();
    for (const auto& [channel, bytes] : early.channels) ASSERT_EQ(feed.push(channel, bytes_of(bytes)), Pushed::taken);
    feed.advance(ends.back() + 3s);  // past the patience of 2 s, counted from their own times
    pipeline.wait_for(200ms);        // a flush would send them out
    ASSERT_EQ(feed.push(api_calls, bytes_of(files.channels.at(api_calls))), Pushed::taken);
    feed.close();
    EXPECT_FALSE(pipeline.wait().lost.contains("operator_late"));
}

TEST_F(Feeding, AFlushDeliversTheTasksThatEndedByTheLastAdvanceAndAStopTheRest) {
    CaptureFeed feed;
    Pipeline pipeline{fed_by(feed).add_sink("count", counter, {"timed"})};
    pipeline.start();
    files.push(feed);
    pipeline.flush();
    EXPECT_EQ(counter->tasks, 0);

    for (const int part : {tasks / 5, tasks / 2}) {
        feed.advance(ends[part]);
        pipeline.flush();
        EXPECT_EQ(counter->tasks, std::upper_bound(ends.begin(), ends.end(), ends[part]) - ends.begin());
        EXPECT_EQ(pipeline.report().tasks, counter->tasks);
    }
    pipeline.stop(24h);
    EXPECT_THAT(pipeline.wait().lost, IsEmpty());
    EXPECT_EQ(counter->tasks, tasks);
    EXPECT_EQ(feed.push(soc_log, {}), Pushed::closed);
}

TEST_F(Feeding, ACaptureTenTimesTheSizeOfTheFeedGoesThroughItWhole) {
    std::size_t total = 0;
    for (const auto& [name, text] : files.channels) total += text.size();
    CaptureFeed feed{total / 10};
    Pipeline pipeline{fed_by(feed).add_sink("count", counter, {"timed"})};
    pipeline.start();
    files.describe(feed);

    // Each channel is written at a nearly even rate, so a lead of a twentieth keeps it ahead of the time.
    constexpr int steps = 200;
    std::map<std::string, std::size_t> pushed;
    for (int step = 0; step < steps; ++step) {
        for (const auto& [name, text] : files.channels) {
            const bool is_even = name.find("unaging") == std::string::npos;
            const std::size_t goal = is_even ? std::min(text.size(), text.size() * (step + 10) / steps) : text.size();
            for (std::size_t& at = pushed[name]; at < goal; at = std::min(goal, at + 4000)) {
                const std::string_view piece =
                    std::string_view{text}.substr(at, std::min<std::size_t>(goal - at, 4000));
                ASSERT_EQ(feed.push(name, bytes_of(piece), 30s), Pushed::taken);
            }
        }
        feed.advance(ends[step * tasks / steps]);
    }
    feed.close();
    EXPECT_THAT(pipeline.wait().lost, IsEmpty());
    EXPECT_EQ(counter->tasks, tasks);
}

TEST_F(Feeding, AFullFeedTakesNothingUntilThereIsRoomOrItsPipelineIsGone) {
    const std::string_view log = files.channels.at(soc_log);
    CaptureFeed feed{1000};
    std::optional<Pipeline> pipeline{fed_by(feed).add_sink("count", counter, {"timed"})};
    files.describe(feed);
    EXPECT_EQ(feed.push(soc_log, bytes_of(log.substr(0, 600)), 0s), Pushed::taken);
    EXPECT_EQ(feed.push(soc_log, bytes_of(log.substr(600, 401)), 1ms), Pushed::full);
    EXPECT_EQ(feed.push(soc_log, bytes_of(log.substr(600, 400)), 0s), Pushed::taken);

    auto waiting = std::async(std::launch::async, [&] {
        return feed.push(soc_log, bytes_of(log.substr(1000, 1)), std::chrono::nanoseconds::max());
    });
    EXPECT_EQ(waiting.wait_for(20ms), std::future_status::timeout);
    pipeline.reset();
    EXPECT_EQ(waiting.get(), Pushed::closed);
}

TEST_F(Feeding, WhatIsMissingOrUnknownIsReported) {
    files.metadata.erase("host/end_info");
    files.channels[soc_log].pop_back();
    files.channels["host/data/aging.compact.novelty"] = "bytes";
    Config config;
    {
        CaptureFeed feed;
        config = fed_by(feed).add_sink("count", counter, {"timed"});
        files.push(feed);
    }
    const Report report = run(config);
    EXPECT_EQ(report.lost.at("capture_unfinished"), 1);
    EXPECT_EQ(report.lost.at("record_cut"), 1);
    EXPECT_THAT(report.warnings, testing::Contains(HasSubstr("aging.compact.novelty")));
    EXPECT_THAT([&] { run(config); }, ThrowsMessage<StartError>(HasSubstr("npu: its feed has had a source before")));
}

TEST_F(Feeding, BadMetadataFailsTheRunByName) {
    files.metadata["host/info.json"] = files.metadata["device_0/info.json.0"] = "{";
    CaptureFeed feed;
    files.push(feed);
    const Report report = run(fed_by(feed).add_sink("count", counter, {"timed"}));
    EXPECT_THAT(report.errors, ElementsAre(HasSubstr("npu: host/info.json")));
    EXPECT_EQ(feed.push(soc_log, {}), Pushed::closed);
}

TEST(Feed, ThatGetsNothingEndsWithoutError) {
    const TempDir dir;
    CaptureFeed feed;
    feed.advance(std::chrono::system_clock::now());
    Pipeline pipeline{with_tables(fed_by(feed), dir.path())};
    pipeline.start();
    pipeline.flush();
    feed.close();
    const Report report = pipeline.wait();
    EXPECT_THAT(report.errors, IsEmpty());
    EXPECT_EQ(report.tasks, 0);
}

TEST(Feed, RefusesACallThatBreaksItsRules) {
    const auto refused = [](const char* why) { return ThrowsMessage<std::invalid_argument>(HasSubstr(why)); };
    CaptureFeed feed{10};
    const auto push = [&](const std::string& name, std::string_view text = "x") {
        return [=, &feed] { return feed.push(name, bytes_of(text)); };
    };
    const auto describe = [&](const std::string& path, const std::string& text = "") {
        return [=, &feed] { feed.push_metadata(path, text); };
    };
    EXPECT_THAT([] { const CaptureFeed empty{0}; }, refused("capacity"));
    EXPECT_THAT(describe("info.json"), refused("directly in host/"));
    EXPECT_THAT(describe("host/info.json", std::string((4 << 20) + 1, ' ')), refused("larger than"));
    describe("host/info.json")();
    EXPECT_THAT(push(soc_log), refused("the metadata files of device_0/ must come first"));
    EXPECT_THAT(push("stars_soc"), refused("is named like"));
    EXPECT_THAT(push("host/data/aging.api_event.data.slice_0"), refused("without '.slice_<k>'"));
    EXPECT_THAT(push("host/data/aging.api_event.data", "eleven byte"), refused("capacity of 10"));
    EXPECT_EQ(push("host/data/aging.api_event.data")(), Pushed::taken);
    EXPECT_THAT(describe("host/sample.json"), refused("must come before"));

    for (int i = 0; i < 1024; ++i) push("host/data/" + std::to_string(i))();
    EXPECT_THAT(push("host/data/more"), refused("at most 1024 channels"));
    for (int i = 1; i < 1024; ++i) describe("host/end_info." + std::to_string(i))();
    EXPECT_THAT(describe("host/end_info"), refused("at most 1024 metadata files"));
}

}  // namespace
}  // namespace npupipe::test
