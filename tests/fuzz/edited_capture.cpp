#include "edited_capture.hpp"

#include <fmt/core.h>
#include <fuzzer/FuzzedDataProvider.h>

#include <deque>
#include <map>

#include "builtin.hpp"
#include "config/planner.hpp"
#include "decode/fed_capture.hpp"
#include "engine/edge.hpp"
#include "engine/engine.hpp"
#include "sim/simulator.hpp"
#include "support/balance.hpp"

namespace npupipe::test {
namespace {

struct Files {
    std::map<std::string, std::string> metadata;
    std::map<wire::Channel, std::string> channels;
};

class Recorder final : public wire::Collector {
public:
    Files files;

    void on_metadata(std::string_view path, std::string_view text) override {
        files.metadata[std::string{path}] = text;
    }
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override {
        files.channels[channel].append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
};

/// For each kind of log, an eager run with a wrap and reused streams, one with both kinds of graph, and a training job.
std::vector<Files> simulate_originals() {
    std::vector<Files> originals;
    for (const char* chip : {"910B", "310B", "950", "910A"}) {
        const sim::Scenario eager{.tasks = 70,
                                  .chip = chip,
                                  .streams = 2,
                                  .layers = 1,
                                  .first_task_id = 65'525,
                                  .ffts_plus = true,
                                  .xpu = true,
                                  .stream_reuse = 1};
        const sim::Scenario graphs{.tasks = 90,
                                   .chip = chip,
                                   .streams = 1,
                                   .layers = 1,
                                   .expanded_ids = false,
                                   .runtime_spans = true,
                                   .graphs = {"captured|engine", 4, 2}};
        const sim::Scenario training{.tasks = 130,
                                     .chip = chip,
                                     .extras = "communication|steps|marks|memory|l2_cache|aicpu|fusion",
                                     .streams = 1,
                                     .layers = 1,
                                     .graphs = {"engine", 4, 1}};
        for (const sim::Scenario& scenario : {eager, graphs, training}) {
            Recorder recorder;
            sim::Simulator simulator{scenario, recorder, nullptr};
            while (simulator.advance()) continue;
            originals.push_back(std::move(recorder.files));
        }
    }
    return originals;
}

template <class Map>
void edit_one(Map& files, FuzzedDataProvider& input) {
    std::string& file = std::next(files.begin(), input.ConsumeIntegralInRange<int>(0, int(files.size()) - 1))->second;
    const auto place = [&] { return input.ConsumeIntegralInRange<std::size_t>(0, file.size()); };
    const std::size_t at = place();
    const std::size_t length = input.ConsumeIntegral<std::uint8_t>();
    switch (input.ConsumeIntegralInRange(0, 5)) {
        case 0:  // a field changes, and its record stays whole
            file.replace(at, length % 8 + 1, input.ConsumeBytesAsString(length % 8 + 1));
            break;
        case 1:  // it takes another field's value
            file.replace(at & ~1U, length % 8 + 1, file.substr(place() & ~1U, length % 8 + 1));
            break;
        case 2:
            file.insert(at, input.ConsumeBytesAsString(length));
            break;
        case 3:
            file.erase(at, length * 8);
            break;
        case 4:
            file.insert(at & ~7U, file.substr(place() & ~7U, length * 8));
            break;
        default:
            file.resize(at);
    }
}

class Source final : public core::Actor {
public:
    Source(const Files& files, core::Outlet& outlet) : files_{files}, capture_{outlet} {}

    core::Work work() override {
        if (!std::exchange(is_fed_, true) && !feed()) return core::Work::done;
        return capture_.decode(core::end_of_time) ? core::Work::done : core::Work::more;
    }

private:
    bool feed() {
        for (const auto& [path, text] : files_.metadata) capture_.on_metadata(path, text);
        try {
            capture_.info();
        } catch (const std::runtime_error&) {
            return false;
        }
        for (const auto& [channel, bytes] : files_.channels) capture_.on_data(channel, std::as_bytes(std::span{bytes}));
        capture_.close();
        return true;
    }

    const Files& files_;
    actors::FedCapture capture_;
    bool is_fed_ = false;
};

class Drain final : public core::Actor {
public:
    Drain(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}
    void on_batch(core::BatchRef batch) override {
        if (core::is_counted(*batch)) outlet_.account().consumed += batch->size();
    }

private:
    core::Outlet& outlet_;
};

class ThisThread final : public Executor {
public:
    void post(std::function<void()> job) override { jobs_.push_back(std::move(job)); }
    Timer post_after(std::chrono::nanoseconds /*delay*/, std::function<void()> /*job*/) override { return nullptr; }
    void run() {
        for (; !jobs_.empty(); jobs_.pop_front()) jobs_.front()();
    }

private:
    std::deque<std::function<void()>> jobs_;
};

core::Plan plan_for(const Files& files) {
    std::vector<core::ComponentType> types = actors::builtin_types();
    types.push_back(
        {.name = "edited",
         .role = core::Role::source,
         .produces = core::host_records | core::device_records,
         .make = [&](const Options&, core::Outlet& outlet) { return std::make_unique<Source>(files, outlet); }});
    types.push_back(
        {.name = "drain", .role = core::Role::sink, .accepts = ~0U, .consumes = ~0U, .make = core::make_actor<Drain>});
    constexpr std::string_view pipeline = R"(
        sources: {bytes: {type: edited}}
        transforms:
          tasks: {type: correlate, inputs: [bytes]}
          timed: {type: clock, inputs: [tasks]}
          ops: {type: pmu_decode, inputs: [timed]}
          totals: {type: summarize, inputs: [ops]}
        sinks: {end: {type: drain, inputs: [ops, totals]}})";
    return core::make_plan(core::read_spec(pipeline, "fuzzer", {}), {std::move(types), {}}, {});
}

}  // namespace

void run_edited_capture(Part part, const std::uint8_t* input, std::size_t size) {
    static const std::vector<Files> originals = simulate_originals();
    static Files files;
    static const core::Plan plan = plan_for(files);

    FuzzedDataProvider edits{input, size};
    files = originals[edits.ConsumeIntegralInRange<std::size_t>(0, originals.size() - 1)];
    while (edits.remaining_bytes() > 0) {
        part == Part::records ? edit_one(files.channels, edits) : edit_one(files.metadata, edits);
    }

    ThisThread executor;
    core::Engine engine{plan, executor};
    engine.start();
    executor.run();
    const Report report = engine.report();
    if (!engine.wait_for({}) || !report.errors.empty() || !is_balanced(report)) {
        fmt::print(stderr, "{}\n", report.to_json());
        std::abort();
    }
}

}  // namespace npupipe::test
