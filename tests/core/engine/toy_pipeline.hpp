// Pipelines of toy actors that pass numbered spans, and an executor whose order of events a seed decides.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "engine/outlet.hpp"
#include "engine/thread_pool.hpp"

namespace npupipe::test {

/// Runs jobs on the caller's thread, in an order drawn from a seed. Its timers fire only when told to.
class ShuffledExecutor final : public Executor {
public:
    explicit ShuffledExecutor(unsigned seed) : random_{seed} {}

    void post(std::function<void()> job) override { jobs_.push_back(std::move(job)); }

    Timer post_after(std::chrono::nanoseconds /*delay*/, std::function<void()> job) override {
        auto timer = std::make_shared<std::function<void()>>(std::move(job));
        timers_.push_back(timer);
        return timer;
    }

    /// Runs jobs until there are none, or `most` of them. Returns how many it ran.
    int run(int most = 1'000'000) {
        int count = 0;
        for (; count < most && !jobs_.empty(); ++count) {
            std::swap(jobs_[random_() % jobs_.size()], jobs_.back());
            const std::function<void()> job = std::move(jobs_.back());
            jobs_.pop_back();
            job();
        }
        return count;
    }

    void fire_timers() {
        for (const auto& timer : std::exchange(timers_, {})) {
            if (const auto job = timer.lock()) post(*job);
        }
    }

private:
    std::mt19937 random_;
    std::vector<std::function<void()>> jobs_;
    std::vector<std::weak_ptr<std::function<void()>>> timers_;
};

/// An actor made of the functions that a test cares about. By default it forwards.
struct Behaviour {
    std::function<core::Work(core::Outlet&)> work = [](core::Outlet&) { return core::Work::idle; };
    std::function<void(core::Outlet&, core::BatchRef)> on_batch = [](core::Outlet& outlet, core::BatchRef batch) {
        outlet.emit(std::move(batch));
    };
    std::function<void(core::Outlet&)> finish = [](core::Outlet&) {};
    bool ignores_stop = false;
    bool in_time_order = false;
};

inline void emit_number(core::Outlet& outlet, std::int64_t number) {
    core::BatchRef batch = outlet.pool().make<npupipe_span>();
    batch->append(npupipe_span{.start_ns = number});
    outlet.emit(std::move(batch));
}

/// A source of `count` numbers, each in a batch of its own and followed by itself as the watermark.
inline Behaviour numbers(std::int64_t count, std::int64_t first = 0, std::int64_t step = 1) {
    return {.work = [=, sent = std::int64_t{0}](core::Outlet& outlet) mutable {
        if (sent == count) return core::Work::done;
        const std::int64_t number = first + step * sent++;
        outlet.account().in += 1;
        emit_number(outlet, number);
        outlet.advance(number);
        return core::Work::more;
    }};
}

/// What a toy sink saw.
struct Seen {
    std::vector<std::int64_t> numbers;
    std::uint64_t lost = 0;
    std::optional<npupipe_ending> ending;
};

class ToyPipeline {
public:
    core::Plan plan;
    std::map<std::string, Seen> seen;  ///< by the sink's name

    void source(const std::string& name, Behaviour behaviour) { add(core::Role::source, name, {}, behaviour, {}); }

    void transform(const std::string& name, const std::vector<std::string>& inputs, Behaviour behaviour = {},
                   core::Buffer buffer = {1}) {
        add(core::Role::transform, name, inputs, behaviour, buffer);
    }

    /// One transform that is a chain of actors.
    void staged(const std::string& name, const std::vector<std::string>& inputs, const std::vector<Behaviour>& stages) {
        auto type = std::make_shared<core::ComponentType>();
        type->role = core::Role::transform;
        type->stages.resize(stages.size(), "stage");
        type->make_stages = [stages, &log = seen[name]](const Options&, std::span<core::Outlet* const> outlets) {
            core::Actors actors;
            for (std::size_t i = 0; i < stages.size(); ++i)
                actors.push_back(std::make_unique<Toy>(stages[i], *outlets[i], log));
            return actors;
        };
        add(name, type, inputs, {1});
    }

    /// `before` is called with each number before the sink takes it.
    void sink(const std::string& name, const std::vector<std::string>& inputs, core::Buffer buffer = {1},
              const std::function<void(std::int64_t)>& before = {}) {
        Behaviour behaviour{.on_batch = [before, &log = seen[name]](core::Outlet& outlet, const core::BatchRef& batch) {
            if (batch->holds<npupipe_loss>()) {
                for (const npupipe_loss& loss : batch->records<npupipe_loss>()) log.lost += loss.count;
                return;
            }
            outlet.account().consumed += batch->size();
            for (const npupipe_span& span : batch->records<npupipe_span>()) {
                if (before) before(span.start_ns);
                log.numbers.push_back(span.start_ns);
            }
        }};
        add(core::Role::sink, name, inputs, behaviour, buffer);
    }

private:
    class Toy final : public core::Actor {
    public:
        Toy(Behaviour behaviour, core::Outlet& outlet, Seen& seen)
            : behaviour_{std::move(behaviour)}, outlet_{outlet}, seen_{seen} {}

        void on_batch(core::BatchRef batch) override { behaviour_.on_batch(outlet_, std::move(batch)); }
        void on_stop() override { stopped_ = !behaviour_.ignores_stop; }
        core::Work work() override { return stopped_ ? core::Work::done : behaviour_.work(outlet_); }
        void finish(npupipe_ending ending) override {
            behaviour_.finish(outlet_);
            seen_.ending = ending;
        }

    private:
        Behaviour behaviour_;
        core::Outlet& outlet_;
        Seen& seen_;
        bool stopped_ = false;
    };

    void add(core::Role role, const std::string& name, const std::vector<std::string>& inputs, Behaviour& behaviour,
             core::Buffer buffer) {
        auto type = std::make_shared<core::ComponentType>();
        type->role = role;
        type->reads_in_time_order = behaviour.in_time_order;
        type->make = [behaviour = std::move(behaviour), &log = seen[name]](const Options&, core::Outlet& outlet) {
            return std::make_unique<Toy>(behaviour, outlet, log);
        };
        add(name, type, inputs, buffer);
    }

    void add(const std::string& name, const std::shared_ptr<core::ComponentType>& type,
             const std::vector<std::string>& inputs, core::Buffer buffer) {
        type->name = "toy";
        core::PlannedComponent component{name, type, {}, {}, buffer};
        for (const std::string& input : inputs) component.inputs.push_back(positions_.at(input));
        positions_[name] = plan.size();
        plan.push_back(std::move(component));
    }

    std::map<std::string, std::size_t> positions_;
};

}  // namespace npupipe::test
