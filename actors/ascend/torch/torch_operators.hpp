// The PyTorch operators around the latest launches. They gather their tasks' time, and then become operator_details.
#pragma once

#include <deque>
#include <map>

#include "engine/outlet.hpp"
#include "table/row_window.hpp"
#include "torch/shared_texts.hpp"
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
        std::int64_t host_ns = 0;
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
        core::Name name = nullptr;  ///< null if no operator is known
        std::string_view input_shapes;
        std::string_view call_stack;
    };

    TorchOperators(TorchFile ranges, core::Names& names, core::Account& account);

    /// Adds a task's work to the innermost operator around a moment, and describes that operator.
    Caller add(HostMoment moment, const Work& work);
    bool has_forgotten(HostMoment moment) const { return moment.time_ns <= forgotten_until_ns_; }

    /// For the end: makes rows of some of the operators that are left. Returns whether there are more.
    bool drain();
    /// Emits the rows that are due or, at the end, all that are left.
    void emit(core::Outlet& outlet, bool is_last);

private:
    static constexpr std::uint64_t no_parent = 0;  ///< the first operator of the file is nobody's parent

    struct Operator {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t passed_ns;  ///< the latest end of this and all before it
        std::uint32_t thread;
        core::Name name;
        SharedTexts::Text input_shapes;
        SharedTexts::Text call_stack;
        std::uint64_t parent = no_parent;  ///< its number in the file
        Times own;                         ///< of the tasks that it launched itself
    };
    /// An operator that has its row, and whose parent has none yet.
    struct Orphan {
        std::int64_t start_ns;
        std::int64_t last_start_ns;  ///< of several that count as one
        Times total;
    };
    struct Thread {
        Fifo<std::uint64_t> held;         ///< the numbers of its operators in `held_`
        std::deque<std::uint64_t> roots;  ///< of those, the ones whose parent has not been read
        std::vector<Orphan> orphans;
    };

    Operator& numbered(std::uint64_t number) { return held_[number - first_number_]; }
    bool read();
    bool read_ahead();
    bool is_full() const;
    Operator* innermost(HostMoment moment);
    Operator* parent_of(const Operator& child);
    void note_missing(const Work& work);

    void retire_first();
    void claim_work(Operator& owner, bool is_step);
    Times adopt_children(const Operator& parent, std::vector<Orphan>& orphans);
    void add_orphan(const Operator& child, const Times& children);

    TorchFile ranges_;
    core::Names& names_;
    core::Account& account_;
    SharedTexts texts_;
    std::deque<Operator> held_;  ///< in the order of the file
    std::uint64_t first_number_ = 0;
    std::uint64_t read_limit_ = 0;  ///< the number at which the present search ends
    std::int64_t forgotten_until_ns_ = 0;
    std::map<std::uint32_t, Thread> threads_;
    std::uint32_t main_thread_ = 0;  ///< that of the first operator: the thread that started the profiler
    std::multimap<std::pair<std::uint32_t, std::int64_t>, Work> unclaimed_;  ///< by thread and time
    RowWindow rows_;
};

}  // namespace npupipe::actors
