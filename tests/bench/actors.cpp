// Measures the time inside each actor of the standard pipeline, on one thread.
#include <map>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"
#include "builtin.hpp"
#include "config/planner.hpp"
#include "engine/engine.hpp"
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

core::Plan standard_plan(const std::filesystem::path& capture, const std::filesystem::path& output) {
    const std::map<std::string, std::string> variables{{"CAPTURE", capture}, {"OUT", output}};
    core::Environment environment = core::process_environment();
    environment.variable = [&](const std::string& name) { return variables.at(name); };
    core::Catalog catalog{actors::builtin_types(), core::load_plugin};
    catalog.add_bundled(NPUPIPE_BUNDLED_DIR);
    const std::string file = NPUPIPE_SOURCE_DIR "/configs/export.yaml";
    return core::make_plan(core::read_spec(read_file(file), file, environment), catalog, environment);
}

/// In ns for each task, by type.
std::map<std::string, double> costs_of(const Load& load) {
    const TempDir output;
    core::Plan plan = standard_plan(load.path(), output.path());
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

}  // namespace

void measure_actors() {
    for (const auto make : {Load::plain, Load::rich}) {
        const Load load = make(1);
        std::map<std::string, double> best = costs_of(load);
        for (int again = 0; again < 4; ++again) {
            for (const auto& [type, ns] : costs_of(load)) best[type] = std::min(best[type], ns);
        }
        double all = 0;
        for (const auto& [type, ns] : best) all += ns;
        for (const auto& [type, ns] : best) {
            if (ns >= all / 50)
                print({fmt::format("{}: a task in `{}`", load.name(), type), {ns, "ns"}, "All actors", all});
        }
        if (make == Load::plain)
            print({"`correlate` alone", {1e3 / best.at("correlate"), "million tasks/s"}, "", 0, at_least(10)});
    }
}

}  // namespace npupipe::test
