#include "ledger/loss_records.hpp"

namespace npupipe::core {

BatchRef loss_records(const std::vector<Account::Entry>& entries, BatchPool& pool, Names& names) {
    BatchRef batch = pool.make<npupipe_loss>();
    for (const Account::Entry& entry : entries) {
        const Reason& reason = *entry.reason;
        if (reason.severity == NPUPIPE_SKIPPED) continue;
        batch->append(npupipe_loss{
            .start_ns = entry.first_ns,
            .end_ns = entry.last_ns,
            .count = entry.dropped + entry.noted,
            .reason = names.intern(reason.name),
            .summary = names.intern(reason.summary),
            .advice = names.intern(reason.advice),
            .detail = entry.details.empty() ? nullptr : batch->arena().text(entry.details.front()),
            .severity = reason.severity,
            .device = entry.device,
        });
    }
    return batch;
}

}  // namespace npupipe::core
