#include "sim/ranks.hpp"

#include <fmt/core.h>

#include "sim/random.hpp"

namespace npupipe::sim {

Scenario scenario_of_rank(const Scenario& job, std::int64_t rank) {
    const auto random_of = [&](std::int64_t number) {
        Random random{job.seed, Random::Purpose::ranks};
        for (std::int64_t skipped = 0; skipped < 2 * number; ++skipped) random.next();
        return random;
    };
    Scenario own = job;
    own.rank = rank;
    own.seed = static_cast<std::int64_t>(random_of(rank).next() >> 1U);
    own.first_device = static_cast<std::uint32_t>(rank % job.ranks_per_host);
    // The ranks of a host share its clock. A capture gives its start in microseconds.
    Random random = random_of(rank - rank % job.ranks_per_host);
    random.next();
    own.clock.host_offset_ns = 1000 * static_cast<std::int64_t>(random.below(job.clock.skew.count() / 1000 + 1));
    own.extras = job.extras.empty() ? "communication|steps" : job.extras + "|communication";
    if (own.slowed_percent("compute") != 0) {
        own.slowdown.percent = (100 + job.slowdown.percent) * (100 + job.slow_percent) / 100 - 100;
    }
    return own;
}

std::string ranks_truth(const Scenario& job) {
    std::string text = "Rank,Clock Offset(us),Cause\n";
    const std::int64_t first_ns = scenario_of_rank(job, 0).clock.host_offset_ns;
    for (std::int64_t rank = 0; rank < job.ranks; ++rank) {
        const Scenario own = scenario_of_rank(job, rank);
        text += fmt::format("{},{},{}\n", rank, (own.clock.host_offset_ns - first_ns) / 1000,
                            own.slowed_percent(job.slow_cause) != 0 ? job.slow_cause : "");
    }
    return text;
}

}  // namespace npupipe::sim
