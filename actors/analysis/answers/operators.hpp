// Adds up the runs of each operator: their times, counters and work. It needs no more than level 0 has.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "answers/durations.hpp"
#include "answers/pipes.hpp"
#include "answers/quantiles.hpp"
#include "record/profile.hpp"

namespace npupipe::actors {

/// An amount, and the time of the runs that it is known for.
struct Throughput {
    double amount = 0;
    double ns = 0;

    void add(std::optional<double> more, std::int64_t more_ns) {
        if (more) *this = {amount + *more, ns + static_cast<double>(more_ns)};
    }
    std::optional<double> per_ns() const { return ns > 0 ? std::optional{amount / ns} : std::nullopt; }
};

/// The runs of one operator, or of one type or shape of operator, on one device.
struct OperatorTotals {
    std::uint32_t device = 0;
    core::Name name = nullptr;
    core::Name type = nullptr;
    std::string shapes;

    Durations durations;
    Quantiles quantiles;
    std::int64_t alone_ns = 0;  ///< in which nothing else kept the device busy
    CounterSums counters;
    Throughput bytes;
    Throughput flops;
    bool communicates = false;

    void merge(const OperatorTotals& other);
    std::int64_t quantile(double share) const {
        return std::clamp(quantiles.at(share), std::min(durations.least_ns, durations.most_ns), durations.most_ns);
    }
};

/// Rows of totals, by device and then by falling total.
struct RankedOperators {
    std::vector<const OperatorTotals*> rows;
    /// Holds the rows that add up several groups. Any other row is its group itself, which saves a copy.
    std::shared_ptr<std::deque<OperatorTotals>> merged = std::make_shared<std::deque<OperatorTotals>>();
};

class Operators {
public:
    /// Further shapes of an operator are added up as one.
    static constexpr std::size_t max_shapes = 1 << 13;
    /// Of names and shapes, on all devices. The operators of further names are added up as one.
    static constexpr std::size_t max_groups = 1 << 18;
    /// Of all quantiles together. Past it, each keeps fewer, down to 16.
    static constexpr std::size_t max_buckets = 1 << 18;

    enum class By : std::uint8_t { name, type, shape };

    Operators(const PipeCounters& counters, core::Names& names)
        : counters_{counters}, others_{names.intern("(other operators)")} {}

    /// Takes a task that has an operator. Returns its group, which stays where it is.
    OperatorTotals& add(const npupipe_task& task, core::Name name);

    /// By type or shape, only those that have one. The rows last as long as this object.
    RankedOperators ranked(By by) const;

private:
    struct Key {
        std::uint32_t device;
        core::Name name;
        core::Name type;
        std::uint64_t shapes;  ///< their hash, or 0

        bool operator==(const Key&) const = default;
        friend std::size_t hash_value(const Key& key) {
            return key.shapes + (std::size_t{key.name->id} << 8U) + key.device;
        }
    };
    struct Group {
        OperatorTotals totals;
        bool is_one_shape = false;
        std::optional<double> bytes;  ///< of one run
        std::optional<double> flops;
    };

    Group& group_of(const npupipe_task& task, core::Name name);
    void keep_buckets_bounded();

    const PipeCounters& counters_;
    core::Name others_;
    boost::unordered_flat_map<Key, Group*> by_key_;
    std::deque<Group> groups_;
    std::size_t shapes_ = 0;
    std::size_t buckets_ = 0;
    std::size_t buckets_each_ = Quantiles::max_buckets;
};

}  // namespace npupipe::actors
