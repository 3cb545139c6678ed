#include "sim/graph.hpp"

#include "sim/launch.hpp"

namespace npupipe::sim {
namespace {

constexpr Time time_per_task = 4us;

/// The entries that a graph may use of a stream's ring. The runtime keeps 32 free, and 40 of a 950's.
std::int64_t lane_capacity(const Scenario& scenario) {
    return scenario.queue_depth - (chip_named(scenario.chip).v6 ? 39 : 32);
}

/// Enough streams, even if kernels averaged two entries each. No stretch of the layer does.
std::int64_t lanes_needed(const Scenario& scenario) {
    return 2 + 2 * scenario.graphs.kernels / lane_capacity(scenario);
}

}  // namespace

std::int64_t most_graph_streams(const Scenario& scenario) {
    return scenario.graphs.kinds.empty() ? 0 : lanes_needed(scenario);
}

Graph::Graph(HostThread& thread, Origin origin) : thread_{thread}, origin_{origin} {
    // Unless graphs are alike, each starts somewhere else in the layer, so that a reused id belongs to another kernel.
    const std::vector<Operation>& layer = thread.runtime.catalog.layer();
    std::size_t next = thread.runtime.scenario.graphs.alike ? 0 : thread.runtime.random.below(layer.size());
    std::vector<Task> kernels(thread.runtime.scenario.graphs.kernels);
    for (Task& kernel : kernels) kernel.operation = &layer[next++ % layer.size()];
    origin == Origin::captured ? lay_out_chain(kernels) : lay_out_side_by_side(kernels);
}

Graph::Graph(HostThread& thread, const std::vector<Task>& kernels) : thread_{thread}, origin_{Origin::captured} {
    lay_out_chain(kernels);
}

void Graph::lay_out_chain(const std::vector<Task>& kernels) {
    const Runtime& runtime = thread_.runtime;
    const Description description = runtime.chip.capture_op_info ? Description::capture_op_info : Description::none;
    const std::int64_t capacity = lane_capacity(runtime.scenario);
    std::int64_t used = 0;
    lanes_.emplace_back();
    for (const Task& kernel : kernels) {
        if (used >= capacity) {
            lanes_.back().tasks.push_back({&runtime.catalog[Kind::stream_active]});
            lanes_.emplace_back();
            used = 0;
        }
        lanes_.back().tasks.emplace_back(kernel).description = description;
        used += kernel.operation->entries;
    }
    lanes_.back().tasks.push_back({&runtime.catalog[Kind::end_graph]});
}

void Graph::lay_out_side_by_side(const std::vector<Task>& kernels) {
    lanes_.resize(lanes_needed(thread_.runtime.scenario));
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        lanes_[i * lanes_.size() / kernels.size()].tasks.push_back({kernels[i].operation, Description::node});
    }
    if (!thread_.runtime.scenario.has("steps")) return;
    namespace mark = wire::mark;
    const auto says = [this](unsigned what) {
        return Task{.operation = &thread_.runtime.catalog[Kind::mark], .mark = static_cast<std::uint16_t>(what)};
    };
    std::vector<Task>& first = lanes_.front().tasks;
    first.insert(first.end() - 1, says(mark::first_reduce));
    first.insert(first.begin(), {says(mark::model_start), says(mark::forward_start)});
    first.insert(first.end(), {says(mark::first_reduce + 1), says(mark::backward_end), says(mark::model_end)});
}

std::uint64_t Graph::tasks_per_replay() const {
    std::uint64_t tasks = 2;  // on the launching stream: the execution, and the wait for its end
    for (const Lane& lane : lanes_) tasks += lane.tasks.size();
    return tasks;
}

void Graph::plan_build() {
    model_ = thread_.runtime.model_ids.take();
    thread_.plan([this] {
        begin_build();
        return returned(creation_time);
    });
    if (origin_ == Origin::captured) {
        thread_.plan([this] {
            thread_.log.span(type::begin_capture, build_began_, thread_.now());
            return returned(time_per_task);
        });
    }
    for (Lane& lane : lanes_) {
        for (Task& task : lane.tasks) {
            thread_.plan([this, &lane, &task] {
                add(lane, task);
                return returned(time_per_task);
            });
        }
    }
    thread_.plan([this] {
        if (origin_ == Origin::engine && thread_.runtime.scenario.has("fusion"))
            thread_.log.model_name(model_, thread_.now());
        origin_ == Origin::captured ? report_captured() : report_load_event();
        return returned();
    });
}

void Graph::begin_build() {
    build_began_ = thread_.now();
    for (Lane& lane : lanes_) lane.stream = &thread_.device.create_stream();
    if (origin_ == Origin::captured) return;
    report_load_event();
    if (!thread_.runtime.scenario.has("fusion")) return;
    const std::vector<Operation>& layer = thread_.runtime.catalog.layer();
    thread_.log.fusion(layer[0], layer[1], build_began_ + moment);
}

void Graph::report_load_event() {
    // Both events of a load have the same request id, and another than those of the id's earlier models.
    const auto request = static_cast<std::uint32_t>(build_began_ / creation_time);
    touched_ |= thread_.log.model_event(type::model_load, thread_.now(), model_, request, Lifetime::unaging);
}

void Graph::add(Lane& lane, Task& task) {
    const Time now = thread_.now();
    lane.stream->number(task);
    task.model = model_;
    task.is_in_model = true;
    task.launched = now - time_per_task / 4;
    if (origin_ == Origin::captured) return;

    task.touched |= thread_.log.launch_record(task, Lifetime::unaging);
    if (task.description != Description::node) return;
    const Time node_began = now - time_per_task / 2;
    task.touched |= thread_.log.node_details(*task.operation, node_began + moment, Lifetime::unaging);
    task.touched |=
        thread_.log.span(type::node_launch, node_began, now, task.operation->op_name.hash, Lifetime::unaging);
}

/// Nothing is reported during the capture. It all comes as the first execution starts, with the old stamps.
void Graph::report_captured() {
    HostLog& log = thread_.log;
    for (Lane& lane : lanes_) {
        for (Task& task : lane.tasks) task.touched |= log.launch_record(task, Lifetime::unaging);
    }
    const std::uint16_t original = thread_.streams.front()->id();
    for (Lane& lane : lanes_) {
        touched_ |= log.captured_stream(build_began_, thread_.device.number(), model_, lane.stream->id(), original);
        for (Task& task : lane.tasks) {
            if (task.description == Description::capture_op_info) task.touched |= log.captured_kernel(task);
        }
    }
}

void Graph::plan_replay(ModelPlace step) {
    const Catalog& catalog = thread_.runtime.catalog;
    const bool captured = origin_ == Origin::captured;
    const Task execute{.operation = &catalog[Kind::model_execute],
                       .opens = std::make_shared<Gate>(),
                       .call = std::make_shared<CallRecords>(),
                       .model = model_};
    const Task wait{.operation = &catalog[captured ? Kind::model_wait : Kind::notify_wait],
                    .awaits = std::make_shared<Gate>(Gate{captured ? 1 : lanes_.size()}),
                    .model = model_};
    const std::uint32_t replay = ++replays_;
    thread_.plan([this, execute, wait, replay, step] {
        queue_replay(execute, wait, replay, step);
        return returned();
    });
    thread_.plan(Launch{thread_, thread_.streams.front(), execute, wait, captured ? 0 : replay});
}

/// Puts the tasks on their streams, behind the gate that `execute` opens.
void Graph::queue_replay(const Task& execute, const Task& wait, std::uint32_t replay, ModelPlace step) {
    std::shared_ptr<Gate> start = execute.opens;
    for (const Lane& lane : lanes_) {
        std::vector<Task> tasks = lane.tasks;
        tasks.front().awaits = start;
        const bool chained = tasks.back().operation->kind == Kind::stream_active;
        if (chained) start = std::make_shared<Gate>();
        tasks.back().opens = chained ? start : wait.awaits;
        for (Task& task : tasks) {
            task.call = execute.call;
            task.replay = replay;
            task.index = replay;
            if (task.operation->is_kernel()) task.place = {step.step, task.place.layer, step.is_prefill};
            task.touched |= touched_;
            lane.stream->enqueue(std::move(task));
        }
    }
}

void Graph::plan_destroy() {
    thread_.plan(thread_.synchronize(thread_.streams.front()));
    thread_.plan([this] {
        for (const Lane& lane : lanes_) thread_.destroy(*lane.stream);
        if (origin_ == Origin::captured) {
            thread_.log.captured_stream(thread_.now(), thread_.device.number(), model_, no_stream, no_stream);
        }
        thread_.runtime.model_ids.give_back(model_);
        return returned();
    });
}

}  // namespace npupipe::sim
