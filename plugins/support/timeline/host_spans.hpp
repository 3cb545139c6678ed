// Draws the spans of host threads, and the starts of the arrows that leave them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/memo.hpp"
#include "timeline/tracks.hpp"

namespace npupipe::timeline {

/// Holds the latest spans back, for two reasons. An arrow is part of the slice that it leaves, and is known only when
/// its task has run. And a parent comes after its children, but must be written before one that starts when it does.
class HostSpans {
public:
    static constexpr std::size_t max_held = 1 << 16;
    /// Of copies of text that would not outlive its batch.
    static constexpr std::size_t max_copied_bytes = 4 << 20;
    static constexpr std::uint32_t max_arrows_of_span = 1 << 10;

    HostSpans(Tracks& tracks, Writer& writer) : tracks_{tracks}, writer_{writer} {}

    /// The profile is imported, so a span of the level "step" is PyTorch's and not a host scope.
    void expect_framework() { has_framework_ = true; }
    void add(Span span);
    /// Starts an arrow to a task that has a launch, and returns it; or 0 if it would point backwards. It leaves the
    /// launching span if that is held, and else an instant of its own at the time of the launch.
    std::uint64_t start_arrow(Task task, std::int64_t task_start_ns);
    /// Starts an arrow from an imported PyTorch operator, and returns it; or 0 if that is not held.
    std::uint64_t start_operator_arrow(std::uint64_t op_id, std::int64_t task_start_ns) {
        return leave(operator_places_, op_id, task_start_ns);
    }
    void write_all();

private:
    /// What spans of one level and name have in common.
    struct Style {
        const TrackKind* kind;
        Text category;
        Text name;
        bool is_instant;
    };
    /// Owns the text of a style.
    struct Copies {
        Style style;
        std::string category;
        std::string name;
        std::string item;

        std::size_t size() const { return sizeof(Copies) + category.size() + name.size() + item.size(); }
    };
    struct Held {
        Interval time;
        Lane lane;
        std::uint64_t correlation_id;
        const Style* style;
        const npupipe_text* item;  ///< null if it is among the copies
        std::unique_ptr<Copies> copies;
        std::uint32_t model;
        std::uint32_t to_parent;  ///< how much later the parent came that starts with it, or 0
        std::uint32_t arrows;
        bool is_written;
    };

    /// A place in the ring for each correlation id modulo its size. The span there may be another by now.
    using Places = std::vector<std::uint16_t>;

    std::uint64_t leave(const Places& places, std::uint64_t correlation_id, std::int64_t task_start_ns);
    void describe(Span span, Copies& copies, bool is_lasting) const;
    const Style* lasting_style(Span span);
    Held& at(std::uint64_t serial) { return held_[serial % max_held]; }
    std::uint64_t first_arrow_at(std::uint64_t serial);
    void write_first();
    void write(std::uint64_t serial);

    Tracks& tracks_;
    Writer& writer_;
    bool has_framework_ = false;
    std::vector<Held> held_;  ///< a ring, by serial number
    std::uint64_t first_ = 0;
    std::uint64_t next_ = 0;
    std::uint64_t all_unwritten_from_ = 0;
    std::size_t copied_bytes_ = 0;
    Places places_ = Places(max_held);
    Places operator_places_ = Places(max_held);  ///< PyTorch's spans have a series of ids of their own
    std::vector<std::uint64_t> ancestors_;
    std::uint64_t lone_arrows_ = 0;

    boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, const Style*> styles_;  ///< by level and name
    Memo<const Style*> latest_styles_;
    std::deque<Copies> style_texts_;
    std::size_t style_bytes_ = 0;
};

}  // namespace npupipe::timeline
