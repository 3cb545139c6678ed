#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using testing::FieldsAre;
using testing::Optional;

using TorchFiles = Files;

TEST_F(TorchFiles, OfEachReleaseGiveTheSameOperator) {
    const std::string name = "aten::add";
    const std::string older = item(3, name) + item(4, "float") + item(5, "2,3");
    const std::string last = item(8, "a.py(1)") + item(9, "Net") + item(10, "extra");
    TorchFile file = open(range(100, 250, 9, item(2, name) + item(3, "float") + item(4, "2,3") + last) +
                          range(100, 250, 9, older + item(6, "a tensor") + last) +
                          range(100, 250, 9, older + item(6, "a.py(1)") + item(7, "Net") + item(8, "extra"), 57));
    const auto texts = testing::ElementsAre("2,3", "a.py(1)", "float", "Net", "extra");
    for (int i = 0; i < 3; ++i)
        EXPECT_THAT(file.next_range(),
                    testing::Pointee(FieldsAre(100, 250, 9, 8, 0, 0, false, name, texts, testing::_)));
    EXPECT_FALSE(file.next_range());
}

TEST_F(TorchFiles, OfEachReleaseGiveTheSameMark) {
    for (const bool is_old : {false, true}) {
        TorchFile file = open(mark(100, enqueue_end, 7, 9, is_old));
        EXPECT_THAT(file.next_mark(), Optional(FieldsAre(100, wire::TorchMark::enqueue_end, 7, 9, 8, "aclnnAdd")));
        EXPECT_FALSE(file.next_mark());
    }
    EXPECT_THAT(reasons(), testing::IsEmpty());
}

TEST_F(TorchFiles, GoOnAfterARecordOfGarbageButNotAfterAWrongSize) {
    const std::string good = range(100, 250, 9, item(2, "aten::add"));
    TorchFile file = open(range(100, 250, 9, "garbage") + good + number(1, 2) + number(1 << 30, 4) + good);
    EXPECT_TRUE(file.next_range());
    EXPECT_FALSE(file.next_range());
    EXPECT_THAT(reasons(), testing::ElementsAre("record_corrupt", "file_damaged"));
}

TEST_F(TorchFiles, AreNotReadPastACopyOfThemselves) {
    std::string once;
    for (std::uint64_t time = 100; time < 120; ++time) once += range(time, time + 1, 9, item(2, "aten::add"));
    TorchFile file = open(once + once);
    int count = 0;
    while (file.next_range()) ++count;
    EXPECT_EQ(count, 20);
    EXPECT_THAT(reasons(), testing::ElementsAre("file_damaged"));
}

TEST_F(TorchFiles, AreDamagedIfEmpty) {
    EXPECT_FALSE(open("").next_mark());
    EXPECT_THAT(reasons(), testing::ElementsAre("file_damaged"));
}

}  // namespace
}  // namespace npupipe::actors::torch_bytes
