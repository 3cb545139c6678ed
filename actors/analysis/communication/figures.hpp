// Splits the time of one communication operator into waiting and moving data, by the vendor's rules.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace npupipe::actors::communication {

enum class Link : std::uint8_t { rdma, hccs, pcie, sdma, sio, local };

/// `sdma` stands for a copy over a link of any other kind.
constexpr std::array<const char*, 6> link_names{"RDMA", "HCCS", "PCIE", "SDMA", "SIO", "LOCAL"};

/// What is kept of each task of an operator.
struct Part {
    enum class Kind : std::uint8_t { copy, rdma_payload, wait, other };

    /// The task must have its `communication`.
    explicit Part(const npupipe_task& task);

    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint64_t bytes;
    std::uint32_t plane;
    std::uint32_t source;
    std::uint32_t target;
    Kind kind;
    Link link;
    bool is_master;
};

struct Traffic {
    std::int64_t bytes = 0;
    std::int64_t ns = 0;
    std::int64_t count = 0;

    void operator+=(const Traffic& more);
    /// With the vendor's four decimals. It is 0 without any time.
    double gb_per_s() const;
};

struct Figures {
    /// The transfers from one rank to another, or to itself.
    struct Route {
        Link link{};  ///< of the last of them
        Traffic traffic;
    };

    // Of the master plane alone.
    std::int64_t start_ns = 0;
    std::int64_t time_ns = 0;
    std::int64_t transit_ns = 0;
    std::int64_t wait_ns = 0;
    std::int64_t synchronization_ns = 0;  ///< the part of the wait that comes before any transfer

    // Of all planes.
    std::map<std::pair<Link, std::int64_t>, Traffic> packets;  ///< by size too. It lacks copies within the device
    std::map<std::pair<std::uint32_t, std::uint32_t>, Route> routes;  ///< by source and target

    /// That of `sdma` includes HCCS, PCIE and SIO.
    Traffic traffic_over(Link link) const;
    /// The share of a link's transfers that are large enough to use its full bandwidth.
    double large_share(Link link) const;
};

/// Reorders the parts. Returns nothing if none is known to be on the master plane.
std::optional<Figures> figures_of(std::string_view name, std::int64_t start_ns, std::span<Part> parts);

/// Whether torch_npu lists the operator under "p2p", and not under "collective".
bool is_listed_as_p2p(std::string_view name);
/// The name under which torch_npu's matrix gathers operators, such as "allreduce".
std::string_view matrix_type(std::string_view name);

}  // namespace npupipe::actors::communication
