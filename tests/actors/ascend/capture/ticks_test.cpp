// The conversion of counter readings to Unix time.
#include "capture/ticks.hpp"

#include <gtest/gtest.h>

#include <random>

namespace npupipe::actors {
namespace {

TEST(TickClock, GivesTheVendorsTimesForRealCaptures) {
    const TickClock even{50'000'000, Ticks{599393861848150},
                         1782114242743862000 + 11987633742453900 - 11987633789116940};
    EXPECT_EQ(even.unix_ns(Ticks{599393869111540}), 1782114242842466760);
    EXPECT_EQ(even.unix_ns(Ticks{599393869150780}), 1782114242843251560);

    const TickClock uneven{49'999'001, Ticks{4108348224667}, 1784177144460232000 + 82133488943335 - 82133488214280};
    EXPECT_EQ(uneven.unix_ns(Ticks{4108350924460}), 1784177144514957993);
    EXPECT_EQ(uneven.unix_ns(Ticks{4108350925136}), 1784177144514957993 + 13'521);
}

TEST(TickClock, RoundsDownExactlyAtAnyRateOnEitherSideOfTheAnchor) {
    constexpr std::int64_t anchor = std::int64_t{1} << 62;
    constexpr std::int64_t ten_years = 10LL * 365 * 24 * 3600;
    std::mt19937_64 random{1};
    for (int i = 0; i < 100'000; ++i) {
        const auto hz = static_cast<std::int64_t>(TickClock::min_hz + (random() % 9'999'999'000 >> random() % 24));
        const auto since = static_cast<std::int64_t>(random() % (hz * ten_years) >> random() % 50) * (i % 2 * 2 - 1);
        const __int128_t scaled = __int128_t{since} * 1'000'000'000;
        const auto floored = static_cast<std::int64_t>(scaled / hz - (scaled % hz < 0 ? 1 : 0));
        const TickClock clock{static_cast<std::uint64_t>(hz), Ticks{anchor}, 0};
        ASSERT_TRUE(clock.is_plausible(static_cast<Ticks>(anchor + since)));
        ASSERT_EQ(clock.unix_ns(static_cast<Ticks>(anchor + since)), floored) << since << " ticks at " << hz << " Hz";
        ASSERT_FALSE(clock.is_plausible(static_cast<Ticks>(anchor + hz * ten_years + 1)));
    }
}

TEST(TickClock, TakesNoReadingThatIsNearOnlyByWrappingAround) {
    constexpr std::uint64_t most = ~std::uint64_t{0};
    const TickClock early{50'000'000, Ticks{10}, 0};
    EXPECT_TRUE(early.is_plausible(Ticks{0}));
    EXPECT_FALSE(early.is_plausible(Ticks{most}));
    const TickClock late{50'000'000, Ticks{most - 10}, 0};
    EXPECT_TRUE(late.is_plausible(Ticks{most}));
    EXPECT_FALSE(late.is_plausible(Ticks{0}));
}

}  // namespace
}  // namespace npupipe::actors
