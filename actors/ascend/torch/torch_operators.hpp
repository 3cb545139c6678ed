// The PyTorch operators around the latest launches. They gather their tasks' time, and then become operator_details.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "engine/outlet.hpp"
#include "table/row_window.hpp"
#include "torch/task_queue.hpp"

namespace npupipe::actors {

class TorchOperators {
public:
    /// An operator takes no more tasks once so many later ones, or so much of their text, have been read.
    static constexpr std::size_t max_held = 1 << 15;
    static constexpr std::size_t max_text_bytes = 32 << 20;
    /// How many operators may end between a launch and the end of the one that made it.
    static constexpr std::ptrdiff_t reach = 1024;
    /// For each thread, of operators whose parent has yet to end. Past it, the older half count as one.
    static constexpr std::size_t max_orphans = 1 << 14;
    static constexpr std::size_t max_threads = 4096;

    struct Times {
        std::int64_t host_ns = 0;
        std::int64_t device_ns = 0;
        std::int64_t ai_core_ns = 0;

        void operator+=(const Times& other);
    };

    struct Operator {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t passed_ns;  ///< the latest end of this and all before it
        std::uint32_t thread;
        core::Name name;
        std::string input_shapes;
        std::string call_stack;
        Times own;  ///< of the tasks that it launched itself
    };

    TorchOperators(TorchFile ranges, core::Names& names, core::Account& account);

    /// The innermost, or null. It is valid until the next call.
    Operator* around(HostMoment moment);
    bool has_forgotten(HostMoment moment) const { return moment.time_ns <= forgotten_until_ns_; }

    /// For the end: makes rows of some of those that are left. Returns whether there are more.
    bool drain();
    /// Emits the rows that are due or, at the end, all that are left.
    void emit(core::Outlet& outlet, bool is_last);

private:
    struct Orphan {
        std::int64_t start_ns;
        std::int64_t last_start_ns;  ///< of several that count as one
        Times total;
    };

    bool read();
    void retire_first();
    Times adopt_children(const Operator& parent);

    TorchFile ranges_;
    core::Names& names_;
    core::Account& account_;
    std::deque<Operator> held_;  ///< as in the file: by end
    std::size_t text_bytes_ = 0;
    std::int64_t forgotten_until_ns_ = 0;
    std::map<std::uint32_t, std::vector<Orphan>> orphans_;  ///< by thread
    RowWindow rows_;
};

}  // namespace npupipe::actors
