// The tables communication_groups and collective_samples: a bounded sample of each device's collectives.
#include <bit>
#include <map>
#include <string>

#include "answers/point_to_point.hpp"
#include "host/analysis.hpp"
#include "marks/marked_steps.hpp"

namespace npupipe::actors {
namespace {

constexpr auto communication_groups_table =
    declare_table("communication_groups", "A row for each device and communication group.", column::device,
                  column::text("group", "Group", "The group's name; N/A at level 0"),
                  column::integer("rank", "Rank", "The device's place in the group"),
                  column::integer("ranks", "Ranks", "How many ranks the group has"),
                  column::integer("collectives", "Collectives", "How many collectives the device ran in it"));

constexpr auto collective_samples_table = declare_table(
    "collective_samples", "A row for each sampled collective. All ranks sample the same ones.", column::device,
    column::text("group", "Group", "Its communication group"), column::integer("step", "Step", "Its step"),
    column::integer("index", "Index", "Its place among the collectives of that group and step, from 0"),
    column::text("name", "Name", "Its name"),
    column::instant("start_ns", "Start(us)", "When it started, on the host's clock"),
    column::duration("time_ns", "Time(us)", "How long it took, waiting included"));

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

struct Group {
    std::uint32_t rank = NPUPIPE_NONE;
    std::uint32_t size = 0;
    std::int64_t count = 0;
    std::map<std::uint32_t, std::uint32_t> next_index;  ///< of the latest steps, which overlap on the device
    int least_priority = 0;
    std::vector<Sample> samples;
};

struct Device {
    std::map<std::string_view, Group> groups;  ///< by name, which is empty at level 0
    std::size_t samples = 0;
    MarkedSteps marks;
};

class CollectiveSamples final : public Analysis {
public:
    explicit CollectiveSamples(AnalysisContext& context) : names_{context.names}, account_{context.account} {}

    void on_records(core::Batch& batch) override {
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) devices_[mark.at.device].marks.add(mark);
        for (const StepTotals& step : records_of<StepTotals>(batch)) inside_.of(step.at.device) |= !step.at.is_hidden;
    }

    void on_tasks(std::span<const npupipe_task> tasks, std::span<TaskFacts> described) override {
        for (const TaskFacts& task : described) inside_.of(task.device) |= task.is_inside();
        for (const npupipe_task& task : tasks) {
            const npupipe_communication* facts = task.communication;
            Group* group = facts == nullptr ? nullptr : group_of(devices_[task.device], facts->group);
            if (group == nullptr || facts->local_rank >= facts->rank_count || facts->rank_count == NPUPIPE_NONE)
                continue;
            group->rank = facts->local_rank;
            group->size = facts->rank_count;
        }
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (task.role == Role::communicating) add(task);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder groups{names_, communication_groups_table};
        core::TableBuilder samples{names_, collective_samples_table};
        const auto known = [](std::uint32_t id) { return id == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(id); };
        for (const auto& [id, device] : devices_) {
            if (!inside_.of(id)) continue;
            for (const auto& [name, group] : device.groups) {
                if (name.empty() && group.count == 0) continue;
                const npupipe_cell label = cell::text(names_.intern(name.empty() ? "N/A" : name));
                groups.add_row({cell::integer(id), label, known(group.rank),
                                known(group.size == 0 ? NPUPIPE_NONE : group.size), cell::integer(group.count)});
                for (const Sample& each : group.samples) {
                    if (!each.is_inside) continue;
                    samples.add_row({cell::integer(id), label, known(each.step), cell::integer(each.index),
                                     cell::text(each.name), cell::instant(each.start_ns),
                                     cell::duration(each.time_ns)});
                }
            }
        }
        groups.write_to(tables);
        samples.write_to(tables);
    }

private:
    /// Null if the device has too many groups.
    static Group* group_of(Device& device, core::Name name) {
        if (device.groups.size() == max_groups && !device.groups.contains(core::view(name))) return nullptr;
        return &device.groups[core::view(name)];
    }

    void add(const TaskFacts& task) {
        Device& device = devices_[task.device];
        Group* const found = group_of(device, task.communication.group);
        if (found == nullptr) return account_.note(core::reason::group_limit);
        if (is_point_to_point(core::view(task.name))) return;

        Group& group = *found;
        constexpr std::size_t open_steps = 16;
        auto step = static_cast<std::uint32_t>(device.marks.at(task.start_ns).value_or(NPUPIPE_NONE));
        if (task.step != NPUPIPE_NONE) step = task.step;
        const Sample sample{step,
                            group.next_index[step]++,
                            task.name,
                            task.start_ns - task.offset_ns,
                            task.duration_ns(),
                            task.is_inside()};
        if (group.next_index.size() > open_steps) group.next_index.erase(group.next_index.begin());
        ++group.count;
        if (sample.priority() < group.least_priority) return;
        group.samples.push_back(sample);
        for (++device.samples; device.samples > max_samples;) thin_out(device);
    }

    /// Only the largest group, so that a rare one keeps all it has.
    static void thin_out(Device& device) {
        Group& largest = std::max_element(device.groups.begin(), device.groups.end(), [](const auto& a, const auto& b) {
                             return a.second.samples.size() < b.second.samples.size();
                         })->second;
        ++largest.least_priority;
        device.samples -=
            std::erase_if(largest.samples, [&](const Sample& s) { return s.priority() < largest.least_priority; });
    }

    core::Names& names_;
    core::Account& account_;
    std::map<std::uint32_t, Device> devices_;
    PerDevice<bool> inside_;
};

}  // namespace

AnalysisType collectives_analysis() {
    return {.name = "collectives",
            .tables = {communication_groups_table, collective_samples_table},
            .needs = need::tasks | need::tasks_by_start | need::records,
            .make = make_analysis<CollectiveSamples>};
}

}  // namespace npupipe::actors
