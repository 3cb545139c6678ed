// Joins the launches of XPU tasks with their runs. Both are the host's records, so no device log is involved.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "join/known_names.hpp"
#include "join/launch.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

class XpuJoin {
public:
    /// An XPU's 64 streams hold 1,023 tasks each.
    static constexpr std::size_t max_waiting = 1 << 17;

    XpuJoin(const KnownNames& known, core::Account& account) : known_{known}, account_{account} {}

    void add(LaunchRef launch);
    TickTask join(const XpuRun& run, std::int64_t start_ns);
    void finish();

private:
    using Waiting = std::map<std::pair<std::uint16_t, std::uint32_t>, LaunchRef>;  ///< by device and id

    void give_up(Waiting::iterator launch);

    const KnownNames& known_;
    core::Account& account_;
    Waiting waiting_;
};

}  // namespace npupipe::actors
