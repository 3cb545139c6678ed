// Follows a launch back through torch_npu's task queue, to the thread and the moment that asked for it.
#pragma once

#include <deque>
#include <map>

#include "torch/torch_file.hpp"

namespace npupipe::actors {

struct HostMoment {
    std::int64_t time_ns;
    std::uint32_t thread;
};

class TaskQueue {
public:
    /// How many launches are remembered. The queue holds 4,096.
    static constexpr std::size_t max_launches = 1 << 15;

    explicit TaskQueue(TorchFile marks) : marks_{std::move(marks)} {}

    /// The launch itself, if it did not pass through the queue. Nothing if it is older than all that are remembered.
    std::optional<HostMoment> origin_of(HostMoment launch);

private:
    struct Dequeue {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::uint64_t correlation_id;
        std::uint32_t thread;
        HostMoment origin;
    };

    void add(const TorchMark& mark);

    TorchFile marks_;
    bool has_ended_ = false;
    std::int64_t read_until_ns_ = 0;  ///< the time of the last mark read
    std::int64_t latest_ns_ = 0;      ///< and the latest of any
    std::int64_t forgotten_until_ns_ = 0;
    std::map<std::uint64_t, HostMoment> enqueued_;  ///< by correlation id, until they are taken out
    std::deque<Dequeue> dequeues_;                  ///< by start
};

}  // namespace npupipe::actors
