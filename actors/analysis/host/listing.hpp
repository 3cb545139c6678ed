// What `summarize` asks of an analysis whose tables grow with the capture, and so go out piece by piece.
#pragma once

#include <span>

#include "ledger/account.hpp"
#include "record/profile.hpp"
#include "table/row_window.hpp"

namespace npupipe::actors {

class Listing {
public:
    struct Context {
        const Profile& profile;
        core::Names& names;
        core::Account& account;
    };

    Listing() = default;
    Listing(const Listing&) = delete;
    Listing& operator=(const Listing&) = delete;
    virtual ~Listing() = default;

    /// A batch of any kind in record/table_records.hpp.
    virtual void on_records(core::Batch& /*batch*/) {}
    virtual void on_tasks(std::span<const npupipe_task> /*tasks*/) {}
    virtual void on_spans(std::span<const npupipe_span> /*spans*/) {}

    virtual void on_losses(std::span<const npupipe_loss> /*losses*/) {}
    /// The embedding program wants what can be said so far.
    virtual void flush() {}

    /// Appends the rows that are due. The last call gives each table, even without rows.
    virtual void write(core::Batch& tables, bool is_last) = 0;
};

/// The batch's records if they are of this type, and else none.
template <class Record>
std::span<const Record> records_of(core::Batch& batch) {
    return batch.holds<Record>() ? batch.records<Record>() : std::span<Record>{};
}

inline npupipe_cell kibibytes(double bytes) { return core::cell::real(bytes / 1024); }

}  // namespace npupipe::actors
