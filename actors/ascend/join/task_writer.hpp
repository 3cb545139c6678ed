// Turns a joined task into its record, by the vendor's rules on which task has which operator, and accounts for it.
#pragma once

#include <map>

#include "capture/kernel_audit.hpp"
#include "capture/metadata.hpp"
#include "join/collective_runs.hpp"
#include "join/known_names.hpp"
#include "ledger/account.hpp"
#include "record/batch.hpp"

namespace npupipe::actors {

class TaskWriter {
public:
    TaskWriter(const CaptureInfo& capture, const KnownNames& known, core::Account& account)
        : capture_{capture}, known_{known}, account_{account} {}

    /// Appends a TickTask and returns true, or drops the task and returns false.
    bool write(DeviceTask& task, const DeviceInfo& device, core::Batch& batch);
    void write(const CollectiveRun& run, core::Batch& batch);
    void finish();

private:
    const core::Reason* why_dropped(const DeviceTask& task, const DeviceInfo& device) const;
    bool owns_operator(const Launch& launch, std::uint32_t context) const;
    void add_launch(const Launch& launch, npupipe_task& task, core::Batch& batch, const core::Place& place);
    void add_driven(const DrivenTask& driven, TickTask& ticks, core::Batch& batch);
    void add_operator(const Launch& launch, npupipe_task& task, core::Batch& batch, const core::Place& place);
    void name_operator(const Launch& launch, npupipe_task& task) const;
    Name core_type_of(TaskClass task_class) const;
    bool is_listed(const npupipe_task& task) const;

    const CaptureInfo& capture_;
    const KnownNames& known_;
    core::Account& account_;
    KernelAudit audit_{capture_};
    std::map<std::uint32_t, bool> is_all_early_;  ///< for each device that had a task
};

}  // namespace npupipe::actors
