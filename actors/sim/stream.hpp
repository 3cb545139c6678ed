// A stream: the host numbers tasks and puts them in its ring, and an executor runs them strictly in order.
#pragma once

#include <deque>
#include <optional>

#include "sim/random.hpp"
#include "sim/task.hpp"
#include "sim/truth_queue.hpp"

namespace npupipe::sim {

/// A task while it runs.
struct Run {
    Task& task;
    Time began;  ///< of the task or, once they have started, of its current sub-task
    std::uint16_t context = 0;
    TruthQueue::Row* row = nullptr;
};

/// Writes the records of the tasks that a device or an XPU runs, and their truth.
class TaskLog {
public:
    enum class Step : std::uint8_t { begin, subtask_begin, subtask_end, end };

    TaskLog() = default;
    TaskLog(const TaskLog&) = delete;
    TaskLog& operator=(const TaskLog&) = delete;
    virtual ~TaskLog() = default;

    /// A flip has only the step `begin`. Sets the task's `touched` if a fault hits a record.
    virtual void log(Step step, Run& run, Time now) = 0;
};

class Stream final : public Process {
public:
    struct Setup {
        Agenda& agenda;
        Random& random;
        TaskLog& log;
        std::uint16_t device;  ///< with the kind of device, as in a launch record
        std::uint32_t depth;
        std::uint32_t* shared_ids;  ///< the counter that numbers its tasks, or null if it counts for itself
    };

    Stream(const Setup& setup, std::uint16_t id) : setup_{setup}, id_{id}, ring_{setup.depth} {}

    std::uint16_t id() const { return id_; }
    bool idle() const { return queue_.empty(); }

    /// Makes it a new stream, under the same id.
    void reset(std::uint32_t first_task_id);

    /// Gives the task its stream and its id. A task of a graph needs no more than this.
    void number(Task& task);

    /// Gives the task its entries in the ring, and numbers it. False if the ring is full even after recycling.
    bool allocate(Task& task);
    void roll_back(const Task& task) { ring_.roll_back(task.slot); }
    void submit(Task task);

    /// Queues a task that is not in the ring.
    void enqueue(Task task);

    /// The ids are used up: a flip must be the next task.
    bool owes_flip() const { return next_id_ > last_task_id; }

    /// Logs the end of this idle stream, and returns the flip that says so.
    Task destroy(const Operation& flip);

    /// Tells whether a fault hit the launch record of the latest flip. That touches the tasks up to the next one.
    void flip_reported(bool hit) { flip_launch_hit_ = hit; }

    void wake() override;

private:
    static constexpr std::uint32_t last_task_id = 65534;

    void begin();
    void end();
    void log_flip(Task& flip);
    void next_task();
    void continue_with(TaskLog::Step step, Time delay);
    void work();
    void open(Gate* gate);
    bool must_wait_for(Gate* gate);
    bool must_meet_at(std::shared_ptr<Gate>& gate);

    Setup setup_;
    std::uint16_t id_;
    SubmissionRing ring_;
    std::uint32_t next_id_ = 0;
    std::uint16_t flip_number_ = 0;
    bool flip_launch_hit_ = false;
    bool device_flip_hit_ = false;

    std::deque<Task> queue_;  ///< the front one runs
    std::optional<Run> run_;
    TaskLog::Step step_ = TaskLog::Step::begin;  ///< to take when woken
    bool is_meeting_ = false;                    ///< the running task has yet to do its work
    SubmissionRing::Slot executed_{};
};

}  // namespace npupipe::sim
