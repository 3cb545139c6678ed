// What a launch knows of the communication that it is part of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "decode/records.hpp"

namespace npupipe::actors {

/// A communication operator: a node around spans of the communication level.
struct Collective {
    CommunicationInfo info;
    Name type = nullptr;
    std::uint64_t correlation_id = 0;

    // Of its master tasks.
    std::uint64_t masters = 0;
    std::int64_t last_launch_ns = 0;
    std::optional<std::uint16_t> only_stream;

    std::optional<std::int64_t> index;  ///< among the operators of its group, once it has run
};

/// What one span of the communication level launched: a task, or an FFTS+ task's contexts.
struct Communication {
    bool is_master = false;
    std::vector<Transfer> transfers;  ///< by context
    std::uint32_t first_context = NPUPIPE_NONE;
    std::uint32_t last_context = NPUPIPE_NONE;
    std::shared_ptr<Collective> collective;  ///< null until its node has ended

    /// Whether a record of the task stands for communication: each listed sub-task or, without any, the outer one.
    bool covers(std::uint32_t context) const { return context >= first_context && context <= last_context; }
    std::uint64_t size() const { return std::uint64_t{last_context} - first_context + 1; }

    const CommunicationInfo* info_of(std::uint32_t context) const {
        const auto found = std::partition_point(transfers.begin(), transfers.end(),
                                                [&](const Transfer& transfer) { return transfer.context < context; });
        return found != transfers.end() && found->context == context ? &found->info : nullptr;
    }
};

}  // namespace npupipe::actors
