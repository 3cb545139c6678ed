#include "engine/run.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>

#include "engine/node.hpp"

namespace npupipe::core {

Run::Run(std::shared_ptr<Executor> executor, Outputs* outputs) : executor_{std::move(executor)}, outputs_{outputs} {}

Run::~Run() = default;

void Run::add_nodes(const PlannedComponent& planned) {
    Component component{planned.name, planned.type->name};
    for (std::size_t stage = 0; stage < std::max<std::size_t>(planned.type->stages.size(), 1); ++stage) {
        Node& node = *nodes_.emplace_back(std::make_unique<Node>(*this, planned, stage));
        if (stage > 0) node.read_from(*component.nodes.back(), Buffer{});
        component.nodes.push_back(&node);
        running_.insert(&node);
    }
    for (const std::size_t input : planned.inputs)
        component.nodes.front()->read_from(*components_.at(input).nodes.back(), planned.buffer);
    components_.push_back(std::move(component));
}

void Run::make_actors(const PlannedComponent& planned, const Component& component, Outputs::SinkFiles* files) try {
    const std::vector<Outlet*> outlets{component.nodes.begin(), component.nodes.end()};
    Actors actors =
        planned.with_options([&](const Options& options) { return planned.type->make_actors(options, outlets); });
    for (std::size_t stage = 0; stage < actors.size(); ++stage)
        component.nodes[stage]->set_actor(std::move(actors[stage]), files);
} catch (const std::exception& error) {
    throw StartError{fmt::format("{}: {}", planned.name, error.what())};
}

void Run::build(const Plan& plan) {
    for (const PlannedComponent& planned : plan) {
        add_nodes(planned);
        is_live_ |= planned.type->is_live;
        if (planned.type->role == Role::sink) ++working_sinks_;
    }
    const std::size_t first_sink = plan.size() - working_sinks_;
    for (std::size_t i = 0; i < first_sink; ++i) make_actors(plan[i], components_[i], nullptr);
    if (outputs_ != nullptr) {
        outputs_->open(plan);
        outputs_->begin();
    }
    for (std::size_t i = first_sink; i < plan.size(); ++i)
        make_actors(plan[i], components_[i], outputs_ == nullptr ? nullptr : outputs_->files_of(plan[i].name));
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
    for (const Component& component : components_) {
        Account whole;
        for (Node* node : component.nodes) whole.add(node->account());
        whole.add_to(report, component.name, component.type);
    }
    Node::Progress sum{0, 0};
    bool has_known_end = true;
    for (const auto& node : nodes_) {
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

bool Run::add_error(const std::string& message) {
    const std::scoped_lock lock{mutex_};
    if (std::find(errors_.begin(), errors_.end(), message) != errors_.end()) return false;
    errors_.push_back(message);
    return true;
}

void Run::on_failed(const Node& node) {
    const std::scoped_lock lock{mutex_};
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
