// What the nodes of one run share: their resources, the requests to flush and stop, and the outcome.
#pragma once

#include <npupipe/executor.hpp>
#include <npupipe/report.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/plan.hpp"
#include "record/batch.hpp"
#include "record/names.hpp"
#include "results/outputs.hpp"

namespace npupipe::core {

class Node;

/// A node that is ending shares its ownership, so it can outlive its Engine by a moment. See Engine for the requests.
class Run : public std::enable_shared_from_this<Run> {
public:
    Run(std::shared_ptr<Executor> executor, Outputs* outputs);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    // For the engine.
    void build(const Plan& plan);
    void start();
    void flush();
    void stop(std::chrono::nanoseconds deadline);
    void abandon_and_wait();
    bool wait(std::optional<std::chrono::nanoseconds> timeout);
    Report report() const;

    // For the nodes.
    /// A copy, because a job may end the run, and the pipeline be destroyed, before the call that posts it returns.
    std::shared_ptr<Executor> executor() const { return executor_; }
    Names& names() { return names_; }
    BatchPool& pool() { return pool_; }
    bool is_live() const { return is_live_; }
    bool has_started() const { return started_.load(); }
    bool is_stopping() const { return stopping_.load(); }
    bool is_abandoned();
    bool missed_deadline() const { return missed_deadline_.load(); }
    std::uint64_t flushes_requested() const { return flushes_.load(); }
    void on_flushed(const Node& node);
    void on_interrupted();
    /// Returns false if another stage of the component has failed in the same way.
    bool add_error(const std::string& message);
    void on_failed(const Node& node);
    void on_ended(const Node& node);

private:
    /// The nodes of one component, in the order of its stages.
    struct Component {
        std::string name;
        std::string type;
        std::vector<Node*> nodes;
    };

    void add_nodes(const PlannedComponent& planned);
    static void make_actors(const PlannedComponent& planned, const Component& component, Outputs::SinkFiles* files);
    /// Sets a flag that the nodes watch.
    void raise(std::atomic<bool>& flag);
    void miss_deadline();
    void conclude();

    std::shared_ptr<Executor> executor_;
    Outputs* outputs_;
    bool is_live_ = false;
    Names names_;
    BatchPool pool_;
    std::vector<std::unique_ptr<Node>> nodes_;
    std::vector<Component> components_;  ///< in the order of the plan

    std::atomic<bool> started_{false};
    std::atomic<bool> stopping_{false};
    std::atomic<bool> abandoned_{false};
    std::atomic<bool> missed_deadline_{false};
    std::atomic<std::size_t> ended_nodes_{0};
    std::atomic<std::uint64_t> flushes_{0};
    std::atomic<std::chrono::steady_clock::time_point> deadline_{std::chrono::steady_clock::time_point::max()};

    std::mutex one_flush_at_a_time_;
    mutable std::mutex mutex_;  ///< guards all below
    std::condition_variable changed_;
    std::set<const Node*> running_;
    std::set<const Node*> unflushed_;
    std::size_t working_sinks_ = 0;
    std::vector<std::string> errors_;
    bool interrupted_ = false;
    std::optional<Report> final_report_;
    Executor::Timer deadline_timer_;
};

}  // namespace npupipe::core
