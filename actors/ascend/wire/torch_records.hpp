// The files that torch_npu writes beside a capture. Each is a run of items: a record's fixed part, and then its text
// fields, which are items too.
#pragma once

#include <cstdint>

namespace npupipe::wire {

struct [[gnu::packed]] TorchItem {
    static constexpr std::uint16_t range = 1;
    static constexpr std::uint16_t mark = 2;
    static constexpr std::uint16_t any_in_old_releases = 1;  ///< up to 6.0.rc3, every record has this type

    std::uint16_t type;
    std::uint32_t bytes;  ///< that follow
};
static_assert(sizeof(TorchItem) == 6);

/// The call of a PyTorch operator. Older releases lack `scope`.
struct [[gnu::packed]] TorchRange {
    // Fields, as the current release numbers them.
    static constexpr std::uint16_t name_field = 2;
    static constexpr std::uint16_t shapes_field = 4;
    static constexpr std::uint16_t stack_field = 8;

    std::uint64_t start;
    std::uint64_t end;
    std::int64_t sequence;
    std::uint64_t process;
    std::uint64_t thread;
    std::uint64_t end_thread;
    std::uint64_t forward_thread;
    std::uint8_t scope;
    std::uint8_t is_async;
};
static_assert(sizeof(TorchRange) == 58);

/// An operator puts its launch into a queue, and a second thread takes it out and makes it. Each of the two has a start
/// and an end mark. The id is given out during the enqueue, so that start mark has 0.
struct TorchMark {
    static constexpr std::uint16_t name_field = 1;
    enum Category : std::uint64_t { enqueue_start, enqueue_end, dequeue_start, dequeue_end };

    std::uint64_t time;
    Category category;
    std::uint64_t correlation_id;
    std::uint64_t thread;
    std::uint64_t process;
};
static_assert(sizeof(TorchMark) == 40);

}  // namespace npupipe::wire
