// The records by which a filter lets the analyses see all that happened, so that no figure of what it keeps changes.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

#include "record/framework_span.hpp"

namespace npupipe::actors {

/// What a filter made of a record. Steps, times and devices mark out a part of the run; names and streams pick from it.
enum class Selection : std::uint8_t {
    kept,
    passed_over,  ///< it gets no row, but it counts in the totals of the device that kept rows are shares of
    outside,      ///< it is not in the chosen part of the run
};

/// One for each record of a batch. Without a filter there are none, and every record is kept.
class Selections {
public:
    Selections() = default;
    explicit Selections(std::span<const Selection> values) : values_{values} {}

    Selection operator[](std::size_t index) const { return values_.empty() ? Selection::kept : values_[index]; }

private:
    std::span<const Selection> values_;
};

/// A batch of tasks or spans as it was before a filter. The batch of those that were kept follows it, if there are any.
struct WholeBatch {
    static constexpr core::Kind kind = core::first_control_kind + 16;

    core::Batch* batch;  ///< the record's own batch keeps it alive
    Selections selections;
};

/// Recognises the batch that follows a WholeBatch, whose records a reader has thus seen already.
class KeptBatches {
public:
    void expect(const WholeBatch& whole) {
        expected_.reset();
        for (std::size_t i = 0; i < whole.batch->size() && !expected_; ++i) {
            if (whole.selections[i] == Selection::kept) expected_ = identity(*whole.batch, i);
        }
    }

    /// Takes a batch of tasks or spans.
    bool is_expected(core::Batch& batch) {
        if (expected_ != identity(batch, 0)) return false;
        expected_.reset();
        return true;
    }

private:
    using Identity = std::tuple<core::Kind, std::int64_t, std::uint64_t>;

    static Identity identity(core::Batch& batch, std::size_t index) {
        const auto of = [&](const auto& record) {
            return Identity{batch.kind(), record.start_ns, record.correlation_id};
        };
        return batch.holds<npupipe_task>() ? of(batch.records<npupipe_task>()[index]) : of(spans_of(batch)[index]);
    }

    std::optional<Identity> expected_;
};

/// What a row of a table is about, for a table that is made ahead of the filter. A batch of these, one for each row,
/// comes just before the batch that holds the table.
struct RowSubject {
    static constexpr core::Kind kind = core::first_control_kind + 17;

    std::int64_t start_ns = 0;  ///< on the host; 0 if unknown
    std::int64_t end_ns = 0;
    std::uint64_t devices = 0;  ///< bit `id % 64` for each device that it gave work to
};

}  // namespace npupipe::actors
