#include "diff/time_log.hpp"

#include <algorithm>

namespace npupipe::actors::comparing {

void TimeLog::write(std::size_t part, std::int64_t ns) {
    const Entry entry = Entry::of(part, ns);
    entries_.add(entry);
    time_ns_ += entry.ns();
}

std::uint16_t TimeLog::part_of(const OrderedTask& kernel) {
    if (!kernel.is_kept()) return filtered;
    const Part part{kernel.totals, kernel.framework_op};
    if (const auto known = numbers_.find(part); known != numbers_.end()) return known->second;
    if (kernel.totals == nullptr || parts_.size() == max_parts) return others;
    parts_.push_back(part);
    return numbers_[part] = static_cast<std::uint16_t>(parts_.size() - 1);
}

[[gnu::flatten]] void TimeLog::add(const OrderedTask& kernel) {
    const std::uint64_t ordinal = ordinal_++;
    if (!kernel.is_inside()) return write(outside, 0);
    const std::size_t known_parts = parts_.size();
    const std::uint16_t part = part_of(kernel);
    if (kernel.idle_causes != nullptr && kernel.gap_is_inside) {
        for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
            if (const std::int64_t ns = kernel.idle_causes->values[cause]; ns != 0) write(cause, ns);
        }
        const std::int64_t ns = kernel.stretch.idle_ns;
        if (gaps_.size() < max_gaps || ns > gaps_.back().ns) {
            const auto place =
                std::find_if(gaps_.begin(), gaps_.end(), [&](const LongGap& gap) { return gap.ns < ns; });
            gaps_.insert(place, {ns, ordinal, kernel.name, part >= known_parts ? part : std::uint16_t{0}});
            if (gaps_.size() > max_gaps) gaps_.pop_back();
        }
    }
    const std::int64_t computing_ns = kernel.role == Role::computing ? kernel.cut.work.ns() : 0;
    if (kernel.cut.busy_ns != computing_ns) write(communication, kernel.cut.busy_ns - computing_ns);
    write(part, computing_ns);
    ++inside_;
}

}  // namespace npupipe::actors::comparing
