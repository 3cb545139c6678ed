#include "sources/ranks_sim.hpp"

#include <fmt/core.h>

#include <deque>

#include "sim/capture_writer.hpp"
#include "sim/ranks.hpp"
#include "sim/simulator.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& dir, std::int64_t rank, bool has_real_name) {
    return dir / fmt::format("rank_{}{}", rank, has_real_name ? "_ascend_pt" : "");
}

class RanksSim final : public core::Actor {
public:
    RanksSim(const sim::Scenario& job, const fs::path& dir, core::Outlet& outlet)
        : outlet_{outlet}, job_{job}, truth_{dir / "ranks_truth.csv"} {
        if (outlet.is_read())
            throw std::runtime_error("only saves its ranks, and no component may read it; export them");
        if (fs::exists(folder_of(dir, 0, !job.torch.real_names))) {
            throw std::runtime_error(
                fmt::format("{} holds ranks under other names; choose another folder", dir.string()));
        }
        if (fs::exists(folder_of(dir, job.ranks, job.torch.real_names))) {
            throw std::runtime_error(
                fmt::format("{} holds more ranks than this job has; choose another folder", dir.string()));
        }
        if (fs::exists(dir / "truth.csv"))
            throw std::runtime_error(fmt::format("{} holds a single capture; choose another folder", dir.string()));
        sim::refuse_foreign_file(truth_, sim::ranks_truth(job));
        std::error_code unreachable;  // the writers will say so
        fs::remove(truth_, unreachable);
        std::vector<sim::Simulator::Output> outputs;
        for (std::int64_t rank = 0; rank < job.ranks; ++rank) {
            sim::CaptureWriter& writer =
                writers_.emplace_back(folder_of(dir, rank, job.torch.real_names), scenario_of_rank(job, rank));
            outputs.push_back({&writer, &writer});
        }
        simulator_.emplace(job, outputs);
    }

    core::Work work() override {
        if (is_cut_short_ || !simulator_->advance()) return core::Work::done;
        outlet_.set_progress(simulator_->tasks_done(), job_.tasks * job_.ranks);
        return core::Work::more;
    }

    void on_stop() override {
        simulator_->wind_down();
        is_cut_short_ = job_.tasks != 0;
        if (is_cut_short_) outlet_.cut_short();
    }

    void finish(npupipe_ending /*ending*/) override {
        outlet_.account().tasks += simulator_->tasks_done();
        if (is_cut_short_) return;
        for (sim::CaptureWriter& writer : writers_) writer.finish(simulator_->killed());
        wire::OutputFile truth{truth_};
        truth.write(sim::ranks_truth(job_));
        truth.close();
    }

private:
    core::Outlet& outlet_;
    sim::Scenario job_;
    fs::path truth_;
    std::deque<sim::CaptureWriter> writers_;
    std::optional<sim::Simulator> simulator_;
    bool is_cut_short_ = false;
};

}  // namespace

std::unique_ptr<core::Actor> make_ranks_sim(const sim::Scenario& job, const fs::path& dir, core::Outlet& outlet) {
    return std::make_unique<RanksSim>(job, dir, outlet);
}

}  // namespace npupipe::actors
