// Turns the entries of threads' buffers into spans and tables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

#include "engine/outlet.hpp"
#include "scopes/entries.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

class EntryDecoder {
public:
    /// `offset_ns` is what turns a reading of `scope_clock` into Unix time.
    EntryDecoder(core::Outlet& outlet, std::int64_t offset_ns);

    std::int64_t unix_ns(std::int64_t reading) const { return reading + offset_ns_; }
    /// How many of the entries so far were scopes.
    std::uint64_t scope_count() const { return scope_count_; }

    void add(const EntryHead& head, const std::byte* entry, std::uint32_t thread);
    /// Sends on what was added since the last call.
    void emit();

private:
    void add_span(const SpanEntry& entry, std::uint32_t thread);
    void add_row(const std::byte* bytes, std::uint32_t thread);
    core::TableBuilder& rows_of(const TableType& table);
    core::Name name_of_text(const ScopeText* text);

    core::Outlet& outlet_;
    std::int64_t offset_ns_;
    std::array<core::Name, scope_level_names.size()> levels_{};
    core::Name empty_;
    core::Name refused_;
    std::vector<core::Name> names_;  ///< by the text's index
    std::list<std::pair<const TableType*, core::TableBuilder>> rows_;
    std::vector<npupipe_cell> cells_;
    core::BatchRef spans_;
    core::BatchRef tables_;
    std::uint64_t last_id_ = host_scope_ids;
    std::uint64_t scope_count_ = 0;
};

}  // namespace npupipe::actors
