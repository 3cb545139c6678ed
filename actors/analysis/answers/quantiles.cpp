#include "answers/quantiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace npupipe::actors {
namespace {

int width_of(std::int64_t value) { return 64 - std::countl_zero(static_cast<std::uint64_t>(value)); }

}  // namespace

std::int64_t Quantiles::rounded(std::int64_t value) const {
    const int dropped = width_of(value) - bits_;
    return dropped <= 0 ? value : (value >> dropped << dropped) + (std::int64_t{1} << (dropped - 1));
}

bool Quantiles::add(std::int64_t value) {
    value = rounded(std::max<std::int64_t>(value, 0));
    ++count_;
    // The device's clock is coarse, so durations repeat.
    if (hints_.size() < 2 * buckets_.size()) hints_.resize(std::bit_ceil(2 * buckets_.size()));
    const std::size_t slot = (static_cast<std::uint64_t>(value) * 0x9E3779B97F4A7C15 >> 32U) & (hints_.size() - 1);
    if (!buckets_.empty() && hints_[slot] < buckets_.size() && buckets_[hints_[slot]].value == value) {
        ++buckets_[hints_[slot]].count;
        return false;
    }
    // They are random, so std::lower_bound would mispredict every other branch.
    std::size_t first = 0;
    for (std::size_t length = buckets_.size(); length > 0; length /= 2) {
        first += buckets_[first + length / 2].value < value ? length - length / 2 : 0;
    }
    if (first < buckets_.size() && buckets_[first].value == value) {
        hints_[slot] = static_cast<std::uint16_t>(first);
        ++buckets_[first].count;
        return false;
    }
    buckets_.insert(buckets_.begin() + static_cast<std::ptrdiff_t>(first), {value, 1});
    return true;
}

void Quantiles::round_all() {
    std::size_t kept = 0;
    for (const Bucket bucket : buckets_) {
        const std::int64_t value = rounded(bucket.value);
        if (kept == 0 || buckets_[kept - 1].value != value) buckets_[kept++] = {value, 0};
        buckets_[kept - 1].count += bucket.count;
    }
    buckets_.resize(kept);
}

[[gnu::noinline]] void Quantiles::shrink_to(std::size_t most_buckets) {
    while (buckets_.size() > most_buckets && bits_ > 1) {
        bits_ = std::min(bits_, width_of(buckets_.back().value)) - 1;
        round_all();
    }
    if (buckets_.capacity() <= 2 * most_buckets) return;
    buckets_.shrink_to_fit();
    hints_ = std::vector<std::uint16_t>{};
}

void Quantiles::merge(const Quantiles& other) {
    const auto middle = buckets_.insert(buckets_.end(), other.buckets_.begin(), other.buckets_.end());
    std::inplace_merge(buckets_.begin(), middle, buckets_.end(),
                       [](const Bucket& a, const Bucket& b) { return a.value < b.value; });
    count_ += other.count_;
    bits_ = std::min(bits_, other.bits_);
    round_all();
    shrink_to(4 * max_buckets);
}

std::int64_t Quantiles::at_rank(std::int64_t rank) const {
    for (const Bucket& bucket : buckets_) {
        rank -= bucket.count;
        if (rank < 0) return bucket.value;
    }
    return buckets_.back().value;
}

std::int64_t Quantiles::at(double share) const {
    // The margin keeps a product such as 0.99 * 300 from being rounded up past a whole number.
    const double place = std::ceil(std::clamp(share, 0.0, 1.0) * static_cast<double>(count_) - 1e-6);
    return at_rank(static_cast<std::int64_t>(place) - 1);
}

std::int64_t Quantiles::median() const {
    const std::int64_t lower = at_rank((count_ - 1) / 2);
    const std::int64_t apart = at_rank(count_ / 2) - lower;
    return apart > lower / 10 ? lower : lower + (apart + 1) / 2;
}

}  // namespace npupipe::actors
