// What the tests of the join's classes share. One tick is one nanosecond, on the host and on the device.
#pragma once

#include <gmock/gmock.h>

#include "join/known_names.hpp"
#include "join/launch.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

inline constexpr std::int64_t us = 1'000;
inline constexpr std::int64_t ms = 1'000'000;

constexpr Ticks ticks_at(std::int64_t ns) { return Ticks{static_cast<std::uint64_t>(ns)}; }

class JoinFixture : public testing::Test {
protected:
    /// A kernel's launch on stream 1, by thread 1.
    LaunchRef launch(std::uint32_t id, std::int64_t time_ns) {
        LaunchRef made = launches.make();
        made->record = {
            .time = ticks_at(time_ns), .id = id, .thread = 1, .stream = 1, .task_class = TaskClass::ai_core};
        made->time_ns = time_ns;
        return made;
    }

    LaunchRef graph_launch(std::uint32_t id, std::int64_t time_ns) {
        LaunchRef made = launch(id, time_ns);
        made->record.is_graph_task = true;
        return made;
    }

    /// All that was dropped or noted since the last call.
    Reasons reasons() {
        Reasons counts;
        for (const core::Account::Entry& entry : account.settle())
            counts[std::string{entry.reason->name}] += entry.dropped + entry.noted;
        return counts;
    }

    core::Names names;
    KnownNames known{names};
    core::Account account;
    Pool<Launch> launches;
    DeviceInfo device;
};

}  // namespace npupipe::actors
