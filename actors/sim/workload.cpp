#include "sim/workload.hpp"

#include "sim/gaps.hpp"
#include "sim/launch.hpp"
#include "sim/metadata.hpp"

namespace npupipe::sim {

Workload::Workload(Runtime& shared, Device& own_device, std::uint32_t index)
    : HostThread{shared, own_device,
                 process_id + own_device.number() * static_cast<std::uint32_t>(shared.scenario.threads) + index},
      control_stream_{&device.control_stream()},
      xpu_stream_{runtime.scenario.xpu ? &device.create_xpu_stream() : nullptr},
      graph_turn_{index} {
    const Choices kinds{runtime.scenario.graphs.kinds.c_str()};
    if (kinds.contains("captured")) graph_origins_.push_back(Graph::Origin::captured);
    if (kinds.contains("engine")) graph_origins_.push_back(Graph::Origin::engine);

    if (index == 0) {
        if (!runtime.scenario.only_kernels) {
            plan(Launch{*this, control_stream_, {&runtime.catalog[Kind::profiling_enable]}});
        }
        plan(synchronize(control_stream_));
        if (runtime.scenario.has("communication")) collectives_.emplace(*this);
        if (!runtime.scenario.extras.empty()) annotations_.emplace(*this);
    }
    runtime.agenda.wake_in(runtime.random.around(Time{index == 0 ? 10us : 100us}), *this);
}

// Only a layer or a replay is planned at a time, so that the run can end soon when it is told to.
void Workload::plan_more() {
    switch (stage_) {
        case Stage::layers:
            if (annotations_ && layers_ % runtime.scenario.layers == 0) annotations_->plan_step_start();
            plan_layer();
            if (++layers_ % runtime.scenario.layers == 0 || runtime.unclaimed_tasks == 0) plan_graph();
            break;
        case Stage::replays:
            plan_replay();
            break;
        case Stage::end_of_step:
            plan_end_of_step();
            break;
        case Stage::leaving:
            stage_ = Stage::ended;
            if (device.thread_finished() && !runtime.scenario.only_kernels)
                plan(Launch{*this, control_stream_, {&runtime.catalog[Kind::profiling_disable]}});
            break;
        case Stage::ended:
            break;
    }
}

/// A side stream copies the weights in, and later runs one projection while the main stream runs the other.
void Workload::plan_layer() {
    const Catalog& catalog = runtime.catalog;
    Stream* const& main = streams.front();
    Stream* const& side = streams.size() == 1 ? main : streams[1 + layers_ % (streams.size() - 1)];

    if (annotations_) annotations_->plan_layer_start();
    if (!runtime.scenario.only_kernels) plan_task({&catalog[Kind::copy]}, side);
    plan_event(side, main);
    for (const Operation& kernel : catalog.layer()) {
        const bool beside = &kernel == &catalog.side_kernel();
        if (beside) plan_event(main, side);
        plan_kernel(kernel, beside ? side : main);
        if (&kernel == &catalog.side_kernel() + 1) plan_event(side, main);
    }
    if (runtime.scenario.ffts_plus && runtime.chip.subtasks)
        plan_task({&catalog[Kind::ffts_plus], Description::node}, main);
    if (xpu_stream_ != nullptr && runtime.unclaimed_tasks > 0) plan(Launch{*this, xpu_stream_, {&catalog[Kind::xpu]}});
    if (annotations_) annotations_->plan_layer_end();
    if (collectives_) collectives_->plan_next();
    plan_gap(*this, static_cast<std::size_t>(layers_));
}

void Workload::plan_graph() {
    stage_ = Stage::end_of_step;
    plan_synchronize();
    if (graph_origins_.empty()) return;

    graph_.emplace(*this, graph_origins_[graph_turn_++ % graph_origins_.size()]);
    if (!runtime.claim(graph_->tasks_per_replay())) return;
    graph_->plan_build();
    graph_->plan_replay();
    stage_ = Stage::replays;
}

void Workload::plan_replay() {
    if (graph_->replays() == runtime.scenario.graphs.replays || !runtime.claim(graph_->tasks_per_replay())) {
        graph_->plan_destroy();
        // Python has itself waited for the graph, so whatever it does next reaches the queue's thread later.
        if (torch) plan([this] { return returned(runtime.scenario.torch.lead); });
        stage_ = Stage::end_of_step;
        return;
    }
    // Two executions are in flight at most, and each has its input copied in first.
    if (graph_->replays() % 2 == 0) plan(synchronize(streams.front()));
    plan_task({&runtime.catalog[Kind::copy]}, streams.front());
    graph_->plan_replay();
}

void Workload::plan_end_of_step() {
    if (annotations_) annotations_->plan_step_end();
    if (runtime.unclaimed_tasks == 0) {
        if (collectives_) collectives_->plan_join();
        for (const Call& call : destroy_streams()) plan(call);
        stage_ = Stage::leaving;
        return;
    }
    if (runtime.random.chance(runtime.scenario.stream_reuse)) {
        for (const Call& call : recreate_streams()) plan(call);
    }
    // The application's own work between two steps.
    plan([this] {
        const Time slowness = (now() - step_began_) * runtime.scenario.slowed_percent("host") / 100;
        const Time pause = runtime.random.around(Time{150us});
        step_began_ = now() + slowness;
        return returned(pause + slowness);
    });
    stage_ = Stage::layers;
}

void Workload::plan_synchronize() {
    if (collectives_) collectives_->plan_join();
    // The main stream has waited for all the others.
    plan(synchronize(streams.front()));
    if (xpu_stream_ != nullptr) plan(synchronize(xpu_stream_));
}

void Workload::plan_kernel(const Operation& kernel, Stream* const& stream) {
    const bool direct = runtime.random.chance(runtime.scenario.direct_launches);
    plan_task({&kernel, direct ? Description::none : Description::node}, stream);
}

}  // namespace npupipe::sim
