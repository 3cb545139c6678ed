#include "torch_trace/cann_events.hpp"

#include <array>

namespace npupipe::torch_trace {
namespace {

/// Empty for a level that the vendor does not know.
std::string_view prefix_of(std::string_view level) {
    constexpr auto prefixes =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"acl", "AscendCL@"},
                                                                      {"runtime", "Runtime@"},
                                                                      {"node", "Node@"},
                                                                      {"model", "Model@"},
                                                                      {"communication", "Communication@"}});
    for (const auto& [known, prefix] : prefixes) {
        if (level == known) return prefix;
    }
    return "";
}

/// The upper half of the type of an ACL call says which library it belongs to.
void write_library(Event& event, std::uint32_t type) {
    constexpr auto libraries =
        std::to_array<std::string_view>({"", "ACL_OP", "ACL_MODEL", "ACL_RTS", "ACL_OTHERS", "ACL_NN", "ACL_ASCENDC",
                                         "HOST_HCCL", "", "ACL_DVPP", "ACL_GRAPH", "ACL_ATB"});
    const std::uint32_t library = type >> 16U;
    const bool is_known = library < libraries.size() && !libraries[library].empty();
    is_known ? event.raw(libraries[library]) : event.number("", library);
}

}  // namespace

Track CannEvents::track_of(std::uint32_t thread) {
    return events_.track(events_.process(Layer::cann, host_device, shows_calls_ ? "CANN" : ""), thread, "Thread ");
}

void CannEvents::add(Span span) {
    const npupipe_span& raw = span.raw();
    if (span.name() == "ModelLoad") {
        std::erase_if(early_, [&](const npupipe_span& early) {
            const bool is_inside = early.thread == raw.thread && early.start_ns >= raw.start_ns;
            if (is_inside) draw(Span{early});
            return is_inside;
        });
    } else if (raw.end_ns < start_ns_) {
        return hold_early(span);
    }
    draw(span);
}

/// Of the calls from before collection began, the vendor keeps only those of a model's load. The load comes after them.
void CannEvents::hold_early(Span span) {
    if (span.raw().name->id == 0 || span.raw().level->id == 0) return;
    npupipe_span& held = early_.emplace_back(span.raw());
    if (held.item != nullptr && held.item->id == 0) held.item = nullptr;
    if (early_.size() > max_early) early_.pop_front();
}

void CannEvents::draw(Span span) {
    const npupipe_span& raw = span.raw();
    const Track track = track_of(raw.thread);
    const std::string_view prefix = prefix_of(span.level());
    const bool is_acl = span.level() == "acl";
    if (shows_calls_ || prefix.empty()) {
        const npupipe_text* name = span.level() == "communication" ? raw.item : raw.name;
        Event& event = events_.begin(name, raw.name, raw.level, raw.item);
        event.raw("\"")
            .raw(prefix.empty() ? "Api@" : prefix)
            .part(name, "0")
            .raw("\"")
            .slice(track, raw.start_ns, raw.end_ns);
        event.number(R"(,"args":{"Thread Id":)", raw.thread).raw(R"(,"Mode":")");
        is_acl ? write_library(event, raw.type) : void(event.part(raw.name));
        event.text(R"(","level":)", prefix.empty() ? nullptr : raw.level, "")
            .text(R"(,"id":)", is_acl ? raw.name : nullptr, "0");
        event.raw(R"(,"item_id":")");
        span.model() ? event.number("", raw.model) : event.part(raw.item, "0");
        event.number(R"(","connection_id":)", raw.correlation_id).end("}");
    }

    const std::size_t place = raw.correlation_id % kept_calls;
    if (place >= calls_.size()) calls_.resize(place + 1);
    const bool is_event_call =
        is_acl && (span.name() == "aclrtRecordEvent" || (links_waits_ && span.name() == "aclrtStreamWaitEvent"));
    Call& call = calls_[place] = {raw.correlation_id, raw.start_ns, raw.thread, is_event_call};
    const bool is_awaited = !awaited_.empty() && awaited_.erase(call.id) > 0;
    if (is_awaited || is_event_call || span.level() == "node") start_arrow(call);
}

void CannEvents::start_arrow(Call& call) {
    if (!std::exchange(call.has_arrow, true))
        host_to_device(events_, true, call.id, track_of(call.thread), call.start_ns);
}

CannEvents::Call* CannEvents::find(std::uint64_t call) {
    const std::size_t place = call % kept_calls;
    return place < calls_.size() && calls_[place].id == call ? &calls_[place] : nullptr;
}

bool CannEvents::is_linked_event(Task task) {
    if (const Call* call = find(task.correlation_id())) return call->is_event_call;
    const std::string_view type = to_string_view(task.raw().host_type);
    return type.ends_with("EVENT_RECORD") || (links_waits_ && type.ends_with("EVENT_WAIT"));
}

void CannEvents::link_copy(std::uint64_t call) {
    if (Call* found = find(call)) return start_arrow(*found);
    if (awaited_.size() < kept_calls) awaited_.insert(call);
}

}  // namespace npupipe::torch_trace
