// Empties the buffers of the threads that record scopes, and counts what they had to drop.
#pragma once

#include "scopes/entry_decoder.hpp"
#include "scopes/recording.hpp"

namespace npupipe::actors {

/// Works in passes. Each takes from every buffer what it held when the pass began, so that no thread can starve
/// another.
class BufferReader {
public:
    static constexpr std::size_t entries_per_batch = 2048;

    struct Pass {
        bool is_under_way = false;
        bool is_last = false;  ///< the recording had ended when it began
        std::int64_t time_ns = 0;
        std::size_t next_thread = 0;
        std::size_t entries = 0;
    };

    /// `offset_ns` is as an EntryDecoder's.
    BufferReader(Recording& recording, std::int64_t offset_ns, core::Outlet& outlet)
        : recording_{recording}, outlet_{outlet}, decoder_{outlet, offset_ns} {}

    void begin_pass();
    /// Emits a batch's worth. Returns whether that ended the pass.
    bool continue_pass();
    const Pass& pass() const { return pass_; }
    /// How many scopes were opened, and neither closed nor dropped.
    std::uint64_t open_scopes() const {
        return scopes_opened_ - std::min(scopes_opened_, decoder_.scope_count() + scopes_dropped_);
    }

private:
    struct Thread {
        std::shared_ptr<ThreadBuffer> buffer;
        bool is_retired = false;
        std::uint64_t until = 0;  ///< where this pass ends
        // The buffer's counts, as far as they have been accounted for.
        std::uint64_t scopes_opened = 0;
        std::uint64_t scopes_dropped = 0;
        std::uint64_t reports_dropped = 0;
        std::uint64_t reports_refused = 0;
    };

    void end_pass();
    void account_for(Thread& thread);

    Recording& recording_;
    core::Outlet& outlet_;
    EntryDecoder decoder_;
    std::vector<Thread> threads_;
    Pass pass_;
    std::uint64_t scopes_opened_ = 0;
    std::uint64_t scopes_dropped_ = 0;
};

}  // namespace npupipe::actors
