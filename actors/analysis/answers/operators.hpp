// Adds up the runs of each operator: their times, counters and work. It needs no more than level 0 has.
#pragma once

#include <boost/container/deque.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "answers/calls.hpp"
#include "answers/durations.hpp"
#include "answers/pipes.hpp"
#include "answers/quantiles.hpp"
#include "host/task_order.hpp"
#include "record/profile.hpp"
#include "roofline/work_sums.hpp"
#include "support/memo.hpp"

namespace npupipe::actors {

/// What the rows of a table of operators stand for.
enum class By : std::uint8_t { name, type, shape };

/// The length of the union of some tasks, which come in order of start.
struct BusyUntil {
    std::int64_t end_ns = INT64_MIN;

    /// Returns by how much the task lengthens it.
    std::int64_t add(const TaskFacts& task) {
        const std::int64_t from_ns = std::max(end_ns, task.start_ns);
        end_ns = std::max(from_ns, task.end_ns);
        return end_ns - from_ns;
    }
};

/// Sums that take no memory until something is added. A profile can have a great many operators.
template <class Sums>
class OptionalSums {
public:
    OptionalSums() = default;
    OptionalSums(const OptionalSums& other) { merge(other); }
    OptionalSums& operator=(const OptionalSums&) = delete;
    ~OptionalSums() = default;

    bool empty() const { return sums_ == nullptr; }
    const Sums& get() const {
        static constexpr Sums none;
        return sums_ ? *sums_ : none;
    }
    Sums& edit() {
        if (!sums_) sums_ = std::make_unique<Sums>();
        return *sums_;
    }
    void merge(const OptionalSums& other) {
        if (other.sums_) edit().merge(*other.sums_);
    }

private:
    std::unique_ptr<Sums> sums_;
};

/// The calls of one operator, or of one type or shape of operator, on one device.
struct OperatorTotals {
    std::uint32_t device = 0;
    core::Name name = nullptr;
    core::Name type = nullptr;
    std::string_view shapes;  ///< `Operators` keeps the text

    Durations durations;  ///< of calls
    Quantiles quantiles;
    std::int64_t tasks = 0;
    std::array<std::int64_t, 3> busy_ns{};  ///< its part of the union of the tasks of its name, its type and its shape
    std::int64_t ai_cpu_ns = 0;             ///< of the calls that have a task on the AI CPU
    std::int64_t ai_cpu_calls = 0;
    std::int64_t joint_ns = 0;  ///< of those that have one on the AI cores too
    std::int64_t alone_ns = 0;  ///< in which nothing else kept the device busy
    OptionalSums<CounterSums> counters;
    OptionalSums<WorkSums> work;
    Misfit misfit = Misfit::none;  ///< of a row by shape
    bool communicates = false;

    void merge(const OperatorTotals& other);
    std::int64_t busy(By by) const { return busy_ns[static_cast<std::size_t>(by)]; }
    /// Its type or, if that is unknown, its name.
    std::string_view kind() const { return core::view(type != nullptr ? type : name); }
    bool is_mostly(std::int64_t part_ns) const { return part_ns > durations.total_ns / 2; }
    std::int64_t quantile(double share) const { return within_extremes(quantiles.at(share)); }
    std::int64_t median() const { return within_extremes(quantiles.median()); }
    std::int64_t within_extremes(std::int64_t rounded_ns) const {
        return std::clamp(rounded_ns, std::min(durations.least_ns, durations.most_ns), durations.most_ns);
    }
};

/// Rows of totals, by device and then by falling total.
struct RankedOperators {
    std::vector<const OperatorTotals*> rows;
    /// Holds the rows that add up several groups. Any other row is its group itself, which saves a copy.
    std::shared_ptr<std::deque<OperatorTotals>> merged = std::make_shared<std::deque<OperatorTotals>>();

    std::span<const OperatorTotals* const> of_device(std::uint32_t device) const {
        const auto first =
            std::partition_point(rows.begin(), rows.end(), [&](const auto* row) { return row->device < device; });
        return {first, std::partition_point(first, rows.end(), [&](const auto* row) { return row->device == device; })};
    }
};

/// The analysis `operators` leaves them in the context.
struct OperatorsByShape {
    RankedOperators ranked;
};

class Operators {
public:
    /// Further shapes of an operator are added up as one.
    static constexpr std::size_t max_shapes = 1 << 13;
    /// Of names and shapes, on all devices. The operators of further names are added up as one.
    static constexpr std::size_t max_groups = 1 << 18;
    /// Of all quantiles together. Past it, each keeps fewer, down to 16.
    static constexpr std::size_t max_buckets = 1 << 18;

    Operators(const PipeCounters& counters, core::Names& names)
        : counters_{counters}, names_{names}, others_{names.intern("(other operators)")} {}

    /// Takes a task that has an operator, and fills in its facts. Its group stays where it is. A task without
    /// a start is a call of its own, and does not come again.
    void add(const npupipe_task& task, TaskFacts& facts, bool has_start = true);
    /// Takes those tasks again, in order of start.
    void add_by_start(const TaskFacts& task);
    /// No task may be added after this.
    void finish();
    /// Compares each operator's work with its device's peak, and adds it to the device's work.
    void compare_with_peaks(Rooflines& devices);

    /// By shape, only those that have one. By type, one that has none gets a row for its name. The rows last as long as
    /// this object.
    RankedOperators ranked(By by) const;
    /// For each device, the time of all calls, also of those that a filter passed over.
    std::map<std::uint32_t, std::int64_t> totals_ns() const;

private:
    struct Key {
        std::uint32_t device;
        core::Name name;
        core::Name type;
        std::uint64_t shapes;  ///< their hash, or 0
        bool is_kept;          ///< by the filter. The others count only towards the total of their device

        bool operator==(const Key&) const = default;
        friend std::size_t hash_value(const Key& key) {
            return key.shapes + (std::size_t{key.name->id} << 8U) + key.device;
        }
    };
    using Owner = std::tuple<std::uint32_t, core::Name, bool>;  ///< a device, a name or type, and `is_kept`
                                                                /// What the groups of one name share on a device.
    struct Named {
        Calls calls;
        BusyUntil busy;
    };
    struct Shape {
        std::string text;
        Work work;
    };
    struct Group : OperatorTotals {
        Named* named = nullptr;
        BusyUntil* type_busy = nullptr;  ///< null without a type
        const Shape* shape = nullptr;    ///< null unless all its tasks have the same
        BusyUntil own_busy;
        bool is_kept = true;
        bool has_cpu_type = false;  ///< the profile says of some of its tasks that they ran on the AI CPU
    };

    Group& group_of(const npupipe_task& task, const TaskFacts& facts);
    Work work_of_task(const npupipe_task& task);
    Group& make_group(const Key& key);
    void add_call(const Calls::Part& call);
    void keep_buckets_bounded();

    const PipeCounters& counters_;
    core::Names& names_;
    core::Name others_;
    boost::unordered_flat_map<Key, Group*> by_key_;
    /// std::deque would allocate each group by itself.
    boost::container::deque<Group, void, boost::container::deque_options_t<boost::container::block_size<64>>> groups_;
    std::deque<Named> named_;
    boost::unordered_flat_map<Owner, Named*> by_name_;
    std::map<Owner, BusyUntil> by_type_;
    std::deque<Shape> shapes_;
    Memo<OperatorKnowledge> knowledge_;  ///< by the id of the type
    std::size_t buckets_ = 0;
    std::size_t buckets_each_ = Quantiles::max_buckets;
};

}  // namespace npupipe::actors
