#include "output/profile_facts.hpp"

#include <array>
#include <utility>

namespace npupipe::output {

std::string device_name(Capture capture) {
    const std::string chip{capture.chip()};
    if (capture.has(NPUPIPE_CAPTURE_GPU)) return chip.empty() ? "GPU" : chip;
    if (chip.empty()) return capture.has(NPUPIPE_CAPTURE_IMPORTED) ? "Ascend NPU" : "Unknown chip";
    // A raw capture has the same platform number for both.
    if (chip == "910B" && !capture.has(NPUPIPE_CAPTURE_IMPORTED)) return "Ascend 910B or 910_93";
    return "Ascend " + chip;
}

void write_form(JsonWriter& json, Capture capture, std::string (*quoted)(std::string_view)) {
    if (!capture.form().empty()) json.literal(R"("form":)", quoted(capture.form()));
    if (!capture.filter().empty()) json.literal(R"("filter":)", quoted(capture.filter()));
    json.flag(R"("gpu":)", capture.has(NPUPIPE_CAPTURE_GPU));

    constexpr std::array gaps{
        std::pair{NPUPIPE_CAPTURE_NO_LAUNCHES, "launches"}, std::pair{NPUPIPE_CAPTURE_NO_HOST_CALLS, "host_calls"},
        std::pair{NPUPIPE_CAPTURE_NO_TIMELINE, "timeline"}, std::pair{NPUPIPE_CAPTURE_NO_SHAPES, "shapes"},
        std::pair{NPUPIPE_CAPTURE_NO_COUNTERS, "counters"}, std::pair{NPUPIPE_CAPTURE_NO_TASKS, "tasks"}};
    bool is_open = false;
    for (const auto& [flag, word] : gaps) {
        if (!capture.has(flag)) continue;
        if (!std::exchange(is_open, true)) json.open(R"("unknown":)", '[');
        json.string("", word);
    }
    if (is_open) json.close(']');
}

}  // namespace npupipe::output
