#include "answers/steps.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "answers/repetition.hpp"

namespace npupipe::actors {

void Steps::add(const TaskFacts& kernel, const Stretch& stretch) {
    if (has_framework_steps_) {
        if (kernel.step != NPUPIPE_NONE) return add_marked({kernel.step, stretch, kernel.is_kept()});
        summary_.other_kernels += kernel.is_kept() ? 1 : 0;
    } else if (const std::optional<std::uint64_t> number = marks_.at(kernel.start_ns)) {
        add_marked({*number, stretch, kernel.is_kept()});
    } else if (has_marks_) {
        // Models number their iterations alike, so one that has ended must not be taken up again.
        while (!open_.empty()) close_first();
    } else {
        unmarked_.push_back({stretch, kernel.name->id, kernel.stream, kernel.is_kept()});
        if (unmarked_.size() == max_searched) infer(false);
    }
}

void Steps::add_marked(const Step& kernel) {
    if (!std::exchange(has_marks_, true)) unmarked_ = std::vector<Unmarked>{};
    const auto step =
        std::find_if(open_.rbegin(), open_.rend(), [&](const Step& s) { return s.number == kernel.number; });
    if (step != open_.rend()) {
        step->stretch += kernel.stretch;
        step->is_kept |= kernel.is_kept;
        ++step->kernels;
        return;
    }
    // The framework's steps are the host's, and overlap on the device. The device's own do not.
    if (open_.size() == (has_framework_steps_ ? max_open : 1)) close_first();
    open_.push_back(kernel);
}

[[gnu::noinline]] void Steps::close_first() {
    add_row(open_.front(), has_framework_steps_ ? "torch" : "marks");
    open_.pop_front();
}

/// Streams interleave differently each time, so repetition shows only within one.
std::vector<std::size_t> Steps::on_busiest_stream() const {
    boost::unordered_flat_map<std::uint32_t, std::size_t> counts;
    for (auto run = unmarked_.begin(); run != unmarked_.end();) {
        const auto end = std::find_if(run, unmarked_.end(), [&](const Unmarked& k) { return k.stream != run->stream; });
        counts[run->stream] += end - run;
        run = end;
    }
    std::pair<std::size_t, std::uint32_t> busiest{};
    for (const auto& [stream, count] : counts) busiest = std::max(busiest, {count, stream});
    std::vector<std::size_t> positions;
    positions.reserve(busiest.first);
    for (std::size_t i = 0; i < unmarked_.size(); ++i) {
        if (unmarked_[i].stream == busiest.second) positions.push_back(i);
    }
    return positions;
}

[[gnu::noinline]] void Steps::infer(bool is_last) {
    const std::vector<std::size_t> positions = on_busiest_stream();
    std::vector<std::uint32_t> names;
    names.reserve(positions.size());
    for (const std::size_t position : positions) names.push_back(unmarked_[position].name_id);

    std::vector<std::size_t> starts = occurrences(unit_, names);
    if (2 * starts.size() * unit_.size() < names.size()) {
        const Symbols unit = repeating_unit(names);
        std::vector<std::size_t> found = occurrences(unit, names);
        if (unit.size() > 1 && 2 * found.size() * unit.size() >= names.size()) {
            unit_.assign(unit.begin(), unit.end());
            starts = std::move(found);
        }
    }

    // The last one waits for the next search, which finds where it ends. At least half the room is freed.
    std::size_t done = unmarked_.size() / 2;
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::size_t first = positions[starts[i]];
        if (!is_last && i + 1 == starts.size() && first >= done) {
            done = first;
            break;
        }
        const std::size_t after = starts[i] + unit_.size();
        const std::size_t end = after < positions.size() ? positions[after] : unmarked_.size();
        Step step{++inferred_steps_, unmarked_[first].stretch, unmarked_[first].is_kept};
        for (; first + step.kernels < end; ++step.kernels) {
            step.stretch += unmarked_[first + step.kernels].stretch;
            step.is_kept |= unmarked_[first + step.kernels].is_kept;
        }
        add_row(step, inferred);
        done = std::max(done, end);
    }
    unmarked_.erase(unmarked_.begin(), unmarked_.begin() + static_cast<std::ptrdiff_t>(done));
}

void Steps::finish() {
    while (!open_.empty()) close_first();
    infer(true);
}

void Steps::add_row(const Step& step, std::string_view source) {
    if (!step.is_kept) return;
    const Stretch& stretch = step.stretch;
    const std::int64_t ns = stretch.end_ns - stretch.start_ns;
    table_.add_row({cell::integer(device_), cell::integer(static_cast<std::int64_t>(step.number)),
                    cell::text(context_.names.intern(source)), cell::instant(stretch.start_ns), cell::duration(ns),
                    cell::integer(step.kernels), cell::duration(stretch.busy_ns), cell::duration(stretch.idle_ns),
                    duration_if(!context_.has(NPUPIPE_CAPTURE_NO_LAUNCHES), stretch.late_ns),
                    cell::duration(stretch.computing_ns)});
    if (summary_.source != source) summary_ = {.source = source, .other_kernels = summary_.other_kernels};
    ++summary_.count;
    if (summary_.kernels.add(step.kernels)) summary_.kernels.shrink_to(Quantiles::max_buckets);
    if (summary_.times.add(ns)) summary_.times.shrink_to(Quantiles::max_buckets);
}

}  // namespace npupipe::actors
