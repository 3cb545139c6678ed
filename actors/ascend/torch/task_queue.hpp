// Follows a launch back through torch_npu's task queue, to the thread and the moment that asked for it.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "support/long_queue.hpp"
#include "torch/torch_file.hpp"

namespace npupipe::actors {

struct HostMoment {
    std::int64_t time_ns;
    std::uint32_t thread;
};

/// A launch lies in a dequeue, which has the id of an enqueue. Only the enqueue's end mark holds that id, and it can
/// come after the dequeue has started.
class TaskQueue {
public:
    /// How many dequeues are remembered for each thread, and for all.
    static constexpr std::size_t max_of_thread = 1 << 16;
    static constexpr std::size_t max_dequeues = 1 << 20;
    /// How many enqueues may wait for their dequeue. Past it, the older half is forgotten. A queue holds 4,096.
    static constexpr std::size_t max_queued = 1 << 18;
    /// How many more dequeues are read in search of the end of an enqueue.
    static constexpr std::uint32_t look_ahead = 1 << 14;

    struct Origin {
        enum class Is : std::uint8_t {
            known,
            unrecorded,  ///< the launch was queued before profiling began, or its marks are lost
            forgotten,   ///< it is older than all that are remembered
        };
        Is is;
        HostMoment moment;  ///< if it is known
    };

    explicit TaskQueue(TorchFile marks) : marks_{std::move(marks)} {}

    /// A launch that did not pass through the queue is its own origin.
    Origin origin_of(HostMoment launch);
    /// After `origin_of`: whether the file has ended before a launch by one of the queue's threads.
    bool ends_before(HostMoment launch) const {
        return has_ended_ && launch.time_ns > latest_ns_ && launchers_.contains(launch.thread);
    }

private:
    static constexpr std::int64_t unknown = INT64_MIN;

    struct Dequeue {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::uint64_t correlation_id;
        std::int64_t origin_ns;  ///< or `unknown`
        std::uint32_t origin_thread;
        std::uint32_t number;  ///< counts the dequeues of all threads, and wraps

        void set_origin(HostMoment origin) {
            origin_ns = origin.time_ns;
            origin_thread = origin.thread;
        }
    };
    struct Launcher {
        LongQueue<Dequeue> dequeues;  ///< by start
        std::size_t hint = 0;         ///< where the latest search ended
        std::int64_t forgotten_until_ns = 0;
    };

    using Moments = boost::unordered_flat_map<std::uint64_t, HostMoment>;

    static void remember(Moments& moments, std::uint64_t correlation_id, HostMoment moment);
    static std::optional<HostMoment> take(Moments& moments, std::uint64_t correlation_id);

    bool read_mark();
    void end_enqueue(const TorchMark& mark);
    void start_dequeue(const TorchMark& mark);
    Dequeue* dequeue_at(HostMoment moment);
    bool has_open_enqueue_before(std::int64_t time_ns) const;

    TorchFile marks_;
    bool has_ended_ = false;
    std::int64_t last_read_ns_ = 0;
    std::int64_t latest_ns_ = 0;
    std::uint32_t dequeues_read_ = 0;
    boost::unordered_flat_map<std::uint32_t, std::int64_t> open_enqueues_;  ///< the start of each, by thread
    boost::unordered_flat_map<std::uint32_t, Launcher> launchers_;          ///< by thread
    // By correlation id, which rises. An enqueue and its dequeue can come in either order.
    Moments early_enqueues_;
    Moments early_dequeues_;
};

}  // namespace npupipe::actors
