// Reads the collectives that communication.json lists.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string_view>

#include "staging/staging.hpp"

namespace npupipe::imports {

/// The file also has "SDMA", which is the sum of all these but the first.
inline constexpr std::array<std::string_view, 4> listed_links{"RDMA", "HCCS", "PCIE", "SIO"};

struct ListedCollective {
    std::string_view name;  ///< such as "hcom_allReduce__307_0_1"
    std::string_view group;
    std::string_view step;  ///< such as "step50", or "step" in a profile without steps
    bool is_p2p;
    std::int64_t start_ns;
    std::int64_t duration_ns;
    /// Its transit, wait and synchronization time. Each is -1 if the file does not give it.
    std::array<std::int64_t, 3> parts_ns{-1, -1, -1};
    /// For each of `listed_links`.
    std::array<std::int64_t, 4> bytes{};
    std::array<std::int64_t, 4> transit_ns{};
};
using TakeCollective = std::function<void(const ListedCollective&)>;

/// The file is streamed. If it is damaged, that is noted, and what came before the damage has been taken.
void read_communication(const std::filesystem::path& path, Staging& staging, const TakeCollective& take);

}  // namespace npupipe::imports
