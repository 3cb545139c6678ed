#include "pypto/folder_reader.hpp"

#include <fmt/core.h>

#include "capture/slice_survey.hpp"
#include "pypto/trace_reader.hpp"

namespace npupipe::actors {

PyptoReader::PyptoReader(const std::filesystem::path& path, const Choices& choices, core::Outlet& outlet)
    : outlet_{outlet}, devices_{list_pypto_files(path)}, chosen_arch_{choices.arch}, cube_cores_{choices.cube_cores} {
    const PyptoFiles& first = devices_.front();
    const std::string topology = choices.topology.empty() ? first.topology.string() : choices.topology;
    if (!first.swimlane.empty()) {
        swimlane_ = read_swimlane_records(first, topology, outlet.names(), outlet.account());
    } else if (!first.tasks.empty() || !first.reports.empty()) {
        topology_ = load_topology(topology, outlet.names(), outlet.account());
        has_older_topology_ = is_older_topology(topology) || first.topology.filename() == "topo.json";
    }
    arch_ = &arch_of(first);
}

bool PyptoReader::step() {
    if (writer_.write()) return true;
    outlet_.set_progress(next_, devices_.size());
    if (next_ == devices_.size()) return false;
    read(devices_[next_++]);
    return true;
}

const wire::CoreArch& PyptoReader::arch_of(const PyptoFiles& files) {
    const wire::CoreArch* stated = nullptr;
    std::string where = files.reports;
    if (swimlane_) {
        where = files.swimlane;
        stated = swimlane_->arch;
    } else if (files.chip != nullptr) {
        stated = wire::find_core_arch([&](const auto& each) { return each.family == files.chip->family; });
    } else if (!files.stages.empty()) {
        where = files.stages.front();
        std::ifstream file = open_input(where);
        stated = arch_of_stages(file);
    }
    if (stated == nullptr && !files.tasks.empty()) {
        where = files.tasks;
        std::ifstream file = open_input(where);
        stated = arch_of_tasks(file);
    }
    if (stated != nullptr && chosen_arch_ != nullptr && stated != chosen_arch_) {
        throw std::runtime_error(
            fmt::format("{} is of {}, not of {}; leave the architecture out", where, stated->name, chosen_arch_->name));
    }
    if (stated != nullptr) return *stated;
    if (chosen_arch_ != nullptr) return *chosen_arch_;
    // Under the older names there is no file of stage times to say it.
    if (has_older_topology_ && !files.tasks.empty()) {
        std::ifstream file = open_input(files.tasks);
        if (has_all_cores_of_910b(file)) return wire::dav_2201;
    }
    throw std::runtime_error(
        fmt::format("{} has times in ticks, and no file says how long a tick is. Give the architecture: --arch "
                    "DAV_2201 for an Ascend 910B or 910_93 (A2, A3), or --arch DAV_3510 for a 950 (A5)",
                    where));
}

void PyptoReader::send_swimlane() {
    std::vector<Round> rounds;
    if (swimlane_->round.runs.empty()) {
        outlet_.account().note(core::reason::no_core_tasks);
    } else {
        rounds.push_back(std::move(swimlane_->round));
    }
    writer_.begin({arch_, 0, 0, false, false}, swimlane_->topology, {});
    writer_.add(std::move(rounds), std::move(swimlane_->cores));
}

void PyptoReader::read(const PyptoFiles& files) {
    if (swimlane_) return send_swimlane();
    core::Account& account = outlet_.account();
    const CoreClock clock = files.anchor ? CoreClock{files.anchor->clock} : CoreClock{*arch_};
    CoreTrace trace;
    TraceReader reader{trace, clock, account};
    if (!files.tasks.empty()) {
        std::ifstream file = open_input(files.tasks);
        reader.read_tasks(file, files.tasks);
    }
    for (const std::filesystem::path& stages : files.stages) {
        std::ifstream file = open_input(stages);
        reader.read_stages(file, stages);
    }
    if (!files.reports.empty()) {
        std::uint64_t bytes_read = 0;
        SliceList list{files.reports, files.report_slices};
        find_copies(list);
        Slices slices{std::move(list), account, bytes_read};
        reader.read_reports(slices);
    }
    if (trace.runs.empty() && trace.stamps.empty()) account.note(core::reason::no_core_tasks);
    for (std::uint32_t index = 0; index < cube_cores_ * (1 + wire::vector_cores_per_cube); ++index) {
        trace.idle_cores.push_back({index, index < cube_cores_ ? NPUPIPE_CORE_AIC : NPUPIPE_CORE_AIV});
    }

    relabel_ai_cpu(trace);
    order_runs(trace, account);
    join_counters(trace, account);
    const CoreDevice device{arch_, files.device, files.anchor ? files.anchor->rated_mhz : 0, clock.is_anchored(),
                            !trace.readings.empty()};
    writer_.begin(device, topology_, std::move(trace.readings));
    writer_.add(cut_rounds(trace), std::move(trace.idle_cores));
}

}  // namespace npupipe::actors
