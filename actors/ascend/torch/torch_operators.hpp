// The PyTorch operators around the latest launches. They gather their tasks' time, and then become rows of
// operator_details and spans.
#pragma once

#include <map>

#include "support/long_queue.hpp"
#include "table/row_window.hpp"
#include "torch/call_sites.hpp"
#include "torch/queue_spans.hpp"
#include "torch/task_queue.hpp"

namespace npupipe::actors {

/// The file has each operator when it ends, so after its children. Operators nest on their own thread. The autograd
/// engine's are the exception: they also lie in the main thread's operator that waits for the backward pass.
class TorchOperators {
public:
    /// An operator takes no more tasks once so many later ones have been read: this many for each thread, within the
    /// two bounds. The same holds for this many bytes of different shapes and stacks.
    static constexpr std::size_t held_for_each_thread = 1 << 15;
    static constexpr std::size_t least_held = 1 << 17;
    static constexpr std::size_t most_held = 1 << 20;
    static constexpr std::size_t max_text_bytes = 32 << 20;
    /// How many operators are read past a launch, in search of the end of its own.
    static constexpr std::uint64_t look_ahead = 1 << 13;
    /// How many tasks may wait for an operator that ends later than that.
    static constexpr std::size_t max_unclaimed = 1 << 17;
    /// For each thread, of operators whose parent has yet to end. Past it, the older half count as one.
    static constexpr std::size_t max_orphans = 1 << 14;
    static constexpr std::size_t max_threads = 4096;

    struct Times {
        std::int64_t device_ns = 0;
        std::int64_t ai_core_ns = 0;
        std::uint64_t devices = 0;  ///< as in a RowSubject

        void operator+=(const Times& other);
    };

    /// What a task adds to the operator that launched it.
    struct Work {
        Times times;
        std::uint32_t device;
        bool is_kernel;  ///< so it is worth a warning if no operator launched it
    };

    /// Its text is valid until the next call.
    struct Caller {
        std::uint64_t span_id = 0;  ///< 0 if nothing is known around the launch
        std::int64_t start_ns = 0;
        core::Name name = nullptr;  ///< null for a step too
        SharedTexts::Text input_shapes = nullptr;
        SharedTexts::Text call_stack = nullptr;
    };

    /// The spans of `queue` go out among the operators', since they lie inside them.
    TorchOperators(TorchFile ranges, TorchFile queue, TorchOutput& output);

    /// Reads the operators that end before a time. Returns false if it has paused before that.
    bool read_until(std::int64_t time_ns);

    /// Adds a task's work to the innermost operator around a moment, and describes that operator.
    Caller add(HostMoment moment, const Work& work);
    /// Gives that operator the correlation id of a "launch" span.
    void add_launch(HostMoment moment, std::uint64_t correlation_id);
    /// The operator that torch_npu's parser gives an allocation, or null. For one that the queue's thread made, the
    /// moment is that of the enqueue.
    core::Name owner_of_memory(HostMoment moment, bool is_queued);
    /// After `read_until`: whether the file has no operator that ends at this time or later.
    bool ends_before(std::int64_t time_ns) const { return held_.empty() || held_.back().passed_ns < time_ns; }
    bool has_thread(std::uint32_t thread) const { return threads_.contains(thread); }
    bool has_forgotten(HostMoment moment) const { return moment.time_ns <= forgotten_until_ns_; }

    /// For the end: writes some of the operators that are left. Returns whether there are more.
    bool drain();
    /// Emits the rows that are due or, at the end, all that are left.
    void emit_rows(bool is_last);

private:
    static constexpr std::uint32_t no_launch = UINT32_MAX;

    struct Operator {
        std::uint64_t number;  ///< in the file
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t passed_ns;  ///< the latest end of this and all before it
        std::int64_t sequence;
        CallSite* site;
        Times own;                    ///< of the tasks that it launched itself
        std::uint32_t to_parent = 0;  ///< how much later that is in the file; 0 until it has been read
        std::uint32_t last_launch = no_launch;
    };
    /// The launches of an operator are a list in `launches_`, and so are the unused places there.
    struct Launch {
        std::uint64_t correlation_id;
        std::uint32_t previous;
    };
    /// Of some operators, with all that lies inside them.
    struct Totals : Times {
        std::int64_t host_ns = 0;

        void operator+=(const Totals& other);
    };
    /// An operator that has its row, and whose parent has none yet.
    struct Orphan {
        std::int64_t start_ns;
        std::int64_t last_start_ns;  ///< of several that count as one
        Totals total;
    };
    struct Thread {
        Fifo<std::uint64_t> held;   ///< the numbers of its operators in `held_`
        std::size_t hint = 0;       ///< where the latest search in those ended
        std::uint64_t found = 0;    ///< the number at which the latest search in `held_` ended
        Fifo<std::uint64_t> roots;  ///< of those, the ones whose parent has not been read
        std::vector<Orphan> orphans;
    };

    Operator& numbered(std::uint64_t number) { return held_[number - first_number_]; }
    bool read();
    void report_range(const Operator& range);
    bool read_ahead();
    bool is_full() const;
    Operator* innermost(HostMoment moment);
    Operator* parent_of(const Operator& child);
    void note_missing(const Work& work);

    void retire_first();
    void write_row(const Operator& op, const Totals& children);
    void write_span(const Operator& op, const Totals& children);
    void claim_work(Operator& owner);
    Totals adopt_children(const Operator& parent, std::vector<Orphan>& orphans);
    void add_orphan(const Operator& child, const Totals& children);

    TorchFile ranges_;
    QueueSpans queue_;
    TorchOutput& output_;
    core::Account& account_;
    std::array<core::Name, 3> level_names_;
    CallSites sites_;
    LongQueue<Operator> held_;  ///< in the order of the file
    std::uint64_t first_number_ = 0;
    std::uint64_t read_limit_ = 0;  ///< the number at which the present search ends
    std::int64_t forgotten_until_ns_ = 0;
    std::map<std::uint32_t, Thread> threads_;
    std::uint32_t main_thread_ = 0;  ///< that of the first operator: the thread that started the profiler
    std::multimap<std::pair<std::uint32_t, std::int64_t>, Work> unclaimed_;  ///< by thread and time
    std::map<std::uint32_t, std::int64_t> backward_ends_ns_;  ///< of the latest operator of each autograd thread
    std::vector<Launch> launches_;
    std::uint32_t unused_launch_ = no_launch;
    RowWindow rows_;
};

}  // namespace npupipe::actors
