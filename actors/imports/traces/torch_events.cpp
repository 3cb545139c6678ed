#include "traces/torch_events.hpp"

#include "traces/event_values.hpp"

namespace npupipe::imports {
namespace {

/// Writes Kineto's "[[2, 3], [], [4]]" as torch_npu does: "2,3;;4".
std::string_view plain_shapes(std::string_view lists, std::string& room) {
    room.clear();
    int depth = 0;
    for (const char letter : lists) {
        depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
        if (letter == ',') room += depth == 1 ? ';' : ',';
        if (letter == '-' || (letter >= '0' && letter <= '9')) room += letter;
    }
    return room;
}

}  // namespace

std::string_view without_line_breaks(std::string_view list, std::string& room) {
    if (list.find('\n') == std::string_view::npos) return list;
    room.clear();
    while (!list.empty()) {
        const std::string_view line = text::cut(list, '\n');
        room += line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
    }
    return room;
}

bool TorchEvents::add_range(const TraceEvent& event) {
    const std::string_view category = event.category;
    if (category == "cpu_op" || category == "user_annotation" || category == "Operator") {
        const std::string_view shapes = event["Input Dims"];
        staging_.facts.capture.process = event.process;
        staging_.add_operator(
            range_of(event), event.name,
            shapes.starts_with('[') ? plain_shapes(shapes, shapes_) : without_line_breaks(shapes, shapes_),
            without_line_breaks(event["Call stack"], stack_), category == "user_annotation");
    } else if (category == "python_function" || category == "GC") {
        staging_.add_python_frame(range_of(event), event.name);
    } else if (category == "enqueue" || category == "dequeue") {
        staging_.add_queue_event(range_of(event), event.name, text::number<std::int64_t>(event["correlation_id"]));
    } else {
        return false;
    }
    return true;
}

}  // namespace npupipe::imports
