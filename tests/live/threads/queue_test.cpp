// The collector's queue, between many writers and one reader.
#include "collector/queue.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace npupipe::collector {
namespace {

using Small = Queue<128 << 10>;

std::string entry(std::uint32_t number) { return std::to_string(number) + std::string(number % 300, 'x'); }

TEST(CollectorQueue, GivesEachThreadsEntriesWholeAndInOrder) {
    constexpr std::uint32_t each = 20'000;
    const auto queue = std::make_unique<Small>();
    std::vector<std::jthread> writers;
    for (std::uint32_t tag = 1; tag <= 3; ++tag) {
        writers.emplace_back([&, tag] {
            for (std::uint32_t number = 0; number < each; ++number) {
                const std::string text = entry(number);
                while (!queue->push(tag, text.data(), text.size())) std::this_thread::yield();
            }
        });
    }
    std::array<std::uint32_t, 4> next{};
    for (std::uint32_t taken = 0; taken < 3 * each; std::this_thread::yield()) {
        queue->read([&](std::uint32_t tag, std::string_view text) {
            EXPECT_EQ(text, entry(next.at(tag)++));
            ++taken;
        });
        queue->free();
    }
}

TEST(CollectorQueue, RefusesWhatHasNoRoomUntilThatIsFreed) {
    const auto queue = std::make_unique<Small>();
    const std::string text(1016, 'x');
    int pushed = 0;
    while (queue->push(1, text.data(), text.size())) ++pushed;
    EXPECT_EQ(pushed, 128);
    EXPECT_TRUE(queue->read([&](std::uint32_t, std::string_view) { --pushed; }));
    EXPECT_EQ(pushed, 0);
    EXPECT_FALSE(queue->push(1, text.data(), text.size()));
    queue->free();
    EXPECT_TRUE(queue->push(1, text.data(), text.size()));
}

}  // namespace
}  // namespace npupipe::collector
