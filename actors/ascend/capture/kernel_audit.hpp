// Finds host and PMU records that are missing without a trace in their own files, by the kernels that lack them.
#pragma once

#include <cstdint>
#include <vector>

#include "capture/metadata.hpp"
#include "decode/records.hpp"

namespace npupipe::actors {

/// Some kernels never have a call around their launch, or never have counters. So a run counts as lacking one only if
/// another run of the same kernel has it. Only captures on disk are audited: a live source counts its own losses.
class KernelAudit {
public:
    explicit KernelAudit(const CaptureInfo& capture) : capture_{capture} {}

    void add(const LaunchRecord& launch, const npupipe_task& task) {
        if (!is_kernel(launch.task_class) || capture_.folder.empty() || launch.is_graph_task) return;
        const Name name = launch.kernel_name != nullptr ? launch.kernel_name : launch.type;
        if (name->id >= kernels_.size()) kernels_.resize(name->id + 1);
        Kernel& kernel = kernels_[name->id];
        ++kernel.runs;
        kernel.with_call += task.correlation_id != 0 ? 1 : 0;
        kernel.with_counters += task.pmu != nullptr ? 1 : 0;
        const bool is_on_ai_cores = launch.task_class != TaskClass::ai_cpu && launch.task_class <= TaskClass::simt;
        if (!is_on_ai_cores) return;
        if (task.device >= devices_.size()) devices_.resize(task.device + 1);
        devices_[task.device].has_run_kernel = true;
        devices_[task.device].has_counters |= task.pmu != nullptr;
    }

    void report(core::Account& account) const;

private:
    struct Kernel {
        std::uint64_t runs = 0;
        std::uint64_t with_call = 0;
        std::uint64_t with_counters = 0;
    };

    struct Device {
        bool has_run_kernel = false;  ///< on its AI cores
        bool has_counters = false;
    };

    const CaptureInfo& capture_;
    std::vector<Kernel> kernels_;  ///< by the id of the name
    std::vector<Device> devices_;  ///< by number
};

}  // namespace npupipe::actors
