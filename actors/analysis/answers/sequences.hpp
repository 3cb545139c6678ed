// Counts the runs of short kernels that follow each other on a stream of one device: candidates for fusion.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>
#include <vector>

#include "host/task_order.hpp"

namespace npupipe::actors {

class Sequences {
public:
    static constexpr std::int64_t short_kernel_ns = 20'000;
    static constexpr std::size_t max_length = 8;
    static constexpr std::int64_t least_count = 3;
    /// Of different histories. Past it, only those are counted on.
    static constexpr std::size_t max_histories = 1 << 13;

    struct Candidate {
        std::vector<core::Name> kernels;
        std::int64_t count = 0;
        std::int64_t ns = 0;  ///< of its kernels, without the gaps between them

        /// Such as "Cast > Mul > Add".
        std::string text() const;
        std::int64_t launches_saved() const { return count * static_cast<std::int64_t>(kernels.size() - 1); }
    };

    /// Takes tasks in order of start.
    void add(const TaskFacts& task);

    /// By the launches that fusing them would save. None shares two neighbours with a better one that is half as
    /// frequent or more.
    std::vector<Candidate> ranked(std::size_t most) const;

private:
    /// The latest short kernels of a stream, newest first, and then nulls.
    using History = std::array<core::Name, max_length>;
    struct Hash {
        std::size_t operator()(const History& history) const;
    };
    struct Totals {
        History history{};
        std::int64_t count = 0;
        std::array<std::uint64_t, max_length> ns{};  ///< of the kernels from each one on
        Totals* successor = nullptr;                 ///< the latest. Programs repeat, so it is mostly the next too
    };
    struct Stream {
        Totals* latest = nullptr;
        // Rings, in which `newest` falls.
        History names{};
        std::array<std::uint64_t, max_length> before_ns{};  ///< what `total_ns` was before each kernel
        std::uint64_t total_ns = 0;
        std::size_t newest = 0;
        std::size_t length = 0;
    };

    Totals* totals_of(const Stream& stream);

    boost::unordered_flat_map<std::uint32_t, Stream> streams_;
    /// Each sequence that ends in a kernel is a part of its history, so one count for each kernel serves them all.
    std::deque<Totals> totals_;
    boost::unordered_flat_map<History, Totals*, Hash> by_history_;
};

}  // namespace npupipe::actors
