#include "traces/trace.hpp"

#include <fmt/core.h>

#include "traces/gpu_events.hpp"
#include "traces/npu_events.hpp"
#include "traces/torch_events.hpp"
#include "traces/trace_file.hpp"

namespace npupipe::imports {
namespace {

/// Hands each event to the reader of its kind.
class TraceReader {
public:
    explicit TraceReader(Staging& staging) : staging_{staging}, torch_{staging}, gpu_{staging}, npu_{staging} {}

    void read(const std::filesystem::path& path) {
        InputFile file{path};
        std::uint64_t position = 0;
        const TraceOutline outline = read_trace_file(file, [&](std::span<const TraceEvent> events) {
            add(events);
            if (events.size() > 1) staging_.advance(file.position() - std::exchange(position, file.position()));
        });
        if (!outline.properties.empty()) gpu_.finish(outline.properties);

        core::Account& account = staging_.account;
        account.note(core::reason::record_unused, std::exchange(unused_, 0));
        account.note(core::reason::record_corrupt, outline.corrupt_events + std::exchange(untimed_, 0),
                     {.detail = path.native()});
        if (outline.is_cut_short) account.note(core::reason::trace_cut, 1, {.detail = path.native()});
        staging_.facts.trace_lacks_tasks |= outline.is_cut_short || outline.corrupt_events > 0;
    }

    void finish() { npu_.finish(); }

private:
    [[gnu::flatten]] void add(std::span<const TraceEvent> events) {
        for (const TraceEvent& event : events) {
            if (event.phase == 'M') {
                npu_.add_metadata(event);
            } else if (!is_plausible(event.time_ns, event.phase == 'X' ? event.duration_ns : 0)) {
                ++(is_task(event) ? untimed_ : unused_);
            } else if (!add_timed(event)) {
                ++unused_;
            }
        }
    }

    static bool is_task(const TraceEvent& event) { return !event["Task Type"].empty() || !event["stream"].empty(); }

    bool add_timed(const TraceEvent& event) {
        switch (event.phase) {
            case 'X':
                if (!event.category.empty() && (torch_.add_range(event) || gpu_.add_range(event))) return true;
                return event.category != "gpu_user_annotation" && npu_.add_range(event);
            case 's':
            case 'f':
                return npu_.add_flow(event);
            case 'C':
                return npu_.add_counter(event);
            case 'i':
                return gpu_.add_instant(event);
            default:
                return false;
        }
    }

    Staging& staging_;
    TorchEvents torch_;
    GpuEvents gpu_;
    NpuEvents npu_;
    std::uint64_t unused_ = 0;
    std::uint64_t untimed_ = 0;
};

}  // namespace

void read_trace(const std::vector<std::filesystem::path>& slices, Staging& staging) {
    TraceReader reader{staging};
    for (const std::filesystem::path& slice : slices) reader.read(slice);
    reader.finish();
}

}  // namespace npupipe::imports
