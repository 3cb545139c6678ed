#include "answers/self_time.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace npupipe::actors {
namespace {

TEST(SelfTime, IsTheTimeThatNoEarlierEndingSpanCovers) {
    std::mt19937 random{1};
    for (int round = 0; round < 200; ++round) {
        SelfTime self;
        std::vector<bool> is_taken(1000);
        std::int64_t end = 0;
        for (int i = 0; i < 100; ++i) {
            end += static_cast<std::int64_t>(random() % 10);
            const auto length = static_cast<std::int64_t>(random() % (i % 7 == 0 ? 100 : 8));
            const std::int64_t start = std::max<std::int64_t>(0, end - length);
            const SelfTime::Result result = self.add(start, end);
            ASSERT_EQ(result.ns, std::count(is_taken.begin() + start, is_taken.begin() + end, false));
            ASSERT_TRUE(result.is_exact);
            std::fill(is_taken.begin() + start, is_taken.begin() + end, true);
        }
    }
}

TEST(SelfTime, PastItsMemoryOnlyASpanThatStartsAmongTheMergedIsEstimated) {
    constexpr std::size_t most_kept = 256;
    SelfTime self{most_kept};
    for (std::int64_t i = 0; i < 10'000; ++i) self.add(10 * i, 10 * i + 3);

    const SelfTime::Result recent = self.add(99'000, 100'000);
    EXPECT_EQ(recent.ns, 700);
    EXPECT_TRUE(recent.is_exact);
    const SelfTime::Result middle = self.add(50'005, 100'000);
    EXPECT_NEAR(static_cast<double>(middle.ns), 0.7 * 49'000, 10);
    EXPECT_FALSE(middle.is_exact);
    const SelfTime::Result all = self.add(0, 100'000);
    EXPECT_EQ(recent.ns + middle.ns + all.ns, 70'000);
}

TEST(SelfTime, StartsAfreshWhenTimeGoesBack) {
    SelfTime self;
    self.add(100, 200);
    EXPECT_FALSE(self.add(10, 20).is_exact);
    EXPECT_EQ(self.add(0, 300).ns, 290);
}

}  // namespace
}  // namespace npupipe::actors
