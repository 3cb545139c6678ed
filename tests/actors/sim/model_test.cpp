// The runtime and the device as the simulator models them, judged by the bytes that it delivers.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "actors/sim/recording.hpp"
#include "sim/names.hpp"
#include "sim/random.hpp"
#include "sim/ring.hpp"
#include "wire/task_key.hpp"

namespace npupipe::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using wire::Feed;
using wire::TaskTrack;

constexpr std::uint64_t flip_task = 98;
constexpr wire::Channel aging_tracks{Feed::task_track, true};

TEST(SubmissionRing, NumbersTasksAcrossItsEnd) {
    SubmissionRing ring{8};
    std::vector<std::tuple<unsigned, unsigned, unsigned>> slots;
    for (const unsigned entries : {3, 3, 3, 1}) {
        const auto slot = ring.allocate(entries).value();
        ring.commit(slot);
        ring.recycle(slot);
        slots.emplace_back(slot.position, slot.flip, slot.serial);
    }
    EXPECT_THAT(slots, ElementsAre(std::tuple{0, 0, 0}, std::tuple{3, 0, 3}, std::tuple{6, 0, 6}, std::tuple{1, 1, 9}));
}

TEST(SubmissionRing, KeepsOneEntryFreeAndReusesARolledBackSlot) {
    SubmissionRing ring{8};
    ring.commit(ring.allocate(5).value());
    EXPECT_FALSE(ring.allocate(3));
    ring.roll_back(ring.allocate(2).value());
    EXPECT_EQ(ring.allocate(1).value().serial, 5);
    EXPECT_THROW(ring.allocate(6), std::invalid_argument);
}

TEST(SubmissionRing, WakesTheRecyclerEvery64Allocations) {
    SubmissionRing ring{2048};
    ring.roll_back(ring.allocate(1).value());
    for (int count = 1; count <= 200; ++count) EXPECT_EQ(ring.commit(ring.allocate(2).value()), count % 64 == 0);
}

TEST(Name, HashesAsTheVendorDoes) {
    EXPECT_EQ(Name{"Add"}.hash, 247669290252505U);
    EXPECT_EQ(Name{"MatMulV2"}.hash, 4727050148631528152U);
}

TEST(Scenario, ReadsBackItsDefaultsAndAChangedValue) {
    const std::vector declared = scenario_options();
    std::vector<npupipe_value> values;
    values.reserve(declared.size());
    for (const npupipe_option* option : declared) {
        values.push_back(option->name == std::string_view{"faults.drop"} ? npupipe_value{0, 0.25, ""} : option->preset);
    }
    const Scenario scenario = read_scenario(Options{declared, values.data()});
    EXPECT_EQ(scenario.tasks, 10'000);
    EXPECT_EQ(scenario.chip, "910B");
    EXPECT_EQ(scenario.faults.drop, 0.25);
    EXPECT_EQ(check_scenario(scenario), "");
}

TEST(Scenario, SaysWhatIsWrong) {
    EXPECT_THAT(check_scenario({.tasks = 5, .devices = 3}), HasSubstr("at least 6"));
    EXPECT_THAT(check_scenario({.chip = "910"}), HasSubstr("910B|310B|950"));
    EXPECT_THAT(check_scenario({.streams = 0}), HasSubstr("from 1 to 16"));
    EXPECT_THAT(check_scenario({.chip = "310B", .threads = 2, .queue_depth = 64, .graphs = {"engine", 4096}}),
                HasSubstr("310B has 480"));
    EXPECT_THROW(Recording{Scenario{.tasks = 1}}, std::invalid_argument);
}

Scenario random_scenario(std::int64_t seed) {
    Random random{seed, Random::Purpose::workload};
    const auto upto = [&](std::uint64_t most) { return static_cast<std::int64_t>(1 + random.below(most)); };
    const auto coin = [&] { return random.chance(0.5); };
    return {.tasks = 5 + upto(coin() ? 60 : 5000),
            .seed = seed,
            .chip = std::array{"910B", "310B", "950"}.at(seed % 3),
            .level = upto(2) - 1,
            .devices = upto(3),
            .threads = upto(2),
            .streams = upto(3),
            .layers = upto(12),
            .queue_depth = coin() ? 64 : 2048,
            .first_task_id = coin() ? 0 : 65535 - upto(100),
            .expanded_ids = coin(),
            .runtime_spans = coin(),
            .ffts_plus = coin(),
            .xpu = coin(),
            .direct_launches = coin() ? 0.2 : 0,
            .failed_launches = coin() ? 0.1 : 0,
            .aborts = coin() ? 0.2 : 0,
            .stream_reuse = coin() ? 0.5 : 0,
            .graphs = {coin() ? "captured|engine" : "", 3 + upto(80), upto(4)},
            .clock = {coin(), std::chrono::microseconds{upto(2001) - 1001}}};
}

std::int64_t number_after(const std::string& text, std::string_view key) {
    return std::stoll(text.substr(text.find_first_of("0123456789", text.find(key) + key.size())));
}

/// The conversion that a reader applies to a device's ticks, from the metadata alone.
auto device_time(const Recording& run, const std::string& device) {
    const auto file = [&](const std::string& name) {
        return run.metadata.at("device_" + device + '/' + name + '.' + device);
    };
    const auto hz = [info = file("info.json")](const std::string& key) -> std::int64_t {
        std::string digits = info.substr(info.find(key) + key.size() + 2);
        if (digits.front() == '"') return 1'000'000'000;
        return std::stoll(digits.erase(digits.find('.'), 1));
    };
    const std::int64_t origin =
        number_after(file("host_start.log"), "clock_monotonic_raw") +
        number_after(file("host_start.log"), "cntvct_diff") * 1'000'000'000 / hz("\"Frequency\"") +
        number_after(file("start_info"), "collectionTimeBegin") * 1000 -
        number_after(file("start_info"), "clockMonotonicRaw");
    return [origin, anchor = number_after(file("dev_start.log"), "cntvct"),
            rate = hz("hwts_frequency\"")](std::uint64_t ticks) {
        return origin + (static_cast<std::int64_t>(ticks) - anchor) * 1'000'000'000 / rate;
    };
}

/// Task id, start and end.
using Interval = std::tuple<std::uint32_t, std::int64_t, std::int64_t>;

/// Pairs a device's log, and checks on the way that its counter rolls and that each stream runs one task at a time.
std::set<Interval> logged_tasks(const Recording& run, const Scenario& scenario, std::uint32_t device) {
    const bool v6 = scenario.chip == "950";
    const auto id_mode =
        run.data.contains({Feed::expand_stream_spec}) ? wire::IdEncoding::expanded : wire::IdEncoding::plain;
    const auto unix_ns = device_time(run, std::to_string(device));
    const auto log = run.records<wire::SocLog>({Feed::soc_log, false, device}, v6 ? 32 : 64);
    std::map<std::uint32_t, Interval> running;
    std::set<Interval> tasks;
    for (std::size_t i = 0; i < log.size(); ++i) {
        const wire::SocLog& record = log[i];
        EXPECT_EQ(record.header.sequence(), (log.front().header.sequence() + i) % 16);
        const wire::TaskKey key = wire::task_key(record.header, v6 ? wire::IdEncoding::process_wide : id_mode);
        const std::uint32_t lane = v6 ? key.id : key.stream;
        const std::int64_t time = unix_ns(record.time);
        if (record.header.function() == wire::function::task_begin) {
            EXPECT_TRUE(running.try_emplace(lane, key.id, time, 0).second);
            continue;
        }
        auto& [id, start, end] = running.at(lane);
        EXPECT_EQ(id, key.id);
        if (record.header.function() == wire::function::task_end) {
            tasks.emplace(id, start, end == 0 ? time : end);
            running.erase(lane);
        } else if (record.context == 0) {
            (record.header.function() == wire::function::subtask_begin ? start : end) = time;
        }
    }
    EXPECT_TRUE(running.empty());
    return tasks;
}

TEST(Simulator, RunsExactlyTheTasksAskedForAndLogsWhatTheTruthSays) {
    for (std::int64_t seed = 0; seed < 90; ++seed) {
        SCOPED_TRACE(seed);
        const Scenario scenario = random_scenario(seed);
        const Recording run{scenario};
        std::vector<std::set<Interval>> expected(scenario.devices);
        std::int64_t rows = 0;
        std::int64_t latest_start = 0;
        for (const TrueTask& task : run.truth) {
            EXPECT_FALSE(task.touched);
            if (task.is_xpu) continue;
            ++rows;
            EXPECT_GE(task.start_ns, std::exchange(latest_start, task.start_ns));
            EXPECT_GT(task.start_ns - scenario.clock.offset.count(), task.launch_ns);
            expected.at(task.device).emplace(task.task_id, task.start_ns, task.end_ns);
        }
        EXPECT_EQ(rows, scenario.tasks);
        for (std::uint32_t device = 0; device < expected.size(); ++device) {
            EXPECT_TRUE(logged_tasks(run, scenario, device) == expected[device]);
        }
    }
}

TEST(Simulator, GivesTheSameBytesForTheSameSeed) {
    const Recording run{{.tasks = 500, .seed = 7, .faults = {.corrupt = 0.01}}};
    EXPECT_TRUE(run.data == Recording({.tasks = 500, .seed = 7, .faults = {.corrupt = 0.01}}).data);
    EXPECT_FALSE(run.data == Recording({.tasks = 500, .seed = 8, .faults = {.corrupt = 0.01}}).data);
}

TEST(Simulator, DeliversEveryDeviceRecordBeforeTheTicksItReportsAndEndsSoonWhenToldTo) {
    Recording run;
    Simulator simulator{{.tasks = 0, .clock = {.drift_ppm = -50}}, run, &run};
    std::size_t seen = 0;
    for (int slice = 0; slice < 30; ++slice) {
        const std::uint64_t promised = simulator.device_ticks(0);
        ASSERT_TRUE(simulator.advance());
        const auto log = run.records<wire::SocLog>({Feed::soc_log}, 64);
        for (; seen < log.size(); ++seen) EXPECT_GE(log[seen].time, promised);
    }
    EXPECT_FALSE(run.metadata.contains("host/end_info"));
    simulator.wind_down();
    while (simulator.advance()) ASSERT_LT(simulator.elapsed(), 36ms);
    EXPECT_TRUE(run.metadata.contains("host/end_info"));
    EXPECT_EQ(run.truth.size(), simulator.tasks_done());
    EXPECT_EQ(run.truth.back().kernel_type, "PROFILING_DISABLE");
}

TEST(Simulator, DriftChangesTheTicksAndNotTheTruth) {
    const Recording steady{{.tasks = 5000}};
    const Recording fast{{.tasks = 5000, .clock = {.drift_ppm = 50}}};
    EXPECT_TRUE(steady.truth == fast.truth);
    const auto last_ticks = [](const Recording& run) {
        const auto anchor = number_after(run.metadata.at("device_0/dev_start.log.0"), "cntvct");
        return static_cast<double>(run.records<wire::SocLog>({Feed::soc_log}, 64).back().time - anchor);
    };
    EXPECT_NEAR(last_ticks(fast) / last_ticks(steady), 1.00005, 1e-6);
}

TEST(Simulator, FlipsAfterId65534AndWhenAStreamIsDestroyed) {
    const Recording run{{.tasks = 6, .streams = 1, .first_task_id = 65533}};
    std::vector<std::pair<std::uint32_t, bool>> ids;
    for (const TaskTrack& track : run.records<TaskTrack>(aging_tracks)) {
        if (track.stream == 1) ids.emplace_back(track.id, track.task_type == flip_task);
    }
    EXPECT_EQ(
        ids,
        (decltype(ids){
            {65533, false}, {65534, false}, {0x10000, true}, {0x10001, false}, {0x10002, false}, {0xFFFFFFFF, true}}));

    const auto flips = run.records<wire::TsTrack>({Feed::ts_track});
    ASSERT_EQ(flips.size(), 2);
    EXPECT_EQ(std::tuple(flips[0].stream, flips[0].flip_number, flips[0].task_id), std::tuple(1, 1, 0));
    EXPECT_EQ(std::tuple(flips[1].stream, flips[1].flip_number, flips[1].task_id), std::tuple(1, 0xFFFF, 0xFFFF));
    const std::int64_t flipped = device_time(run, "0")(flips[0].time);
    EXPECT_LT(run.truth.at(2).end_ns, flipped);
    EXPECT_GT(run.truth.at(3).start_ns, flipped);

    EXPECT_FALSE(Recording({.tasks = 6, .chip = "310B", .first_task_id = 65533}).data.contains({Feed::ts_track}));
}

TEST(Simulator, NamesKernelsByChipAndLevel) {
    struct Case {
        Scenario scenario;
        std::uint32_t track_bytes;
        std::string_view attention;  ///< the type of the layer's fifth kernel
    };
    for (Case c : std::vector<Case>{{{}, 24, "MIX_AIC"},
                                    {{.level = 0}, 24, "KERNEL_MIX_AIC"},
                                    {{.chip = "310B"}, 16, "AI_CORE"},
                                    {{.chip = "310B", .direct_launches = 1}, 16, "KERNEL_AICORE"},
                                    {{.chip = "950", .direct_launches = 1}, 40, "MIX_AIC"}}) {
        c.scenario.tasks = 20;
        c.scenario.streams = 1;
        const Recording run{c.scenario};
        EXPECT_EQ(run.records<TaskTrack>(aging_tracks).front().header.payload_bytes, c.track_bytes);
        EXPECT_EQ(run.truth.at(6).kernel_type, c.attention);
        EXPECT_EQ(run.truth.at(6).kernel_name.empty(), c.track_bytes == 16);
    }
}

TEST(Simulator, AFullQueueStretchesTheCallAndAnAbortReplacesTheStreams) {
    const auto longest_launch = [](const Recording& run) {
        std::uint64_t ticks = 0;
        for (const wire::Api& span : run.records<wire::Api>({Feed::api, true})) {
            if (span.level == wire::level::node) ticks = std::max(ticks, span.end - span.begin);
        }
        return ticks * 10ns;
    };
    EXPECT_LT(longest_launch(Recording{{.tasks = 1000, .layers = 40}}), 10us);
    EXPECT_GT(longest_launch(Recording{{.tasks = 1000, .layers = 40, .queue_depth = 64}}), 40us);

    const Recording aborted{{.tasks = 1000, .streams = 1, .layers = 100, .queue_depth = 64, .aborts = 1}};
    EXPECT_GT(aborted.records<wire::TsTrack>({Feed::ts_track}).size(), 2);
}

TEST(Simulator, AFailedLaunchLeavesATrackAndIsRepeated) {
    const Recording run{{.tasks = 500, .streams = 1, .failed_launches = 0.2}};
    std::set<std::uint32_t> ran;
    for (const TrueTask& task : run.truth) ran.insert(task.task_id);
    const auto tracks = run.records<TaskTrack>(aging_tracks);
    int failed = 0;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        if (tracks[i].task_type == flip_task || ran.contains(tracks[i].id)) continue;
        ++failed;
        EXPECT_EQ(tracks.at(i + 1).id, tracks[i].id + 1);
        EXPECT_EQ(tracks.at(i + 1).kernel_name, tracks[i].kernel_name);
    }
    EXPECT_NEAR(failed, 470 * 0.2 / 0.8, 40);
}

TEST(Simulator, ReportsAGraphOnceAndRunsItAtEveryReplay) {
    for (const std::string kind : {"captured", "engine"}) {
        const Recording run{{.tasks = 1500, .layers = 1, .queue_depth = 64, .graphs = {kind, 40, 3}}};
        std::map<std::uint32_t, std::size_t> rows_by_replay;
        for (const TrueTask& task : run.truth) {
            ++rows_by_replay[task.replay];
            // The tasks that execute an engine's model, and wait for it, are in it too.
            const bool is_in_model = task.replay > 0 || (kind == "engine" && task.model != no_model);
            EXPECT_EQ(task.model, is_in_model ? 0 : no_model) << "each graph reuses the first model id";
        }
        const std::size_t tracks = run.records<TaskTrack>({Feed::task_track}).size();
        EXPECT_GT(tracks, 5 * 40);
        EXPECT_EQ(rows_by_replay.at(1), tracks);
        EXPECT_EQ(rows_by_replay.rbegin()->first, 3);
        EXPECT_EQ(run.data.contains({Feed::capture_op_info}), kind == "captured");
        EXPECT_EQ(run.data.contains({Feed::node_basic_info}), kind == "engine");
    }
}

TEST(Simulator, ReportsXpuTasksOnTheHost) {
    const Recording run{{.tasks = 400, .devices = 2, .xpu = true}};
    std::vector<std::pair<unsigned, unsigned>> expected;
    for (const TrueTask& task : run.truth) {
        if (task.is_xpu) expected.emplace_back(0x1000 + task.device, task.task_id);
    }
    decltype(expected) reported;
    for (const auto& record : run.records<wire::XpuRun>({Feed::xpu_run}))
        reported.emplace_back(record.device, record.id);
    EXPECT_GT(expected.size(), 10);
    EXPECT_EQ(reported, expected);
    EXPECT_EQ(run.records<TaskTrack>({Feed::task_track}).size(), expected.size());
}

}  // namespace
}  // namespace npupipe::sim
