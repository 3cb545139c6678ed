// What the analysis `steps` leaves for other analyses. One that reads it lists "steps" among those that it uses.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "model/labels.hpp"
#include "record/names.hpp"
#include "support/spool.hpp"

namespace npupipe::actors {

class ModuleTree;

/// A kernel's ordinal counts the tasks of its device for which `is_kernel()` holds, from 0, in the order in which
/// `on_tasks_by_start` gives them. It counts those that a filter leaves out too.
struct ModelStep {
    core::Name kind;
    std::int64_t start_ns;  ///< on the host's clock. The gap before its first kernel is a part of it
    std::int64_t time_ns;
    /// Ordinals. PyTorch's steps can overlap on the device, so a kernel between these may have another step's label.
    std::uint64_t first_kernel;
    std::uint64_t last_kernel;
    std::uint32_t number;
    bool is_kept;  ///< a filter keeps one of its kernels, so it has a row
    bool is_cut;   ///< a window of time or an end of the profile cuts it, so it counts in no median
};

/// Of the steps of one kind that are kept and not cut.
struct StepKind {
    core::Name name = nullptr;
    std::int64_t count = 0;
    std::int64_t total_ns = 0;
    std::int64_t median_ns = 0;
    std::vector<ModelStep> typical;  ///< up to five, the nearest to the median first
};

struct DeviceModel {
    std::vector<StepKind> kinds;  ///< by falling total
    Spool<ModelStep> steps;       ///< all of them, in order
    Spool<Label> labels;          ///< by ordinal
};

/// Get it with `context.shared<ModelResults>()`. It is whole once `steps` has finished.
struct ModelResults {
    /// An analysis that reads `labels` sets this in its constructor. Otherwise they stay empty.
    bool keeps_labels = false;
    /// A device without kernels, or a profile without a timeline, has none.
    std::map<std::uint32_t, std::shared_ptr<const DeviceModel>> devices;
    std::shared_ptr<ModuleTree> modules;
};

}  // namespace npupipe::actors
