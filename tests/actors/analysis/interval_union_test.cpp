// The union of intervals, from which busy time comes.
#include "support/interval_union.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace npupipe::actors {
namespace {

TEST(IntervalUnion, CountsEachMomentOnceInAnyOrder) {
    std::mt19937 random{1};
    for (int round = 0; round < 200; ++round) {
        IntervalUnion intervals;
        std::bitset<520> covered;
        for (int i = 0; i < 40; ++i) {
            const auto start = static_cast<std::int64_t>(random() % 500);
            const std::int64_t end = start + static_cast<std::int64_t>(random() % 20);
            intervals.add(start, end);
            for (std::int64_t moment = start; moment < end; ++moment) covered.set(moment);
            ASSERT_EQ(intervals.length(), covered.count());
        }
    }
}

TEST(IntervalUnion, StaysExactInOrderPastThePiecesThatItKeeps) {
    IntervalUnion intervals;
    constexpr std::int64_t count = 5 * IntervalUnion::max_pieces;
    for (std::int64_t i = 0; i < count; ++i) intervals.add(10 * i, 10 * i + 3);
    EXPECT_EQ(intervals.length(), 3 * count);
}

}  // namespace
}  // namespace npupipe::actors
