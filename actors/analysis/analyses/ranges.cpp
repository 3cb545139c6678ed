// The kernels that were launched in each marked range and host scope.
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>

#include "answers/launch_log.hpp"
#include "host/analysis.hpp"
#include "record/scope_levels.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

constexpr auto ranges_table =
    declare_table("ranges", "A row for each mstx, msproftx or record_function range, and for each host scope.",
                  column::integer("range", "Range", "The range's number, from 1"),
                  column::text("name", "Name", "Its message, or the type of the scope"),
                  column::text("item", "Item", "Its domain, record_function, or the name of the scope"),
                  column::integer("thread", "Thread", "The thread that it was on"),
                  column::instant("start_ns", "Start(us)", "When it began"),
                  column::duration("time_ns", "Time(us)", "How long it lasted on the host"),
                  column::integer("kernels", "Kernels", "How many kernels were launched in it"),
                  column::duration("device_time_ns", "Device Time(us)", "The sum of their durations"));

constexpr auto range_kernels_table =
    declare_table("range_kernels", "A row for each range and name of kernel.",
                  column::integer("range", "Range", "The range's number in the table ranges"),
                  column::text("name", "Name", "The name of the kernels"),
                  column::integer("count", "Count", "How many were launched in the range"),
                  column::duration("device_time_ns", "Device Time(us)", "The sum of their durations"));

/// Nothing says when the last kernel of a range has run. So a range waits for as long as there is room, or for a flush.
class Ranges final : public Analysis {
public:
    static constexpr std::size_t max_waiting = 1 << 16;
    /// About so many rows go out at a time, so that they need little memory.
    static constexpr std::size_t rows_in_piece = 4096;

    explicit Ranges(AnalysisContext& context);

    void on_records(core::Batch& batch) override {
        for (const TxMessage& message : records_of<TxMessage>(batch)) add(message);
        for (const TorchUserRange& range : records_of<TorchUserRange>(batch)) {
            add({range.at.time_ns,
                 range.end_ns,
                 range.name,
                 record_function_,
                 range.thread,
                 !range.at.is_hidden,
                 "",
                 {range.helpers.begin(), range.helpers.end()}});
        }
    }
    void on_scopes(std::span<const npupipe_span> spans, Selections selections) override;
    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (task.is_kernel()) add(task);
        }
    }

    /// Reports every range so far.
    void flush() override;
    void write(core::Batch& tables, bool is_last) override;
    bool has_more() const override { return !waiting_.empty(); }

private:
    struct Range {
        std::int64_t start_ns;
        std::int64_t end_ns;
        core::Name name;  ///< null if it has a message instead
        core::Name item;
        std::uint32_t thread;
        bool is_kept;  ///< by a filter, as far as its own time says
        std::string message;
        std::vector<std::uint32_t> helpers;  ///< further threads that launch for it
    };

    /// Of some kernels of a range.
    struct Sum {
        core::Name name = nullptr;
        std::int64_t count = 0;
        std::int64_t device_ns = 0;
        bool is_kept = false;
    };

    void add(const TxMessage& message);
    void add(const TaskFacts& kernel);
    void add(Range range);
    void report_first();

    AnalysisContext& context_;
    std::array<core::Name, 2> ignored_levels_;
    core::Name record_function_;
    LaunchLog log_;
    std::deque<Range> waiting_;
    std::uint64_t kernel_count_ = 0;
    std::int64_t reported_ = 0;
    std::int64_t reported_from_ns_ = INT64_MAX;
    std::int64_t reported_until_ns_ = 0;
    core::TableBuilder ranges_;
    core::TableBuilder kernels_;
    // Of the range that is being reported.
    std::vector<Sum> sums_;  ///< by name, in order of first launch
    boost::unordered_flat_map<core::Name, std::size_t> positions_;
};

Ranges::Ranges(AnalysisContext& context)
    : context_{context},
      ignored_levels_{context.names.intern(name_of(ScopeLevel::instant)),
                      context.names.intern(name_of(ScopeLevel::device))},
      record_function_{context.names.intern("record_function")},
      ranges_{context.names, ranges_table},
      kernels_{context.names, range_kernels_table} {}

void Ranges::add(const TxMessage& message) {
    constexpr std::uint32_t push_pop = 1;
    constexpr std::uint32_t start_end = 2;
    constexpr std::size_t longest_message = 4096;
    if (message.event_type != push_pop && message.event_type != start_end) return;
    std::string text{message.text.begin(), std::find(message.text.begin(), message.text.end(), 0)};

    // A long message comes in segments.
    Range* last = waiting_.empty() ? nullptr : &waiting_.back();
    if (message.segment > 0 && message.domain != nullptr && last != nullptr && last->thread == message.thread &&
        last->start_ns == message.at.time_ns && last->end_ns == message.end_ns) {
        if (last->message.size() < longest_message) last->message += text;
        return;
    }
    add({message.at.time_ns, message.end_ns, nullptr, message.domain, message.thread, !message.at.is_hidden,
         std::move(text)});
}

void Ranges::on_scopes(std::span<const npupipe_span> spans, Selections selections) {
    for (std::size_t i = 0; i < spans.size(); ++i) {
        const npupipe_span& span = spans[i];
        if (span.level == ignored_levels_[0] || span.level == ignored_levels_[1]) continue;
        add(Range{span.start_ns, span.end_ns, span.name, span.item, span.thread, selections[i] == Selection::kept});
    }
}

void Ranges::add(Range range) {
    log_.enlarge();  // a run without ranges need not pay for it
    if (waiting_.size() == max_waiting) report_first();
    waiting_.push_back(std::move(range));
}

void Ranges::add(const TaskFacts& kernel) {
    if (kernel.launch_ns == 0) return;
    if (kernel.launch_ns >= reported_from_ns_ && kernel.launch_ns <= reported_until_ns_) {
        context_.account.note(core::reason::range_early, 1, {kernel.device, kernel.start_ns});
    }
    log_.add({kernel.launch_ns, kernel.duration_ns(), kernel.name, kernel.thread, 1, kernel.is_kept()});
    if (kernel.call_ns != 0 && kernel.call_thread != kernel.thread) {
        log_.add({kernel.call_ns, kernel.duration_ns(), kernel.name, kernel.call_thread, 1, kernel.is_kept(), true});
    }
    const bool is_time_to_report = ++kernel_count_ % rows_in_piece == 0 && !waiting_.empty();
    if (!is_time_to_report && !log_.is_full()) return;

    // The ranges that end among the older half of the kernels are reported while those are still known one by one.
    std::int64_t fold_ns = log_.settled_until_ns();
    const auto is_due = [&](const Range& range) { return range.end_ns <= fold_ns; };
    const auto after_last = std::find_if(waiting_.rbegin(), waiting_.rend(), is_due).base();
    const auto due_end = std::stable_partition(waiting_.begin(), after_last, is_due);
    for (auto count = due_end - waiting_.begin(); count > 0; --count) report_first();
    if (!log_.is_full()) return;
    // The kernels of a range that reaches into the newer half stay single, unless that leaves too little to fold.
    const std::int64_t least_ns = log_.launch_at_eighths(1);
    for (const Range& range : waiting_) {
        if (range.start_ns > least_ns) fold_ns = std::min(fold_ns, range.start_ns);
    }
    log_.fold(fold_ns);
}

void Ranges::flush() {
    while (!waiting_.empty()) report_first();
}

void Ranges::report_first() {
    const Range range = std::move(waiting_.front());
    waiting_.pop_front();
    if (!context_.has_profile) return;

    Sum whole;
    sums_.clear();
    positions_.clear();
    const auto count = [&](const LaunchLog::Entry& entry) {
        const auto [position, is_new] = positions_.try_emplace(entry.name, sums_.size());
        if (is_new) sums_.push_back({.name = entry.name});
        for (Sum* sum : {&whole, &sums_[position->second]}) {
            sum->count += entry.count;
            sum->is_kept |= entry.is_kept;
            sum->device_ns = saturated_sum(sum->device_ns, entry.device_ns);
        }
    };
    // The log gives a thread that launches nothing the kernels of all the others.
    bool has_all_threads = false;
    log_.for_each(range.thread, range.start_ns, range.end_ns, [&](const LaunchLog::Entry& entry) {
        has_all_threads |= entry.thread != range.thread;
        count(entry);
    });
    for (const std::uint32_t helper : range.helpers) {
        log_.for_each(helper, range.start_ns, range.end_ns, [&](const LaunchLog::Entry& entry) {
            if (!has_all_threads && entry.thread == helper) count(entry);
        });
    }
    if (!log_.is_exact_at(range.start_ns))
        context_.account.note(core::reason::range_inexact, 1, {.time_ns = range.start_ns});
    reported_from_ns_ = std::min(reported_from_ns_, range.start_ns);
    reported_until_ns_ = std::max(reported_until_ns_, range.end_ns);

    const npupipe_cell number = cell::integer(++reported_);
    if (whole.count > 0 ? !whole.is_kept : !range.is_kept) return;
    ranges_.add_row({number, range.name != nullptr ? cell::text(range.name) : ranges_.own(range.message),
                     cell::text(range.item), cell::integer(range.thread), cell::instant(range.start_ns),
                     cell::duration(range.end_ns - range.start_ns), cell::integer(whole.count),
                     cell::duration(whole.device_ns)});
    for (const Sum& kernel : sums_) {
        if (!kernel.is_kept) continue;
        kernels_.add_row(
            {number, cell::text(kernel.name), cell::integer(kernel.count), cell::duration(kernel.device_ns)});
    }
}

void Ranges::write(core::Batch& tables, bool is_last) {
    while (is_last && has_more() && ranges_.row_count() + kernels_.row_count() < rows_in_piece) report_first();
    if (!context_.has_profile) return;  // scopes alone launch no kernels
    ranges_.move_to(tables, is_last && !has_more());
    kernels_.move_to(tables, is_last && !has_more());
}

}  // namespace

AnalysisType ranges_analysis() {
    return {.name = "ranges",
            .tables = {ranges_table, range_kernels_table},
            .needs = need::tasks_by_start | need::scopes | need::records,
            .make = make_analysis<Ranges>,
            .runs_without_profile = true};
}

}  // namespace npupipe::actors
