// Measures what the engine adds to a queue: a batch's hop from one actor to the next.
#include <concurrentqueue/concurrentqueue.h>

#include "bench/sections.hpp"
#include "bench/table.hpp"
#include "engine/edge.hpp"
#include "engine/engine.hpp"
#include "engine/outlet.hpp"
#include "engine/thread_pool.hpp"

namespace npupipe::test {
namespace {

constexpr int batches = 1'000'000;
constexpr int records = 16;

class Source final : public core::Actor {
public:
    Source(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    core::Work work() override {
        core::BatchRef batch = outlet_.pool().make<npupipe_span>();
        for (int i = 0; i < records; ++i) batch->append(npupipe_span{.start_ns = i});
        outlet_.emit(std::move(batch));
        return ++sent_ < batches ? core::Work::more : core::Work::done;
    }

private:
    core::Outlet& outlet_;
    int sent_ = 0;
};

class Forward final : public core::Actor {
public:
    Forward(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}
    void on_batch(core::BatchRef batch) override { outlet_.emit(std::move(batch)); }

private:
    core::Outlet& outlet_;
};

double seconds_of_chain(std::size_t transforms) {
    core::Plan plan;
    for (std::size_t i = 0; i < transforms + 2; ++i) {
        core::ComponentType type{.role = i == 0            ? core::Role::source
                                         : i <= transforms ? core::Role::transform
                                                           : core::Role::sink,
                                 .make = i == 0 ? core::make_actor<Source> : core::make_actor<Forward>};
        plan.push_back({std::to_string(i), std::make_shared<core::ComponentType>(std::move(type))});
        if (i > 0) plan.back().inputs = {i - 1};
    }
    const auto pool = core::make_thread_pool(1);
    core::Engine engine{plan, *pool};
    const double seconds = seconds_of([&] {
        engine.start();
        engine.wait();
    });
    if (engine.report().components.back().in != std::uint64_t{batches} * records)
        throw std::runtime_error("the chain lost records");
    return seconds;
}

/// With the queue's plain calls or, as an edge does, with a producer's token. The item has a message's size.
template <bool has_token>
double seconds_of_bare_queue() {
    using Item = std::array<std::uint64_t, sizeof(core::Message) / sizeof(std::uint64_t)>;
    moodycamel::ConcurrentQueue<Item> queue;
    std::optional<moodycamel::ProducerToken> token;
    if (has_token) token.emplace(queue);
    return seconds_of([&] {
        for (std::uint64_t i = 0; i < batches; ++i) {
            Item item{i};
            const bool passed = has_token ? queue.enqueue(*token, item) && queue.try_dequeue_from_producer(*token, item)
                                          : queue.enqueue(item) && queue.try_dequeue(item);
            if (!passed || item[0] != i) throw std::runtime_error("the queue lost an item");
        }
    });
}

}  // namespace

void measure_hop() {
    const double chain = best_of(5, [] { return seconds_of_chain(5); });
    const double ends = best_of(5, [] { return seconds_of_chain(0); });
    const Figure hop{(chain - ends) / 5 / batches * 1e9, "ns"};
    print({"A hop in a chain of five empty transforms", hop, "A bare enqueue and dequeue",
           best_of(5, seconds_of_bare_queue<false>) / batches * 1e9, at_most(3)});
    print({"The same", hop, "Those with a producer's token", best_of(5, seconds_of_bare_queue<true>) / batches * 1e9});
}

}  // namespace npupipe::test
