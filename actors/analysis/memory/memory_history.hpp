// Keeps the records of device memory on disk, and at the end finds each component's peak and what was alive then.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "record/table_records.hpp"
#include "support/sorter.hpp"
#include "support/spool.hpp"

namespace npupipe::actors {

/// The totals of a component at one time, in bytes. A count of -1 is unknown.
struct MemoryLevel {
    std::int64_t time_ns = 0;
    std::int64_t allocated = -1;
    std::int64_t reserved = -1;

    /// What its peak goes by.
    std::int64_t used() const { return allocated >= 0 ? allocated : reserved; }
    /// Keeps the larger of each count, and the time of the larger use.
    void raise_to(const MemoryLevel& other);
};

struct MemoryStep {
    std::uint32_t number;
    std::int64_t start_ns;
    std::int64_t end_ns;
    bool is_whole;  ///< it is not cut by a filter or an end of the profile
};

/// All that is said of one component of one device.
struct ComponentMemory {
    struct InStep {
        std::uint32_t number;
        std::int64_t least;
        MemoryLevel most;
        /// Of `least`, since the step before. Unlike the use at a step's end, that does not depend on where steps are
        /// cut.
        std::optional<std::int64_t> growth;
    };

    std::uint32_t device = 0;
    core::Name name = nullptr;
    MemoryLevel most;  ///< its time is that of the peak
    std::int64_t reserved_at_peak = -1;
    std::optional<std::uint32_t> step_of_peak;
    std::vector<MemoryLevel> timeline;  ///< the most of each equal stretch of time that has a record
    std::vector<InStep> steps;

    /// The median, if there are enough steps.
    std::optional<std::int64_t> growth() const;
};

/// An allocation. For the graph engine, a release is one too, with a negative size.
struct MemoryLife {
    std::int64_t allocated_ns;
    std::int64_t released_ns;  ///< 0 if it never was
    std::int64_t bytes;
    core::Name op_name;
    std::uint32_t device;
};

class MemoryHistory {
public:
    static constexpr std::int64_t timeline_points = 500;
    /// Of all devices together. Records of further components are ignored.
    static constexpr std::size_t max_components = 1024;
    /// Of all components together. Later steps get no row.
    static constexpr std::size_t max_step_rows = 1 << 16;

    explicit MemoryHistory(core::Names& names);

    void add(core::Batch& batch);

    /// By device, and then with the most allocated memory first. `steps_of` gives a device's steps in order.
    std::vector<ComponentMemory> components(const std::function<std::vector<MemoryStep>(std::uint32_t)>& steps_of);
    const Spool<MemoryLife>& lives() const { return lives_; }
    const Spool<ModuleMemory>& vendor_modules() const { return vendor_modules_; }

private:
    struct Sample {
        MemoryLevel level;
        core::Name component;
        std::uint32_t device;
        bool is_outside;
    };
    struct Extent {
        std::int64_t first_ns = INT64_MAX;
        std::int64_t last_ns = INT64_MIN;
        /// Of a raw capture. An exported profile lists the sum of the two allocators itself.
        bool has_torch = false;
        bool has_engine = false;
    };
    static SortKey by_time(const Sample& sample) { return {sample.level.time_ns}; }

    Extent& add_sample(const Stamp& at, core::Name component, std::int64_t allocated, std::int64_t reserved);

    core::Name torch_;
    core::Name workspace_;
    core::Name engine_;
    core::Name both_;
    core::Name application_;
    core::Name whole_device_;
    Sorter<Sample, by_time> samples_{1 << 20};
    std::map<std::uint32_t, Extent> extents_;
    Extent ignored_;  ///< of the devices past the limit
    Spool<MemoryLife> lives_;
    Spool<ModuleMemory> vendor_modules_;
};

}  // namespace npupipe::actors
