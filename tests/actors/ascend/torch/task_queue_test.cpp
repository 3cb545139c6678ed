#include "torch/task_queue.hpp"

#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using TaskQueueTest = Files;
using Is = TaskQueue::Origin::Is;

auto comes_from(std::int64_t time_ns, std::uint32_t thread) {
    return testing::FieldsAre(Is::known, testing::FieldsAre(time_ns, thread));
}

TEST_F(TaskQueueTest, LeadsFromALaunchBackToTheThreadThatQueuedIt) {
    TaskQueue queue{
        open(enqueue(10, 12, 0, 9) + enqueue(20, 22, 1, 9) + dequeue(30, 40, 0, 5) + dequeue(50, 60, 1, 5))};
    EXPECT_THAT(queue.origin_of({55, 5}), comes_from(20, 9));
    EXPECT_THAT(queue.origin_of({35, 5}), comes_from(10, 9));
    // Neither of these passed through the queue.
    EXPECT_THAT(queue.origin_of({45, 5}), comes_from(45, 5));
    EXPECT_THAT(queue.origin_of({35, 9}), comes_from(35, 9));
}

TEST_F(TaskQueueTest, PairsTheMarksOfAnEnqueueByThread) {
    TaskQueue queue{open(mark(10, enqueue_start, 0, 8) + enqueue(11, 12, 1, 9) + mark(13, enqueue_end, 2, 8) +
                         dequeue(30, 40, 1, 5) + dequeue(50, 60, 2, 5))};
    EXPECT_THAT(queue.origin_of({35, 5}), comes_from(11, 9));
    EXPECT_THAT(queue.origin_of({55, 5}), comes_from(10, 8));
}

TEST_F(TaskQueueTest, FindsAnEndMarkThatComesLongAfterItsDequeue) {
    constexpr std::uint64_t late = 50'000'000;
    TaskQueue queue{open(mark(10, enqueue_start, 0, 9) + dequeue(30, 40, 1, 5) + enqueue(late - 9, late - 8, 2, 8) +
                         mark(late, enqueue_end, 1, 9))};
    EXPECT_THAT(queue.origin_of({35, 5}), comes_from(10, 9));
}

TEST_F(TaskQueueTest, DoesNotGuessTheOriginOfALaunchThatWasQueuedBeforeProfiling) {
    TaskQueue queue{open(enqueue(10, 12, 8, 9) + dequeue(30, 40, 7, 5) + dequeue(50, 60, 8, 5))};
    EXPECT_EQ(queue.origin_of({35, 5}).is, Is::unrecorded);
    EXPECT_THAT(queue.origin_of({55, 5}), comes_from(10, 9));
}

TEST_F(TaskQueueTest, KeepsTheDequeuesOfManyThreadsApart) {
    constexpr std::uint32_t threads = 500;
    std::string marks;
    for (std::uint32_t i = 0; i < threads; ++i) marks += enqueue(10 + 2 * i, 11 + 2 * i, i, 1000 + i);
    for (std::uint32_t i = 0; i < threads; ++i) marks += mark(2000 + i, dequeue_start, i, i);
    for (std::uint32_t i = 0; i < threads; ++i) marks += mark(4000 + i, dequeue_end, i, i);
    TaskQueue queue{open(marks)};
    for (std::uint32_t i = 0; i < threads; ++i)
        ASSERT_THAT(queue.origin_of({3000, i}), comes_from(10 + 2 * i, 1000 + i));
}

}  // namespace
}  // namespace npupipe::actors::torch_bytes
