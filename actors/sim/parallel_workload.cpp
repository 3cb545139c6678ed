#include "sim/parallel_workload.hpp"

#include <limits>

#include "sim/launch.hpp"
#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

constexpr std::uint64_t activation_bytes = 2 << 20;
constexpr std::uint64_t gradient_bytes = 8 << 20;
constexpr std::uint64_t norm_bytes = 4;
/// Beyond the time of the copy task itself. That gives 15 to 23 GB/s, as HCCS has.
constexpr std::uint64_t bytes_in_ns = 28;

/// Places in a layer: the end of the attention, and the feed-forward block, which experts replace.
constexpr std::size_t attention_output = 5;
constexpr std::size_t feed_forward_first = 8;
constexpr std::size_t feed_forward_last = 12;
/// With its share of the collectives.
constexpr std::int64_t tasks_in_layer = 26;

}  // namespace

// All ranks must run the same steps, so none counts its own tasks.
ParallelWorkload::ParallelWorkload(Runtime& shared, Device& own_device)
    : HostThread{shared, own_device, process_id},
      plan_{shared.scenario},
      control_stream_{&device.control_stream()},
      annotations_{*this} {
    const Scenario& scenario = runtime.scenario;
    const std::int64_t tasks_in_step = 2 * scenario.parallel.micro_batches * scenario.layers * tasks_in_layer;
    steps_ = scenario.tasks == 0 ? 0 : std::max<std::int64_t>(scenario.tasks / tasks_in_step, 1);
    runtime.unclaimed_tasks = std::numeric_limits<std::uint64_t>::max();
    plan(Launch{*this, control_stream_, {&runtime.catalog[Kind::profiling_enable]}});
    plan(synchronize(control_stream_));
    runtime.agenda.wake_in(runtime.random.around(Time{10us}), *this);
}

void ParallelWorkload::plan_more() {
    if (has_ended_) return;
    std::int64_t& begun_by_any = runtime.world.steps_begun;
    if (begun_ < begun_by_any || (runtime.unclaimed_tasks > 0 && (steps_ == 0 || begun_ < steps_))) {
        begun_by_any = std::max(begun_by_any, ++begun_);
        return plan_step();
    }
    has_ended_ = true;
    plan(Launch{*this, control_stream_, {&runtime.catalog[Kind::profiling_disable]}});
}

/// Megatron's schedule of one forward and one backward pass in turn. A send goes in one call with the next receive.
void ParallelWorkload::plan_step() {
    const std::int64_t batches = runtime.scenario.parallel.micro_batches;
    const std::int64_t warm_up = std::min(std::ssize(plan_.pipeline.ranks) - plan_.pipeline.place - 1, batches);
    annotations_.plan_step_start();
    for (std::int64_t i = 0; i < warm_up; ++i) {
        plan_send_receive(-1);
        plan_pass(true);
        plan_send_receive(1);
    }
    if (warm_up < batches) plan_send_receive(-1);
    for (std::int64_t i = warm_up; i < batches; ++i) {
        plan_pass(true);
        plan_send_receive(1);
        plan_pass(false);
        plan_send_receive(-1);
    }
    for (std::int64_t i = 0; i < warm_up; ++i) {
        plan_send_receive(1);
        plan_pass(false);
        plan_send_receive(-1);
    }
    for (const Name* type : {&name::reduce_scatter, &name::all_gather}) {
        for (std::int64_t layer = 0; layer < runtime.scenario.layers; ++layer)
            plan_collective(plan_.data, *type, gradient_bytes);
    }
    plan_collective(plan_.world, name::all_reduce, norm_bytes);
    plan(synchronize(streams.front()));
    annotations_.plan_step_end();
}

/// A backward pass runs the same kernels as a forward one. Before that one, the host fetches the next micro-batch.
void ParallelWorkload::plan_pass(bool is_forward) {
    if (is_forward) {
        plan(synchronize(streams.front()));
        plan([this] {
            const Time slowness = (now() - last_pause_) * runtime.scenario.slowed_percent("host") / 100;
            last_pause_ = now() + slowness;
            return returned(runtime.random.around(Time{20us}) + slowness);
        });
    }
    const bool is_pipeline = plan_.pipeline.ranks.size() > 1;
    if (is_pipeline && plan_.pipeline.place == 0) plan_kernel(runtime.catalog.parallel(ParallelKernel::embedding));
    for (std::int64_t layer = 0; layer < runtime.scenario.layers; ++layer) plan_layer();
    if (is_pipeline && plan_.pipeline.place + 1 == plan_.pipeline.ranks.size())
        plan_kernel(runtime.catalog.parallel(ParallelKernel::loss));
    plan_extra_work();
}

void ParallelWorkload::plan_layer() {
    const std::vector<Operation>& layer = runtime.catalog.layer();
    const bool has_experts = runtime.scenario.parallel.expert > 0;
    annotations_.plan_layer_start();
    for (std::size_t i = 0; i < layer.size(); ++i) {
        if (has_experts && i == feed_forward_first) plan_experts();
        if (!has_experts || i < feed_forward_first || i > feed_forward_last) plan_kernel(layer[i]);
        if (i == attention_output || i == feed_forward_last)
            plan_collective(plan_.tensor, name::all_reduce, activation_bytes);
    }
    annotations_.plan_layer_end();
}

/// The dispatch and the combine wait for all ranks of the group inside their kernels.
void ParallelWorkload::plan_experts() {
    const auto plan_waiting = [this](ParallelKernel kernel) {
        plan_kernel(runtime.catalog.parallel(kernel),
                    {.meets_first = meet(plan_.expert, plan_.expert.ranks.size()).begin});
    };
    const Operation& product = runtime.catalog.parallel(ParallelKernel::experts);
    plan_waiting(ParallelKernel::dispatch);
    for (int i = 0; i < 2; ++i)
        plan_kernel(product, {.prolonged = product.duration * runtime.scenario.slowed_percent("expert") / 100});
    plan_waiting(ParallelKernel::combine);
}

/// A stage with more work runs more kernels, each as fast as elsewhere.
void ParallelWorkload::plan_extra_work() {
    const std::vector<Operation>& layer = runtime.catalog.layer();
    extra_work_ += pass_work_ * runtime.scenario.slowed_percent("stage") / 100;
    while (extra_work_ > 0ns) {
        const Operation& kernel = layer[extra_kernels_++ % layer.size()];
        extra_work_ -= kernel.duration;
        plan_kernel(kernel);
    }
    pass_work_ = 0ns;
}

void ParallelWorkload::plan_kernel(const Operation& kernel, Task task) {
    task.operation = &kernel;
    task.description = Description::node;
    if (!task.meets_first) pass_work_ += kernel.duration;
    plan(Launch{*this, streams.front(), std::move(task)});
}

void ParallelWorkload::plan_collective(const RankGroup& group, const Name& type, std::uint64_t bytes) {
    const auto size = static_cast<std::uint32_t>(group.ranks.size());
    if (size > 1) plan_exchange(group, type, (group.place + 1) % size, bytes, meet(group, size));
}

void ParallelWorkload::plan_send_receive(std::int64_t direction) {
    const RankGroup& group = plan_.pipeline;
    const std::int64_t other = group.place + direction;
    if (other < 0 || other >= std::ssize(group.ranks)) return;
    const auto remote = static_cast<std::uint32_t>(other);
    plan_exchange(group, name::send_receive, remote, activation_bytes, meet(group, 2, std::min(remote, group.place)));
}

void ParallelWorkload::plan_exchange(const RankGroup& group, const Name& type, std::uint32_t remote,
                                     std::uint64_t bytes, const Meeting& meeting) {
    const auto [found, is_new] = exchanges_.try_emplace({group.name, type.hash, remote, bytes});
    Exchange& exchange = found->second;
    if (is_new) {
        const Party* party = &exchange.party;
        exchange = {type,
                    {group.name.c_str(), group.place, remote, static_cast<std::uint32_t>(group.ranks.size())},
                    {name::notify_record, true, 0, party},
                    {name::notify_wait, true, 0, party},
                    {name::copy, true, bytes, party}};
    }
    const Catalog& catalog = runtime.catalog;
    const Time transfer{bytes / bytes_in_ns};
    const Time slowness = (transfer + catalog[Kind::copy].duration) * runtime.scenario.slowed_percent("link") / 100;
    const std::vector<Task> tasks{
        {.operation = &catalog[Kind::notify_record], .opens = meeting.begin, .transfer = &exchange.record},
        {.operation = &catalog[Kind::notify_wait], .awaits = meeting.begin, .transfer = &exchange.wait},
        {.operation = &catalog[Kind::copy], .transfer = &exchange.copy, .prolonged = transfer + slowness},
        {.operation = &catalog[Kind::notify_record], .opens = meeting.end, .transfer = &exchange.record},
        {.operation = &catalog[Kind::notify_wait], .awaits = meeting.end, .transfer = &exchange.wait}};

    const auto records = std::make_shared<CallRecords>(CallRecords{tasks.size() + 1});
    plan([this, &exchange] {
        operator_began_ = now();
        if (torch) torch->begin_collective(exchange.type.text, operator_began_);
        return returned();
    });
    ++operators_;
    for (Task task : tasks) {
        task.call = records;
        task.index = operators_;
        plan(Launch{*this, streams.front(), std::move(task)});
    }
    plan([this, &exchange, records] {
        records->touched |= log.span(type::node_launch, operator_began_, now(), exchange.type.hash);
        records->touched |= log.collective_details(exchange.type, exchange.copy.bytes / 2, now(), exchange.party.group);
        --records->open_calls;
        if (torch) torch->end_launch(now());
        return returned();
    });
}

Meeting ParallelWorkload::meet(const RankGroup& group, std::size_t parties, std::size_t place) {
    auto& meetings = runtime.world.group_meetings;
    const auto gate = [&] { return std::make_shared<Gate>(Gate{parties}); };
    const auto found =
        meetings.try_emplace({group.name, place, met_[{group.name, place}]++}, Meeting{gate(), gate(), parties}).first;
    Meeting meeting = found->second;
    if (--found->second.absent == 0) meetings.erase(found);
    return meeting;
}

}  // namespace npupipe::sim
