#include "bench/stage_times.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <utility>

#include "bench/table.hpp"
#include "builtin.hpp"
#include "config/planner.hpp"
#include "engine/engine.hpp"
#include "engine/thread_pool.hpp"
#include "plugin/sink_component.hpp"

namespace npupipe::test {
namespace {

class Timed final : public core::Actor {
public:
    Timed(std::unique_ptr<core::Actor> actor, double& seconds) : actor_{std::move(actor)}, seconds_{seconds} {}

    bool reads_framework_spans() const override { return actor_->reads_framework_spans(); }
    void on_batch(core::BatchRef batch) override {
        time([&] { actor_->on_batch(std::move(batch)); });
    }
    core::Watermark on_watermark(core::Watermark watermark) override {
        time([&] { watermark = actor_->on_watermark(watermark); });
        return watermark;
    }
    core::Work work() override {
        core::Work left{};
        time([&] { left = actor_->work(); });
        return left;
    }
    void on_inputs_ended() override {
        time([&] { actor_->on_inputs_ended(); });
    }
    void finish(npupipe_ending ending) override {
        time([&] { actor_->finish(ending); });
    }

private:
    template <class Call>
    void time(const Call& call) {
        const double seconds = seconds_of(call);  // the call may change the sum
        seconds_ += seconds;
    }

    std::unique_ptr<core::Actor> actor_;
    double& seconds_;
};

/// Stands in for a sink's threads. It runs each job as it is started, and takes its time out of the sink's own.
class TimedThreads {
public:
    TimedThreads(std::string sink, StageTimes& times) : sink_{std::move(sink)}, times_{times} {}

    const npupipe_threads* raw() const { return &raw_; }

private:
    static const char* start(void* context, const npupipe_job* job) {
        const TimedThreads& threads = *static_cast<TimedThreads*>(context);
        const char* failure = nullptr;
        const double work = seconds_of([&] { failure = job->work(job->data); });
        const double delivery = failure != nullptr ? 0 : seconds_of([&] { failure = job->deliver(job->data); });
        threads.times_.parallel += work;
        threads.times_.serial[threads.sink_ + ": writing"] += delivery;
        threads.times_.serial[threads.sink_] -= work + delivery;
        return failure;
    }

    std::string sink_;
    StageTimes& times_;
    npupipe_threads raw_{sizeof(npupipe_threads), 0, this, start, [](void*) -> const char* { return nullptr; }};
};

/// A C function has no state of its own, so this tells `create_timed` which sink is being made.
thread_local std::pair<const npupipe_sink_type*, const TimedThreads*> being_made;

const char* create_timed(const npupipe_value* values, const npupipe_threads* /*threads*/, void** sink) {
    return being_made.first->create_with_threads(values, being_made.second->raw(), sink);
}

std::vector<std::shared_ptr<const core::ComponentType>> load_timed(const std::filesystem::path& file,
                                                                   StageTimes& times) {
    void* const library = ::dlopen(file.c_str(), RTLD_NOW);
    if (library == nullptr) throw std::runtime_error("cannot load " + file.string());
    const auto entry = reinterpret_cast<decltype(&npupipe_plugin_entry)>(::dlsym(library, "npupipe_plugin_entry"));
    const npupipe_sink_type* const own = entry()->sinks[0];
    npupipe_sink_type declared = *own;
    declared.create_with_threads = create_timed;
    auto type = std::make_shared<core::ComponentType>(*core::sink_component(declared, {library, ::dlclose}));
    type->make = [make = type->make, own, threads = std::make_shared<TimedThreads>(own->name, times)](
                     const Options& options, core::Outlet& outlet) {
        being_made = {own, threads.get()};
        return make(options, outlet);
    };
    return {type};
}

std::shared_ptr<const core::ComponentType> timed(const std::shared_ptr<const core::ComponentType>& type,
                                                 StageTimes& times) {
    auto copy = std::make_shared<core::ComponentType>(*type);
    copy->make_stages = [type, &times](const Options& options, std::span<core::Outlet* const> outlets) {
        core::Actors actors = type->make_actors(options, outlets);
        for (std::size_t i = 0; i < actors.size(); ++i) {
            const std::string name = type->stages.empty() ? type->name : type->name + ": " + type->stages[i];
            actors[i] = std::make_unique<Timed>(std::move(actors[i]), times.serial[name]);
        }
        return actors;
    };
    return copy;
}

}  // namespace

StageTimes time_stages(const std::string& pipeline, const std::map<std::string, std::string>& variables) {
    StageTimes times;
    core::Environment environment = core::process_environment();
    environment.variable = [&](const std::string& name) { return variables.at(name); };
    core::Catalog catalog{actors::builtin_types(),
                          [&](const std::filesystem::path& file) { return load_timed(file, times); }};
    catalog.add_bundled(NPUPIPE_BUNDLED_DIR);
    core::Plan plan = core::make_plan(core::read_spec(pipeline, "bench.yaml", environment), catalog, environment);
    for (core::PlannedComponent& component : plan) component.type = timed(component.type, times);

    const auto pool = core::make_thread_pool(1);
    core::Engine engine{plan, *pool};
    engine.start();
    engine.wait();
    const Report report = engine.report();
    if (!report.complete() || !report.succeeded()) throw std::runtime_error(report.to_json());
    times.tasks = static_cast<double>(report.tasks);
    return times;
}

}  // namespace npupipe::test
