// Adds up one device's gaps, and ranks them and the operators that follow them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>
#include <vector>

#include "answers/idle_causes.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

class IdleTotals {
public:
    static constexpr std::size_t max_listed = 100;

    /// Past this many, further operators get no row of their own.
    static constexpr std::size_t max_followers = 1 << 18;

    /// A gap that is not listed counts only in the totals.
    void add(const Gap& gap, bool is_listed);

    const ByCause& times() const { return times_; }
    const ByCause& counts() const { return counts_; }
    /// The longest between two kernels, and those with the most stall and the most unknown time. Their length is 0 if
    /// there is none.
    const Gap& longest() const { return longest_; }
    const Gap& worst_stall() const { return worst_stall_; }
    const Gap& worst_unknown() const { return worst_unknown_; }
    /// The API call with the most lateness in it, or null.
    core::Name worst_call() const;
    /// Names what PyTorch or Python did while launches were late. It starts with a space, or is empty.
    const std::string& host_work_sentence() const { return host_work_; }
    void set_host_work(std::string sentence) { host_work_ = std::move(sentence); }

    void add_gap_rows(std::uint32_t device, core::Names& names, core::TableBuilder& table) const;
    void add_follower_rows(std::uint32_t device, core::Names& names, core::TableBuilder& table) const;

private:
    static constexpr std::uint32_t no_part = UINT32_MAX;

    /// There can be a great many followers, and most have one or two causes. So each has a list of only those.
    struct Follower {
        std::int64_t count = 0;
        std::uint32_t first = no_part;  ///< in `parts_`
    };
    struct Part {
        std::int64_t ns;
        std::uint32_t cause;
        std::uint32_t next;
    };

    void add_to(Follower& follower, const ByCause& causes);
    ByCause times_of(const Follower& follower) const;

    ByCause times_;
    ByCause counts_;
    Gap longest_{};
    Gap worst_stall_{};
    Gap worst_unknown_{};
    std::vector<Gap> listed_;  ///< by falling length
    boost::unordered_flat_map<core::Name, Follower> followers_;
    std::deque<Part> parts_;
    boost::unordered_flat_map<core::Name, std::int64_t> calls_;
    std::string host_work_;
};

}  // namespace npupipe::actors
