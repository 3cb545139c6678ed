#include "communication/figures.hpp"

#include <npupipe/records.hpp>

#include <algorithm>
#include <cmath>
#include <string>

#include "support/saturated_sum.hpp"

namespace npupipe::actors::communication {
namespace {

std::string lower_case(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

double share_of(std::int64_t part, std::int64_t whole) {
    return whole == 0 ? 0 : std::round(static_cast<double>(part) / static_cast<double>(whole) * 1e4) / 1e4;
}

Part::Kind kind_of(const npupipe_communication& facts) {
    // An exported profile does not say what an RDMA task sends. A notification has at most 8 bytes.
    const std::string_view transport = to_string_view(facts.transport);
    const bool is_payload = facts.rdma_type != nullptr ? to_string_view(facts.rdma_type) == "RDMA_SEND_PAYLOAD"
                                                       : transport == "RDMA" && facts.bytes > 8;
    const std::string_view name = to_string_view(facts.name);
    if (transport == "SDMA" && (name == "Memcpy" || name == "Reduce_Inline")) return Part::Kind::copy;
    if (is_payload) return Part::Kind::rdma_payload;
    return name == "Notify_Wait" ? Part::Kind::wait : Part::Kind::other;
}

Link link_of_copy(std::string_view link) {
    if (link == "HCCS" || link == "HCCS_SW") return Link::hccs;
    if (link == "ON_CHIP") return Link::local;
    if (link == "PCIE") return Link::pcie;
    return link == "SIO" ? Link::sio : Link::sdma;
}

Traffic traffic_of(const Part& part) {
    return {static_cast<std::int64_t>(std::min<std::uint64_t>(part.bytes, INT64_MAX)), part.end_ns - part.start_ns, 1};
}

void add_transfer(Figures& figures, const Part& first, const Traffic& traffic) {
    if (first.link != Link::local) figures.packets[{first.link, traffic.bytes}] += traffic;
    if (first.source == NPUPIPE_NONE) return;
    Figures::Route& route = figures.routes[{first.source, first.target}];
    route.link = first.link;
    route.traffic += traffic;
}

/// A task that sends by RDMA only rings a doorbell. A run of them has arrived when `closing` more tasks have ended.
/// Removes the run and those tasks from the front of `rest`. If they are missing, the run counts for nothing.
std::optional<Traffic> take_rdma_run(std::span<const Part>& rest, std::size_t closing) {
    const std::int64_t start_ns = rest.front().start_ns;
    Traffic run;
    for (; !rest.empty() && rest.front().kind == Part::Kind::rdma_payload; rest = rest.subspan(1))
        run += traffic_of(rest.front());
    if (rest.size() < closing) return std::nullopt;
    run = {run.bytes, rest[closing - 1].end_ns - start_ns, 1};
    rest = rest.subspan(closing);
    return run;
}

void add_plane(Figures& figures, std::span<const Part> rest, bool is_master, std::size_t closing) {
    bool has_moved_data = false;
    while (!rest.empty()) {
        const Part& part = rest.front();
        std::optional<Traffic> moved;
        if (part.kind == Part::Kind::rdma_payload) {
            moved = take_rdma_run(rest, closing);
        } else {
            if (part.kind == Part::Kind::copy) moved = traffic_of(part);
            rest = rest.subspan(1);
        }
        if (moved) add_transfer(figures, part, *moved);
        if (!is_master) continue;
        if (moved && part.link != Link::local) {
            has_moved_data = true;
            figures.transit_ns = saturated_sum(figures.transit_ns, moved->ns);
        } else if (part.kind == Part::Kind::wait) {
            figures.wait_ns = saturated_sum(figures.wait_ns, part.end_ns - part.start_ns);
            if (!has_moved_data) figures.synchronization_ns = figures.wait_ns;
        }
    }
}

}  // namespace

Part::Part(const npupipe_task& task)
    : start_ns{task.start_ns},
      end_ns{task.end_ns},
      bytes{task.communication->bytes},
      plane{task.communication->plane},
      source{task.communication->local_rank},
      target{task.communication->remote_rank == NPUPIPE_NONE ? source : task.communication->remote_rank},
      kind{kind_of(*task.communication)},
      link{kind == Kind::copy ? link_of_copy(to_string_view(task.communication->link)) : Link::rdma},
      is_master{task.communication->is_master != 0} {}

void Traffic::operator+=(const Traffic& more) {
    *this = {saturated_sum(bytes, more.bytes), saturated_sum(ns, more.ns), count + more.count};
}

double Traffic::gb_per_s() const { return share_of(bytes, ns); }

Traffic Figures::traffic_over(Link link) const {
    Traffic sum;
    for (const auto& [key, traffic] : packets) {
        if (key.first == link || (link == Link::sdma && key.first != Link::rdma)) sum += traffic;
    }
    return sum;
}

double Figures::large_share(Link link) const {
    if (link == Link::sdma) return 0;  // the vendor leaves it so
    const std::int64_t most_of_small = link == Link::rdma ? 500'000 : 32'000'000;
    std::int64_t large = 0;
    for (const auto& [key, traffic] : packets) {
        if (key.first == link && key.second > most_of_small) large += traffic.count;
    }
    return share_of(large, traffic_over(link).count);
}

std::optional<Figures> figures_of(std::string_view name, std::int64_t start_ns, std::span<Part> parts) {
    const auto by_start = [](const Part& a, const Part& b) { return a.start_ns < b.start_ns; };
    if (!std::is_sorted(parts.begin(), parts.end(), by_start)) std::stable_sort(parts.begin(), parts.end(), by_start);
    // Older databases do not mark the master tasks, but an operator starts with the first of them.
    auto first = std::find_if(parts.begin(), parts.end(), [](const Part& part) { return part.is_master; });
    if (first == parts.end())
        first = std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.start_ns == start_ns; });
    if (first == parts.end()) return std::nullopt;

    const std::uint32_t master_plane = first->plane;
    const std::string lower = lower_case(name);
    const bool is_between_two = lower.find("send") != std::string::npos || lower.find("receive") != std::string::npos;
    Figures figures{.start_ns = first->start_ns};
    const auto by_plane = [](const Part& a, const Part& b) { return a.plane < b.plane; };
    if (!std::is_sorted(parts.begin(), parts.end(), by_plane)) std::stable_sort(parts.begin(), parts.end(), by_plane);
    for (auto begin = parts.begin(); begin != parts.end();) {
        const auto end = std::upper_bound(begin, parts.end(), *begin, by_plane);
        const bool is_master = begin->plane == master_plane;
        add_plane(figures, {begin, end}, is_master, is_between_two ? 2 : 4);
        for (auto part = begin; is_master && part != end; ++part)
            figures.time_ns = std::max(figures.time_ns, part->end_ns - begin->start_ns);
        begin = end;
    }
    return figures;
}

bool is_listed_as_p2p(std::string_view name) {
    const std::string lower = lower_case(name);
    return lower.starts_with("hcom_send") || lower.starts_with("hcom_receive") ||
           lower.starts_with("hcom_batchsendrecv");
}

// The word that comes first in the name decides, so a reduce-scatter is a "reduce", and every all-to-all is one type.
std::string_view matrix_type(std::string_view name) {
    constexpr std::array<std::string_view, 10> words{"send",    "reduce",    "invalid", "broadcast", "allreduce",
                                                     "receive", "allgather", "scatter", "alltoall",  "batchsendrecv"};
    const std::string lower = lower_case(name);
    std::string_view type = name.substr(0, name.find("__"));
    std::size_t first = std::string::npos;
    for (const std::string_view word : words) {
        if (const std::size_t at = lower.find(word); at < first) {
            first = at;
            type = word;
        }
    }
    return type;
}

}  // namespace npupipe::actors::communication
