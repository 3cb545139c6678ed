#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using testing::FieldsAre;
using testing::Optional;

using TorchFiles = Files;

TEST_F(TorchFiles, OfEachReleaseGiveTheSameOperator) {
    const std::string name = "aten::add";
    const std::string older = item(3, name) + item(4, "float") + item(5, "2,3");
    TorchFile file = open(range(100, 250, 9, item(2, name) + item(3, "float") + item(4, "2,3") + item(8, "a.py(1)")) +
                          range(100, 250, 9, older + item(6, "a tensor") + item(8, "a.py(1)")) +
                          range(100, 250, 9, older + item(6, "a.py(1)") + item(8, "extra"), 57));
    for (int i = 0; i < 3; ++i)
        EXPECT_THAT(file.next_range(), Optional(FieldsAre(100, 250, 9, name, "2,3", "a.py(1)")));
    EXPECT_FALSE(file.next_range());
}

TEST_F(TorchFiles, OfEachReleaseGiveTheSameMark) {
    for (const bool is_old : {false, true}) {
        TorchFile file = open(mark(100, enqueue_end, 7, 9, is_old));
        EXPECT_THAT(file.next_mark(), Optional(FieldsAre(100, wire::TorchMark::enqueue_end, 7, 9)));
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

}  // namespace
}  // namespace npupipe::actors::torch_bytes
