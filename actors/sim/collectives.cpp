#include "sim/collectives.hpp"

#include "sim/launch.hpp"

namespace npupipe::sim {
namespace {

constexpr std::array turns{name::all_reduce, name::all_gather, name::receive};
constexpr std::uint64_t elements = 1 << 20;

constexpr Transfer record{name::notify_record};
constexpr Transfer wait{name::notify_wait};
constexpr Transfer reduce{name::reduce, true, elements};
constexpr Transfer copy{name::copy, true, 2 * elements};
constexpr Transfer kernel{name::aiv_kernel, true, 2 * elements};
constexpr Transfer slave_record{name::notify_record, false};
constexpr Transfer slave_wait{name::notify_wait, false};
constexpr Transfer slave_reduce{name::reduce, false, elements};

}  // namespace

Collectives::Collectives(HostThread& thread)
    : thread_{thread},
      master_{&thread.device.create_stream(static_cast<std::uint32_t>(thread.runtime.scenario.first_task_id))},
      slave_{&thread.device.create_stream()},
      vector_all_reduce_{thread.runtime.catalog[Kind::vector]} {
    const Scenario& scenario = thread.runtime.scenario;
    const auto ranks = static_cast<std::uint32_t>(std::max(scenario.devices, scenario.ranks));
    if (scenario.collectives == "ai_cpu")
        on_ai_cpu_.emplace(thread, AiCpuGroup::Place{name::world, thread.rank(), ranks}, false);
    if (scenario.mc2) mc2_.emplace(thread, AiCpuGroup::Place{name::tensor_group, thread.rank(), ranks}, true);
    vector_all_reduce_.op_name = vector_all_reduce_.op_type = vector_all_reduce_.kernel_name =
        name::all_reduce_on_vector_cores;
}

bool Collectives::is_next_mc2() const { return mc2_ && turns[planned_ % turns.size()].hash == name::all_reduce.hash; }

std::size_t Collectives::count_of_next() const {
    const std::size_t tasks = tasks_of_next({}).size();
    if (is_next_mc2()) return tasks + AiCpuGroup::added_by_mc2;
    return tasks + (on_ai_cpu_ ? AiCpuGroup::added_by_collective + on_ai_cpu_->set_up_tasks() : 0);
}

std::vector<Task> Collectives::tasks_of_next(const Meeting& meeting) const {
    const Runtime& runtime = thread_.runtime;
    const auto task = [&](Kind kind, const Transfer& transfer, const std::shared_ptr<Gate>& gate = nullptr) {
        Task made{.operation = &runtime.catalog[kind], .transfer = &transfer, .index = planned_ + 1};
        if (transfer.bytes > 0)
            made.prolonged = made.operation->duration * runtime.scenario.slowed_percent("link") / 100;
        (kind == Kind::notify_record ? made.opens : made.awaits) = gate;
        return made;
    };
    const Name& type = turns[planned_ % turns.size()];
    const bool is_driven = on_ai_cpu_ || is_next_mc2();
    if (runtime.scenario.collectives == "vector_cores" && !is_driven && type.hash != name::receive.hash) {
        // One kernel is the whole collective, and waits for the other devices itself.
        Task alone = task(Kind::vector, kernel);
        if (type.hash == name::all_reduce.hash) alone.operation = &vector_all_reduce_;
        alone.meets_first = meeting.begin;
        alone.meets_last = meeting.end;
        return {alone};
    }
    std::vector tasks{task(Kind::notify_record, record, meeting.begin), task(Kind::notify_wait, wait, meeting.begin)};
    if (type.hash == name::all_gather.hash && runtime.chip.split_cores && !is_driven) {
        tasks.push_back(task(Kind::vector, kernel));
    } else if (type.hash != name::all_reduce.hash) {
        tasks.push_back(task(Kind::copy, copy));
    } else if (runtime.scenario.ffts_plus && runtime.chip.subtasks && !is_driven) {
        tasks.push_back(task(Kind::ffts_transfers, reduce));
    } else {
        const auto started = std::make_shared<Gate>();
        const auto done = std::make_shared<Gate>();
        tasks.insert(tasks.end(),
                     {task(Kind::notify_record, record, started), task(Kind::notify_wait, slave_wait, started),
                      task(Kind::copy, slave_reduce), task(Kind::notify_record, slave_record, done),
                      task(Kind::copy, reduce), task(Kind::notify_wait, wait, done)});
    }
    // No rank has its result before the slowest transfer has ended.
    if (runtime.scenario.ranks > 0) {
        tasks.insert(tasks.end(),
                     {task(Kind::notify_record, record, meeting.end), task(Kind::notify_wait, wait, meeting.end)});
    }
    return tasks;
}

// The first device to come claims the tasks of all in its process, so that none waits for an operator that another
// leaves out. Ranks run the same program, so each has room where the first had.
void Collectives::plan_next() {
    Runtime& runtime = thread_.runtime;
    std::map<std::uint64_t, Meeting>& meetings = runtime.world.meetings;
    const auto ranks = static_cast<std::size_t>(runtime.scenario.ranks);
    const std::size_t tasks = runtime.devices.size() * count_of_next();
    auto meeting = meetings.find(planned_);
    if (meeting == meetings.end()) {
        if (runtime.world.is_ending || !runtime.claim(tasks)) return;
        const std::size_t parties = std::max(runtime.devices.size(), ranks);
        const auto gate = [&] { return std::make_shared<Gate>(Gate{parties}); };
        meeting = meetings.emplace(planned_, Meeting{gate(), ranks > 0 ? gate() : nullptr, parties}).first;
    } else if (ranks > 0) {
        runtime.claim(tasks);
    }
    if (is_next_mc2()) {
        mc2_->plan_mc2(tasks_of_next(meeting->second), thread_.streams.front());
    } else {
        thread_.plan_event(thread_.streams.front(), master_);
        plan_operator(tasks_of_next(meeting->second));
    }
    if (--meeting->second.absent == 0) meetings.erase(meeting);
    ++planned_;
}

void Collectives::plan_operator(std::vector<Task> tasks) {
    const Name& type = turns[planned_ % turns.size()];
    const auto records = std::make_shared<CallRecords>(CallRecords{});
    // At level 0, without FFTS+ and without the AI CPU, HCCL reports one span for the whole operator. The receive
    // stands for that case.
    const bool has_one_span = thread_.runtime.scenario.level == 0 && !on_ai_cpu_ && type.hash == name::receive.hash;
    thread_.plan([this, &type] {
        node_began_ = thread_.now();
        if (thread_.torch) thread_.torch->begin_collective(type.text, node_began_);
        return returned();
    });
    if (on_ai_cpu_) {
        for (Call& call : on_ai_cpu_->collective(type, std::exchange(tasks, {}), master_, records))
            thread_.plan(std::move(call));
    }
    for (Task& task : tasks) {
        ++records->open_calls;
        task.call = records;
        task.has_own_span = !has_one_span;
        Stream* const& stream = task.transfer->is_master ? master_ : slave_;
        thread_.plan(Launch{thread_, stream, std::move(task)});
    }
    thread_.plan([this, &type, records, has_one_span] {
        records->touched |= thread_.log.span(type::node_launch, node_began_, thread_.now(), type.hash);
        records->touched |= thread_.log.collective_details(type, elements, thread_.now());
        if (has_one_span) records->touched |= thread_.log.span(type::master, node_began_, thread_.now(), type.hash);
        --records->open_calls;
        if (thread_.torch) thread_.torch->end_launch(thread_.now());
        return returned();
    });
}

void Collectives::plan_join() {
    if (thread_.runtime.unclaimed_tasks == 0) {
        thread_.runtime.world.is_ending = true;
        while (thread_.runtime.world.meetings.contains(planned_)) plan_next();
    }
    thread_.plan(thread_.synchronize(master_));
}

}  // namespace npupipe::sim
