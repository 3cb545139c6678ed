#include "join/batch_join.hpp"

namespace npupipe::actors {
namespace {

template <class Record>
void add_records(std::span<const Record> records, Join& join) {
    for (const Record& record : records) join.add(record);
}
[[gnu::flatten]] void add_records(std::span<const LaunchRecord> records, Join& join) {
    add_records<LaunchRecord>(records, join);
}
[[gnu::flatten]] void add_records(std::span<const LogEntry> records, Join& join) {
    add_records<LogEntry>(records, join);
}

/// Returns whether the batch held one of these kinds.
template <class... Records>
bool add_any_of(core::Batch& batch, Join& join) {
    const auto add = [&]<class Record>(const Record* /*kind*/) {
        if (batch.holds<Record>()) add_records(std::span<const Record>{batch.records<Record>()}, join);
        return batch.holds<Record>();
    };
    return (add(static_cast<const Records*>(nullptr)) || ...);
}

}  // namespace

void add_batch(core::BatchRef batch, Join& join, core::Outlet& outlet) {
    if (batch->holds<XpuRun>()) {
        core::BatchRef tasks = outlet.pool().make<TickTask>();
        for (const XpuRun& run : batch->records<XpuRun>()) tasks->append(join.add(run));
        batch = std::move(tasks);
    } else if (batch->holds<TickSpan>()) {
        batch = outlet.own(std::move(batch));
        batch->truncate(join.add(batch->records<TickSpan>()));
    } else if (add_any_of<LaunchRecord, BasicDetail, AttributeDetail, CopyDetail, TensorDetail, ContextDetail,
                          CollectiveDetail, TransferDetail, GraphDetail, LogEntry, Counters, StreamEnd, FilledStreams,
                          AiCpuReport>(*batch, join)) {
        return;
    }
    outlet.emit(std::move(batch));
}

}  // namespace npupipe::actors
