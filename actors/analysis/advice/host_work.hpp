// Names what PyTorch and Python were doing while a device waited for late launches.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "advice/rules.hpp"
#include "host/task_order.hpp"
#include "support/memo.hpp"
#include "support/sorter.hpp"

namespace npupipe::actors {

enum class HostActivity : std::uint8_t { torch_operator, python, range, garbage_collection, queue, unknown };

inline constexpr std::array<std::string_view, 6> host_activity_names{"operator", "python", "range",
                                                                     "gc",       "queue",  "unknown"};

/// A span can come long after the gaps inside it. So both wait on disk, and are swept in order of time at the end.
class HostWork {
public:
    /// A task's way through torch_npu's queue takes less than this, unless the queue is behind.
    static constexpr std::int64_t usual_queue_ns = 100'000;
    /// Spans that are nested deeper are ignored.
    static constexpr std::size_t max_depth = 4096;
    /// The work of further names and threads counts as unknown.
    static constexpr std::size_t max_names = 1 << 16;
    static constexpr std::size_t max_threads = 4096;

    struct Row {
        std::uint32_t device;
        HostActivity activity;
        core::Name name;  ///< null for the last three activities
        std::int64_t count = 0;
        std::int64_t ns = 0;
        std::int64_t last_gap_ns = INT64_MIN;  ///< the start of the latest gap that was counted
    };

    explicit HostWork(core::Names& names);

    void add(std::span<const npupipe_span> spans);
    /// Takes a kernel whose launch was late.
    void add_late(const OrderedTask& kernel);
    /// Returns the rows by device and then by falling time. There are none if the profile has no such spans.
    std::vector<Row> finish(RuleCosts& costs);

private:
    enum class Kind : std::uint8_t { torch_operator, range, python, built_in, garbage_collection, late };

    struct Event {
        std::int64_t start_ns;
        std::int64_t end_ns;
        core::Name name;
        std::uint32_t thread;
        std::uint32_t detail : 24;  ///< a span's rules, or a late launch's device
        Kind kind : 8;
    };
    static_assert(advice_rules.size() <= 24);
    static SortKey outer_first(const Event& event) { return {event.start_ns, -event.end_ns}; }

    /// An open span, with what it inherits from those around it.
    struct Open {
        std::int64_t end_ns = INT64_MAX;
        core::Name outermost_operator = nullptr;
        core::Name innermost = nullptr;  ///< range or function
        std::uint32_t rules = 0;
    };
    struct Thread {
        std::int64_t now_ns = 0;
        // Each stack is nested in itself, but not always in the other.
        std::vector<Open> operators{Open{}};
        std::vector<Open> frames{Open{}};
        std::vector<Event> gaps;
    };

    void take(const Event& event);
    void advance(Thread& thread, std::int64_t time_ns);
    void credit(const Thread& thread, const Event& gap, std::int64_t ns);
    Row& row_of(std::uint32_t device, HostActivity activity, core::Name name = nullptr);

    core::Name step_level_;
    core::Name queue_level_;
    core::Name python_level_;
    Memo<std::pair<Kind, std::uint32_t>> kinds_;  ///< and rules, by the id of the name and whether it is Python's
    bool has_spans_ = false;
    Sorter<Event, outer_first> events_{1 << 20};

    std::map<std::uint32_t, Thread> threads_;
    std::int64_t collecting_until_ns_ = 0;
    boost::unordered_flat_map<std::tuple<std::uint32_t, HostActivity, core::Name>, Row> rows_;
    std::map<std::pair<std::uint32_t, std::size_t>, Row> rules_;  ///< by device and rule
};

/// A sentence on the largest of one device's rows. It is empty if none is known.
std::string describe_host_work(std::span<const HostWork::Row> rows);

}  // namespace npupipe::actors
