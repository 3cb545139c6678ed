// The containers and algorithms of core/support, each against its plain counterpart in the standard library.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "support/long_queue.hpp"
#include "support/nearly_sorted.hpp"

namespace npupipe::test {
namespace {

TEST(LongQueue, HoldsWhatADequeHoldsAndNeverMovesARecord) {
    std::mt19937 random{1};
    LongQueue<int> queue;
    std::deque<std::pair<int, const int*>> plain;
    for (int i = 0; i < 40'000; ++i) {
        const unsigned growth = i / 4000 % 2 == 0 ? 3 : 1;  // of four
        if (plain.empty() || random() % 4 < growth) {
            plain.emplace_back(i, &queue.push_back(i));
        } else {
            queue.pop_front();
            plain.pop_front();
        }
        ASSERT_EQ(queue.size(), plain.size());
        if (plain.empty()) continue;
        const std::size_t index = random() % plain.size();
        ASSERT_EQ(std::make_pair(queue[index], &std::as_const(queue)[index]), plain[index]);
    }
}

TEST(NearlySorted, SortsAsAStableSortDoesHoweverFarRecordsStray) {
    std::mt19937 random{1};
    const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
    for (const unsigned stray : {1, 3, 30, 100'000}) {
        for (const unsigned count : {0, 1, 2, 1000}) {
            std::vector<std::pair<unsigned, unsigned>> records;
            records.reserve(count);
            for (unsigned i = 0; i < count; ++i) records.emplace_back(i / 4 + random() % stray, i);
            auto expected = records;
            std::stable_sort(expected.begin(), expected.end(), by_key);
            sort_nearly_sorted(records.begin(), records.end(), by_key);
            EXPECT_EQ(records, expected) << stray << ' ' << count;
        }
    }
}

TEST(NearlySorted, GivesUpInsertingInRecordsThatAreInReverse) {
    std::vector<int> records(10'000);
    std::iota(records.rbegin(), records.rend(), 0);
    int comparisons = 0;
    sort_nearly_sorted(records.begin(), records.end(), [&](int a, int b) {
        ++comparisons;
        return a < b;
    });
    EXPECT_TRUE(std::is_sorted(records.begin(), records.end()));
    EXPECT_LT(comparisons, 300'000);  // inserting them all takes 50 million
}

TEST(NearlySorted, FindsEachPartitionPointFromEachHint) {
    for (std::size_t size = 0; size < 20; ++size) {
        for (std::size_t point = 0; point <= size; ++point) {
            const auto is_before = [&](std::size_t index) {
                EXPECT_LT(index, size);
                return index < point;
            };
            for (std::size_t hint = 0; hint < size + 3; ++hint)
                EXPECT_EQ(partition_point_near(size, hint, is_before), point) << size << ' ' << hint;
        }
    }
}

}  // namespace
}  // namespace npupipe::test
