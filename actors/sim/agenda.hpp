// Simulated time, and the queue of what happens next.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace npupipe::sim {

using namespace std::chrono_literals;

/// True time since the run began, or a stretch of it.
using Time = std::chrono::nanoseconds;

/// Something that acts at moments of its own choice: a host thread or a stream.
class Process {
public:
    Process() = default;
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    virtual ~Process() = default;

    virtual void wake() = 0;
};

class Agenda {
public:
    Time now() const { return now_; }
    bool empty() const { return entries_.empty(); }

    void wake_in(Time delay, Process& process) { entries_.push({now_ + delay, entered_++, &process}); }

    /// Wakes the next process that is due before `limit`. If there is none, moves on to `limit` and returns false.
    bool step(Time limit) {
        if (entries_.empty() || entries_.top().due >= limit) {
            now_ = limit;
            return false;
        }
        const Entry next = entries_.top();
        entries_.pop();
        now_ = next.due;
        next.process->wake();
        return true;
    }

private:
    struct Entry {
        Time due;
        std::uint64_t order;  ///< breaks ties, so that no standard library's heap has a say
        Process* process;

        bool operator>(const Entry& other) const { return due != other.due ? due > other.due : order > other.order; }
    };

    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> entries_;
    Time now_{};
    std::uint64_t entered_ = 0;
};

}  // namespace npupipe::sim
