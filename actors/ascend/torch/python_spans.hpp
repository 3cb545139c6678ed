// Makes a span of each Python frame and of each garbage collection.
#pragma once

#include "torch/frame_events.hpp"

namespace npupipe::actors {

/// It replays each thread's stack. A frame that never returns ends at its thread's last event.
class PythonSpans {
public:
    static constexpr std::string_view collections_file = "torch.gc_record";
    static constexpr std::size_t max_threads = 1 << 14;
    /// Of all threads together.
    static constexpr std::size_t max_open_frames = 1 << 18;

    PythonSpans(const std::filesystem::path& folder, const TickClock& clock, TorchOutput& output);

    /// Writes those that end by this time. Returns false if it has paused before that.
    bool write_until(std::int64_t time_ns);

private:
    struct Frame {
        std::int64_t start_ns;
        std::uint64_t id;
        core::Name name;
        std::uint32_t module;
    };
    struct Module {
        core::Name name;
        std::uint32_t number;
    };
    struct Thread {
        std::uint32_t process = 0;
        std::int64_t latest_ns = INT64_MIN;
        std::uint64_t events = 0;
        std::vector<Frame> stack;
        std::uint64_t calls_past_limit = 0;  ///< that have not returned
        /// A thread numbers the modules of each class as it first calls them.
        boost::unordered_flat_map<core::Name, std::uint32_t> modules_of_class;
        boost::unordered_flat_map<std::pair<core::Name, core::Name>, Module> modules;  ///< by class and address
    };

    void add(const FrameEvent& event);
    Frame frame_of(const FrameEvent& call, Thread& thread);
    void close_frame(std::uint32_t thread_id, Thread& thread);
    void read_collection();

    TorchOutput& output_;
    core::Name frame_level_;
    FrameEvents events_;
    std::optional<FrameEvent> next_event_;
    std::map<std::uint32_t, Thread> threads_;
    std::size_t open_frames_ = 0;
    TorchFile collections_;
    std::optional<npupipe_span> next_collection_;
};

}  // namespace npupipe::actors
