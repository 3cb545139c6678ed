// The kernels so far in order of launch, for looking up those of a stretch of time: the latest singly, the rest in
// bulk.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "record/names.hpp"

namespace npupipe::actors {

class LaunchLog {
public:
    /// How many kernels are kept singly at first, and after `enlarge`.
    static constexpr std::size_t usual_single = 1 << 16;
    static constexpr std::size_t max_single = 1 << 18;
    static constexpr std::size_t max_bulks = 1 << 13;

    struct Entry {
        std::int64_t launch_ns;  ///< of the first
        std::int64_t device_ns;
        core::Name name;  ///< null for a bulk
        std::uint32_t thread;
        std::uint32_t count : 30 = 1;
        bool is_kept : 1 = true;   ///< by a filter; of a bulk, any of its kernels
        bool is_call : 1 = false;  ///< the thread queued the kernel, and another entry has its launch
    };

    void add(const Entry& kernel);

    void enlarge() {
        room_ = max_single;
        single_.reserve(max_single + 1);  // untouched memory costs nothing, and growing would need half as much again
    }
    bool is_full() const { return single_.size() >= room_; }
    /// The latest launch that as many kernels follow as fill half of the room, or INT64_MIN.
    std::int64_t settled_until_ns();
    /// The launch of the single kernel that so many eighths of them precede.
    std::int64_t launch_at_eighths(std::size_t eighths);
    /// Makes room: it puts the kernels from before a time in bulks, and at least an eighth of all.
    void fold(std::int64_t before_ns);

    /// Whether no bulk has kernels on both sides of this time.
    bool is_exact_at(std::int64_t time_ns) const {
        return bulks_.empty() || time_ns <= bulks_.front().launch_ns || time_ns > folded_until_ns_;
    }

    /// Visits what a thread launched or queued in a stretch of time or, if it launches no kernels, what any thread did.
    template <class Visit>
    void for_each(std::uint32_t thread, std::int64_t start_ns, std::int64_t end_ns, Visit visit) {
        sort();
        const bool is_any = !threads_.contains(thread);
        for (const std::vector<Entry>* entries : {&bulks_, &single_}) {
            for (const Entry& entry : between(*entries, start_ns, end_ns)) {
                if (is_any ? !entry.is_call : entry.thread == thread) visit(entry);
            }
        }
    }

private:
    static std::span<const Entry> between(std::span<const Entry> entries, std::int64_t start_ns, std::int64_t end_ns);
    void sort();
    void add_bulks(std::span<const Entry> entries);

    std::vector<Entry> single_;
    std::size_t room_ = usual_single;
    std::size_t sorted_ = 0;  ///< how many of them are in order
    std::vector<Entry> bulks_;
    std::uint32_t bulk_size_ = 16;
    std::int64_t folded_until_ns_ = 0;
    boost::unordered_flat_set<std::uint32_t> threads_;
};

}  // namespace npupipe::actors
