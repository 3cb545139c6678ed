// Measures the time inside each actor of the standard pipeline, on one thread.
#include <map>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"
#include "builtin.hpp"
#include "config/planner.hpp"
#include "engine/engine.hpp"
#include "engine/thread_pool.hpp"
#include "plugin/loader.hpp"

namespace npupipe::test {
namespace {

class Timed final : public core::Actor {
public:
    Timed(std::unique_ptr<core::Actor> actor, double& seconds) : actor_{std::move(actor)}, seconds_{seconds} {}

    void on_batch(core::BatchRef batch) override {
        seconds_ += seconds_of([&] { actor_->on_batch(std::move(batch)); });
    }
    core::Watermark on_watermark(core::Watermark time) override {
        seconds_ += seconds_of([&] { time = actor_->on_watermark(time); });
        return time;
    }
    core::Work work() override {
        core::Work left{};
        seconds_ += seconds_of([&] { left = actor_->work(); });
        return left;
    }
    void finish(npupipe_ending ending) override {
        seconds_ += seconds_of([&] { actor_->finish(ending); });
    }

private:
    std::unique_ptr<core::Actor> actor_;
    double& seconds_;
};

core::Plan standard_plan(const std::filesystem::path& capture, const std::filesystem::path& output,
                         const std::string& sink) {
    const std::map<std::string, std::string> variables{{"CAPTURE", capture}, {"OUT", output}};
    core::Environment environment = core::process_environment();
    environment.variable = [&](const std::string& name) { return variables.at(name); };
    core::Catalog catalog{actors::builtin_types(), core::load_plugin};
    catalog.add_bundled(NPUPIPE_BUNDLED_DIR);
    const std::string file = NPUPIPE_SOURCE_DIR "/configs/export.yaml";
    std::string text = read_file(file);
    text.replace(text.find("csv"), 3, sink);
    return core::make_plan(core::read_spec(text, file, environment), catalog, environment);
}

/// In ns for each task, by type.
std::map<std::string, double> costs_of(const Load& load, const std::string& sink) {
    const TempDir output;
    core::Plan plan = standard_plan(load.path(), output.path(), sink);
    std::map<std::string, double> costs;
    for (core::PlannedComponent& component : plan) {
        auto timed = std::make_shared<core::ComponentType>(*component.type);
        timed->make = [type = component.type, &seconds = costs[timed->name]](const Options& options,
                                                                             core::Outlet& outlet) {
            return std::make_unique<Timed>(type->make(options, outlet), seconds);
        };
        component.type = timed;
    }
    const auto pool = core::make_thread_pool(1);
    core::Engine engine{plan, *pool};
    engine.start();
    engine.wait();
    const Report report = engine.report();
    if (!report.complete()) throw std::runtime_error(report.to_json());
    for (auto& [type, cost] : costs) cost *= 1e9 / static_cast<double>(report.tasks);
    return costs;
}

/// The slowest actor's share bounds what more cores can gain. Returns what each costs, at best of five runs.
std::map<std::string, double> print_slowest(const Load& load, const std::string& sink) {
    std::map<std::string, double> best = costs_of(load, sink);
    for (int again = 0; again < 4; ++again) {
        for (const auto& [type, ns] : costs_of(load, sink)) best[type] = std::min(best[type], ns);
    }
    double all = 0;
    for (const auto& [type, ns] : best) all += ns;
    const auto slowest = std::ranges::max_element(best, {}, [](const auto& cost) { return cost.second; });
    print({fmt::format("{} to `{}`: a task in its slowest actor, `{}`", load.name(), sink, slowest->first),
           {slowest->second, "ns"},
           "All actors",
           all,
           {},
           true});
    return best;
}

}  // namespace

void measure_actors() {
    const Load plain = Load::plain(1);
    const double correlate_ns = print_slowest(plain, "csv").at("correlate");
    for (const char* sink : {"perfetto", "sqlite"}) print_slowest(plain, sink);
    print_slowest(Load::rich(1), "csv");
    print({"`correlate` alone", {1e3 / correlate_ns, "million tasks/s"}, "", 0, at_least(10)});
}

}  // namespace npupipe::test
