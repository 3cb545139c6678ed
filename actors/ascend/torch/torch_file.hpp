// Reads torch_npu's files of operators and of queue marks, one record at a time.
#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/ticks.hpp"
#include "ledger/account.hpp"
#include "wire/torch_records.hpp"

namespace npupipe::actors {

/// Its text is valid until the next read.
struct TorchRange {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
    std::string_view name;
    std::string_view input_shapes;
    std::string_view call_stack;
};

struct TorchMark {
    std::int64_t time_ns;
    wire::TorchMark::Category category;
    std::uint64_t correlation_id;
    std::uint32_t thread;
};

/// The files have no magic number to resume at, so reading ends at an item of a wrong type or size.
class TorchFile {
public:
    static constexpr std::size_t max_item_bytes = 16 << 20;

    /// A file that does not exist has no records. `account` gets its damage.
    TorchFile(std::string path, const TickClock& clock, core::Account& account);

    std::optional<TorchRange> next_range();
    std::optional<TorchMark> next_mark();

private:
    std::optional<std::string_view> next_item(std::uint16_t type);
    /// Returns whether the buffer has so many unread bytes.
    bool fill(std::size_t bytes);
    void report(const core::Reason& reason, std::string_view problem);

    std::string path_;
    TickClock clock_;
    core::Account& account_;
    std::ifstream file_;
    std::vector<char> buffer_;
    std::string_view unread_;
};

}  // namespace npupipe::actors
