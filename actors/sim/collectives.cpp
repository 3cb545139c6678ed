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

std::vector<Task> Collectives::tasks_of_next(const std::shared_ptr<Gate>& meeting) const {
    const Runtime& runtime = thread_.runtime;
    const auto task = [&](Kind kind, const Transfer& transfer, const std::shared_ptr<Gate>& gate = nullptr) {
        Task made{.operation = &runtime.catalog[kind], .transfer = &transfer, .index = planned_ + 1};
        (kind == Kind::notify_record ? made.opens : made.awaits) = gate;
        return made;
    };
    std::vector tasks{task(Kind::notify_record, record, meeting), task(Kind::notify_wait, wait, meeting)};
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
    return tasks;
}

// The first device to come claims the tasks of all, so that none waits for an operator that another leaves out.
void Collectives::plan_next() {
    Runtime& runtime = thread_.runtime;
    const std::size_t devices = runtime.devices.size();
    auto meeting = runtime.meetings.find(planned_);
    if (meeting == runtime.meetings.end()) {
        if (!runtime.claim(devices * tasks_of_next(nullptr).size())) return;
        meeting = runtime.meetings.emplace(planned_, Meeting{std::make_shared<Gate>(Gate{devices}), devices}).first;
    }
    thread_.plan_event(thread_.streams.front(), master_);
    plan_operator(tasks_of_next(meeting->second.gate));
    if (--meeting->second.absent == 0) runtime.meetings.erase(meeting);
    ++planned_;
}

void Collectives::plan_operator(std::vector<Task> tasks) {
    const Name& type = turns[planned_ % turns.size()];
    const auto records = std::make_shared<CallRecords>(CallRecords{tasks.size() + 1});
    thread_.plan([this, &type, records] {
        node_began_ = thread_.now();
        if (thread_.torch) thread_.torch->begin_launch("c10d::collective", type.text, "", node_began_);
        records->touched |= thread_.log.collective_details(type, elements, node_began_ + moment);
        return returned();
    });
    for (Task& task : tasks) {
        task.call = records;
        Stream* const& stream = task.transfer->is_master ? master_ : slave_;
        thread_.plan(Launch{thread_, stream, std::move(task)});
    }
    thread_.plan([this, &type, records] {
        records->touched |= thread_.log.span(type::node_launch, node_began_, thread_.now(), type.hash);
        --records->open_calls;
        if (thread_.torch) thread_.torch->end_launch(thread_.now());
        return returned();
    });
}

void Collectives::plan_join() {
    while (thread_.runtime.unclaimed_tasks == 0 && thread_.runtime.meetings.contains(planned_)) plan_next();
    thread_.plan(thread_.synchronize(master_));
}

}  // namespace npupipe::sim
