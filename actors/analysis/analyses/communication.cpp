// The wait, transit and bandwidth of every communication operator: what torch_npu's communication.json holds.
#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "communication/gatherer.hpp"
#include "communication/rankings.hpp"
#include "host/analysis.hpp"
#include "support/saturated_sum.hpp"
#include "table/collective_times.hpp"

namespace npupipe::actors {
namespace {

constexpr std::array communication_traffic{
    column::integer("bytes", "Bytes", "How much data was moved").in("bytes"),
    column::duration("transit_ns", "Transit(us)", "The sum of the times of those transfers"),
    column::real("gb_per_s", "GB/s", "Bytes divided by Transit").in("GB/s").exact()};

constexpr auto collective_bandwidth_table = declare_table(
    "collective_bandwidth",
    "A row for each run of a communication operator, kind of link and size of transfer, over all its planes.",
    communication_scope, communication_run,
    column::text("link", "Link", "RDMA, HCCS, PCIE or SIO; or SDMA, which is the sum of all but RDMA"),
    communication_traffic,
    column::real("large_share", "Large Share", "The share of transfers above 0.5 MB for RDMA, or else above 32 MB")
        .exact(),
    column::integer("packet_bytes", "Packet Bytes", "One size of transfer. The columns before it are for all sizes")
        .in("bytes"),
    column::integer("packets", "Packets", "How many transfers had that size"),
    column::duration("packets_ns", "Packets Time(us)", "The sum of their times"));

constexpr auto communication_matrix_table = declare_table(
    "communication_matrix",
    "For each step, group, type of operator and pair of ranks: the fastest, middle and slowest runs, and their total.",
    communication_scope, column::text("type", "Type", "The type of operator, such as allreduce"),
    column::integer("source_rank", "Source Rank", "The place in the group of the rank that the data came from"),
    column::integer("target_rank", "Target Rank", "That of the rank that it went to"),
    column::text("place", "Place", "By bandwidth: top1, middle, bottom3, bottom2 or bottom1; or total"),
    communication_run.when_empty(""), column::text("link", "Link", "RDMA, HCCS, PCIE, SIO or LOCAL"),
    communication_traffic);

class CommunicationFigures final : public Analysis {
public:
    explicit CommunicationFigures(AnalysisContext& context)
        : context_{context},
          times_{context.names, collective_times_table},
          bandwidth_{context.names, collective_bandwidth_table},
          matrix_{context.names, communication_matrix_table} {}

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts) override {
        if (context_.has(NPUPIPE_CAPTURE_NO_TIMELINE)) return;
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            has_communication_ |= tasks[i].communication != nullptr;
            if (!has_communication_ || (tasks[i].flags & NPUPIPE_TASK_XPU) != 0) continue;
            communication::Gatherer& gatherer = devices_.of(tasks[i].device, context_.account);
            gatherer.add(tasks[i], facts[i].is_kept());
            if (!gatherer.closed.empty()) add_closed(tasks[i].device, gatherer);
        }
    }

    void finish() override {
        for (auto& [id, gatherer] : devices_) {
            gatherer.finish();
            add_closed(id, gatherer);
        }
    }

    /// A run's rows of bandwidth never come after its row of times, so a sink can join the two as they stream.
    void write(core::Batch& tables, bool is_last) override {
        constexpr std::size_t rows_in_piece = 256;
        if (!has_more_ && (is_last || times_.row_count() >= rows_in_piece)) {
            bandwidth_.move_to(tables, is_last);
            times_.move_to(tables, is_last);
        }
        if (!is_last) return;
        while (matrix_.row_count() < rows_in_piece && add_step_to_matrix()) continue;
        has_more_ = rankings_.next_step().has_value();
        matrix_.move_to(tables, !has_more_);
    }
    bool has_more() const override { return has_more_; }

private:
    using Link = communication::Link;
    using Run = communication::Run;
    using Scope = std::array<npupipe_cell, communication_scope.size()>;

    /// Steps overlap on a device. An operator that outlasts so many later ones counts for the first that is still open.
    static constexpr std::size_t max_open_steps = 64;

    struct Route {
        std::uint32_t device;
        bool is_p2p;
        std::string_view group_id;
        std::string_view group;
        std::string type;
        std::uint32_t source;
        std::uint32_t target;

        auto operator<=>(const Route&) const = default;
    };

    npupipe_cell word(std::string_view text) { return cell::text(context_.names.intern(text)); }
    npupipe_cell kind_cell(bool is_p2p) { return word(is_p2p ? "p2p" : "collective"); }
    npupipe_cell link_cell(Link link) { return word(communication::link_names[static_cast<std::size_t>(link)]); }
    npupipe_cell id_of_group(std::uint64_t hash, std::string_view name) {
        const core::Name id = hash != 0 ? context_.names.try_intern(std::to_string(hash)) : nullptr;
        return id != nullptr ? cell::text(id) : word(name);
    }
    static npupipe_cell step_cell(std::uint32_t step) {
        return step == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(step);
    }

    void add_closed(std::uint32_t id, communication::Gatherer& gatherer) {
        for (const Run& run : gatherer.closed) {
            const std::uint32_t step = std::max(run.step, first_open_step_);
            const communication::Figures& figures = run.figures;
            const bool is_p2p = communication::is_listed_as_p2p(run.name);
            const std::string_view group = run.group != nullptr ? core::view(run.group) : "N/A";
            const npupipe_cell group_id = id_of_group(run.group_hash, group);
            const Scope scope{cell::integer(id), step_cell(step), kind_cell(is_p2p), word(group), group_id};
            times_.add_row({scope[0], scope[1], scope[2], scope[3], scope[4], times_.own(run.name),
                            cell::instant(figures.start_ns), cell::duration(figures.time_ns),
                            cell::duration(figures.transit_ns), cell::duration(figures.wait_ns),
                            cell::duration(figures.synchronization_ns),
                            cell::duration(saturated_sum(figures.time_ns - figures.transit_ns, -figures.wait_ns))});
            for (const Link link : {Link::rdma, Link::hccs, Link::pcie, Link::sdma, Link::sio})
                add_bandwidth(scope, run, link);

            const std::string type{communication::matrix_type(run.name)};
            for (const auto& [ranks, use] : figures.routes) {
                Route route{id, is_p2p, core::view(group_id.value.text), group, type, ranks.first, ranks.second};
                rankings_.add(step, number_of(std::move(route)), run.name, use);
            }
            open_steps_.insert(step);
            if (open_steps_.size() > max_open_steps) first_open_step_ = *open_steps_.erase(open_steps_.begin());
        }
        gatherer.closed.clear();
    }

    std::uint32_t number_of(Route route) {
        const auto [known, is_new] = route_numbers_.try_emplace(std::move(route), routes_.size());
        if (is_new) routes_.push_back(&known->first);
        return known->second;
    }

    void add_bandwidth(const Scope& scope, const Run& run, Link link) {
        const communication::Traffic all = run.figures.traffic_over(link);
        if (all.bytes == 0 && all.ns == 0) return;
        const auto add_row = [&](npupipe_cell size, npupipe_cell count, npupipe_cell time) {
            bandwidth_.add_row({scope[0], scope[1], scope[2], scope[3], scope[4], bandwidth_.own(run.name),
                                link_cell(link), cell::integer(all.bytes), cell::duration(all.ns),
                                cell::real(all.gb_per_s()), cell::real(run.figures.large_share(link)), size, count,
                                time});
        };
        const std::size_t rows_before = bandwidth_.row_count();
        for (const auto& [key, traffic] : run.figures.packets) {
            if (key.first != link) continue;
            add_row(cell::integer(key.second), cell::integer(traffic.count), cell::duration(traffic.ns));
        }
        if (bandwidth_.row_count() == rows_before) add_row({}, {}, {});
    }

    /// Returns false if no step is left.
    bool add_step_to_matrix() {
        const std::optional<std::uint32_t> step = rankings_.next_step();
        if (!step) return false;
        std::vector<communication::Rankings::Ranking> rankings = rankings_.take_step();
        std::sort(rankings.begin(), rankings.end(),
                  [this](const auto& a, const auto& b) { return *routes_[a.route] < *routes_[b.route]; });
        for (const auto& [number, places] : rankings) {
            const Route& route = *routes_[number];
            for (const auto& [place, entry] : places) {
                matrix_.add_row({cell::integer(route.device), step_cell(*step), kind_cell(route.is_p2p),
                                 word(route.group), word(route.group_id), matrix_.own(route.type),
                                 cell::integer(route.source), cell::integer(route.target), word(place),
                                 entry.name.empty() ? npupipe_cell{} : matrix_.own(entry.name),
                                 entry.link == Link::sdma ? npupipe_cell{} : link_cell(entry.link),
                                 cell::integer(entry.traffic.bytes), cell::duration(entry.traffic.ns),
                                 cell::real(entry.traffic.gb_per_s())});
            }
        }
        return true;
    }

    AnalysisContext& context_;
    core::TableBuilder times_;
    core::TableBuilder bandwidth_;
    core::TableBuilder matrix_;
    PerDevice<communication::Gatherer> devices_;
    std::map<Route, std::uint32_t> route_numbers_;
    std::vector<const Route*> routes_;  ///< by number
    communication::Rankings rankings_;
    std::set<std::uint32_t> open_steps_;
    std::uint32_t first_open_step_ = 0;
    bool has_communication_ = false;
    bool has_more_ = false;
};

}  // namespace

AnalysisType communication_analysis() {
    return {.name = "communication",
            .tables = {collective_times_table, collective_bandwidth_table, communication_matrix_table},
            .needs = need::tasks,
            .make = make_analysis<CommunicationFigures>};
}

}  // namespace npupipe::actors
