// Connects the process's instrumented threads with the one source that records them.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "scopes/thread_buffer.hpp"
#include "scopes/timeline.hpp"

namespace npupipe::actors {

/// Threads record from its construction until `end` or its destruction.
class Recording {
public:
    /// That of a thread which has ended counts until it is released.
    static constexpr std::size_t max_buffers = 4096;

    /// Throws if another one is under way.
    explicit Recording(std::size_t buffer_bytes);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording() { end(); }

    /// For `end_current` to call. Give it only once the run has started.
    void listen(std::function<void()> on_ended);

    void end();
    bool has_ended() const { return has_ended_.load(); }

    /// The buffers of the threads that began to record since the last call.
    std::vector<std::shared_ptr<ThreadBuffer>> take_new_buffers();
    /// The source is done with this many.
    void release_buffers(std::size_t count);
    /// How many scopes and reports found no buffer, since the last call.
    std::uint64_t take_unbuffered();

    // ---- For the instrumented threads ----

    static void set_enabled(scopes::Feature features, bool is_enabled);
    static void end_current();

    /// The calling thread's. Null if nothing records, or if it cannot have one, which is counted.
    static ThreadBuffer* buffer() {
        return attachment.epoch == epoch.load(std::memory_order_relaxed) ? attachment.buffer : attach();
    }

private:
    /// Has no destructor, so that it still works in other thread-locals' destructors.
    struct Attachment {
        std::uint64_t epoch;
        ThreadBuffer* buffer;
        std::shared_ptr<ThreadBuffer>* owner;
    };

    static ThreadBuffer* attach();
    static void detach(void* /*unused*/);
    static void set_current(Recording* recording);
    static void prepare_process();

    /// Rises whenever a recording begins or ends.
    static inline constinit std::atomic<std::uint64_t> epoch{0};
    static inline constinit thread_local Attachment attachment{};

    const std::size_t buffer_bytes_;
    const std::int64_t since_ = scope_clock();
    std::atomic<bool> has_ended_{false};

    // Under the process's lock.
    std::function<void()> on_ended_;
    std::vector<std::shared_ptr<ThreadBuffer>> new_buffers_;
    std::size_t buffer_count_ = 0;
    std::uint64_t unbuffered_ = 0;
};

}  // namespace npupipe::actors
