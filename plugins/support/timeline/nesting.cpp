#include "timeline/nesting.hpp"

namespace npupipe::timeline {

bool NestingByStart::try_add(Interval slice, std::uint32_t depth) {
    if (slice.start_ns < last_start_ns_ || (depth == 1 && slice.start_ns == last_start_ns_)) return false;
    std::size_t around = open_ends_ns_.size();
    while (around > 0 && open_ends_ns_[around - 1] <= slice.start_ns) --around;
    if (around >= depth || (around > 0 && open_ends_ns_[around - 1] < slice.end_ns)) return false;

    open_ends_ns_.resize(around + 1);
    open_ends_ns_.back() = slice.end_ns;
    last_start_ns_ = slice.start_ns;
    return true;
}

NestingByEnd::Fit NestingByEnd::fit(Interval slice) const {
    if (!outermost_.empty() && slice.end_ns < outermost_.back().time.end_ns) return {};
    Fit fit{outermost_.size(), 1};
    for (; fit.before > 0 && outermost_[fit.before - 1].time.start_ns >= slice.start_ns; --fit.before) {
        const Outermost& child = outermost_[fit.before - 1];
        fit.height = std::max(fit.height, child.height + 1);
        if (child.time.start_ns == slice.start_ns) fit.twin = child.tag;
    }
    const bool overlaps = fit.before > 0 && outermost_[fit.before - 1].time.end_ns > slice.start_ns;
    if (overlaps || fit.height > max_depth) fit.height = 0;
    return fit;
}

void NestingByEnd::add(Interval slice, const Fit& fit, std::uint64_t tag, std::size_t memory) {
    outermost_.resize(fit.before);
    if (outermost_.size() >= memory) {
        Outermost& block = outermost_.front();
        const auto kept = outermost_.end() - static_cast<std::ptrdiff_t>(memory / 2);
        for (auto old = outermost_.begin(); old != kept; ++old) {
            block.time.end_ns = old->time.end_ns;
            block.height = std::max(block.height, old->height);
        }
        outermost_.erase(outermost_.begin() + 1, kept);
    }
    outermost_.push_back({slice, tag, fit.height});
}

}  // namespace npupipe::timeline
