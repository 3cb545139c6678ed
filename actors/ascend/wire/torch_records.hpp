// The files that torch_npu writes beside a capture. Most are a run of items: a record's fixed part, and then its text
// fields, which are items too. The numbers here are those of the current release.
#pragma once

#include <cstdint>
#include <string_view>

namespace npupipe::wire {

struct [[gnu::packed]] TorchItem {
    static constexpr std::uint16_t range = 1;
    static constexpr std::uint16_t mark = 2;
    static constexpr std::uint16_t memory = 3;
    static constexpr std::uint16_t frame_name = 4;
    static constexpr std::uint16_t any_in_old_releases = 1;  ///< up to 6.0.rc3, every record has this type

    std::uint16_t type;
    std::uint32_t bytes;  ///< that follow
};
static_assert(sizeof(TorchItem) == 6);

/// The call of a PyTorch operator. Releases before 6.0.rc3 lack `scope`.
struct [[gnu::packed]] TorchRange {
    static constexpr std::uint16_t name_field = 2;
    static constexpr std::uint16_t types_field = 3;
    static constexpr std::uint16_t shapes_field = 4;
    static constexpr std::uint16_t stack_field = 8;
    static constexpr std::uint16_t modules_field = 9;
    static constexpr std::uint16_t extra_field = 10;
    /// Some values of PyTorch's RecordScope.
    enum Scope : std::uint8_t { function = 0, backward_function = 1, user = 7 };

    std::uint64_t start;
    std::uint64_t end;
    std::int64_t sequence;
    std::uint64_t process;
    std::uint64_t thread;
    std::uint64_t end_thread;
    std::uint64_t forward_thread;
    Scope scope;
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

/// An allocator gives out memory, or takes it back. Older releases lack some fields, and differ in size.
struct [[gnu::packed]] TorchMemory {
    static constexpr std::int8_t npu = 20;
    enum Component : std::uint8_t { caching, workspace };
    /// `release` comes when a tensor gives its block back, and `make_reusable` when no stream uses it any more.
    enum Action : std::uint8_t { allocate, release, make_reusable };
    enum Allocator : std::uint8_t { inner, external };

    std::uint64_t address;
    std::uint64_t time;
    std::int64_t bytes;  ///< negative unless it allocates
    std::int64_t total_allocated;
    std::int64_t total_reserved;
    std::int64_t total_active;  ///< from 6.0.rc1 on, like `stream` and `action`
    std::int64_t stream;
    std::int8_t device_type;
    std::int8_t device;
    Component component;  ///< from 7.1.0 on
    Action action;
    Allocator allocator;  ///< from 6.0.rc2 on
    std::uint64_t thread;
    std::uint64_t process;
};
static_assert(sizeof(TorchMemory) == 77);

/// Python calls a function, or returns from one. These are no items. The frames that were open when profiling began
/// come last in the file, from 7.0.0 on.
struct [[gnu::packed]] TorchFrameEvent {
    enum Tag : std::uint8_t { python_call, python_return, c_call, c_return };

    std::uint64_t time;
    std::uint64_t thread;
    std::uint64_t process;
    std::uint64_t key;  ///< of its TorchFrameName
    Tag tag;
};
static_assert(sizeof(TorchFrameEvent) == 33);

/// The file of these is written when profiling stops.
struct TorchFrameName {
    static constexpr std::uint16_t name_field = 1;
    /// The name of a module's call is its class, this, and its address.
    static constexpr std::string_view module_separator = "######";

    std::uint64_t key;
};

/// 6.0.rc1 and 6.0.rc2 have these two items instead. Field 2 of the first is its name.
struct [[gnu::packed]] TorchOldFrameEvent {
    std::uint64_t time;
    std::uint64_t thread;
    std::uint64_t process;
    TorchFrameEvent::Tag tag;
};
static_assert(sizeof(TorchOldFrameEvent) == 25);

struct TorchOldModuleCall {
    static constexpr std::uint16_t address_field = 2;
    static constexpr std::uint16_t class_field = 3;

    std::uint64_t event;  ///< its place in the file of events
    std::uint64_t thread;
    std::uint64_t process;
};
static_assert(sizeof(TorchOldModuleCall) == 24);

/// A run of Python's garbage collector. These are no items.
struct TorchCollection {
    std::uint64_t process;
    std::uint64_t start;
    std::uint64_t end;
};
static_assert(sizeof(TorchCollection) == 24);

}  // namespace npupipe::wire
