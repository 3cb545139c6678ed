#include "config/flows.hpp"

#include <fmt/format.h>

#include <array>

namespace npupipe::core {
namespace {

constexpr Flows unmatched = host_records | device_records;

std::string describe(Flows flows) {
    constexpr std::array<std::pair<Flow, const char*>, 5> names{{{host_records, "host records"},
                                                                 {device_records, "device records"},
                                                                 {tick_records, "tasks in raw ticks"},
                                                                 {timed_records, "timed tasks"},
                                                                 {tables, "tables"}}};
    std::vector<const char*> present;
    for (const auto& [flow, name] : names) {
        if ((flows & flow) != 0) present.push_back(name);
    }
    return present.empty() ? "nothing" : fmt::to_string(fmt::join(present, " and "));
}

/// What is wrong with one input, if anything.
std::string mismatch(const ComponentType& type, const std::string& input, Flows flows) {
    const Flows refused = flows & ~type.accepts;
    const bool takes_timed = (type.accepts & timed_records) != 0;
    if ((refused & unmatched) != 0) {
        return fmt::format("'{}' gives {} that were never matched; put a `correlate`{} transform in between", input,
                           describe(refused & unmatched), (type.accepts & tick_records) == 0 ? " and a `clock`" : "");
    }
    if ((refused & tick_records) != 0 && takes_timed) {
        return fmt::format("'{}' gives tasks whose times were never converted; put a `clock` transform in between",
                           input);
    }
    if (refused != 0) return fmt::format("'{}' gives {}, which {} does not take", input, describe(refused), type.name);

    const Flows used = type.role == Role::sink ? type.consumes : type.accepts;
    if ((flows & used) != 0) return "";
    return fmt::format("'{}' gives {}, but {} uses only {}", input, describe(flows), type.name, describe(used));
}

/// Records that come by two routes would be counted twice.
std::string repetition(const Feed& earlier, const Feed& feed) {
    for (const auto& [origin, flows] : feed.origins) {
        const auto other = earlier.origins.find(origin);
        if (other == earlier.origins.end() || (other->second & flows) == 0) continue;
        return fmt::format("both '{}' and '{}' give the {} of '{}', which would be counted twice; keep one of the two",
                           earlier.name, feed.name, (other->second & flows) == tables ? "tables" : "records", origin);
    }
    return "";
}

/// A device's records and a process's launches form one sequence each, which a second copy would corrupt.
std::string overlap(const std::vector<Feed>& feeds, const Feed& feed) {
    for (const Feed* earlier = feeds.data(); earlier != &feed; ++earlier) {
        const Flows shared = earlier->flows.value_or(0) & *feed.flows & unmatched;
        if (std::string repeated = repetition(*earlier, feed); !repeated.empty()) return repeated;
        if (shared == 0) continue;
        return fmt::format("both '{}' and '{}' give {}; give each capture a `correlate` of its own", earlier->name,
                           feed.name, describe(shared));
    }
    return "";
}

}  // namespace

std::optional<Flows> check_flows(const ComponentType& type, const std::vector<Feed>& feeds, const std::string& path,
                                 Problems& problems) {
    Flows incoming = 0;
    bool is_known = type.role == Role::source || !feeds.empty();
    for (const Feed& feed : feeds) {
        if (!feed.flows) {
            is_known = false;
            continue;
        }
        std::string complaint = mismatch(type, feed.name, *feed.flows);
        if (complaint.empty()) complaint = overlap(feeds, feed);
        if (!complaint.empty()) {
            problems.add(feed.where, path, std::move(complaint));
            is_known = false;
        }
        incoming |= *feed.flows;
    }
    // What it would forward is unknown, but what it makes is not, and is enough to find a later mistake.
    if (!is_known) return type.produces == 0 ? std::nullopt : std::optional{type.produces};
    return type.produces | (incoming & ~type.consumes);
}

Origins origins_of(const std::string& name, const ComponentType& type, const std::vector<Feed>& feeds) {
    Origins origins{{name, type.role == Role::source ? type.produces : type.produces & tables}};
    for (const Feed& feed : feeds) {
        for (const auto& [origin, flows] : feed.origins) {
            const Flows converted = (flows & type.consumes) != 0 ? type.produces & ~Flows{tables} : 0;
            origins[origin] |= (flows & ~type.consumes) | converted;
        }
    }
    return origins;
}

}  // namespace npupipe::core
