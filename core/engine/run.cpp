#include "engine/run.hpp"

#include <algorithm>

#include "engine/node.hpp"
#include "results/outputs.hpp"

namespace npupipe::core {

Run::Run(std::shared_ptr<Executor> executor, Outputs* outputs) : executor_{std::move(executor)}, outputs_{outputs} {}

Run::~Run() = default;

void Run::build(const Plan& plan) {
    for (const PlannedComponent& component : plan) {
        Node& node = *nodes_.emplace_back(std::make_unique<Node>(*this, component));
        for (const std::size_t input : component.inputs) node.read_from(*nodes_.at(input), component.buffer);
        running_.insert(&node);
        is_live_ |= component.type->is_live;
        if (node.role() == Role::sink) ++working_sinks_;
    }
    const std::size_t first_sink = plan.size() - working_sinks_;
    for (std::size_t i = 0; i < first_sink; ++i) nodes_[i]->make_actor(plan[i], nullptr);
    if (outputs_ != nullptr) {
        outputs_->open(plan);
        outputs_->begin();
    }
    for (std::size_t i = first_sink; i < plan.size(); ++i)
        nodes_[i]->make_actor(plan[i], outputs_ == nullptr ? nullptr : outputs_->files_of(plan[i].name));
}

void Run::raise(std::atomic<bool>& flag) {
    if (flag.exchange(true)) return;
    for (const auto& node : nodes_) node->wake();
}

void Run::start() {
    if (outputs_ != nullptr) outputs_->start();
    raise(started_);
}

void Run::flush() {
    const std::scoped_lock only_flush{one_flush_at_a_time_};
    if (!has_started()) return;
    std::unique_lock lock{mutex_};
    unflushed_ = running_;
    ++flushes_;
    for (const auto& node : nodes_) node->wake();
    changed_.wait(lock, [this] { return unflushed_.empty(); });
}

void Run::stop(std::chrono::nanoseconds deadline) {
    const std::scoped_lock lock{mutex_};
    const auto due = std::chrono::steady_clock::now() + deadline;
    if (running_.empty() || due >= deadline_.load()) return;
    deadline_.store(due);
    deadline_timer_ = executor_->post_after(deadline, [weak = weak_from_this()] {
        if (const std::shared_ptr<Run> run = weak.lock()) run->miss_deadline();
    });
    raise(stopping_);
    start();  // a run that was never started must end too
}

void Run::miss_deadline() {
    missed_deadline_.store(true);
    raise(abandoned_);
}

bool Run::is_abandoned() {
    // The deadline's timer needs a free thread, and slow sinks may have them all.
    if (is_stopping() && std::chrono::steady_clock::now() >= deadline_.load()) miss_deadline();
    return abandoned_.load();
}

void Run::abandon_and_wait() {
    if (has_started()) {
        raise(abandoned_);
        wait(std::nullopt);
    } else {
        for (const auto& node : nodes_) node->discard_actor();
    }
}

bool Run::wait(std::optional<std::chrono::nanoseconds> timeout) {
    std::unique_lock lock{mutex_};
    const auto has_ended = [this] { return running_.empty(); };
    if (timeout) return changed_.wait_for(lock, *timeout, has_ended);
    changed_.wait(lock, has_ended);
    return true;
}

Report Run::report() const {
    Report report;
    {
        const std::scoped_lock lock{mutex_};
        if (final_report_) return *final_report_;
        report.errors = errors_;
        report.interrupted = interrupted_;
    }
    Node::Progress sum{0, 0};
    bool has_known_end = true;
    for (const auto& node : nodes_) {
        node->add_to(report);
        if (node->role() != Role::source) continue;
        const Node::Progress progress = node->progress();
        sum = {sum.done + progress.done, sum.total + progress.total};
        has_known_end &= progress.total > 0;
    }
    if (has_known_end) report.progress = std::min(1.0, static_cast<double>(sum.done) / static_cast<double>(sum.total));
    return report;
}

void Run::on_flushed(const Node& node) {
    const std::scoped_lock lock{mutex_};
    unflushed_.erase(&node);
    if (unflushed_.empty()) changed_.notify_all();
}

void Run::on_interrupted() {
    const std::scoped_lock lock{mutex_};
    interrupted_ = true;
}

void Run::on_failed(const Node& node, const std::string& message) {
    const std::scoped_lock lock{mutex_};
    errors_.push_back(message);
    if (node.role() != Role::sink) {
        raise(stopping_);
    } else if (--working_sinks_ == 0) {
        raise(abandoned_);  // nobody is left to finish for
    }
}

void Run::conclude() {
    Report last = report();
    const bool is_being_destroyed = abandoned_.load() && last.errors.empty();
    if (outputs_ == nullptr || outputs_->is_concluded_by_caller || is_being_destroyed) return;
    outputs_->conclude(last);
    const std::scoped_lock lock{mutex_};
    final_report_ = std::move(last);
}

void Run::on_ended(const Node& node) {
    if (++ended_nodes_ == nodes_.size()) conclude();
    const std::scoped_lock lock{mutex_};
    running_.erase(&node);
    unflushed_.erase(&node);
    if (running_.empty()) deadline_timer_.reset();
    changed_.notify_all();
}

}  // namespace npupipe::core
