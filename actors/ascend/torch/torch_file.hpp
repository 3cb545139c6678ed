// Reads torch_npu's files, one record at a time, in the layout of whichever release wrote them.
#pragma once

#include <array>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/ticks.hpp"
#include "ledger/account.hpp"
#include "record/table_records.hpp"
#include "wire/bytes.hpp"
#include "wire/torch_records.hpp"

namespace npupipe::actors {

/// The texts of these records are valid until the next read. One that was not recorded has null data.
struct TorchRange {
    enum Text : std::uint8_t { input_shapes, call_stack, input_types, module_hierarchy, extra_arguments, text_count };

    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
    std::uint32_t process;
    std::int64_t sequence;
    std::uint64_t forward_thread;
    bool is_users;  ///< record_function made it. Releases before 6.0.rc3 do not say
    std::string_view name;
    std::array<std::string_view, text_count> texts;
    std::string_view fields;  ///< the bytes that hold the name and the texts
};

struct TorchMark {
    std::int64_t time_ns;
    wire::TorchMark::Category category;
    std::uint64_t correlation_id;
    std::uint32_t thread;
    std::uint32_t process;
    std::string_view name;
};

struct TorchMemoryEvent {
    std::int64_t time_ns;
    std::uint64_t address;
    std::int64_t bytes;
    AllocatorTotals totals;
    std::int64_t stream;  ///< or -1
    std::uint32_t thread;
    std::uint8_t device;
    wire::TorchMemory::Action action;
    bool is_on_npu;
    bool is_workspace;
    bool is_external;  ///< the program brought its own allocator
};

/// The files have no magic number to resume at, so reading ends at an item of a wrong type or size.
class TorchFile {
public:
    static constexpr std::size_t max_item_bytes = 16 << 20;

    /// The text fields of an item, by number.
    using Fields = std::array<std::string_view, 11>;
    struct Item {
        std::string_view fixed;
        Fields fields;
    };

    /// A file that does not exist has no records. `account` gets its damage.
    TorchFile(std::string path, const TickClock& clock, core::Account& account);

    const std::string& path() const { return path_; }
    /// False if it is absent or unreadable, and once it has been read to its end.
    bool is_open() const { return is_open_; }

    /// It passes quickly over the records that do not hold the text `with`, and does not check them.
    /// The result is null at the end, and lasts until the next read.
    const TorchRange* next_range(std::string_view with = {});
    std::optional<TorchMark> next_mark();
    std::optional<TorchMemoryEvent> next_memory();

    /// For a file whose items have the same fixed part in every release.
    std::optional<Item> next_item(std::uint16_t type, std::size_t fixed_bytes);
    /// For a file of records that are no items.
    std::optional<std::string_view> next_record(std::size_t bytes);
    /// Goes to a byte of such a file, before the first read.
    void seek(std::uint64_t offset) { file_.seekg(static_cast<std::streamoff>(offset)); }

    /// Nothing for a stamp that cannot be true, whose record is then counted as corrupt.
    std::optional<std::int64_t> time_of(std::uint64_t stamp);
    void report_garbage();

private:
    std::optional<std::string_view> next_body(std::uint16_t type);
    /// Returns whether the buffer has so many unread bytes.
    bool fill(std::size_t bytes) { return unread_.size() >= bytes || read_more(bytes); }
    bool read_more(std::size_t bytes);
    void close();
    void report(const core::Reason& reason, std::string_view problem);

    std::string path_;
    TickClock clock_;
    core::Account& account_;
    std::ifstream file_;
    bool is_open_ = false;
    std::vector<char> buffer_;
    std::string_view unread_;
    std::uint64_t items_ = 0;
    std::string first_item_;
    TorchRange range_{};
};

/// The bytes must be at least as many as the record has.
template <class Record>
Record torch_record(std::string_view bytes) {
    return wire::read<Record>(reinterpret_cast<const std::byte*>(bytes.data()));
}

}  // namespace npupipe::actors
