// The tables communication_groups and collective_samples: a bounded sample of each device's collectives.
#include <bit>
#include <map>
#include <string>

#include "host/listings.hpp"
#include "tables/marked_steps.hpp"
#include "tables/point_to_point.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

constexpr std::size_t max_samples = 512;
constexpr std::size_t max_groups = 256;

struct Sample {
    std::uint32_t step;
    std::uint32_t index;  ///< in its group and step
    core::Name name;
    std::int64_t start_ns;
    std::int64_t time_ns;

    /// Half of the samples have at least 1, a quarter 2, and so on. It is the same on every rank, so ranks keep the
    /// same ones, and it has no period that could fall in with a model's layers.
    int luck() const {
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
    int least_luck = 0;
    std::vector<Sample> samples;
};

struct Device {
    std::map<std::string_view, Group> groups;  ///< by name, which is empty at level 0
    std::size_t samples = 0;
    MarkedSteps marks;
};

class CollectiveSamples final : public Listing {
public:
    explicit CollectiveSamples(const Context& context) : names_{context.names}, account_{context.account} {}

    void on_records(core::Batch& batch) override {
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) devices_[mark.at.device].marks.add(mark);
    }

    void on_tasks(std::span<const npupipe_task> tasks) override {
        for (const npupipe_task& task : tasks) {
            if (task.communication != nullptr) add(task, *task.communication);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder groups{
            names_, "communication_groups", {"Device_id", "Group", "Rank", "Ranks", "Collectives"}};
        core::TableBuilder samples{
            names_, "collective_samples", {"Device_id", "Group", "Step", "Index", "Name", "Start(us)", "Time(us)"}};
        const auto known = [](std::uint32_t id) { return id == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(id); };
        for (const auto& [id, device] : devices_) {
            for (const auto& [name, group] : device.groups) {
                if (name.empty() && group.count == 0) continue;
                const npupipe_cell label = cell::text(names_.intern(name.empty() ? "N/A" : name));
                groups.add_row({cell::integer(id), label, known(group.rank),
                                known(group.size == 0 ? NPUPIPE_NONE : group.size), cell::integer(group.count)});
                for (const Sample& each : group.samples) {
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
    void add(const npupipe_task& task, const npupipe_communication& facts) {
        Device& device = devices_[task.device];
        const bool is_collective = (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0;
        const std::string_view name = core::view(facts.group);
        if (device.groups.size() == max_groups && !device.groups.contains(name)) {
            if (is_collective) account_.note(core::reason::group_limit);
            return;
        }
        Group& group = device.groups[name];
        if (facts.local_rank < facts.rank_count && facts.rank_count != NPUPIPE_NONE) {
            group.rank = facts.local_rank;
            group.size = facts.rank_count;
        }
        if (!is_collective || is_point_to_point(core::view(facts.name))) return;

        constexpr std::size_t open_steps = 16;
        auto step = static_cast<std::uint32_t>(device.marks.at(task.start_ns).value_or(NPUPIPE_NONE));
        if (task.framework != nullptr && task.framework->step != NPUPIPE_NONE) step = task.framework->step;
        const Sample sample{step, group.next_index[step]++, facts.name, task.start_ns - task.clock_offset_ns,
                            task.end_ns - task.start_ns};
        if (group.next_index.size() > open_steps) group.next_index.erase(group.next_index.begin());
        ++group.count;
        if (sample.luck() < group.least_luck) return;
        group.samples.push_back(sample);
        for (++device.samples; device.samples > max_samples;) thin_out(device);
    }

    /// Only the largest group, so that a rare one keeps all it has.
    static void thin_out(Device& device) {
        Group& largest = std::max_element(device.groups.begin(), device.groups.end(), [](const auto& a, const auto& b) {
                             return a.second.samples.size() < b.second.samples.size();
                         })->second;
        ++largest.least_luck;
        device.samples -=
            std::erase_if(largest.samples, [&](const Sample& s) { return s.luck() < largest.least_luck; });
    }

    core::Names& names_;
    core::Account& account_;
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace

std::unique_ptr<Listing> make_collective_samples(const Listing::Context& context) {
    return std::make_unique<CollectiveSamples>(context);
}

}  // namespace npupipe::actors
