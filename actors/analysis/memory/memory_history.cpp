#include "memory/memory_history.hpp"

#include <algorithm>
#include <tuple>

#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

/// A corrupt record can hold any number.
std::int64_t bytes_from(std::uint64_t bytes) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(bytes, 1ULL << 60U));
}

/// Takes one component's levels in order of time.
class ComponentTracker {
public:
    ComponentTracker(std::span<const MemoryStep> steps, std::int64_t first_ns, std::int64_t last_ns)
        : steps_{steps},
          first_ns_{first_ns},
          stretch_ns_{saturated_sum(last_ns, -first_ns) / MemoryHistory::timeline_points + 1} {}

    /// `room` is how many more rows of steps there may be.
    void add(const MemoryLevel& level, std::size_t& room) {
        while (next_step_ < steps_.size() && steps_[next_step_].end_ns <= level.time_ns) ++next_step_;
        const bool is_in_step = next_step_ < steps_.size() && steps_[next_step_].start_ns <= level.time_ns;
        if (level.used() > memory.most.used()) {
            memory.reserved_at_peak = level.reserved;
            memory.step_of_peak = is_in_step ? std::optional{steps_[next_step_].number} : std::nullopt;
        }
        memory.most.raise_to(level);

        const std::int64_t stretch = saturated_sum(level.time_ns, -first_ns_) / stretch_ns_;
        if (std::exchange(stretch_, stretch) != stretch) memory.timeline.emplace_back();
        memory.timeline.back().raise_to(level);
        if (is_in_step) add_to_step(level, room);
    }

    ComponentMemory memory;

private:
    void add_to_step(const MemoryLevel& level, std::size_t& room) {
        if (listed_step_ != next_step_) {
            if (room == 0) return;
            --room;
            const bool follows = next_step_ > 0 && listed_step_ == next_step_ - 1;
            is_comparable_ = follows && steps_[next_step_].is_whole && steps_[next_step_ - 1].is_whole;
            listed_step_ = next_step_;
            memory.steps.push_back({steps_[next_step_].number, level.used()});
        }
        ComponentMemory::InStep& step = memory.steps.back();
        step.least = std::min(step.least, level.used());
        step.most.raise_to(level);
        if (is_comparable_) step.growth = step.least - memory.steps[memory.steps.size() - 2].least;
    }

    std::span<const MemoryStep> steps_;
    std::int64_t first_ns_;
    std::int64_t stretch_ns_;
    std::optional<std::int64_t> stretch_;
    std::size_t next_step_ = 0;
    std::optional<std::size_t> listed_step_;
    bool is_comparable_ = false;  ///< with the step before it
};

}  // namespace

void MemoryLevel::raise_to(const MemoryLevel& other) {
    if (other.used() > used()) time_ns = other.time_ns;
    allocated = std::max(allocated, other.allocated);
    reserved = std::max(reserved, other.reserved);
}

std::optional<std::int64_t> ComponentMemory::growth() const {
    std::vector<std::int64_t> changes;
    for (const InStep& step : steps) {
        if (step.growth) changes.push_back(*step.growth);
    }
    if (changes.size() < 2) return std::nullopt;  // the first step often allocates what all later ones use
    std::sort(changes.begin(), changes.end());
    return changes[(changes.size() - 1) / 2];
}

MemoryHistory::MemoryHistory(core::Names& names)
    : torch_{names.intern("PTA")},
      workspace_{names.intern("WORKSPACE")},
      engine_{names.intern("GE")},
      both_{names.intern("PTA+GE")},
      application_{names.intern("APP")},
      whole_device_{names.intern("Device")} {}

MemoryHistory::Extent& MemoryHistory::add_sample(const Stamp& at, core::Name component, std::int64_t allocated,
                                                 std::int64_t reserved) {
    if (extents_.size() == max_components && !extents_.contains(at.device)) return ignored_;
    Extent& extent = extents_[at.device];
    const MemoryLevel level{std::max<std::int64_t>(at.time_ns, 0), allocated, reserved};
    if (level.used() < 0 || component == nullptr) return extent;
    samples_.add({level, component, at.device, at.is_outside});
    if (at.is_outside) return extent;
    extent.first_ns = std::min(extent.first_ns, level.time_ns);
    extent.last_ns = std::max(extent.last_ns, level.time_ns);
    return extent;
}

void MemoryHistory::add(core::Batch& batch) {
    for (const MemoryUse& use : records_of<MemoryUse>(batch))
        add_sample(use.at, use.component, use.allocated_bytes, use.reserved_bytes);
    for (const TorchMemoryUse& use : records_of<TorchMemoryUse>(batch)) {
        add_sample(use.at, use.is_workspace ? workspace_ : torch_, use.totals.allocated, use.totals.reserved)
            .has_torch = true;
    }
    for (const DeviceMemory& sample : records_of<DeviceMemory>(batch)) {
        add_sample(sample.at, sample.is_whole_device ? whole_device_ : application_, -1,
                   bytes_from(sample.ddr_bytes) + bytes_from(sample.hbm_bytes));
    }
    for (const Allocation& change : records_of<Allocation>(batch)) {
        add_sample(change.at, engine_, bytes_from(change.total_allocated), bytes_from(change.total_reserved))
            .has_engine = true;
        lives_.add({change.at.time_ns, 0, change.bytes, change.op_name, change.at.device});
    }
    // What a filter hides may still be alive in the part of the run that it keeps.
    for (const TorchAllocation& life : records_of<TorchAllocation>(batch)) {
        lives_.add({life.at.time_ns, life.released_ns != 0 ? life.released_ns : life.reusable_ns, life.bytes,
                    life.op_name, life.at.device});
    }
    for (const OperatorMemory& life : records_of<OperatorMemory>(batch)) {
        if (life.allocated_ns != 0 && life.bytes > 0)
            lives_.add({life.allocated_ns, life.released_ns, life.bytes, life.op_name, life.at.device});
    }
    for (const ModuleMemory& sample : records_of<ModuleMemory>(batch)) vendor_modules_.add(sample);
}

std::vector<ComponentMemory> MemoryHistory::components(
    const std::function<std::vector<MemoryStep>(std::uint32_t)>& steps_of) {
    struct Device {
        std::vector<MemoryStep> steps;
        MemoryLevel torch{0, 0, 0};
        MemoryLevel engine{0, 0, 0};
    };
    std::map<std::uint32_t, Device> devices;
    for (const auto& [id, extent] : extents_) devices[id].steps = steps_of(id);

    std::map<std::pair<std::uint32_t, core::Name>, ComponentTracker> trackers;
    std::size_t room = max_step_rows;
    const auto track = [&](const Sample& sample, core::Name name, const MemoryLevel& level) {
        const std::pair key{sample.device, name};
        if (sample.is_outside || (trackers.size() == max_components && !trackers.contains(key))) return;
        const Extent& extent = extents_[sample.device];
        trackers.try_emplace(key, devices[sample.device].steps, extent.first_ns, extent.last_ns)
            .first->second.add(level, room);
    };
    for (auto sample = samples_.read(); sample; sample.pop()) {
        track(*sample, sample->component, sample->level);
        const Extent& extent = extents_[sample->device];
        if (!extent.has_torch || !extent.has_engine || (sample->component != torch_ && sample->component != engine_))
            continue;
        Device& device = devices[sample->device];
        (sample->component == torch_ ? device.torch : device.engine) = sample->level;
        track(*sample, both_,
              {sample->level.time_ns, saturated_sum(device.torch.allocated, device.engine.allocated),
               saturated_sum(device.torch.reserved, device.engine.reserved)});
    }

    std::vector<ComponentMemory> all;
    for (auto& [key, tracker] : trackers) {
        std::tie(tracker.memory.device, tracker.memory.name) = key;
        all.push_back(std::move(tracker.memory));
    }
    // Without an allocator's records, the application comes before the whole device.
    const auto rank = [](const ComponentMemory& each) {
        return std::tuple{each.device, -std::max<std::int64_t>(each.most.allocated, -1), core::view(each.name)};
    };
    std::sort(all.begin(), all.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    return all;
}

}  // namespace npupipe::actors
