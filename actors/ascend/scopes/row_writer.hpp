// Puts one row of details together, and into the calling thread's buffer.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstring>
#include <span>
#include <string_view>

#include "scopes/recording.hpp"
#include "scopes/scope_tables.hpp"

namespace npupipe::actors {

class RowWriter {
public:
    /// Takes a value for each column after the time and the thread. A 32-bit one is an id, which may be NPUPIPE_NONE.
    template <const auto& Table, class... Value>
    static void write(const Value&... values) {
        static_assert(scope_tables::origin.size() + sizeof...(values) == Table.columns.size());
        static constexpr TableType table = Table;
        ThreadBuffer* buffer = Recording::buffer();
        if (buffer == nullptr) return;
        RowWriter row;
        (row.add(values), ...);
        if (row.used_ > row.bytes_.size()) return buffer->reports_refused += 1;
        const RowEntry entry{{static_cast<std::uint16_t>(row.used_), EntryKind::row}, scope_clock(), &table};
        row.put(0, &entry, sizeof entry);
        if (!buffer->push(row.bytes_.data(), row.used_)) buffer->reports_dropped += 1;
    }

private:
    /// Does nothing past the end, which `write` then notices.
    void put(std::size_t offset, const void* data, std::size_t size) {
        if (size > 0 && offset + size <= bytes_.size()) std::memcpy(bytes_.data() + offset, data, size);
    }

    void append(const void* data, std::size_t size) {
        put(used_, data, size);
        used_ += size;
    }

    template <class AppendValue>
    void add_cell(npupipe_cell_type type, const AppendValue& append_value) {
        const std::size_t start = used_;
        used_ += sizeof(RowCell);
        append_value();
        const auto size = static_cast<std::uint16_t>(used_ - start - sizeof(RowCell));
        const RowCell cell{static_cast<std::uint16_t>(size == 0 ? NPUPIPE_CELL_EMPTY : type), size};
        put(start, &cell, sizeof cell);
    }

    void add(std::int64_t number) {
        add_cell(NPUPIPE_CELL_INTEGER, [&] { append(&number, sizeof number); });
    }

    void add(std::uint32_t id) { id == NPUPIPE_NONE ? add(std::string_view{}) : add(std::int64_t{id}); }

    void add(std::string_view text) {
        add_cell(NPUPIPE_CELL_TEXT, [&] { append_text(text); });
    }

    /// As in the vendor's tables, commas part numbers and semicolons part names.
    template <class Item>
    void add(std::span<const Item> list) {
        add_cell(NPUPIPE_CELL_TEXT, [&] {
            for (const Item& item : list) {
                if (&item != list.data()) append_text(std::integral<Item> ? "," : ";");
                append_text(item);
            }
        });
    }

    void append_text(std::string_view text) { append(text.data(), text.size()); }

    void append_text(std::int64_t number) {
        std::array<char, 20> digits{};
        append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
    }

    std::array<std::byte, ThreadBuffer::max_entry_bytes> bytes_;
    std::size_t used_ = sizeof(RowEntry);
};

}  // namespace npupipe::actors
