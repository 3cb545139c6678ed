// What a simulated run is like, and the options that set it. docs/simulator.md explains each of them.
#pragma once

#include <npupipe/options.hpp>

#include <chrono>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace npupipe::sim {

struct Scenario {
    struct Graphs {
        std::string kinds;  ///< "captured", "engine", or both with '|' in between
        std::int64_t kernels = 48;
        std::int64_t replays = 8;
        bool alike = false;
    };

    struct Clock {
        bool host_ticks = true;
        std::chrono::nanoseconds offset{};
        std::int64_t drift_ppm = 0;
        std::chrono::nanoseconds skew = std::chrono::seconds{10};
        std::int64_t host_offset_ns = 0;  ///< no option: how far this rank's host is ahead of true Unix time
        std::int64_t origin_ns = 0;  ///< no option: if set, the run starts at this time of the real monotonic clock
    };

    struct Gaps {
        std::string causes;  ///< with '|' in between
        std::chrono::nanoseconds length = std::chrono::milliseconds{1};
    };

    struct Torch {
        std::chrono::nanoseconds lead = std::chrono::microseconds{8};
        std::string records;  ///< with '|' in between
        bool real_names = false;

        bool has(std::string_view record) const { return Choices{records.c_str()}.contains(record); }
    };

    struct Slowdown {
        std::string op_type;  ///< empty for all
        std::int64_t percent = 0;
    };

    struct Serving {
        std::int64_t steps = 0;  ///< 0 for the usual workload
        double prefills = 0.15;
        bool graphs = true;
    };

    struct Trial {
        std::int64_t steps = 0;  ///< 0 for the usual workload
        std::chrono::nanoseconds host_work = std::chrono::microseconds{10};
        std::chrono::nanoseconds collective{};
        bool synchronises = true;
        std::string changes;  ///< with '|' in between
    };

    /// A size is 0 unless it was given.
    struct Parallel {
        std::int64_t pipeline = 0;
        std::int64_t tensor = 0;
        std::int64_t expert = 0;
        std::int64_t micro_batches = 4;

        bool is_set() const { return pipeline + tensor + expert > 0; }
    };

    /// The rates are chances for each record.
    struct Faults {
        static constexpr const char* all_channels = "api|task_track|details|xpu_run|soc_log|ts_track|pmu";

        std::string channels = all_channels;
        double drop = 0;
        double duplicate = 0;
        double late = 0;
        double corrupt = 0;
        double lost_flips = 0;
        double overflow = 0;  ///< for each task
        bool split_reads = false;
        bool no_dictionaries = false;
        std::int64_t kill_after = 0;
    };

    std::int64_t tasks = 10'000;  ///< 0 runs until stopped
    std::int64_t seed = 1;
    std::string chip = "910B";
    std::int64_t level = 1;
    std::string pmu;                   ///< empty for the chip's usual group
    std::string extras;                ///< with '|' in between
    std::string collectives = "host";  ///< what launches their tasks
    bool mc2 = false;
    std::int64_t devices = 1;
    std::int64_t threads = 1;  ///< for each device
    std::int64_t streams = 3;  ///< for each thread
    bool paced = false;        ///< for whoever calls Simulator::advance to honour
    std::int64_t layers = 8;
    std::int64_t queue_depth = 2048;
    std::int64_t first_task_id = 0;
    bool expanded_ids = true;
    bool runtime_spans = false;
    bool ffts_plus = false;
    bool xpu = false;
    double direct_launches = 0;
    double failed_launches = 0;
    double aborts = 0;
    double stream_reuse = 0;
    std::int64_t ranks = 0;  ///< 0 for one process that is no rank
    std::int64_t ranks_per_host = 1;
    Parallel parallel;
    std::int64_t slow_rank = -1;
    std::string slow_cause = "compute";
    std::int64_t slow_percent = 5;
    std::chrono::nanoseconds sampling_interval = std::chrono::milliseconds{2};
    Graphs graphs;
    Gaps gaps;
    Torch torch;
    Slowdown slowdown;
    Clock clock;
    Faults faults;
    Trial trial;
    Serving serving;

    std::int64_t rank = -1;  ///< no option: which of the job's this is

    // No options, but for the application behind the simulated driver.
    std::uint32_t first_device = 0;
    bool only_kernels = false;  ///< a layer has no copy, and no task starts or stops profiling

    std::vector<std::uint32_t> device_ids() const {
        std::vector<std::uint32_t> ids(devices);
        std::iota(ids.begin(), ids.end(), first_device);
        return ids;
    }

    /// 0 unless this rank is slow for that cause. A host or a stage slows all of its ranks.
    std::int64_t slowed_percent(std::string_view cause) const {
        if (rank < 0 || slow_rank < 0 || cause != slow_cause) return 0;
        const std::int64_t together = cause == "host"    ? ranks_per_host
                                      : cause == "stage" ? ranks / parallel.pipeline
                                                         : 1;
        return rank / together == slow_rank / together ? slow_percent : 0;
    }

    bool has(std::string_view extra) const { return Choices{extras.c_str()}.contains(extra); }
};

std::vector<const npupipe_option*> scenario_options();

Scenario read_scenario(const Options& options);

/// Empty if the scenario can run; otherwise what is wrong, and the fix.
std::string check_scenario(const Scenario& scenario);

}  // namespace npupipe::sim
