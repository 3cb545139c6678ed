#include "answers/ranges.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/analysis.hpp"
#include "record/scope_levels.hpp"

namespace npupipe::actors {

Ranges::Ranges(core::Names& names, core::Account& account)
    : account_{account},
      ignored_levels_{names.intern(name_of(ScopeLevel::instant)), names.intern(name_of(ScopeLevel::device))},
      ranges_{
          names, "ranges", {"Range", "Name", "Item", "Thread", "Start(us)", "Time(us)", "Kernels", "Device Time(us)"}},
      kernels_{names, "range_kernels", {"Range", "Name", "Count", "Device Time(us)"}} {}

void Ranges::add(const TxMessage& message) {
    constexpr std::uint32_t push_pop = 1;
    constexpr std::uint32_t start_end = 2;
    constexpr std::size_t longest_message = 4096;
    if (message.at.is_hidden || (message.event_type != push_pop && message.event_type != start_end)) return;
    std::string text{message.text.begin(), std::find(message.text.begin(), message.text.end(), 0)};

    // A long message comes in segments.
    Range* last = waiting_.empty() ? nullptr : &waiting_.back();
    if (message.segment > 0 && message.domain != nullptr && last != nullptr && last->thread == message.thread &&
        last->start_ns == message.at.time_ns && last->end_ns == message.end_ns) {
        if (last->message.size() < longest_message) last->message += text;
        return;
    }
    add({message.at.time_ns, message.end_ns, nullptr, message.domain, message.thread, std::move(text)});
}

void Ranges::add_scopes(std::span<const npupipe_span> spans) {
    for (const npupipe_span& span : spans) {
        if (span.level == ignored_levels_[0] || span.level == ignored_levels_[1]) continue;
        add({span.start_ns, span.end_ns, span.name, span.item, span.thread});
    }
}

void Ranges::add(Range range) {
    if (waiting_.size() == max_waiting) report_first();
    waiting_.push_back(std::move(range));
}

void Ranges::add(const TaskFacts& kernel) {
    if (kernel.launch_ns == 0) return;
    if (kernel.launch_ns >= reported_from_ns_ && kernel.launch_ns <= reported_until_ns_) {
        account_.note(core::reason::range_early, 1, {kernel.device, kernel.start_ns});
    }
    log_.add({kernel.launch_ns, kernel.duration_ns(), 1, kernel.name, kernel.thread});
    if (!log_.is_full()) return;

    // Those that begin among the kernels that are about to be folded.
    const std::int64_t fold_ns = log_.fold_time();
    const auto last =
        std::find_if(waiting_.rbegin(), waiting_.rend(), [&](const Range& r) { return r.end_ns <= fold_ns; });
    for (auto count = waiting_.rend() - last; count > 0; --count) report_first();
    log_.fold();
}

void Ranges::flush() {
    while (!waiting_.empty()) report_first();
}

void Ranges::report_first() {
    namespace cell = core::cell;
    const Range range = std::move(waiting_.front());
    waiting_.pop_front();
    if (!expects_kernels_) return;

    LaunchLog::Entry whole{};
    std::vector<LaunchLog::Entry> kernels;  // in order of first launch
    boost::unordered_flat_map<core::Name, std::size_t> positions;
    log_.for_each(range.thread, range.start_ns, range.end_ns, [&](const LaunchLog::Entry& entry) {
        const auto [position, is_new] = positions.try_emplace(entry.name, kernels.size());
        if (is_new) kernels.push_back({.name = entry.name});
        for (LaunchLog::Entry* sum : {&whole, &kernels[position->second]}) {
            sum->count += entry.count;
            sum->device_ns = saturated_sum(sum->device_ns, entry.device_ns);
        }
    });
    if (!log_.is_exact_at(range.start_ns)) account_.note(core::reason::range_inexact, 1, {.time_ns = range.start_ns});
    reported_from_ns_ = std::min(reported_from_ns_, range.start_ns);
    reported_until_ns_ = std::max(reported_until_ns_, range.end_ns);

    const npupipe_cell number = cell::integer(++reported_);
    ranges_.add_row({number, range.name != nullptr ? cell::text(range.name) : ranges_.own(range.message),
                     cell::text(range.item), cell::integer(range.thread), cell::instant(range.start_ns),
                     cell::duration(range.end_ns - range.start_ns), cell::integer(whole.count),
                     cell::duration(whole.device_ns)});
    for (const LaunchLog::Entry& kernel : kernels) {
        kernels_.add_row(
            {number, cell::text(kernel.name), cell::integer(kernel.count), cell::duration(kernel.device_ns)});
    }
}

void Ranges::write(core::Batch& tables, bool is_last) {
    ranges_.move_to(tables, is_last);
    kernels_.move_to(tables, is_last);
}

}  // namespace npupipe::actors
