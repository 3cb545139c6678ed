// What an instrumented thread writes into its buffer. Each entry is whole, so a full buffer cannot split a pair.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>

#include "record/scope_levels.hpp"
#include "scopes/registry.hpp"
#include "support/columns.hpp"

namespace npupipe::actors {

enum class EntryKind : std::uint8_t { span, numbered_span, row };

/// Opens every entry.
struct EntryHead {
    std::uint16_t bytes;  ///< of the whole entry
    EntryKind kind;
    ScopeLevel level;
    std::uint32_t model;
};

/// Times are readings of `scope_clock`.
struct SpanEntry {
    EntryHead head;
    std::int64_t start;
    std::int64_t end;
    const ScopeText* name;
    union {
        const ScopeText* item;
        std::uint64_t number;  ///< of a numbered span, such as its step
    };
};
static_assert(sizeof(SpanEntry) == 40);

/// A RowCell follows for each column after the time and the thread.
struct RowEntry {
    EntryHead head;
    std::int64_t time;
    const TableType* table;  ///< a constant
};

/// Its value follows: an integer's eight bytes, or text, or nothing.
struct RowCell {
    std::uint16_t type;  ///< an npupipe_cell_type
    std::uint16_t bytes;
};

}  // namespace npupipe::actors
