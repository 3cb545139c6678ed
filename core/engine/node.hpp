// Drives one actor: feeds it its inputs while its outputs have room, and sees it through to its end.
#pragma once

#include <npupipe/executor.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/edge.hpp"
#include "engine/inbox.hpp"
#include "engine/outlet.hpp"
#include "engine/plan.hpp"
#include "engine/wakeups.hpp"
#include "results/outputs.hpp"

namespace npupipe::core {

class Run;

/// `wake` and `progress` are for any thread. The rest runs in the node's own turns, or before the run starts.
class Node final : public Outlet {
public:
    /// `stage` is its place among the stages of its component.
    Node(Run& run, const PlannedComponent& component, std::size_t stage);

    void read_from(Node& sender, const Buffer& buffer);
    /// `files` is null unless it is a sink that declares its files.
    void set_actor(std::unique_ptr<Actor> actor, Outputs::SinkFiles* files);
    /// For a run that never started.
    void discard_actor();

    void wake();

    struct Progress {
        std::uint64_t done;
        std::uint64_t total;  ///< 0 if the input has no known end
    };
    Progress progress() const { return {done_.load(), total_.load()}; }
    Role role() const { return role_; }

    Account& account() override { return account_; }
    Names& names() override;
    BatchPool& pool() override;
    bool is_read() const override { return !outputs_.empty(); }
    bool is_wanted(npupipe_kind kind) const override;
    bool are_framework_spans_analysed() const override;
    std::shared_ptr<Executor> executor() const override;
    void emit(BatchRef batch) override;
    void advance(Watermark time) override;
    void set_progress(std::uint64_t done, std::uint64_t total) override;
    void cut_short() override;
    void wake_after(std::chrono::nanoseconds delay) override;
    std::function<void()> waker() override;

private:
    struct Output {
        std::unique_ptr<Edge> edge;
        Node* reader;
        bool owes_wakeup = false;  ///< by the end of the turn
    };

    /// Whether its timed records reach a node that passes a test.
    bool reaches(const std::function<bool(const Node&)>& test) const;

    void schedule();
    void take_turn();
    /// Does one thing. Returns false if there was nothing that it could do.
    bool step();
    bool try_step();
    bool follow_requests();
    void do_work();
    void receive(Message& message);
    void deliver(BatchRef batch);
    void pass_flush();
    void finish();
    void fail(std::string_view cause);
    void end();

    void send(Message::Type type, BatchRef batch = nullptr);
    void publish_losses();

    Run& run_;
    std::string name_;
    Role role_;
    std::uint32_t kinds_;  ///< that its sink uses
    bool forwards_;        ///< the timed records of its inputs
    bool reads_framework_spans_ = false;
    // The ledger counts what enters and leaves a component, and not what passes between its stages.
    bool is_first_stage_;
    bool is_last_stage_;
    std::shared_ptr<const ComponentType> type_;
    std::unique_ptr<Actor> actor_;  ///< null once it has failed or ended
    Outputs::SinkFiles* files_ = nullptr;
    std::optional<std::chrono::steady_clock::time_point> files_due_;  ///< when to write out the rows that it holds
    Inbox inbox_;
    std::vector<Output> outputs_;
    Account account_;
    Executor::Timer timer_;

    Wakeups wakeups_;
    std::atomic<bool> work_requested_{false};
    std::atomic<std::uint64_t> done_{0};
    std::atomic<std::uint64_t> total_{0};

    Work work_;
    Watermark received_ = start_of_time;
    Watermark sent_ = start_of_time;
    std::uint64_t flushes_seen_ = 0;
    bool flushing_ = false;
    bool inputs_ended_ = false;
    bool stopping_ = false;
    bool cut_short_ = false;
    bool outputs_closed_ = false;
    bool readers_to_wake_ = false;
    bool ended_ = false;
};

}  // namespace npupipe::core
