// One component's page of the ledger.
#pragma once

#include <npupipe/report.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/reasons.hpp"

namespace npupipe::core {

/// Where records were dropped or doubted, as far as that is known.
struct Place {
    std::uint32_t device = NPUPIPE_NONE;
    std::int64_t time_ns = 0;
    std::string_view detail;  ///< such as a file and what is wrong with it
};

/// A count that one thread at a time raises, and any thread reads.
class Tally {
public:
    void operator+=(std::uint64_t count) { value_.store(get() + count, std::memory_order_relaxed); }
    std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t> value_{0};
};

/// Its component's actor writes it; any thread may read what is published.
class Account {
public:
    /// One reason's records.
    struct Entry {
        const Reason* reason;
        std::uint32_t device;  ///< NPUPIPE_NONE for none or several
        std::int64_t first_ns;
        std::int64_t last_ns;
        std::uint64_t dropped = 0;
        std::uint64_t noted = 0;
        std::vector<std::string> details;  ///< the first few
    };

    Tally in;
    Tally created;
    Tally out;
    Tally consumed;
    Tally tasks;  ///< for Report::tasks

    /// Records that came in and do not go out.
    void drop(const Reason& reason, std::uint64_t count = 1, const Place& place = {});
    /// Records that never came, or that go out with something missing.
    void note(const Reason& reason, std::uint64_t count = 1, const Place& place = {});

    /// Gives another reason to those of `reasons` that are not yet published, and are all from before a time.
    void forgive(std::initializer_list<const Reason*> reasons, const Reason& instead, std::int64_t before_ns);

    bool is_settled() const { return fresh_.empty(); }
    /// Publishes what was dropped and noted since the last call, and returns it: an entry for each reason and device.
    std::vector<Entry> settle();

    /// Adds what another has published, such as that of a stage of the same component.
    void add(const Account& other);
    /// Adds what has been published to a report.
    void add_to(Report& report, const std::string& name, const std::string& type) const;

private:
    Entry& fresh_entry(const Reason& reason, const Place& place);
    void publish(const std::vector<Entry>& entries);

    std::vector<Entry> fresh_;
    mutable std::mutex mutex_;
    std::vector<Entry> settled_;
};

}  // namespace npupipe::core
