#include "advice/host_work.hpp"

#include <fmt/format.h>

#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

void count_in(HostWork::Row& row, std::int64_t gap_start_ns, std::int64_t ns) {
    row.ns += ns;
    if (std::exchange(row.last_gap_ns, gap_start_ns) != gap_start_ns) ++row.count;
}

}  // namespace

HostWork::HostWork(core::Names& names)
    : step_level_{names.intern("step")}, queue_level_{names.intern("queue")}, python_level_{names.intern("python")} {}

void HostWork::add(std::span<const npupipe_span> spans) {
    for (const npupipe_span& span : spans) {
        if (span.level == step_level_ || span.level == queue_level_ || span.end_ns <= span.start_ns) continue;
        const bool is_python = span.level == python_level_;
        const auto known = kinds_.get(2 * std::uint64_t{span.name->id} + (is_python ? 1 : 0), [&] {
            const std::string_view name = core::view(span.name);
            Kind kind = name.find("::") != std::string_view::npos ? Kind::torch_operator : Kind::range;
            if (is_python) kind = name.starts_with("<built-in") ? Kind::built_in : Kind::python;
            return std::pair{name == "GC" ? Kind::garbage_collection : kind,
                             rules_that_match(Sign::in_framework, name)};
        });
        events_.add({span.start_ns, span.end_ns, span.name, span.thread, known.second & 0xFFFFFFU, known.first});
        has_spans_ = true;
    }
}

void HostWork::add_late(const OrderedTask& kernel) {
    const bool has_caller = kernel.call_ns != 0;
    if (!has_caller && !has_spans_) return;
    const std::int64_t late_ns = kernel.stretch.late_ns;
    const std::int64_t asked_ns = has_caller ? kernel.call_ns : kernel.launch_ns;
    const std::uint32_t thread = has_caller ? kernel.call_thread : kernel.thread;
    const std::int64_t queued_ns =
        thread == kernel.thread ? 0
                                : std::clamp<std::int64_t>(kernel.launch_ns - asked_ns - usual_queue_ns, 0, late_ns);
    if (queued_ns > 0) count_in(row_of(kernel.device, HostActivity::queue), kernel.start_ns, queued_ns);
    const std::int64_t end_ns = thread == kernel.thread ? kernel.launch_ns : asked_ns;
    if (queued_ns < late_ns)
        events_.add({end_ns - (late_ns - queued_ns), end_ns, nullptr, thread, kernel.device & 0xFFFFFFU, Kind::late});
}

HostWork::Row& HostWork::row_of(std::uint32_t device, HostActivity activity, core::Name name) {
    if (name != nullptr && rows_.size() >= max_names && !rows_.contains({device, activity, name})) {
        activity = HostActivity::unknown;
        name = nullptr;
    }
    return rows_.try_emplace({device, activity, name}, Row{device, activity, name}).first->second;
}

void HostWork::credit(const Thread& thread, const Event& gap, std::int64_t ns) {
    const Open& in_torch = thread.operators.back();
    const Open& in_python = thread.frames.back();
    std::uint32_t rules = in_torch.rules | in_python.rules;
    std::pair<HostActivity, core::Name> work{HostActivity::unknown, nullptr};
    if (thread.now_ns < collecting_until_ns_) {
        work.first = HostActivity::garbage_collection;
        rules = 1U << rule_with(Sign::garbage_collection);
    } else if (in_torch.outermost_operator != nullptr) {
        work = {HostActivity::torch_operator, in_torch.outermost_operator};
    } else if (in_python.innermost != nullptr) {
        work = {HostActivity::python, in_python.innermost};
    } else if (in_torch.innermost != nullptr) {
        work = {HostActivity::range, in_torch.innermost};
    }
    const std::uint32_t device = gap.detail;
    count_in(row_of(device, work.first, work.second), gap.start_ns, ns);
    for (std::size_t rule = 0; rules >> rule != 0; ++rule) {
        if ((rules >> rule & 1U) != 0) count_in(rules_[{device, rule}], gap.start_ns, ns);
    }
}

void HostWork::advance(Thread& thread, std::int64_t time_ns) {
    while (true) {
        std::erase_if(thread.gaps, [&](const Event& gap) { return gap.end_ns <= thread.now_ns; });
        if (thread.gaps.empty()) thread.now_ns = time_ns;
        for (std::vector<Open>* stack : {&thread.operators, &thread.frames}) {
            while (stack->size() > 1 && stack->back().end_ns <= thread.now_ns) stack->pop_back();
        }
        if (thread.now_ns >= time_ns) return;
        std::int64_t until_ns = std::min({time_ns, thread.operators.back().end_ns, thread.frames.back().end_ns});
        if (collecting_until_ns_ > thread.now_ns) until_ns = std::min(until_ns, collecting_until_ns_);
        for (const Event& gap : thread.gaps) until_ns = std::min(until_ns, gap.end_ns);
        for (const Event& gap : thread.gaps) credit(thread, gap, until_ns - thread.now_ns);
        thread.now_ns = until_ns;
    }
}

void HostWork::take(const Event& event) {
    if (event.kind == Kind::garbage_collection) {  // it stops all of Python's threads
        for (auto& [id, thread] : threads_) advance(thread, event.start_ns);
        collecting_until_ns_ = std::max(collecting_until_ns_, event.end_ns);
        return;
    }
    Thread* const thread =
        threads_.size() < max_threads || threads_.contains(event.thread) ? &threads_[event.thread] : nullptr;
    if (thread != nullptr) advance(*thread, event.start_ns);
    if (event.kind == Kind::late) {
        constexpr std::size_t max_open_gaps = 64;
        if (thread != nullptr && thread->gaps.size() < max_open_gaps) return thread->gaps.push_back(event);
        return count_in(row_of(event.detail, HostActivity::unknown), event.start_ns, event.end_ns - event.start_ns);
    }
    if (thread == nullptr) return;
    const bool is_python = event.kind == Kind::python || event.kind == Kind::built_in;
    std::vector<Open>& stack = is_python ? thread->frames : thread->operators;
    if (stack.size() > max_depth) return;
    Open open = stack.back();
    open.end_ns = std::min(open.end_ns, event.end_ns);
    open.rules |= event.detail;
    if (event.kind == Kind::torch_operator && open.outermost_operator == nullptr) open.outermost_operator = event.name;
    // A built-in function has no file and line, so its caller says more.
    if (event.kind != Kind::built_in || open.innermost == nullptr) open.innermost = event.name;
    stack.push_back(open);
}

std::vector<HostWork::Row> HostWork::finish(RuleCosts& costs) {
    if (!has_spans_) return {};
    for (auto event = events_.read(); event; event.pop()) take(*event);
    for (auto& [id, thread] : threads_) advance(thread, INT64_MAX);
    for (const auto& [key, row] : rules_) costs.add(key.first, key.second, "", {row.count, row.ns});

    std::vector<Row> rows;
    rows.reserve(rows_.size());
    for (const auto& [key, row] : rows_) rows.push_back(row);
    const auto rank = [](const Row& row) {
        return std::tuple{row.device, -row.ns, row.activity, core::view(row.name)};
    };
    std::sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) { return rank(a) < rank(b); });
    return rows;
}

std::string describe_host_work(std::span<const HostWork::Row> rows) {
    constexpr std::size_t most_named = 2;
    constexpr double least_percent = 5;
    std::int64_t total_ns = 0;
    for (const HostWork::Row& row : rows) total_ns += row.ns;
    std::vector<std::string> parts;
    for (const HostWork::Row& row : rows) {
        const double percent = 100 * static_cast<double>(row.ns) / static_cast<double>(total_ns);
        if (row.activity == HostActivity::unknown || percent < least_percent || parts.size() == most_named) continue;
        std::string what = text::spell_name(core::view(row.name));
        if (row.activity == HostActivity::garbage_collection) what = "Python's garbage collection";
        if (row.activity == HostActivity::queue) what = "the backlog of torch_npu's task queue";
        parts.push_back(fmt::format("{} ({})", what, text::spell_percent(percent)));
    }
    if (parts.empty()) return {};
    return fmt::format(" On the host, that time went above all to {}; see the table idle_host_work.",
                       fmt::join(parts, " and "));
}

}  // namespace npupipe::actors
