// Cuts a stream of tasks into batches, and does what is the same for every form of profile.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>
#include <tuple>

#include "record/batch.hpp"
#include "staging/staging.hpp"
#include "staging/task_stream.hpp"

namespace npupipe::imports {

/// It orders tasks of equal start, leaves out a collective that is listed again, and counts the runs of graphs.
class TaskBatches {
public:
    TaskBatches(std::unique_ptr<TaskStream> tasks, Staging& staging, core::BatchPool& pool);

    /// An empty batch at the end.
    core::BatchRef next();
    /// How many of the tasks so far are primary.
    std::uint64_t primary_count() const { return primary_count_; }

private:
    bool is_repeated(const npupipe_task& task);
    void complete(npupipe_task& task);

    std::unique_ptr<TaskStream> tasks_;
    Staging& staging_;
    core::BatchPool& pool_;
    core::BatchRef next_;  ///< it already holds the task that did not fit into the latest batch
    Name unknown_type_;
    std::uint64_t primary_count_ = 0;

    std::int64_t collectives_start_ns_ = 0;
    boost::unordered_flat_set<std::size_t> collectives_;  ///< a hash of each one with that start
    /// By device, model, stream, task id and context. A collective has a hash of its name in place of the last two.
    using GraphTask = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint64_t>;
    boost::unordered_flat_map<GraphTask, std::uint32_t> runs_;
    std::int64_t made_up_ns_ = 0;
};

}  // namespace npupipe::imports
