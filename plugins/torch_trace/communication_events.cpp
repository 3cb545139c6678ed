#include "torch_trace/communication_events.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace npupipe::torch_trace {

CommunicationEvents::Group& CommunicationEvents::group_of(Task task) {
    const std::string_view name = to_string_view(task.raw().communication->group);
    auto& groups = groups_[task.device()];
    if (const auto known = groups.find(name); known != groups.end()) return known->second;
    const Track track{events_.process(Layer::communication, task.device(), "Communication"),
                      std::ssize(groups) * threads_of_group};
    events_.name(track, name.empty() ? "Communication" : fmt::format("Group {} Communication", name));
    if (!shows_tasks_) events_.name({track.process, track.thread + 1}, "Plane 0");  // it stays empty
    return groups[std::string{name}] = {track};
}

Track CommunicationEvents::add_operator(Task run) {
    const npupipe_task& raw = run.raw();
    const npupipe_communication& facts = *raw.communication;
    const auto quoted = [](const npupipe_text* text) {
        return output::quote(text == nullptr ? "N/A" : to_string_view(text));
    };
    Group& group = group_of(run);
    waiting_.push_back(
        {&group, raw.start_ns, raw.end_ns, quoted(raw.op_name),
         fmt::format(
             R"(,"connection_id":{},"model id":{},"data_type":{},"alg_type":{},"count":{},"relay":"{}","retry":"{}")",
             raw.correlation_id, raw.model, quoted(facts.data_type), quoted(facts.algorithm),
             facts.data_type != nullptr ? facts.elements : NPUPIPE_NONE, facts.relay == 1 ? "yes" : "no",
             facts.retry == 1 ? "yes" : "no")});
    write_operators(shows_tasks_ ? max_waiting : 0);
    return group.track;
}

void CommunicationEvents::write_operators(std::size_t most_left) {
    for (; !waiting_.empty(); waiting_.pop_front()) {
        const Operator& run = waiting_.front();
        if (run.group->rank_count == 0 && waiting_.size() <= most_left) return;
        Event& event = events_.begin_with_room(run.name.size() + run.arguments.size());
        event.raw(run.name).slice(run.group->track, run.start_ns, run.end_ns);
        event.number(R"(,"args":{"rank_size":)", run.group->rank_count).raw(run.arguments).end("}");
    }
}

void CommunicationEvents::add_task(Task task) {
    const npupipe_task& raw = task.raw();
    const npupipe_communication& facts = *raw.communication;
    if (!shows_tasks_ || facts.plane == NPUPIPE_NONE) return;
    Group& group = group_of(task);
    if (facts.rank_count != NPUPIPE_NONE) group.rank_count = facts.rank_count;
    const Track track{group.track.process,
                      group.track.thread + std::min<std::int64_t>(facts.plane + 1, threads_of_group - 1)};
    const std::uint64_t bit = facts.plane < 64 ? std::uint64_t{1} << facts.plane : 0;
    if ((group.named_planes & bit) == 0) events_.name(track, fmt::format("Plane {}", facts.plane));
    group.named_planes |= bit;

    const auto ns = static_cast<double>(task.duration().count());
    Event& event = events_.begin(facts.name, facts.name, facts.transport, facts.data_type, facts.link);
    event.text("", facts.name)
        .slice(track, raw.start_ns, raw.end_ns)
        .number(R"(,"args":{"notify_id":")", facts.notify_id);
    event.real(R"x(","duration estimated(us)":)x", facts.estimated_us).number(R"(,"stream id":)", raw.stream);
    event.number(R"(,"task id":)", raw.task_id).number(R"(,"context id":)", raw.context);
    event.text(R"(,"task type":)", facts.name).number(R"(,"src rank":)", facts.local_rank);
    event.number(R"(,"dst rank":)", facts.remote_rank).text(R"(,"transport type":)", facts.transport);
    event.number(R"x(,"size(Byte)":)x", facts.bytes).text(R"(,"data type":)", facts.data_type);
    event.text(R"(,"link type":)", facts.link);
    event.real(R"x(,"bandwidth(GB/s)":)x", ns > 0 ? static_cast<double>(facts.bytes) / ns : 0);
    event.number(R"(,"model id":)", raw.model).end("}");
}

void CommunicationEvents::finish() { write_operators(0); }

}  // namespace npupipe::torch_trace
