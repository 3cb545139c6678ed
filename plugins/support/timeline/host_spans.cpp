#include "timeline/host_spans.hpp"

#include <algorithm>
#include <array>

#include "output/profile_facts.hpp"
#include "timeline/arguments.hpp"

namespace npupipe::timeline {
namespace {

struct Level {
    std::string_view name;
    const TrackKind* kind;
    std::string_view prefix;  ///< the vendor's
    bool is_instant = false;
};

constexpr std::array levels{
    Level{"acl", &kinds::api_thread, "AscendCL@"},
    Level{"node", &kinds::api_thread, "Node@"},
    Level{"runtime", &kinds::api_thread, "Runtime@"},
    Level{"model", &kinds::api_thread, "Model@"},
    Level{"communication", &kinds::api_thread, "Communication@"},
    Level{"scope", &kinds::scope_thread},
    Level{"launch", &kinds::scope_thread},
    Level{"instant", &kinds::scope_thread, "", true},
    Level{"step", &kinds::scope_thread, "", true},
    Level{"device", &kinds::dumped_device},
};

Level level_of(Span span, bool has_framework) {
    if (has_framework && output::is_of_framework(span))
        return {span.level(), span.level() == "python" ? &kinds::python_thread : &kinds::framework_thread};
    const auto is_it = [&](const Level& level) { return level.name == span.level(); };
    const auto* found = std::find_if(levels.begin(), levels.end(), is_it);
    return found != levels.end() ? *found : Level{span.level(), &kinds::api_thread};
}

/// Each span has a block of arrow ids. The first of every block is for an arrow that leaves no span.
constexpr std::uint64_t first_arrow_of(std::uint64_t serial) { return serial * HostSpans::max_arrows_of_span + 2; }
constexpr std::uint64_t lone_arrow(std::uint64_t count) { return first_arrow_of(count) - 1; }

std::string_view shortened(std::string_view text) { return text.substr(0, max_text + 1); }

}  // namespace

[[gnu::noinline]] void HostSpans::describe(Span span, Copies& copies, bool is_lasting) const {
    const Level level = level_of(span, has_framework_);
    copies.category = shortened(span.level());
    copies.name.append(level.prefix).append(shortened(span.name()));
    const auto text = is_lasting ? Text::lasting : Text::passing;
    copies.style = {level.kind, text(copies.category), text(copies.name), level.is_instant};
}

[[gnu::noinline]] const HostSpans::Style* HostSpans::lasting_style(Span span) {
    const std::pair key{span.raw().level->id, span.raw().name->id};
    if (const auto known = styles_.find(key); known != styles_.end()) return known->second;
    if (key.first == 0 || key.second == 0 || style_bytes_ > max_copied_bytes) return nullptr;

    Copies& copies = style_texts_.emplace_back();
    describe(span, copies, true);
    style_bytes_ += copies.size();
    return styles_[key] = &copies.style;
}

void HostSpans::add(Span span) {
    while (next_ - first_ == max_held || copied_bytes_ > max_copied_bytes) write_first();
    if (held_.empty()) held_.reserve(max_held);
    if (held_.size() < max_held) held_.emplace_back();

    const npupipe_span& raw = span.raw();
    const std::uint64_t serial = next_++;
    Held& held = at(serial);
    const std::uint64_t ids = std::uint64_t{raw.level->id} << 32U | raw.name->id;
    // Member by member, which spares a copy of the whole. Its copies have gone with the span before.
    held.time = Interval::valid(raw.start_ns, raw.end_ns);
    held.correlation_id = raw.correlation_id;
    held.style = latest_styles_.get(ids, [&] { return lasting_style(span); });
    held.item = raw.item;
    held.model = raw.model;
    held.to_parent = held.arrows = 0;
    held.is_written = false;
    if (held.style == nullptr || !Text{raw.item}.is_lasting()) {
        held.copies = std::make_unique<Copies>();
        if (held.style == nullptr) {
            describe(span, *held.copies, false);
            held.style = &held.copies->style;
        }
        held.copies->item = shortened(span.item());
        held.item = nullptr;
        copied_bytes_ += held.copies->size();
    }
    Places& places = held.style->kind->group == &groups::framework ? operator_places_ : places_;
    places[raw.correlation_id % max_held] = static_cast<std::uint16_t>(serial % max_held);

    const TrackKey track{.kind = held.style->kind, .number = raw.thread};
    if (held.time.start_ns == held.time.end_ns) {
        held.lane = tracks_.first_lane(track);
        return;
    }
    const Tracks::Placed placed = tracks_.place_by_end(track, held.time, serial, all_unwritten_from_);
    held.lane = placed.lane;
    if (placed.twin != NestingByEnd::no_twin)
        at(placed.twin).to_parent = static_cast<std::uint32_t>(serial - placed.twin);
}

/// FrameworkSpans numbers its arrows in the lower half of the operators' range.
std::uint64_t HostSpans::first_arrow_at(std::uint64_t serial) {
    const bool is_operator = at(serial).style->kind == &kinds::framework_thread;
    return first_arrow_of(serial) + (is_operator ? first_operator_arrow + first_operator_arrow / 2 : 0);
}

std::uint64_t HostSpans::leave(const Places& places, std::uint64_t correlation_id, std::int64_t task_start_ns) {
    const std::size_t place = places[correlation_id % max_held];
    if (correlation_id == 0 || place >= held_.size()) return 0;
    Held& held = held_[place];
    const bool is_its_span = held.correlation_id == correlation_id && !held.is_written;
    // The span is written after the task, so it has to start strictly earlier.
    if (!is_its_span || held.time.start_ns >= task_start_ns || held.arrows + 1 >= max_arrows_of_span) return 0;
    return first_arrow_at(first_ + (place - first_) % max_held) + held.arrows++;
}

std::uint64_t HostSpans::start_arrow(Task task, std::int64_t task_start_ns) {
    if (const std::uint64_t arrow = leave(places_, task.correlation_id(), task_start_ns)) return arrow;

    const std::int64_t launch_ns = std::max<std::int64_t>(task.raw().launch_ns, 0);
    if (launch_ns > task_start_ns) return 0;
    const std::uint64_t arrow = lone_arrow(lone_arrows_++);
    const std::array arguments{text_argument("item_id", task.raw_name())};
    writer_.write({.lane = tracks_.first_lane({.kind = &kinds::api_thread, .number = task.raw().thread}),
                   .start_ns = launch_ns,
                   .end_ns = launch_ns,
                   .category = "task_launch",
                   .name = "launch",
                   .arguments = arguments,
                   .is_instant = true,
                   .leaving = {arrow, 1}});
    return arrow;
}

void HostSpans::write_all() {
    while (first_ < next_) write_first();
}

void HostSpans::write_first() {
    Held& held = at(first_);
    if (!held.is_written) {
        for (std::uint64_t serial = first_; at(serial).to_parent != 0;) {
            serial += at(serial).to_parent;
            ancestors_.push_back(serial);
        }
        for (; !ancestors_.empty(); ancestors_.pop_back()) write(ancestors_.back());
        write(first_);
    }
    if (held.copies) copied_bytes_ -= held.copies->size();
    held.copies.reset();
    ++first_;
}

void HostSpans::write(std::uint64_t serial) {
    Held& held = at(serial);
    std::array<Argument, 2> arguments;
    std::size_t count = 0;
    const Text item = held.copies ? Text::passing(held.copies->item) : Text{held.item};
    if (!item.empty()) arguments[count++] = text_argument("item_id", item);
    if (held.model != NPUPIPE_NONE) arguments[count++] = integer_argument("Model Id", held.model);
    writer_.write({.lane = held.lane,
                   .start_ns = held.time.start_ns,
                   .end_ns = held.time.end_ns,
                   .category = held.style->category,
                   .name = held.style->name,
                   .arguments = {arguments.data(), count},
                   .is_instant = held.style->is_instant && held.time.start_ns == held.time.end_ns,
                   .leaving = {first_arrow_at(serial), held.arrows}});
    held.is_written = true;
    all_unwritten_from_ = std::max(all_unwritten_from_, serial + 1);
}

}  // namespace npupipe::timeline
