#include "sim/pypto/output_folder.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <stdexcept>
#include <utility>

#include "sim/pypto/launches.hpp"
#include "wire/capture_files.hpp"

namespace npupipe::sim {
namespace {

namespace fs = std::filesystem;

std::string_view type_name(std::int32_t type) {
    return type == wire::core_type::cube ? "AIC" : type == wire::core_type::vector ? "AIV" : "AI-CPU";
}

std::string& next_in(std::string& list) { return list.empty() ? list : list += ','; }

void write_whole(const fs::path& path, std::string_view text) {
    wire::OutputFile file{path};
    file.write(text);
    file.close();
}

/// The lanes of a JSON file, each by its place in the file.
class JsonLanes {
public:
    struct Lane {
        std::string heading;
        std::string tasks;
        std::size_t count = 0;
    };

    Lane& operator[](std::size_t place) { return lanes_[place]; }

    void write(const fs::path& path) const {
        wire::OutputFile file{path};
        std::string_view lead = "[";
        for (const auto& [place, lane] : lanes_) {
            file.write(fmt::format("{}\n{{{},\"tasks\":[{}]}}", std::exchange(lead, ","), lane.heading, lane.tasks));
        }
        file.write("\n]\n");
        file.close();
    }

private:
    std::map<std::size_t, Lane> lanes_;
};

/// Batches each core's entries of one kind into the records of aicpu.data.
template <class Entry>
class Reports {
public:
    Reports(std::string& file, unsigned content) : file_{file}, content_{content} {}

    void add(const CoreLaunch& launch, const LeafRun& run, const Entry& entry) {
        wire::CoreReport& report = open_[run.core];
        report.origin = static_cast<std::uint16_t>(run.core | static_cast<unsigned>(launch.core_type(run.core)) << 7U |
                                                   content_ << 10U);
        std::memcpy(&report.entries[report.count++ * sizeof entry], &entry, sizeof entry);
        if (report.count == report.entries.size() / sizeof entry)
            send(report, content_ == wire::CoreReport::counters ? run.end : 0);
    }

    void end_round() {
        for (auto& [core, report] : open_) {
            if (report.count > 0) send(report, 0);
        }
    }

private:
    void send(wire::CoreReport& report, std::uint64_t time) {
        const auto length =
            static_cast<std::uint32_t>(wire::CoreReport::own_header_bytes + report.count * sizeof(Entry));
        report.header = {wire::host_magic, wire::CoreReport::level, wire::CoreReport::type, 0, length, time};
        report.magic = wire::CoreReport::pypto_magic;
        file_.append(reinterpret_cast<const char*>(&report), sizeof report);
        report = {};
    }

    std::string& file_;
    unsigned content_;
    std::map<std::uint32_t, wire::CoreReport> open_;
};

class Folder {
public:
    Folder(fs::path path, const CoreScenario& scenario)
        : path_{std::move(path)}, scenario_{scenario}, launches_{scenario} {}

    void write() {
        // Each launch appends its graph, without the header.
        const std::string graph = spell_topology(launches_.graph());
        wire::OutputFile topology{path_ / "dyn_topo.txt"};
        while (launches_.has_more()) {
            const CoreLaunch launch = launches_.next();
            topology.write(std::string_view{graph}.substr(launch.number == 0 ? 0 : graph.find('\n') + 1));
            for (const LeafRun& run : launch.runs) add_task(launch, run);
            if (launch.number < wire::core_buffer::max_rounds) add_stages(launch);
            if (!scenario_.pmu.empty()) add_reports(launch);
            add_truth(launch);
        }
        topology.close();
        tasks_.write(path_ / "tilefwk_L1_prof_data.json");
        if (!reports_.empty()) write_whole(path_ / "aicpu.data.0.slice_0", reports_);
        write_whole(path_ / "truth.csv", truth_);
    }

private:
    void add_task(const CoreLaunch& launch, const LeafRun& run) {
        JsonLanes::Lane& lane = tasks_[run.core];
        if (lane.count++ >= wire::core_buffer::max_entries) return;
        // PyPTO clears the type in the AI CPU's buffer to that of a vector core, and never fills it in.
        const bool is_cube = launch.core_type(run.core) == wire::core_type::cube;
        lane.heading = fmt::format(R"("blockIdx":{},"coreType":"{}")", run.core, is_cube ? "AIC" : "AIV");
        std::string syncs;
        for (std::size_t i = 0; i < run.waits.size(); ++i) {
            next_in(syncs) += fmt::format(
                R"({{"idx":{0},"time":{1},"type":"CV_SYNC_WAIT"}},{{"idx":{0},"time":{2},"type":"CV_SYNC_SET"}})", i,
                run.waits[i], run.sets[i]);
        }
        const LeafTask& task = launches_.graph()[run.task];
        next_in(lane.tasks) += fmt::format(
            "\n"
            R"({{"execEnd":{},"execStart":{},"leafIndex":{},"seqNo":{},{}"taskId":{}}})",
            run.end, run.start, task.leaf, task.device_task, syncs.empty() ? "" : R"("syncEvents":[)" + syncs + "],",
            task.task_id);
    }

    void add_stages(const CoreLaunch& launch) {
        const auto add = [&](std::size_t place, std::size_t block, std::string_view type,
                             const std::vector<Stamp>& stamps, std::span<const std::string_view> names) {
            JsonLanes::Lane& lane = stages_[place];
            lane.heading =
                fmt::format(R"("blockIdx":{},"coreType":"{}","freq":{})", block, type, scenario_.arch->ticks_per_us);
            for (const Stamp& stamp : stamps) {
                const bool is_bare = stamp.device_task == wire::CoreStamp::no_device_task ||
                                     names[stamp.stage] == wire::thread_stage_names[wire::thread_stage::send_first];
                next_in(lane.tasks) += fmt::format(
                    "\n"
                    R"({{"end":{},"name":"{}_{}{}"}})",
                    stamp.time, names[stamp.stage], launch.number,
                    is_bare ? "" : fmt::format("({})", stamp.device_task));
            }
        };
        for (std::size_t thread = 0; thread < launch.thread_stamps.size(); ++thread) {
            add(thread, thread, thread == 0 ? "AICPU-CTRL" : "AICPU-SCHED", launch.thread_stamps[thread],
                wire::thread_stage_names);
        }
        for (std::uint32_t core = 0; core < launch.core_stamps.size(); ++core) {
            add(wire::ThreadStages::threads + core, core + 1,
                fmt::format("SCHED{}-{}", launch.scheduler_of(core), type_name(launch.core_type(core))),
                launch.core_stamps[core], wire::core_stage_names);
        }
        for (std::size_t spare = launch.thread_stamps.size(); spare < wire::ThreadStages::threads; ++spare)
            add(spare, spare, "AICPU", {}, {});

        // A file holds 50 rounds, and is named after its first.
        constexpr std::uint32_t rounds_in_file = 50;
        if ((launch.number + 1) % rounds_in_file != 0 && launches_.has_more()) return;
        const auto first = launch.number / rounds_in_file * rounds_in_file;
        std::exchange(stages_, {}).write(path_ / fmt::format("machine_trace_perf_data_{}.json", first));
    }

    void add_reports(const CoreLaunch& launch) {
        Reports<wire::CoreCounters> counters{reports_, wire::CoreReport::counters};
        Reports<wire::CoreTimes> times{reports_, wire::CoreReport::times};
        for (const LeafRun& run : launch.runs) {
            if (run.core == launches_.ai_cpu()) continue;
            const LeafTask& task = launches_.graph()[run.task];
            counters.add(launch, run, {task.device_task, task.task_id, run.cycles, run.counters});
            times.add(launch, run,
                      {static_cast<std::uint16_t>(task.device_task), static_cast<std::int16_t>(task.leaf), task.task_id,
                       run.start, run.end});
        }
        counters.end_round();
        times.end_round();
    }

    void add_truth(const CoreLaunch& launch) {
        std::int64_t first = INT64_MAX;
        for (const LeafRun& run : launch.runs) first = std::min(first, run.start);
        const auto us = [&](std::int64_t ticks) {
            const std::int64_t ns = ticks * (1000 / scenario_.arch->ticks_per_us);
            return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
        };
        for (const LeafRun& run : launch.runs) {
            const LeafTask& task = launches_.graph()[run.task];
            const std::int64_t idle_from = std::max(run.core_free, first);
            const std::int64_t could_start = std::max(run.ready, idle_from);
            truth_ +=
                fmt::format("{},{},{},{},{},{},{},{},{},{}\n", launch.number, task.device_task, task.task_id, run.core,
                            type_name(launch.core_type(run.core)), us(run.start), us(run.end - run.start),
                            us(run.start - could_start), us(could_start - idle_from), run.cycles);
        }
    }

    fs::path path_;
    const CoreScenario& scenario_;
    Launches launches_;
    JsonLanes tasks_;
    JsonLanes stages_;
    std::string reports_;
    std::string truth_ =
        "Round,Device Task,Task ID,Core,Type,Start(us),Duration(us),Schedule Wait(us),Predecessor "
        "Wait(us),total_cycles\n";
};

}  // namespace

void write_pypto_folder(const fs::path& folder, const CoreScenario& scenario) {
    for (const char* name : {"tilefwk_L1_prof_data.json", "dyn_topo.txt", "aicpu.data.0.slice_0", "truth.csv"}) {
        std::error_code unreachable;  // writing will say so
        if (!fs::exists(folder / name, unreachable)) continue;
        throw std::runtime_error(fmt::format("{} exists already; write to another folder", (folder / name).string()));
    }
    Folder{folder, scenario}.write();
}

}  // namespace npupipe::sim
