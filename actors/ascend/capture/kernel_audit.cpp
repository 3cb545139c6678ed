#include "capture/kernel_audit.hpp"

#include "wire/channel.hpp"

namespace npupipe::actors {

void KernelAudit::report(core::Account& account) const {
    // A call that is under way when profiling starts or stops is not recorded.
    constexpr std::uint64_t calls_at_bounds = 2;
    std::uint64_t without_call = 0;
    std::uint64_t without_counters = 0;
    for (const Kernel& kernel : kernels_) {
        if (kernel.with_call > 0) without_call += kernel.runs - kernel.with_call;
        if (kernel.with_counters > 0) without_counters += kernel.runs - kernel.with_counters;
    }
    if (capture_.records_calls.value_or(false) && without_call > calls_at_bounds)
        account.note(core::reason::call_missing, without_call);
    account.note(core::reason::counters_missing, without_counters);

    if (!kernels_.empty() && !capture_.absent_call_file.empty()) {
        account.note(core::reason::file_missing, 1, {.detail = capture_.absent_call_file});
    }
    for (std::uint32_t id = 0; id < devices_.size(); ++id) {
        if (!devices_[id].has_run_kernel) continue;
        const auto [first, last] = capture_.absent_counter_files.equal_range(id);
        for (auto file = first; file != last; ++file)
            account.note(core::reason::file_missing, 1, {id, 0, file->second});
        if (!capture_.pmu || devices_[id].has_counters || first != last) continue;
        const std::string file = capture_.locate(wire::path_of({capture_.chip->pmu_feed, false, id}));
        account.note(core::reason::file_foreign, 1, {id, 0, file + " has no record of any kernel that ran"});
    }
}

}  // namespace npupipe::actors
