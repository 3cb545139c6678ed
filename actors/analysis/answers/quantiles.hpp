// The quantiles of some values that are not negative, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace npupipe::actors {

/// Exact while the values are few enough to tell apart. Past that it keeps fewer of each one's leading bits.
class Quantiles {
public:
    static constexpr std::size_t max_buckets = 1024;

    /// Returns whether that took a new bucket. Call `shrink_to` then.
    bool add(std::int64_t value);
    void merge(const Quantiles& other);
    void shrink_to(std::size_t most_buckets);
    std::size_t size() const { return buckets_.size(); }

    /// The least value that a share from 0 to 1 of all values do not exceed. There must be values.
    std::int64_t at(double share) const;
    /// The mean of the two values in the middle. If those are far apart, the mean is like no value, so it is the lower.
    std::int64_t median() const;

private:
    struct Bucket {
        std::int64_t value;  ///< in its middle
        std::int64_t count;
    };

    std::int64_t rounded(std::int64_t value) const;
    void round_all();
    std::int64_t at_rank(std::int64_t rank) const;

    std::vector<Bucket> buckets_;       ///< in order
    std::vector<std::uint16_t> hints_;  ///< by a value's hash, where its bucket may be
    std::int64_t count_ = 0;
    int bits_ = 63;
};

}  // namespace npupipe::actors
