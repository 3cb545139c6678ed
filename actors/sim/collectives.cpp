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
      slave_{&thread.device.create_stream()} {}

std::vector<Task> Collectives::tasks_of_next(const Meeting& meeting) const {
    const Runtime& runtime = thread_.runtime;
    const auto task = [&](Kind kind, const Transfer& transfer, const std::shared_ptr<Gate>& gate = nullptr) {
        Task made{.operation = &runtime.catalog[kind], .transfer = &transfer, .index = planned_ + 1};
        if (transfer.bytes > 0)
            made.prolonged = made.operation->duration * runtime.scenario.slowed_percent("link") / 100;
        (kind == Kind::notify_record ? made.opens : made.awaits) = gate;
        return made;
    };
    std::vector tasks{task(Kind::notify_record, record, meeting.begin), task(Kind::notify_wait, wait, meeting.begin)};
    const Name& type = turns[planned_ % turns.size()];
    if (type.hash == name::all_gather.hash && runtime.chip.split_cores) {
        tasks.push_back(task(Kind::vector, kernel));
    } else if (type.hash != name::all_reduce.hash) {
        tasks.push_back(task(Kind::copy, copy));
    } else if (runtime.scenario.ffts_plus && runtime.chip.subtasks) {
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
    const std::size_t tasks = runtime.devices.size() * tasks_of_next({}).size();
    auto meeting = meetings.find(planned_);
    if (meeting == meetings.end()) {
        if (runtime.world.is_ending || !runtime.claim(tasks)) return;
        const std::size_t parties = std::max(runtime.devices.size(), ranks);
        const auto gate = [&] { return std::make_shared<Gate>(Gate{parties}); };
        meeting = meetings.emplace(planned_, Meeting{gate(), ranks > 0 ? gate() : nullptr, parties}).first;
    } else if (ranks > 0) {
        runtime.claim(tasks);
    }
    thread_.plan_event(thread_.streams.front(), master_);
    plan_operator(tasks_of_next(meeting->second));
    if (--meeting->second.absent == 0) meetings.erase(meeting);
    ++planned_;
}

void Collectives::plan_operator(std::vector<Task> tasks) {
    const Name& type = turns[planned_ % turns.size()];
    const auto records = std::make_shared<CallRecords>(CallRecords{tasks.size() + 1});
    // At level 0, and without FFTS+, HCCL reports one span for the whole operator. The receive stands for that case.
    const bool has_one_span = thread_.runtime.scenario.level == 0 && type.hash == name::receive.hash;
    thread_.plan([this, &type] {
        node_began_ = thread_.now();
        if (thread_.torch) thread_.torch->begin_collective(type.text, node_began_);
        return returned();
    });
    for (Task& task : tasks) {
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
