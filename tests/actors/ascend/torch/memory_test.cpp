// The records of torch_npu's allocators.
#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class TorchMemoryTest : public Framework {
protected:
    enum Action : std::uint8_t { allocate, release, make_reusable };
    struct Source {
        std::uint64_t thread = 9;
        std::uint8_t device_type = 20;
        std::uint8_t allocator = 0;
    };

    /// The total that is allocated is the time.
    void add(std::uint64_t time, Action action, std::uint64_t address, Source source) {
        memory += item(3, number(address) + number(time) + number(action == allocate ? 512 : -512) + number(time) +
                              number(4096) + number(1024) + number(77) + number(source.device_type, 1) + number(3, 1) +
                              number(0, 1) + number(action, 1) + number(source.allocator, 1) + number(source.thread) +
                              number(8));
    }
    void add(std::uint64_t time, Action action, std::uint64_t address) { add(time, action, address, {}); }

    /// The three times of each allocation, and the allocated total at its release.
    std::vector<std::array<std::int64_t, 4>> lives() const {
        std::vector<std::array<std::int64_t, 4>> all;
        all.reserve(got.allocations.size());
        for (const TorchAllocation& life : got.allocations)
            all.push_back({life.at.time_ns, life.released_ns, life.reusable_ns, life.at_release.allocated});
        return all;
    }

    std::string& memory = files["torch.memory_usage"];
};

TEST_F(TorchMemoryTest, IsReadInEachReleasesLayout) {
    got.capture.devices.push_back({.id = 3});
    const std::string active_and_stream = number(1024) + number(77);
    const std::string npu = number(20, 1) + number(3, 1);
    const std::vector<std::pair<std::uint16_t, std::string>> middles{
        {1, npu},                                                           // 5.0
        {1, active_and_stream + npu + number(release, 1)},                  // 6.0.rc1
        {1, active_and_stream + npu + number(release, 2)},                  // 6.0.rc2 and 6.0.rc3
        {3, active_and_stream + npu + number(release, 2)},                  // 6.0.0 and 7.0.0
        {3, active_and_stream + npu + number(1, 1) + number(release, 2)}};  // a workspace's, from 7.1.0 on
    std::uint64_t time = 0;
    for (const auto& [type, middle] : middles) {
        add(time += 10, allocate, 64);
        memory += item(type, number(64) + number(time + 5) + number(-512) + number(100) + number(4096) + middle +
                                 number(9) + number(8));
    }
    link();
    ASSERT_EQ(got.uses.size(), 2 * middles.size());
    for (std::size_t i = 0; i < middles.size(); ++i) {
        const std::int64_t end_ns = 15 + 10 * static_cast<std::int64_t>(i);
        EXPECT_THAT(got.uses[2 * i + 1], FieldsAre(FieldsAre(end_ns, 3, false, false),
                                                   FieldsAre(100, 4096, i == 0 ? -1 : 1024), i == 0 ? -1 : 77, i == 4));
        EXPECT_EQ(got.allocations.at(i).released_ns, end_ns);
    }
    EXPECT_THAT(reasons(), testing::IsEmpty());
}

TEST_F(TorchMemoryTest, AnAllocationTakesTheFirstOfEachEndAtItsAddress) {
    add(5, release, 64);  // of memory from before profiling
    add(10, allocate, 64);
    add(21, make_reusable, 64);
    add(20, allocate, 128);  // out of order
    add(22, release, 64);
    add(30, allocate, 64);
    add(31, make_reusable, 128);
    add(40, allocate, 64);
    add(41, release, 64);
    add(42, release, 64);
    add(43, make_reusable, 64);
    add(50, allocate, 256, {.allocator = 1});
    add(60, allocate, 512, {.device_type = 0});
    link();
    EXPECT_THAT(lives(), ElementsAre(ElementsAre(10, 22, 21, 22), ElementsAre(20, 0, 31, 31), ElementsAre(30, 0, 0, -1),
                                     ElementsAre(40, 41, 0, 41)));
    EXPECT_EQ(got.uses.size(), 12);
    EXPECT_EQ(got.uses.at(2).at.time_ns, 20);
    EXPECT_EQ(got.uses.at(2).at.device, 0) << "the capture's only device";
}

TEST_F(TorchMemoryTest, AllocationsKeepTheirOrderAndTheirEndsHoweverLongTheyLive) {
    constexpr std::uint64_t count = TorchMemory::held_allocations + 2;
    for (std::uint64_t i = 1; i <= count; ++i) add(i, allocate, 64 * i);
    for (std::uint64_t i = 1; i <= 4; ++i) add(count + i, release, 64 * i);
    link();
    const auto all = lives();
    ASSERT_EQ(all.size(), count);
    for (std::uint64_t i = 1; i <= 5; ++i) {
        EXPECT_EQ(all[i - 1][0], i);
        EXPECT_EQ(all[i - 1][1], i == 5 ? 0 : count + i);
    }
}

TEST_F(TorchMemoryTest, BelongsToTheOperatorAroundItOrToTheAtenOperatorThatQueuedIt) {
    add_operator(12, 14, "empty_tensor");
    add_operator(16, 22, "aclnnAdd");
    add_operator(10, 25, "aten::add");
    add_operator(52, 54, "malloc_workspace", 5);
    marks = enqueue(18, 20, 0, 9) + dequeue(50, 60, 0, 5);
    add(13, allocate, 64);
    add(17, allocate, 128);
    add(40, allocate, 192);
    add(53, allocate, 256, {.thread = 5});
    link();
    std::vector<std::string_view> names;
    names.reserve(got.allocations.size());
    for (const TorchAllocation& life : got.allocations) names.push_back(core::view(life.op_name));
    EXPECT_THAT(names, ElementsAre("aten::add", "aclnnAdd", "", "aten::add"));
}

}  // namespace
}  // namespace npupipe::actors::torch_bytes
