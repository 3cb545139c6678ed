// The tables of what ran inside a kernel: cores, rounds, stages, bubbles, leaf functions and the critical path.
#include <algorithm>
#include <array>
#include <map>
#include <npupipe/records.hpp>
#include <tuple>

#include "host/analysis.hpp"
#include "leaf_tasks/core_columns.hpp"
#include "leaf_tasks/core_findings.hpp"
#include "record/core_round.hpp"

namespace npupipe::actors {
namespace {

class CoreTables final : public Analysis {
public:
    static constexpr std::size_t max_bubbles = 100;

    explicit CoreTables(AnalysisContext& context)
        : context_{context},
          names_{context.names},
          rounds_{names_, core_rounds_table},
          stages_{names_, core_stages_table},
          path_{names_, critical_path_table} {}

    /// A round comes before its tasks.
    void on_records(core::Batch& batch) override {
        for (const CoreRound& round : records_of<CoreRound>(batch)) add(round);
        for (const npupipe_core_task& task : records_of<npupipe_core_task>(batch)) {
            if ((task.flags & NPUPIPE_CORE_TASK_TIMED) == 0) continue;
            add(devices_.try_emplace(task.device, Device{{task.device}}).first->second, task);
        }
    }

    void write(core::Batch& tables, bool is_last) override;

private:
    struct OpenRound {
        std::uint32_t number;
        std::int64_t start_ns;
        std::int64_t ns;
        std::optional<CoreRound::Paths> paths;
        StageFigures figures;
        std::array<CoreTime, 2> times;        ///< by npupipe_core_type: of the vector cores, and of the cube cores
        std::array<std::int64_t, 2> cores{};  ///< how many of each of those kinds
        std::int64_t tasks = 0;
    };
    struct Leaf {
        Durations durations;
        std::int64_t critical_ns = 0;
    };
    struct Device {
        CoreEvidence evidence;
        std::optional<OpenRound> round;
        std::map<Core, CoreTime> cores;
        std::map<std::pair<std::uint32_t, std::uint32_t>, Leaf> leaves;  ///< by leaf and core type
        std::map<std::uint32_t, core::Name> leaf_names;

        npupipe_cell name_of(std::uint32_t leaf) const {
            const auto found = leaf_names.find(leaf);
            return found == leaf_names.end() ? npupipe_cell{} : core::cell::text(found->second);
        }
    };

    void add(const CoreRound& round);
    void add(Device& device, const npupipe_core_task& task);
    void add_bubble(const npupipe_core_task& task);
    void close_round(Device& device);
    npupipe_cell type_cell(std::uint32_t type) const;
    core::TableBuilder summary() const;
    core::TableBuilder utilisation() const;
    core::TableBuilder bubbles();
    core::TableBuilder leaves() const;

    const AnalysisContext& context_;
    core::Names& names_;
    std::map<std::uint32_t, Device> devices_;
    std::vector<npupipe_core_task> bubbles_;  ///< a heap with the shortest on top. Their pointers are stale
    core::TableBuilder rounds_;
    core::TableBuilder stages_;
    core::TableBuilder path_;
};

using core::cell::duration;
using core::cell::instant;
using core::cell::integer;
using core::cell::real;

npupipe_cell id(std::uint32_t value) { return value == NPUPIPE_NONE ? npupipe_cell{} : integer(value); }
npupipe_cell use_of(const CoreTime& time) {
    return time.available_ns == 0 ? npupipe_cell{} : real(time.percent(time.busy_ns));
}

bool is_linked(const npupipe_core_task& task) { return (task.flags & NPUPIPE_CORE_TASK_LINKED) != 0; }

bool is_longer_bubble(const npupipe_core_task& a, const npupipe_core_task& b) {
    return std::tie(b.wait_ns, a.device, a.id) < std::tie(a.wait_ns, b.device, b.id);
}

/// `is_split` tells whether a core without tasks has waits of 0, or unknown ones.
void add_time_row(core::TableBuilder& table, std::vector<npupipe_cell> row, const CoreTime& time, bool is_split) {
    row.insert(row.end(), {integer(time.tasks), duration(time.busy_ns), duration_if(is_split, time.schedule_wait_ns),
                           duration_if(is_split, time.predecessor_wait_ns), duration(time.wait_ns),
                           duration(time.idle_after_ns()), use_of(time), duration(time.sync_wait_ns)});
    table.add_row(row);
}

npupipe_cell CoreTables::type_cell(std::uint32_t type) const {
    return core::cell::text(names_.intern(core_type_name(type)));
}

void CoreTables::add(const CoreRound& round) {
    Device& device = devices_.try_emplace(round.device, Device{{round.device}}).first->second;
    close_round(device);
    OpenRound& open = device.round.emplace(
        OpenRound{round.number, round.start_ns, round.end_ns - round.start_ns, round.paths, round.figures});
    for (const Core& core : round.cores) {
        device.cores[core].merge({open.ns});
        if (core.type > NPUPIPE_CORE_AIC) continue;
        open.times[core.type].merge({open.ns});
        ++open.cores[core.type];
    }
    for (const LeafName& named : round.leaf_names) device.leaf_names.emplace(named.leaf, named.name);
    for (const CoreStage& stage : round.stages) {
        stages_.add_row({integer(round.device), integer(round.number), core::cell::text(stage.lane),
                         core::cell::text(stage.name), id(stage.device_task), instant(stage.start_ns),
                         duration(stage.end_ns - stage.start_ns)});
    }
}

void CoreTables::add(Device& device, const npupipe_core_task& task) {
    device.cores[{task.core, static_cast<npupipe_core_type>(task.core_type)}].add(task);
    if (device.round) {
        ++device.round->tasks;
        if (task.core_type <= NPUPIPE_CORE_AIC) device.round->times[task.core_type].add(task);
    }
    const std::int64_t ns = task.end_ns - task.start_ns;
    Leaf& leaf = device.leaves[{task.leaf, task.core_type}];
    leaf.durations.add(ns);
    add_bubble(task);
    if ((task.flags & NPUPIPE_CORE_TASK_CRITICAL) == 0) return;
    leaf.critical_ns = saturated_sum(leaf.critical_ns, ns);
    path_.add_row({integer(task.device), integer(task.round), integer(task.device_task), integer(task.task_id),
                   id(task.leaf), integer(task.core), type_cell(task.core_type), instant(task.start_ns), duration(ns),
                   duration_if(is_linked(task), std::max<std::int64_t>(task.start_ns - task.ready_ns, 0)),
                   device.name_of(task.leaf)});
}

void CoreTables::add_bubble(const npupipe_core_task& task) {
    // The AI CPU runs few tasks, and its pauses would fill the table.
    if (task.wait_ns == 0 || task.core_type == NPUPIPE_CORE_AI_CPU) return;
    if (bubbles_.size() == max_bubbles) {
        if (!is_longer_bubble(task, bubbles_.front())) return;
        std::pop_heap(bubbles_.begin(), bubbles_.end(), is_longer_bubble);
        bubbles_.pop_back();
    }
    bubbles_.push_back(task);
    std::push_heap(bubbles_.begin(), bubbles_.end(), is_longer_bubble);
}

void CoreTables::close_round(Device& device) {
    if (!device.round) return;
    const OpenRound round = *std::exchange(device.round, std::nullopt);
    const auto& [vector, cube] = round.times;
    CoreTime both = cube;
    both.merge(vector);
    const auto spread = [&](npupipe_core_type type) {
        return round.times[type].busy_ns / std::max<std::int64_t>(round.cores[type], 1);
    };
    const std::int64_t bound_ns = std::max(spread(NPUPIPE_CORE_AIC), spread(NPUPIPE_CORE_AIV));
    const CoreRound::Paths paths = round.paths.value_or(CoreRound::Paths{});
    const std::int64_t best_ns = std::max(paths.longest_ns, bound_ns);
    const bool has_tasks = round.tasks > 0;
    const bool has_paths = round.paths.has_value();

    std::vector<npupipe_cell> row{integer(device.evidence.device),
                                  integer(round.number),
                                  has_tasks ? instant(round.start_ns) : npupipe_cell{},
                                  duration_if(has_tasks, round.ns),
                                  integer(round.tasks),
                                  integer(round.cores[NPUPIPE_CORE_AIC]),
                                  integer(round.cores[NPUPIPE_CORE_AIV]),
                                  use_of(both),
                                  use_of(cube),
                                  use_of(vector),
                                  duration_if(has_paths, paths.longest_ns),
                                  duration_if(has_paths, paths.in_turn_ns),
                                  duration_if(has_tasks, bound_ns),
                                  duration_if(has_paths, best_ns)};
    const StageFigures& figures = round.figures;
    for (const auto& figure :
         {figures.core_start_up_ns, figures.core_end_to_end_ns, figures.core_wind_down_ns, figures.core_total_ns,
          figures.control_build_ns, figures.scheduler_wind_down_ns, figures.scheduler_total_ns}) {
        row.push_back(duration_if(figure.has_value(), figure.value_or(0)));
    }
    rounds_.add_row(row);

    CoreEvidence& evidence = device.evidence;
    evidence.cube.merge(cube);
    evidence.vector.merge(vector);
    evidence.rounds_ns = saturated_sum(evidence.rounds_ns, round.ns);
    if (!has_paths) return;
    evidence.linked_ns = saturated_sum(evidence.linked_ns, round.ns);
    evidence.path_ns = saturated_sum(evidence.path_ns, paths.longest_ns);
    evidence.best_ns = saturated_sum(evidence.best_ns, best_ns);
}

core::TableBuilder CoreTables::summary() const {
    core::TableBuilder table{names_, core_summary_table};
    for (const auto& [number, device] : devices_) {
        if (device.leaves.empty()) continue;  // it has only stages
        for (const auto& [core, time] : device.cores) {
            const bool is_split = time.linked_tasks > 0 || (time.tasks == 0 && device.evidence.linked_ns > 0);
            add_time_row(table, {integer(number), integer(core.index), type_cell(core.type)}, time, is_split);
        }
    }
    return table;
}

core::TableBuilder CoreTables::utilisation() const {
    core::TableBuilder table{names_, core_utilisation_table};
    for (const auto& [number, device] : devices_) {
        if (device.leaves.empty()) continue;
        const auto add_row = [&, &number = number, &device = device](std::string_view name, auto is_wanted) {
            CoreTime sum;
            std::int64_t cores = 0;
            for (const auto& [core, time] : device.cores) {
                if (!is_wanted(core.type)) continue;
                sum.merge(time);
                ++cores;
            }
            if (cores == 0) return;
            add_time_row(table, {integer(number), core::cell::text(names_.intern(name)), integer(cores)}, sum,
                         device.evidence.linked_ns > 0);
        };
        for (const npupipe_core_type type : {NPUPIPE_CORE_AIC, NPUPIPE_CORE_AIV}) {
            add_row(core_type_name(type), [type](npupipe_core_type each) { return each == type; });
        }
        add_row("AIC+AIV", [](npupipe_core_type each) { return each <= NPUPIPE_CORE_AIC; });
    }
    return table;
}

core::TableBuilder CoreTables::bubbles() {
    core::TableBuilder table{names_, core_bubbles_table};
    std::sort_heap(bubbles_.begin(), bubbles_.end(), is_longer_bubble);
    for (const npupipe_core_task& task : bubbles_) {
        table.add_row({integer(task.device), integer(task.round), integer(task.core), type_cell(task.core_type),
                       instant(task.start_ns - task.wait_ns), duration(task.wait_ns),
                       duration_if(is_linked(task), task.schedule_wait_ns),
                       duration_if(is_linked(task), task.wait_ns - task.schedule_wait_ns), integer(task.device_task),
                       integer(task.task_id), id(task.leaf)});
    }
    return table;
}

core::TableBuilder CoreTables::leaves() const {
    core::TableBuilder table{names_, core_leaves_table};
    for (const auto& [number, device] : devices_) {
        std::vector<std::pair<std::pair<std::uint32_t, std::uint32_t>, Leaf>> sorted{device.leaves.begin(),
                                                                                     device.leaves.end()};
        std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
            return a.second.durations.total_ns > b.second.durations.total_ns;
        });
        for (const auto& [key, leaf] : sorted) {
            const Durations& all = leaf.durations;
            table.add_row({integer(number), id(key.first), type_cell(key.second), integer(all.count),
                           duration(all.total_ns), duration(all.total_ns / all.count), duration(all.least_ns),
                           duration(all.most_ns), duration_if(device.evidence.linked_ns > 0, leaf.critical_ns),
                           device.name_of(key.first)});
        }
    }
    return table;
}

void CoreTables::write(core::Batch& tables, bool is_last) {
    if (is_last) {
        std::vector<Finding> findings;
        for (auto& [number, device] : devices_) {
            close_round(device);
            for (Finding& finding : findings_of(device.evidence)) findings.push_back(std::move(finding));
        }
        // Their shares are of the operator's time. Beside a profile's findings, which are of the run, they would
        // mislead.
        for (Finding& finding : findings) {
            if (context_.has_profile) finding.percent.reset();
        }
        if (context_.running.contains("findings") && !devices_.empty())
            list_findings(std::move(findings), devices_.size() > 1, names_).write_to(tables);
        summary().write_to(tables);
        utilisation().write_to(tables);
        bubbles().write_to(tables);
        leaves().write_to(tables);
    }
    for (core::TableBuilder* growing : {&rounds_, &stages_, &path_}) growing->move_to(tables, is_last);
}

}  // namespace

AnalysisType cores_analysis() {
    return {.name = "cores",
            .tables = {core_summary_table, core_utilisation_table, core_bubbles_table, core_leaves_table,
                       core_rounds_table, core_stages_table, critical_path_table},
            .needs = need::records,
            .make = make_analysis<CoreTables>,
            .runs_without_profile = true};
}

}  // namespace npupipe::actors
