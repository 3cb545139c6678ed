// sim_app: an application for `npupipe record` to profile, where there is no NPU.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <optional>
#include <thread>

#include "runtime.hpp"
#include "sim/truth_table.hpp"

namespace npupipe::test {
namespace {

struct Plan {
    sim::Scenario scenario{.tasks = 1000, .streams = 1, .only_kernels = true};
    hal::Behaviour driver;
    SimulatedRuntime::Quirks quirks;
    std::string truth;
    std::int64_t resets = 0;
    std::int64_t forks = 0;
    bool exits_on_thread = false;
    bool lingers = false;
};

struct Flag {
    std::string_view name;
    std::string_view help;
    std::function<void(const std::string&)> set;
    bool has_value = true;
};

template <class Field>
Flag flag(std::string_view name, Field& field, std::string_view help) {
    const auto set = [&field](const std::string& text) {
        if constexpr (std::is_same_v<Field, bool>) {
            field = !field;
        } else if constexpr (std::is_same_v<Field, std::string>) {
            field = text;
        } else {
            field = static_cast<Field>(std::stod(text));
        }
    };
    return {name, help, set, !std::is_same_v<Field, bool>};
}

std::vector<Flag> flags_of(Plan& plan) {
    sim::Scenario& work = plan.scenario;
    hal::Behaviour& driver = plan.driver;
    return {
        flag("--tasks", work.tasks, "How many; 0 runs until a signal. All are kernels, unless a flag adds others"),
        flag("--seed", work.seed, "For durations and chances"),
        flag("--chip", work.chip, "910B, 310B or 950"),
        flag("--device", work.first_device, "The first device to use, up to 15"),
        flag("--devices", work.devices, "How many to use"),
        flag("--truth", plan.truth, "A file to list the tasks in, as task_time.csv does"),
        flag("--all-tasks", work.only_kernels, "Also run copies, and the tasks that start and stop profiling"),
        flag("--streams", work.streams, "With several, there are events too"),
        flag("--graphs", work.graphs.kinds, "captured, engine, or both with | in between"),
        flag("--replays", work.graphs.replays, "Of each graph"),
        flag("--stream-reuse", work.stream_reuse, "The chance that streams are made anew after a step"),
        flag("--first-task-id", work.first_task_id, "A high one makes ids wrap soon"),
        flag("--plain-ids", work.expanded_ids, "Log the older encoding of ids"),
        flag("--direct", work.direct_launches, "The chance that a kernel has no operator around it"),
        flag("--failed", work.failed_launches, "The chance that a launch fails"),
        flag("--ffts", work.ffts_plus, "Run FFTS+ tasks"),
        flag("--xpu", work.xpu, "Run XPU tasks"),
        flag("--extras", work.extras, "Such as communication|steps"),
        flag("--slowdown", work.slowdown.percent, "How many percent longer kernels take, from -90"),
        flag("--resets", plan.resets, "Reset the devices so often, and each time run the tasks again"),
        flag("--forks", plan.forks, "First fork so many children, each of which runs the tasks on the next device"),
        flag("--exit-on-thread", plan.exits_on_thread, "Call exit from another thread, with the devices still set"),
        flag("--linger", plan.lingers, "After the last task, keep the devices until a signal"),
        flag("--host-ns", plan.quirks.stamps_ns, "Stamp host records in ns"),
        flag("--hide-names", plan.quirks.hides_names, "As if names were registered before the tool was loaded"),
        flag("--hide-encoding", plan.quirks.hides_encoding, "Never report that ids are expanded"),
        flag("--tracks-late", plan.quirks.tracks_late_ms, "Report host records so many ms late"),
        flag("--log-late", plan.quirks.log_late_ms, "Hand the devices' records over so many ms late"),
        flag("--drop", work.faults.drop, "The chance that a record of the device's log is lost"),
        flag("--drift", work.clock.drift_ppm, "Of the devices' counters, in ppm"),
        flag("--slow-counter", driver.has_slow_counter, "Reading one takes 2 to 200 us"),
        flag("--fail-info", driver.failing_info, "The item of halGetDeviceInfo that fails: 13, 24 or 25"),
        flag("--cut-reads", driver.cuts_reads, "Reads end at any byte"),
        flag("--hold", driver.holds_data, "Hold data back until a flush"),
        flag("--no-flush", driver.cannot_flush, "Flushing is not supported"),
        flag("--no-log", driver.logs_nothing, "The channels start, but stay empty"),
        flag("--flush-ms", driver.flush_ms, "How long a flush takes. Past 20000 it times out"),
        flag("--flush-timeouts", driver.flush_timeouts, "With --hold, so many flushes time out at once"),
        flag("--overruns", driver.overruns, "So often, the log cannot be read until its ring has overflowed"),
        flag("--start-error", driver.start_error, "What prof_drv_start returns: 30, -10 or 115"),
        flag("--start-failures", driver.start_failures, "How often; by default always"),
        flag("--poll-error", driver.poll_error, "What one poll and one read return: -4, -5 or -1"),
    };
}

/// Nothing if it has printed its help.
std::optional<Plan> read_plan(const std::vector<std::string>& words) {
    Plan plan;
    plan.scenario.faults.channels = "soc_log";
    const std::vector<Flag> flags = flags_of(plan);
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "--help") {
            fmt::print(
                "Launches tasks in real time, through simulated libprofapi.so and libascend_hal.so.\n"
                "They behave as CANN 9.1 does. Set SIM_CANN to 9.0, 8.5 or old for another release.\n\n");
            for (const Flag& each : flags)
                fmt::print("  {:<16} {:<6} {}\n", each.name, each.has_value ? "VALUE" : "", each.help);
            return std::nullopt;
        }
        const auto known =
            std::find_if(flags.begin(), flags.end(), [&](const Flag& each) { return each.name == words[i]; });
        if (known == flags.end() || (known->has_value && ++i == words.size())) {
            throw std::invalid_argument(
                (known == flags.end() ? words[i] + " is no flag" : words.back() + " needs a value") + "; see --help");
        }
        known->set(words[i]);
    }
    if (const std::string problem = check_scenario(plan.scenario); !problem.empty())
        throw std::invalid_argument(problem);
    return plan;
}

struct TruthFile final : sim::TruthSink {
    explicit TruthFile(const std::string& path) : table{std::filesystem::absolute(path)} {}
    void on_task(const sim::TrueTask& task) override {
        if (!task.is_xpu) table.add(task);
    }

    sim::TruthTable table;
};

void work(const Plan& plan) {
    SimulatedRuntime& runtime = SimulatedRuntime::get();
    runtime.prepare(plan.scenario, plan.driver, plan.quirks);
    std::optional<TruthFile> truth;
    if (!plan.truth.empty()) truth.emplace(plan.truth);
    for (std::int64_t run = 0; run <= plan.resets; ++run) {
        if (run > 0) runtime.set_devices(false);
        runtime.set_devices(true);
        runtime.run(truth ? &*truth : nullptr);
    }
    if (truth) truth->table.finish();
    while (plan.lingers && !runtime.is_stopping) std::this_thread::sleep_for(std::chrono::milliseconds{10});
    if (plan.exits_on_thread)
        std::thread{[] { std::exit(0); }}.join();  // NOLINT(concurrency-mt-unsafe): that is the test
    runtime.set_devices(false);
}

int run(Plan plan) {
    SimulatedRuntime::get();
    for (const int number : {SIGINT, SIGTERM})
        std::signal(number, [](int) { SimulatedRuntime::get().is_stopping = true; });
    for (std::int64_t child = 1; child <= plan.forks; ++child) {
        if (::fork() != 0) continue;
        plan.scenario.first_device += static_cast<std::uint32_t>(child * plan.scenario.devices);
        if (!plan.truth.empty()) plan.truth += std::to_string(child);
        break;
    }
    work(plan);
    int worst = 0;
    for (int status = 0; ::wait(&status) > 0;) worst |= status;
    return worst == 0 ? 0 : 1;
}

}  // namespace
}  // namespace npupipe::test

int main(int argc, char** argv) try {
    const auto plan = npupipe::test::read_plan({argv + 1, argv + argc});
    return plan ? npupipe::test::run(*plan) : 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "sim_app: {}\n", error.what());
    return 2;
}
