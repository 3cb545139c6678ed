// The fit of a drifting counter that the collector reads, in simulated time.
#include "capture/clock_fit.hpp"

#include <gtest/gtest.h>

#include <optional>

#include "collector/counter.hpp"
#include "sim/driver/slow_read.hpp"

namespace npupipe::actors {
namespace {

constexpr std::int64_t hz = 50'000'000;
constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t pass_ns = 20'000'000;

struct Outcome {
    std::int64_t worst_ns = 0;
    std::int64_t bound_ns = 0;
    double drift_ppm = 0;
};

/// Follows a counter pass by pass, and converts a moment of each pass as the pass ends.
Outcome follow(std::int64_t seed, std::int64_t seconds, const std::function<std::int64_t(std::int64_t)>& ticks_at) {
    sim::Random random{seed, sim::Random::Purpose::faults};
    std::int64_t now_ns = second;
    const auto read = [&] {
        const test::SlowRead slow = test::slow_read(random);
        now_ns += slow.ns;
        return ticks_at(now_ns - slow.ns + slow.latched_ns);
    };
    collector::Counter counter{0, hz, read, [&] { return now_ns; }};
    const auto bracket = [&] {
        const wire::live::Bracket taken = counter.bracket().value();
        return ClockFit::Bracket{Ticks{taken.ticks}, taken.earliest_ns, taken.latest_ns};
    };
    ClockFit fit{hz, bracket()};
    Outcome outcome;
    std::pair<Ticks, std::int64_t> last{Ticks{static_cast<std::uint64_t>(ticks_at(now_ns))}, 0};
    while (now_ns < (1 + seconds) * second) {
        const std::int64_t moment_ns = now_ns + static_cast<std::int64_t>(random.below(pass_ns));
        now_ns += pass_ns;
        if (counter.is_due()) fit.add(bracket());
        if (last.second != 0) {
            EXPECT_EQ(fit.unix_ns(last.first), last.second);
        }
        const Ticks ticks{static_cast<std::uint64_t>(ticks_at(moment_ns))};
        const std::int64_t ns = fit.unix_ns(ticks);
        EXPECT_GE(ns, last.second);
        last = {ticks, ns};
        outcome.worst_ns = std::max(outcome.worst_ns, std::abs(ns - moment_ns));
        outcome.bound_ns = std::max(outcome.bound_ns, fit.bound_ns());
        if (seconds >= 600) {
            EXPECT_LE(outcome.worst_ns, fit.bound_ns()) << "seed " << seed;
        }
        if (testing::Test::HasFailure()) break;
    }
    outcome.drift_ppm = fit.drift_ppm();
    return outcome;
}

std::int64_t drifting(std::int64_t ns, std::int64_t ppm) { return (ns + ns * ppm / 1'000'000) / (second / hz); }

TEST(ClockFit, StaysWithinTwoMicrosecondsAndItsBoundOverTenMinutesOfDrift) {
    for (int seed = 1; seed <= 10; ++seed) {
        const std::int64_t ppm = seed % 2 == 0 ? 20 : -20;
        const Outcome outcome = follow(seed, 600, [&](std::int64_t ns) { return drifting(ns, ppm); });
        EXPECT_LE(outcome.worst_ns, 2000) << "seed " << seed;
        EXPECT_LE(outcome.bound_ns, 5000) << "seed " << seed;
        EXPECT_NEAR(outcome.drift_ppm, static_cast<double>(ppm), 0.1);
        std::printf("seed %d: %ld ns at worst, bound %ld ns\n", seed, outcome.worst_ns, outcome.bound_ns);
    }
}

TEST(ClockFit, FollowsARateThatChanges) {
    const Outcome outcome = follow(1, 200, [](std::int64_t ns) {
        const std::int64_t before_ns = std::min(ns, 100 * second);
        return drifting(before_ns, 20) + drifting(ns - before_ns, 19);
    });
    EXPECT_LE(outcome.worst_ns, 6000);
    EXPECT_NEAR(outcome.drift_ppm, 19, 0.1);
}

}  // namespace
}  // namespace npupipe::actors
