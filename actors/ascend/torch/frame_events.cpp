#include "torch/frame_events.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

using wire::TorchFrameEvent;

constexpr std::size_t old_name_field = 2;

constexpr bool is_call(TorchFrameEvent::Tag tag) {
    return tag == TorchFrameEvent::python_call || tag == TorchFrameEvent::c_call;
}

}  // namespace

FrameEvents::FrameEvents(const std::filesystem::path& folder, const TickClock& clock, TorchOutput& output)
    : output_{output},
      events_{folder / events_file, clock, output.outlet().account()},
      old_events_{folder / old_events_file, clock, output.outlet().account()},
      old_modules_{folder / old_modules_file, clock, output.outlet().account()} {
    read_module_call();
    if (!events_.is_open()) return;
    read_names({folder / names_file, clock, output.outlet().account()});
    read_last_calls(clock);
}

void FrameEvents::read_names(TorchFile file) {
    using wire::TorchFrameName;
    while (const auto item = file.next_item(wire::TorchItem::frame_name, sizeof(TorchFrameName))) {
        const std::string_view current = item->fields[TorchFrameName::name_field];
        const std::string_view name = current.data() != nullptr ? current : item->fields[old_name_field];
        Callee callee{};
        const std::size_t separator = name.find(TorchFrameName::module_separator);
        callee.name = output_.name_of(name.substr(0, separator));
        if (separator != std::string_view::npos)
            callee.module_address = output_.name_of(name.substr(separator + TorchFrameName::module_separator.size()));
        callees_.insert_or_assign(torch_record<TorchFrameName>(item->fixed).key, callee);
    }
}

/// The file may also end with calls that are in their place. Merging them by time leaves them there.
void FrameEvents::read_last_calls(const TickClock& clock) {
    std::error_code unreadable;
    const std::uintmax_t bytes = std::filesystem::file_size(events_.path(), unreadable);
    const std::uint64_t records = unreadable ? 0 : bytes / sizeof(TorchFrameEvent);
    TorchFile tail{events_.path(), clock, output_.outlet().account()};
    tail.seek((records - std::min(records, max_first_frames)) * sizeof(TorchFrameEvent));
    std::string calls;
    while (const std::optional<std::string_view> record = tail.next_record(sizeof(TorchFrameEvent))) {
        calls += *record;
        if (torch_record<TorchFrameEvent>(*record).tag != TorchFrameEvent::python_call) calls.clear();
    }
    records_before_last_calls_ = records - std::min(records, calls.size() / sizeof(TorchFrameEvent));
    for (std::size_t end = calls.size(); end > 0; end -= sizeof(TorchFrameEvent)) {
        if (const auto call = decode(std::string_view{calls}.substr(end - sizeof(TorchFrameEvent))))
            last_calls_[call->thread].push_back(*call);
    }
    for (auto& [thread, own] : last_calls_) {
        std::stable_sort(own.begin(), own.end(),
                         [](const FrameEvent& a, const FrameEvent& b) { return a.time_ns > b.time_ns; });
    }
}

std::optional<FrameEvent> FrameEvents::decode(std::string_view record) {
    const auto raw = torch_record<TorchFrameEvent>(record);
    if (raw.tag > TorchFrameEvent::c_return) {
        events_.report_garbage();
        return std::nullopt;
    }
    const std::optional<std::int64_t> time_ns = events_.time_of(raw.time);
    if (!time_ns) return std::nullopt;
    FrameEvent event{*time_ns, static_cast<std::uint32_t>(raw.thread), static_cast<std::uint32_t>(raw.process),
                     is_call(raw.tag)};
    if (!event.is_call) return event;
    const std::uint64_t key = raw.key;
    const auto [callee, is_unknown] = callees_.try_emplace(key);
    if (is_unknown) {
        callee->second.name = output_.name_of(std::to_string(key));
        output_.outlet().account().note(core::reason::name_missing, 1, {.detail = names_file});
    }
    event.name = callee->second.name;
    event.module_address = callee->second.module_address;
    return event;
}

std::optional<FrameEvent> FrameEvents::next() {
    if (old_events_.is_open()) return next_old();
    for (; !waiting_ && records_before_last_calls_ > 0; --records_before_last_calls_) {
        if (const auto record = events_.next_record(sizeof(TorchFrameEvent))) waiting_ = decode(*record);
    }
    const auto own = waiting_ ? last_calls_.find(waiting_->thread) : last_calls_.begin();
    if (own == last_calls_.end() || (waiting_ && waiting_->time_ns <= own->second.back().time_ns))
        return std::exchange(waiting_, std::nullopt);
    const FrameEvent call = own->second.back();
    own->second.pop_back();
    if (own->second.empty()) last_calls_.erase(own);
    return call;
}

void FrameEvents::read_module_call() {
    using Wire = wire::TorchOldModuleCall;
    module_call_.reset();
    if (const auto item = old_modules_.next_item(wire::TorchItem::any_in_old_releases, sizeof(Wire))) {
        module_call_ = {
            torch_record<Wire>(item->fixed).event,
            {output_.name_of(item->fields[Wire::class_field]), output_.name_of(item->fields[Wire::address_field])}};
    }
}

std::optional<FrameEvent> FrameEvents::next_old() {
    using Wire = wire::TorchOldFrameEvent;
    while (const auto item = old_events_.next_item(wire::TorchItem::any_in_old_releases, sizeof(Wire))) {
        const std::uint64_t place = old_events_read_++;
        const auto raw = torch_record<Wire>(item->fixed);
        const std::optional<std::int64_t> time_ns = old_events_.time_of(raw.time);
        if (!time_ns) continue;
        FrameEvent event{*time_ns, static_cast<std::uint32_t>(raw.thread), static_cast<std::uint32_t>(raw.process),
                         is_call(raw.tag)};
        if (!event.is_call) return event;
        while (module_call_ && module_call_->event < place) read_module_call();
        const bool is_module = module_call_ && module_call_->event == place;
        event.name = is_module ? module_call_->callee.name : output_.name_of(item->fields[old_name_field]);
        event.module_address = is_module ? module_call_->callee.module_address : nullptr;
        return event;
    }
    return std::nullopt;
}

}  // namespace npupipe::actors
