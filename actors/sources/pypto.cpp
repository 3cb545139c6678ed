#include "sources/pypto.hpp"

#include <fmt/core.h>

#include "capture/slices.hpp"
#include "pypto/pypto_files.hpp"
#include "pypto/round_writer.hpp"
#include "pypto/trace_reader.hpp"
#include "sources/core_options.hpp"

namespace npupipe::actors {
namespace {

constexpr Option path{"path", required<std::string_view>,
                      "PyPTO's output folder, a capture with its records, or a folder above exactly one"};
constexpr auto arch =
    Option{"arch", "auto", "By default what the files say, or else DAV_2201"}.among("auto|DAV_2201|DAV_3510");
constexpr Option topology{"topology", "", "A dyn_topo.txt, or none. By default the folder's own"};
constexpr auto cube_cores =
    Option{"cube_cores", 0,
           "How many cube cores were in use, each with two vector cores. By default as the stage times say, or else as "
           "far as cores ran tasks"}
        .between(0, max_core_index / 3);

class Pypto final : public core::Actor {
public:
    Pypto(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          devices_{list_pypto_files(options[path])},
          chosen_arch_{core_arch_named(options[arch])},
          cube_cores_{static_cast<std::uint32_t>(options[cube_cores])} {
        // So that a bad topology or architecture is refused before any output is touched.
        const PyptoFiles& first = devices_.front();
        const bool has_tasks = !first.tasks.empty() || !first.reports.empty();
        const std::string file = options[topology].empty() ? first.topology.string() : std::string{options[topology]};
        if (has_tasks) topology_ = load_topology(file, outlet.account());
        arch_ = &arch_of(first);
    }

    core::Work work() override {
        if (is_stopped_) return core::Work::done;
        if (writer_.write()) return core::Work::more;
        outlet_.set_progress(next_, devices_.size());
        if (next_ == devices_.size()) return core::Work::done;
        read(devices_[next_++]);
        return core::Work::more;
    }

    void on_stop() override {
        is_stopped_ = true;
        outlet_.cut_short();
    }

private:
    const wire::CoreArch& arch_of(const PyptoFiles& files) {
        const wire::CoreArch* stated = nullptr;
        std::string where = files.reports;
        if (files.chip != nullptr) {
            stated = wire::find_core_arch([&](const auto& each) { return each.family == files.chip->family; });
        } else if (!files.stages.empty()) {
            where = files.stages.front();
            std::ifstream file = open_input(where);
            stated = arch_of_stages(file);
        }
        if (stated != nullptr && chosen_arch_ != nullptr && stated != chosen_arch_) {
            throw std::runtime_error(fmt::format("{} is of {}, not of {}; leave the architecture out", where,
                                                 stated->name, chosen_arch_->name));
        }
        if (stated == nullptr && chosen_arch_ == nullptr) outlet_.account().note(core::reason::arch_assumed);
        return stated != nullptr ? *stated : chosen_arch_ != nullptr ? *chosen_arch_ : wire::dav_2201;
    }

    void read(const PyptoFiles& files) {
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
            Slices slices{files.reports, files.report_slices, account, bytes_read};
            reader.read_reports(slices);
        }
        if (trace.runs.empty() && trace.stamps.empty()) account.note(core::reason::no_core_tasks);
        for (std::uint32_t index = 0; index < cube_cores_ * (1 + wire::vector_cores_per_cube); ++index) {
            trace.idle_cores.push_back({index, index < cube_cores_ ? NPUPIPE_CORE_AIC : NPUPIPE_CORE_AIV});
        }

        order_runs(trace, account);
        join_counters(trace, account);
        const CoreDevice device{arch_, files.device, files.anchor ? files.anchor->rated_mhz : 0, clock.is_anchored(),
                                !trace.readings.empty()};
        writer_.begin(device, topology_, std::move(trace.readings));
        writer_.add(cut_rounds(trace), std::move(trace.idle_cores));
    }

    core::Outlet& outlet_;
    std::vector<PyptoFiles> devices_;
    const wire::CoreArch* chosen_arch_;
    const wire::CoreArch* arch_ = nullptr;
    std::uint32_t cube_cores_;
    std::shared_ptr<const Topology> topology_;
    RoundWriter writer_{outlet_};
    std::size_t next_ = 0;
    bool is_stopped_ = false;
};

}  // namespace

core::ComponentType pypto_type() {
    return {
        .name = "pypto",
        .help = "Reads what ran on each core inside a PyPTO operator: leaf tasks, dependencies, stages and counters.",
        .role = core::Role::source,
        .options = {path.raw(), arch.raw(), topology.raw(), cube_cores.raw()},
        .produces = core::timed_records,
        .make = core::make_actor<Pypto>,
    };
}

}  // namespace npupipe::actors
