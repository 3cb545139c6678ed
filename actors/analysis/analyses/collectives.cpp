// What a merge needs to know of a device's communication: its groups, a bounded sample of its collectives, and its
// place in the job.
#include <bit>
#include <map>
#include <string>

#include "answers/exchanges.hpp"
#include "host/analysis.hpp"
#include "marks/marked_steps.hpp"
#include "record/listed_run.hpp"
#include "support/parsing.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

constexpr auto communication_groups_table = declare_table(
    "communication_groups", "A row for each device and communication group.", column::device,
    column::text("group", "Group",
                 "The group's name; N/A at level 0. The operators that wait for other ranks have one row together"),
    column::integer("rank", "Rank", "The device's place in the group"),
    column::integer("ranks", "Ranks", "How many ranks the group has"),
    column::integer("collectives", "Collectives", "How many collectives the device ran in it"),
    column::integer("p2p_count", "P2P Count", "How many sends and receives it ran in it"),
    column::duration("p2p_ns", "P2P Time(us)", "The time in which one of those was running"),
    column::integer("tag", "Tag", "The three digits that stand for the group in the names of its collectives"));

constexpr auto collective_samples_table = declare_table(
    "collective_samples", "A row for each sampled collective. All ranks sample the same ones.", column::device,
    column::text("group", "Group", "Its communication group"), column::integer("step", "Step", "Its step"),
    column::integer("index", "Index", "Its place among those of its kind, group and step, from 0"),
    column::text("name", "Name", "Its name"),
    column::instant("start_ns", "Start(us)", "When it started, on the host's clock"),
    column::duration("time_ns", "Time(us)", "How long it took, waiting included"),
    column::text("kind", "Kind", "p2p for a send or a receive; empty for any other").when_empty(""));

constexpr auto parallel_layout_table =
    declare_table("parallel_layout", "A row for each device whose profile says how its job is split.", column::device,
                  column::integer("ranks", "Ranks", "How many ranks the job has"),
                  column::integer("tensor", "Tensor", "The size of its tensor parallelism"),
                  column::integer("pipeline", "Pipeline", "How many stages its pipeline has"),
                  column::integer("data", "Data", "The size of its data parallelism"),
                  column::integer("context", "Context", "The size of its context parallelism"),
                  column::integer("expert", "Expert", "The size of its expert parallelism"),
                  column::integer("stage", "Stage", "This rank's stage, from 0"));

constexpr std::size_t max_samples = 512;
constexpr std::size_t max_groups = 256;

struct Sample {
    std::uint32_t step;
    std::uint32_t index;  ///< in its group and step
    core::Name name;
    std::int64_t start_ns;
    std::int64_t time_ns;
    bool is_inside;  ///< a filter chooses among the samples, and does not change which are taken

    /// Its rank in the sampling: half of the samples have at least 1, a quarter 2, and so on. It is the same on every
    /// rank, so ranks keep the same ones, and it has no period that could fall in with a model's layers.
    int priority() const {
        std::uint64_t mixed = ((std::uint64_t{step} << 32U) + index + 1) * 0x9E3779B97F4A7C15;
        mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9;
        return std::countl_zero((mixed ^ mixed >> 27U) * 0x94D049BB133111EB);
    }
};

/// A group's collectives, or its sends and receives.
struct SampledSeries {
    std::int64_t count = 0;
    std::map<std::uint32_t, std::uint32_t> next_index;  ///< of the latest steps, which overlap on the device
    int least_priority = 0;
    std::vector<Sample> samples;
};

struct Group {
    std::uint32_t rank = NPUPIPE_NONE;
    std::uint32_t size = 0;
    std::optional<std::uint32_t> tag;
    SampledSeries collectives;
    SampledSeries p2p;
    std::int64_t p2p_ns = 0;
};

struct Device {
    std::map<std::string_view, Group> groups;  ///< by name, which is empty at level 0
    std::size_t samples = 0;
    std::int64_t p2p_until_ns = INT64_MIN;
    MarkedSteps marks;
};

/// A run is called such as "hcom_allReduce__612_4_1": its operator, the group's tag, and two counts.
std::optional<std::uint32_t> tag_of(const npupipe_task& task) {
    const std::string_view run = core::view(task.op_name);
    const std::string_view rest = run.substr(std::min(run.size(), core::view(task.communication->name).size() + 1));
    return text::number<std::uint32_t>(rest.substr(0, rest.find('_')));
}

class CollectiveSamples final : public Analysis {
public:
    explicit CollectiveSamples(AnalysisContext& context)
        : names_{context.names},
          account_{context.account},
          layout_{context.profile.settings.layout},
          has_start_times_{!context.has(NPUPIPE_CAPTURE_NO_TIMELINE)} {}

    void on_records(core::Batch& batch) override {
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) devices_[mark.at.device].marks.add(mark);
        for (const StepTotals& step : records_of<StepTotals>(batch)) inside_.of(step.at.device) |= !step.at.is_hidden;
        if (has_start_times_) return;
        for (const ListedRun& run : records_of<ListedRun>(batch)) {
            TaskFacts task{.start_ns = run.at.time_ns,
                           .end_ns = run.at.time_ns + run.time_ns,
                           .name = run.name,
                           .device = run.at.device,
                           .step = run.step};
            task.selection = run.at.is_hidden ? Selection::outside : Selection::kept;
            task.known.role = run.is_p2p ? OpRole::send_receive : OpRole::communication;
            add(task, core::view(run.group));
        }
    }

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> described) override {
        for (const TaskFacts& task : described) inside_.of(task.device) |= task.is_inside();
        for (const npupipe_task& task : tasks) {
            const npupipe_communication* facts = task.communication;
            Group* group = facts == nullptr ? nullptr : group_of(devices_[task.device], core::view(facts->group));
            if (group == nullptr) continue;
            if (!group->tag && (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) group->tag = tag_of(task);
            if (facts->local_rank >= facts->rank_count || facts->rank_count == NPUPIPE_NONE) continue;
            group->rank = facts->local_rank;
            group->size = facts->rank_count;
        }
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (task.role == Role::communicating) add(task, core::view(task.communication.group));
            if (task.role == Role::computing && task.known.waits_for_ranks) add(task, operators_group);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder groups{names_, communication_groups_table};
        core::TableBuilder samples{names_, collective_samples_table};
        for (const auto& [id, device] : devices_) {
            if (!inside_.of(id)) continue;
            for (const auto& [name, group] : device.groups) {
                if (name.empty() && group.collectives.count + group.p2p.count == 0) continue;
                const npupipe_cell label = cell::text(names_.intern(name.empty() ? unnamed_group : name));
                groups.add_row({cell::integer(id), label, known(group.rank), size_cell(group.size),
                                cell::integer(group.collectives.count), cell::integer(group.p2p.count),
                                cell::duration(group.p2p_ns), known(group.tag.value_or(NPUPIPE_NONE))});
                add_rows(samples, id, label, group.collectives, {});
                add_rows(samples, id, label, group.p2p, cell::text(names_.intern("p2p")));
            }
        }
        groups.write_to(tables);
        samples.write_to(tables);
        write_layout(tables);
    }

private:
    static npupipe_cell known(std::uint32_t id) { return id == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(id); }
    static npupipe_cell size_cell(std::uint32_t size) { return size == 0 ? npupipe_cell{} : cell::integer(size); }

    static void add_rows(core::TableBuilder& table, std::uint32_t device, npupipe_cell group,
                         const SampledSeries& series, npupipe_cell kind) {
        for (const Sample& each : series.samples) {
            if (!each.is_inside) continue;
            table.add_row({cell::integer(device), group, known(each.step), cell::integer(each.index),
                           cell::text(each.name), cell::instant(each.start_ns), cell::duration(each.time_ns), kind});
        }
    }

    void write_layout(core::Batch& tables) {
        core::TableBuilder table{names_, parallel_layout_table};
        for (const auto& [id, is_inside] : inside_) {
            if (!is_inside || (layout_.ranks == 0 && layout_.pipeline == 0)) continue;
            table.add_row({cell::integer(id), size_cell(layout_.ranks), size_cell(layout_.tensor),
                           size_cell(layout_.pipeline), size_cell(layout_.data), size_cell(layout_.context),
                           size_cell(layout_.expert), known(layout_.stage.value_or(NPUPIPE_NONE))});
        }
        table.write_to(tables);
    }

    /// Null if the device has too many groups.
    static Group* group_of(Device& device, std::string_view name) {
        if (device.groups.size() == max_groups && !device.groups.contains(name)) return nullptr;
        return &device.groups[name];
    }

    void add(const TaskFacts& task, std::string_view group_name) {
        Device& device = devices_[task.device];
        Group* const group = group_of(device, group_name);
        if (group == nullptr) return account_.note(core::reason::group_limit);
        const bool is_p2p = task.known.role == OpRole::send_receive;
        if (is_p2p) {
            const std::int64_t from_ns = std::max(task.start_ns, device.p2p_until_ns);
            device.p2p_until_ns = std::max(from_ns, task.end_ns);
            if (task.is_inside()) group->p2p_ns = saturated_sum(group->p2p_ns, device.p2p_until_ns - from_ns);
        }

        SampledSeries& series = is_p2p ? group->p2p : group->collectives;
        constexpr std::size_t open_steps = 16;
        device.marks.forget_before(task.start_ns);
        auto step = static_cast<std::uint32_t>(device.marks.at(task.start_ns).value_or(NPUPIPE_NONE));
        if (task.step != NPUPIPE_NONE) step = task.step;
        const Sample sample{step,
                            series.next_index[step]++,
                            task.name,
                            task.start_ns - task.offset_ns,
                            task.duration_ns(),
                            task.is_inside()};
        if (series.next_index.size() > open_steps) series.next_index.erase(series.next_index.begin());
        ++series.count;
        if (sample.priority() < series.least_priority) return;
        series.samples.push_back(sample);
        for (++device.samples; device.samples > max_samples;) thin_out(device);
    }

    /// Only the largest series, so that a rare one keeps all it has.
    static void thin_out(Device& device) {
        SampledSeries* largest = &device.groups.begin()->second.collectives;
        for (auto& entry : device.groups) {
            for (SampledSeries* series : {&entry.second.collectives, &entry.second.p2p}) {
                if (series->samples.size() > largest->samples.size()) largest = series;
            }
        }
        ++largest->least_priority;
        device.samples -=
            std::erase_if(largest->samples, [&](const Sample& s) { return s.priority() < largest->least_priority; });
    }

    core::Names& names_;
    core::Account& account_;
    ParallelLayout layout_;
    bool has_start_times_;
    std::map<std::uint32_t, Device> devices_;
    PerDevice<bool> inside_;
};

}  // namespace

AnalysisType collectives_analysis() {
    return {.name = "collectives",
            .tables = {communication_groups_table, collective_samples_table, parallel_layout_table},
            .needs = need::tasks | need::tasks_by_start | need::records,
            .make = make_analysis<CollectiveSamples>};
}

}  // namespace npupipe::actors
