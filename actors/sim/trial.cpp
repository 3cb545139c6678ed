#include "sim/trial.hpp"

#include <algorithm>

#include "sim/launch.hpp"
#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

struct TrialKernel {
    Name op_name;
    Name op_type;
    Time duration;
};

/// The plain kernels take about as long as in a real profile of a small language model.
constexpr std::array trial_kernels{
    TrialKernel{"aclnnCast_CastAiCore_Cast", "Cast", 5us},
    TrialKernel{"aclnnPowTensorScalar_PowsAiCore_Pows", "Pows", 7us},
    TrialKernel{"aclnnMean_ReduceMeanAiCore_ReduceMean", "ReduceMean", 8us},
    TrialKernel{"aclnnAdds_AddAiCore_Add", "Add", 1us},
    TrialKernel{"aclnnRsqrt_RsqrtAiCore_Rsqrt", "Rsqrt", 1us},
    TrialKernel{"aclnnMul_MulAiCore_Mul", "Mul", 8us},
    TrialKernel{"aclnnSwiGlu_SwiGlu", "SwiGlu", 9us},
    TrialKernel{"aclnnEmbedding_GatherV2AiCore_GatherV2", "GatherV2", 10us},
    TrialKernel{"aclnnApplyAdamW_ApplyAdamW", "ApplyAdamW", 40us},
};
constexpr std::array plain_norm{"Cast", "Pows", "ReduceMean", "Add", "Rsqrt", "Mul", "Cast", "Mul"};

constexpr std::uint64_t trial_elements = 1 << 20;
constexpr Transfer trial_record{name::notify_record};
constexpr Transfer trial_wait{name::notify_wait};
constexpr Transfer trial_reduce{name::reduce, true, trial_elements};

}  // namespace

std::vector<Operation> trial_operations(const Scenario& scenario, const Operation& like) {
    // Each seed has kernels of its own, so that a fused kernel is no fixed share of those that it replaces.
    Random random{scenario.seed, Random::Purpose::ranks};
    std::vector<Operation> operations;
    for (const TrialKernel& kernel : trial_kernels) {
        Operation& operation = operations.emplace_back(like);
        operation.op_name = kernel.op_name;
        operation.op_type = kernel.op_type;
        if (!operation.kernel_name.text.empty()) operation.kernel_name = kernel.op_type;
        operation.duration = random.around(random.around(kernel.duration));
        if (scenario.slowdown.op_type.empty() || scenario.slowdown.op_type == kernel.op_type.text)
            operation.duration += operation.duration * scenario.slowdown.percent / 100;
    }
    return operations;
}

Trial::Trial(Runtime& shared, Device& own_device)
    : HostThread{shared, own_device, process_id + own_device.number()},
      changes_{runtime.scenario.trial.changes.c_str()},
      lanes_{streams},
      model_{runtime.model_ids.take()} {
    lanes_.push_back(&device.create_stream());
    if (!runtime.scenario.extras.empty()) annotations_.emplace(*this);
    runtime.agenda.wake_in(10us, *this);
}

void Trial::plan_more() {
    const Scenario::Trial& trial = runtime.scenario.trial;
    if (has_ended_) return;
    if (steps_ == trial.steps) {
        has_ended_ = true;
        for (const Call& call : destroy_streams()) plan(call);
        return;
    }
    ++steps_;
    if (annotations_) annotations_->plan_step_start();
    changes_.contains("graph") ? plan_graph(script_of_step()) : plan_launches(script_of_step());
    if (annotations_) annotations_->plan_step_end();
    if (trial.synchronises) plan(synchronize(streams.front()));
    plan([this] { return returned(runtime.random.around(Time{150us})); });
}

const Operation& Trial::operation(std::string_view type) const {
    const std::vector<Operation>& all = runtime.catalog.trial();
    return *std::find_if(all.begin(), all.end(), [&](const Operation& each) { return each.op_type.text == type; });
}

Trial::Script Trial::script_of_step() const {
    Script script;
    Script waits;
    add_kernel(operation("GatherV2"), 0, script);
    for (std::int64_t layer = 0; layer < runtime.scenario.layers; ++layer) {
        add_layer(layer, script);
        if (runtime.scenario.trial.collective > 0ns)
            add_collective(script, changes_.contains("overlap") ? waits : script);
    }
    script.insert(script.end(), waits.begin(), waits.end());
    add_kernel(operation("ApplyAdamW"), 0, script);
    return script;
}

/// A side stream copies the weights in, and later runs one projection while the main stream runs the other.
void Trial::add_layer(std::int64_t number, Script& script) const {
    const Catalog& catalog = runtime.catalog;
    const bool is_fused = changes_.contains("fuse");
    const std::size_t side = streams.size() == 1 ? 0 : 1 + static_cast<std::size_t>(number) % (streams.size() - 1);
    script.push_back({side, {&catalog[Kind::copy]}});
    add_event(side, 0, script);
    for (const Operation& kernel : catalog.layer()) {
        const std::string_view type = kernel.op_type.text;
        if (type == "RmsNorm" && !is_fused) {
            for (const char* part : plain_norm) add_kernel(operation(part), 0, script);
        } else if (is_fused && (type == "Swish" || type == "Mul")) {
            if (type == "Mul") add_kernel(operation("SwiGlu"), 0, script);
        } else {
            const bool is_beside = &kernel == &catalog.side_kernel();
            if (is_beside) add_event(0, side, script);
            add_kernel(kernel, is_beside ? side : 0, script);
            if (&kernel == &catalog.side_kernel() + 1) add_event(side, 0, script);
        }
    }
}

void Trial::add_kernel(const Operation& kernel, std::size_t lane, Script& script) {
    script.push_back({lane, {&kernel, Description::node}});
}

void Trial::add_event(std::size_t from, std::size_t to, Script& script) const {
    if (from == to) return;
    const auto event = std::make_shared<Gate>();
    script.push_back({from, {.operation = &runtime.catalog[Kind::event_record], .opens = event}});
    script.push_back({to, {.operation = &runtime.catalog[Kind::event_wait], .awaits = event}});
}

/// An all-reduce whose other ranks are always ready. The main stream's wait for it goes into `waits`.
void Trial::add_collective(Script& script, Script& waits) const {
    const std::size_t lane = lanes_.size() - 1;
    add_event(0, lane, script);
    const auto add = [&](Kind kind, const Transfer& transfer, Time longer) {
        script.push_back({lane, {.operation = &runtime.catalog[kind], .transfer = &transfer, .prolonged = longer}});
    };
    add(Kind::notify_record, trial_record, 0ns);
    add(Kind::notify_wait, trial_wait, 0ns);
    add(Kind::copy, trial_reduce, runtime.scenario.trial.collective);
    add(Kind::notify_record, trial_record, 0ns);
    add(Kind::notify_wait, trial_wait, 0ns);
    add_event(lane, 0, script);
    const Entry wait = script.back();
    script.pop_back();
    waits.push_back(wait);
}

void Trial::plan_launches(const Script& script) {
    for (auto entry = script.begin(); entry != script.end();) {
        const auto end =
            std::find_if(entry, script.end(), [](const Entry& each) { return each.task.transfer == nullptr; });
        if (end != entry) {
            plan_collective(std::exchange(entry, end), end);
            continue;
        }
        if (entry->task.operation->is_kernel())
            plan([this] { return returned(runtime.random.around(Time{runtime.scenario.trial.host_work})); });
        plan(Launch{*this, lanes_[entry->lane], entry->task});
        ++entry;
    }
}

void Trial::plan_collective(Script::const_iterator first, Script::const_iterator end) {
    const auto records = std::make_shared<CallRecords>(CallRecords{static_cast<std::size_t>(end - first) + 1});
    plan([this] {
        collective_began_ = now();
        if (torch) torch->begin_collective(name::all_reduce.text, now());
        return returned();
    });
    ++collectives_;
    for (; first != end; ++first) {
        Task task = first->task;
        task.call = records;
        task.index = collectives_;
        plan(Launch{*this, lanes_[first->lane], std::move(task)});
    }
    plan([this, records] {
        log.span(type::node_launch, collective_began_, now(), name::all_reduce.hash);
        log.collective_details(name::all_reduce, trial_elements, now());
        --records->open_calls;
        if (torch) torch->end_launch(now());
        return returned();
    });
}

/// Each lane becomes a stream of the graph. The tasks of a collective run as before, but no record names their
/// operator.
void Trial::plan_graph(Script script) {
    const Catalog& catalog = runtime.catalog;
    const Task execute{.operation = &catalog[Kind::model_execute],
                       .opens = std::make_shared<Gate>(),
                       .call = std::make_shared<CallRecords>(),
                       .model = model_};
    const Task wait{.operation = &catalog[Kind::model_wait],
                    .awaits = std::make_shared<Gate>(Gate{lanes_.size()}),
                    .model = model_};
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        script.insert(script.begin(), {lane, {.operation = &catalog[Kind::stream_active], .awaits = execute.opens}});
        script.push_back({lane, {.operation = &catalog[Kind::end_graph], .opens = wait.awaits}});
    }
    if (steps_ == 1) {
        plan([] { return returned(creation_time); });
        plan([this, script] {
            capture(script);
            return returned(creation_time);
        });
    }
    plan([this, script, call = execute.call, replay = steps_] {
        for (std::size_t i = 0; i < script.size(); ++i) {
            Task task = captured_[i];
            task.awaits = script[i].task.awaits;
            task.opens = script[i].task.opens;
            task.call = call;
            task.replay = replay;
            graph_lanes_[script[i].lane]->enqueue(std::move(task));
        }
        return returned(runtime.random.around(Time{runtime.scenario.trial.host_work}));
    });
    plan(Launch{*this, streams.front(), execute, wait, 0});
}

void Trial::capture(const Script& script) {
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) graph_lanes_.push_back(&device.create_stream());
    for (const Entry& entry : script) {
        Task& task = captured_.emplace_back(entry.task);
        graph_lanes_[entry.lane]->number(task);
        task.transfer = nullptr;
        const bool is_described = task.operation->is_kernel() && runtime.chip.capture_op_info;
        task.description = is_described ? Description::capture_op_info : Description::none;
        task.model = model_;
        task.is_in_model = true;
        task.launched = now();
        log.launch_record(task, Lifetime::unaging);
    }
    for (const Stream* lane : graph_lanes_)
        log.captured_stream(now(), device.number(), model_, lane->id(), streams.front()->id());
    for (const Task& task : captured_) {
        if (task.description == Description::capture_op_info) log.captured_kernel(task);
    }
}

}  // namespace npupipe::sim
