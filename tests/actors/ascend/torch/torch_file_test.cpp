// torch_npu's files, spelt out byte by byte in the layouts of its releases.
#include "torch/torch_file.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "torch/task_queue.hpp"

namespace npupipe::actors {
namespace {

using testing::FieldsAre;
using testing::Optional;

std::string number(std::uint64_t value, std::size_t bytes = 8) {
    std::string text;
    for (; text.size() < bytes; value >>= 8U) text += static_cast<char>(value & 0xFFU);
    return text;
}

std::string item(std::uint16_t type, const std::string& body) {
    return number(type, 2) + number(body.size(), 4) + body;
}

/// From 100 to 250 on thread 9.
std::string range(std::size_t fixed_bytes, const std::string& fields) {
    std::string fixed = number(100) + number(250) + number(0) + number(8) + number(9);
    fixed.resize(fixed_bytes);
    return item(1, fixed + fields);
}

std::string mark(std::uint64_t time, std::uint64_t category, std::uint64_t id, std::uint64_t thread) {
    return item(2, number(time) + number(category) + number(id) + number(thread) + number(8) + item(1, "aclnnAdd"));
}

class TorchFiles : public testing::Test {
protected:
    TorchFile open(const std::string& bytes) { return {test::write_file(dir / "file", bytes), TickClock{}, account}; }

    test::TempDir dir;
    core::Account account;
};

TEST_F(TorchFiles, OfEachReleaseGiveTheSameOperator) {
    const std::string name = "aten::add";
    TorchFile file = open(range(58, item(2, name) + item(3, "float") + item(4, "2,3") + item(8, "a.py(1)")) +
                          range(58, item(3, name) + item(4, "float") + item(5, "2,3") + item(8, "a.py(1)")) +
                          range(57, item(3, name) + item(4, "float") + item(5, "2,3") + item(6, "a.py(1)")));
    for (int i = 0; i < 3; ++i)
        EXPECT_THAT(file.next_range(), Optional(FieldsAre(100, 250, 9, name, "2,3", "a.py(1)")));
    EXPECT_FALSE(file.next_range());
}

TEST_F(TorchFiles, GoOnAfterARecordOfGarbageButNotAfterAWrongSize) {
    const std::string good = range(58, item(2, "aten::add"));
    TorchFile file = open(range(58, "garbage") + good + number(1, 2) + number(1 << 30, 4) + good);
    EXPECT_TRUE(file.next_range());
    EXPECT_FALSE(file.next_range());
    std::vector<std::string_view> reasons;
    for (const core::Account::Entry& entry : account.settle()) reasons.push_back(entry.reason->name);
    EXPECT_THAT(reasons, testing::ElementsAre("record_corrupt", "file_damaged"));
}

TEST_F(TorchFiles, LeadFromALaunchBackToTheThreadThatQueuedIt) {
    TaskQueue queue{open(mark(10, 0, 1, 9) + mark(12, 1, 1, 9) + mark(20, 0, 2, 9) + mark(22, 1, 2, 9) +
                         mark(30, 2, 1, 5) + mark(40, 3, 1, 5) + mark(50, 2, 2, 5) + mark(60, 3, 2, 5))};
    EXPECT_THAT(queue.origin_of({55, 5}), Optional(FieldsAre(20, 9)));
    EXPECT_THAT(queue.origin_of({35, 5}), Optional(FieldsAre(10, 9)));
    // Neither of these passed through the queue.
    EXPECT_THAT(queue.origin_of({45, 5}), Optional(FieldsAre(45, 5)));
    EXPECT_THAT(queue.origin_of({35, 9}), Optional(FieldsAre(35, 9)));
}

}  // namespace
}  // namespace npupipe::actors
