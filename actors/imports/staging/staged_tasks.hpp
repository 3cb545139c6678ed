// Gives the staged tasks in order of start, each with all that the profile says of it in other places.
#pragma once

#include <deque>
#include <map>

#include "staging/staging.hpp"
#include "staging/task_stream.hpp"

namespace npupipe::imports {

class StagedTasks final : public TaskStream {
public:
    /// The tasks must have been linked.
    explicit StagedTasks(Staging& staging);

    bool next(npupipe_task& task, core::Arena& arena) override;

private:
    /// The records of a second stream that start at about the time of the latest task.
    struct Nearby {
        TaskSorter::Cursor unread;
        std::deque<StagedTask> held;

        void read_until(std::int64_t time_ns);
    };

    /// The step that a device is working on.
    struct Current {
        const HostStep* step = nullptr;
        std::int64_t end_ns = 0;
    };
    struct Device {
        Current current;
        std::int64_t graph_start_ns = 0;  ///< when the latest graph was started
    };

    bool take_unmatched_row(std::int64_t before_ns, npupipe_task& task, core::Arena& arena);
    void add_row(npupipe_task& task, std::uint32_t& step, core::Arena& arena);
    void add_transfer(npupipe_task& task, core::Arena& arena);
    void add_host(npupipe_task& task, const Link* link, std::uint32_t step, core::Arena& arena);
    const HostStep* host_step_at(std::int64_t time_ns) const;
    const HostStep* step_of(const npupipe_task& task, const HostStep* own, Current& current) const;
    const npupipe_text* text_of(Blob blob, core::Arena& arena);

    Staging& staging_;
    const Facts& facts_;
    TaskSorter::Cursor tasks_;
    LinkSorter::Cursor links_;
    Nearby rows_;
    Nearby transfers_;
    std::map<std::uint32_t, Device> devices_;
    std::map<std::uint32_t, const HostStep*> steps_by_number_;
    Name graph_start_;
};

}  // namespace npupipe::imports
