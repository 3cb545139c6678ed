#include "torch_trace/events.hpp"

#include <charconv>
#include <cmath>

#include "output/torch_lists.hpp"

namespace npupipe::torch_trace {
namespace {

std::string without_quotes(std::string_view text) {
    if (output::needs_no_escape(text)) return std::string{text};
    const std::string quoted = output::quote(text);
    return quoted.substr(1, quoted.size() - 2);
}

std::string list_without_quotes(std::string_view list) {
    return output::needs_no_escape(list) ? output::as_lines(list, R"(\r\n)")
                                         : output::as_lines(without_quotes(list), R"(\r\n)");
}

}  // namespace

Event::Event(output::File& file) : file_{file}, texts_{without_quotes, ""}, lists_{list_without_quotes, ""} {}

Event& Event::real(std::string_view key, double value) {
    raw(key);
    return to(std::to_chars(at_, at_ + output::max_integer, std::isfinite(value) ? value : 0).ptr);
}

Event& Event::lines(std::string_view key, const npupipe_text* list) {
    return list == nullptr ? *this : raw(key).raw("\"").to(lists_.write(at_, list)).raw("\"");
}

void Events::flow(std::string_view name, std::string_view category, bool is_start, std::int64_t id, const Track& track,
                  std::int64_t time_ns) {
    Event& event = begin().raw("\"").raw(name).raw(R"(","cat":")").raw(category);
    event.raw(is_start ? R"(","ph":"s","bp":"e")" : R"(","ph":"f","bp":"e")").integer(R"(,"id":)", id);
    event.on(track).instant(R"(,"ts":)", time_ns).end();
}

void Events::vendor_flow(std::string_view category, std::string_view joint, bool is_start, std::uint64_t id,
                         const Track& track, std::int64_t time_ns) {
    Event& event = begin().raw("\"").raw(category).number(joint, id).raw(R"(","cat":")").raw(category);
    event.number(R"(","id":")", id).raw(is_start ? R"(","ph":"s")" : R"(","ph":"f","bp":"e")");
    event.on(track).instant(R"(,"ts":)", time_ns).end();
}

std::uint64_t Events::named_process(std::uint64_t id, Layer layer, std::uint32_t device, std::string_view name) {
    if (std::exchange(last_process_, id) != id && !processes_.contains(id))
        processes_[id] = {layer, device, std::string{name}};
    return id;
}

void Events::name_at(const Track& track, std::string name, std::int64_t place) {
    threads_[{track.process, track.thread}] = {std::move(name), place};
}

void Events::metadata(const Track& track, std::string_view name, std::string_view key, const std::string& json) {
    Event& event = begin_with_room(json.size()).raw("\"").raw(name).raw(R"(","ph":"M")").on(track);
    event.raw(R"(,"args":{")").raw(key).raw("\":").raw(json).end("}");
}

void Events::finish() {
    for (const auto& [id, process] : processes_) {
        const std::string label = process.device == host_device ? "CPU" : "NPU " + std::to_string(process.device);
        if (!process.name.empty()) metadata({id, 0}, "process_name", "name", output::quote(process.name));
        metadata({id, 0}, "process_labels", "labels", output::quote(label));
        metadata({id, 0}, "process_sort_index", "sort_index", std::to_string(static_cast<int>(process.layer)));
    }
    for (const auto& [id, thread] :
         std::map<std::pair<std::uint64_t, std::int64_t>, Thread>{threads_.begin(), threads_.end()}) {
        metadata({id.first, id.second}, "thread_name", "name", output::quote(thread.name));
        metadata({id.first, id.second}, "thread_sort_index", "sort_index", std::to_string(thread.place));
    }
    file_.append("]\n");
    file_.close();
}

}  // namespace npupipe::torch_trace
