// Reads what is new in the per-core buffers while the cores write to them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ledger/account.hpp"
#include "process/device_memory.hpp"
#include "pypto/trace.hpp"

namespace npupipe::actors {

/// A count may become visible before its entry, and an entry may straddle two cache lines. So an entry is taken only
/// once two polls have found it whole and the same. A copy that fails is tried again by the next poll.
class CorePoller {
public:
    /// The last buffer is the AI CPU's. `thread_stages` is the address of the threads' stage times, or 0.
    CorePoller(wire::DeviceMemoryAccess& memory, std::span<const wire::DeviceAddress> buffers,
               wire::DeviceAddress thread_stages, const wire::CoreArch& arch, core::Account& account);

    /// Adds to the trace, and sets its idle cores to those of the latest round.
    void poll(CoreTrace& trace);
    /// Takes all that the cores have counted by now, as far as copies succeed.
    void catch_up(CoreTrace& trace);
    /// Calls `catch_up`, and counts what it could not take as lost.
    void dump(CoreTrace& trace);
    /// Empties the buffers of their entries, after a dump. No launch may be under way.
    void reset();

    /// How many rounds have ended, and have all their entries and stamps taken.
    std::int64_t finished_rounds() const { return finished_rounds_; }
    std::uint64_t bytes_copied() const { return bytes_copied_; }

private:
    struct Pending {
        wire::CoreEntry entry;  ///< as the last poll saw it
        Core core;
        bool is_taken = false;
    };
    struct Lane {
        wire::DeviceAddress address;
        std::uint32_t index;
        wire::CoreHeader header{.type = wire::core_type::unset};
        std::int64_t earlier_rounds = 0;  ///< its count of rounds a poll ago
        std::int64_t listed_rounds = 0;   ///< its count when the cores in use were last listed
        std::size_t done = 0;             ///< entries, all taken
        std::vector<Pending> pending;     ///< those that follow
        std::size_t stage_blocks = 0;     ///< that were taken
        bool is_unread = false;           ///< no copy of its header has worked since the dump began

        std::size_t entry_count() const;
    };

    template <class Value>
    bool copy(std::span<Value> to, wire::DeviceAddress from);
    void read_header(Lane& lane);
    void read_entries(Lane& lane, CoreTrace& trace);
    bool read_syncs(const Lane& lane, std::span<Pending* const> entries, std::span<CoreRun> runs);
    bool read_stage_block(const Lane& lane, CoreTrace& trace);
    bool read_thread_stages(CoreTrace& trace);
    void list_cores(CoreTrace& trace);
    Core core_of(const Lane& lane) const;

    wire::DeviceMemoryAccess& memory_;
    wire::DeviceAddress thread_stages_;
    const wire::CoreArch& arch_;
    CoreClock clock_;
    core::Account& account_;
    std::vector<Lane> lanes_;
    std::vector<std::int64_t> round_ends_ns_;  ///< by the first core's stamps
    std::size_t thread_rounds_ = 0;
    bool is_behind_ = false;          ///< this poll has left something that it should have taken
    std::int64_t ending_rounds_ = 0;  ///< the first core's count of rounds, two polls ago
    std::int64_t finished_rounds_ = 0;
    std::uint64_t bytes_copied_ = 0;
};

}  // namespace npupipe::actors
