// torch_npu's records, spelt out byte by byte as its data_reporter.cpp writes them. One tick is one nanosecond.
#pragma once

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "torch/torch_file.hpp"

namespace npupipe::actors::torch_bytes {

inline std::string number(std::uint64_t value, std::size_t bytes = 8) {
    std::string text;
    for (; text.size() < bytes; value >>= 8U) text += static_cast<char>(value & 0xFFU);
    return text;
}

inline std::string item(std::uint16_t type, const std::string& body) {
    return number(type, 2) + number(body.size(), 4) + body;
}

inline std::string range(std::uint64_t start, std::uint64_t end, std::uint64_t thread, const std::string& fields,
                         std::size_t fixed_bytes = 58) {
    std::string fixed = number(start) + number(end) + number(0) + number(8) + number(thread);
    fixed.resize(fixed_bytes);
    return item(1, fixed + fields);
}

enum Category : std::uint8_t { enqueue_start, enqueue_end, dequeue_start, dequeue_end };

/// Up to 6.0.rc3 the item has type 1, and the name is field 2.
inline std::string mark(std::uint64_t time, Category category, std::uint64_t id, std::uint64_t thread,
                        bool is_old = false) {
    const std::string fixed = number(time) + number(category) + number(id) + number(thread) + number(8);
    return item(is_old ? 1 : 2, fixed + item(is_old ? 2 : 1, "aclnnAdd"));
}

inline std::string enqueue(std::uint64_t start, std::uint64_t end, std::uint64_t id, std::uint64_t thread) {
    return mark(start, enqueue_start, 0, thread) + mark(end, enqueue_end, id, thread);
}

inline std::string dequeue(std::uint64_t start, std::uint64_t end, std::uint64_t id, std::uint64_t thread) {
    return mark(start, dequeue_start, id, thread) + mark(end, dequeue_end, id, thread);
}

class Files : public testing::Test {
protected:
    TorchFile open(const std::string& bytes) { return {test::write_file(dir / "file", bytes), TickClock{}, account}; }

    std::vector<std::string_view> reasons() {
        std::vector<std::string_view> found;
        for (const core::Account::Entry& entry : account.settle()) found.push_back(entry.reason->name);
        return found;
    }

    test::TempDir dir;
    core::Account account;
};

}  // namespace npupipe::actors::torch_bytes
