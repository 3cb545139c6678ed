// The spans of operators, of the task queue, of Python frames and of garbage collections.
#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using TorchSpans = Framework;

TEST_F(TorchSpans, HaveTheLevelOfTheirScopeAndTellAbsentShapesFromEmptyOnes) {
    constexpr std::uint8_t user_scope = 7;
    ranges = range(10, 20, 9, item(2, "aten::item") + item(4, "")) +
             range(5, 30, 9, item(2, "decode"), 58, user_scope) +
             range(1, 40, 9, item(2, "ProfilerStep#3"), 58, user_scope);
    link();
    EXPECT_THAT(brief("torch"), ElementsAre("aten::item 10-20"));
    EXPECT_THAT(brief("range"), ElementsAre("decode 5-30"));
    EXPECT_THAT(brief("step"), ElementsAre("ProfilerStep#3 1-40"));
    EXPECT_EQ(got.spans.at(0).shapes, "");
    EXPECT_EQ(got.spans.at(1).shapes, std::nullopt);
    ASSERT_EQ(got.user_ranges.size(), 1);
    EXPECT_EQ(core::view(got.user_ranges[0].name), "decode");
}

TEST_F(TorchSpans, AreNotMadeUnlessASinkWantsThem) {
    got.wants_spans = false;
    add_operator(10, 20, "aten::add");
    marks = enqueue(12, 14, 0, 9);
    files["torch.python_tracer_func"] = "never read";
    link();
    EXPECT_THAT(got.spans, IsEmpty());
    EXPECT_EQ(got.rows.size(), 1);
    EXPECT_THAT(reasons(), IsEmpty());
}

TEST_F(TorchSpans, OfTheQueueComeAmongTheOperatorsAndAnEnqueueHasItsDequeuesName) {
    add_operator(10, 20, "aten::add");
    add_operator(30, 40, "aten::mul");
    marks = mark(5, dequeue_end, 6, 5) + enqueue(12, 14, 7, 9) + enqueue(32, 34, 8, 9) +
            mark(50, dequeue_start, 7, 5, false, "Add") + mark(60, dequeue_end, 7, 5, false, "Add");
    link();
    std::vector<std::string> names;
    names.reserve(got.spans.size());
    for (const ReadFolder::KeptSpan& kept : got.spans) names.push_back(kept.name());
    EXPECT_THAT(names, ElementsAre("Enqueue@Add", "aten::add", "Enqueue", "aten::mul", "Dequeue@Add"));
    EXPECT_THAT(brief("queue"), ElementsAre("Enqueue@Add 12-14", "Enqueue 32-34", "Dequeue@Add 50-60"));
    EXPECT_EQ(got.spans.front().detail.id, 7);
    EXPECT_THAT(reasons(), ElementsAre("torch_mark_unpaired"));
}

TEST_F(TorchSpans, OfAnOperatorListItsQueuedLaunchesAndItsTasksNameIt) {
    add_operator(10, 20, "aclnnAdd");
    add_operator(5, 25, "aten::add");
    marks = enqueue(12, 14, 0, 9) + dequeue(50, 60, 0, 5);
    for (const auto& [id, start, thread] : {std::tuple{1U, 16, 9U}, {2, 52, 5}, {3, 56, 5}}) {
        got.calls.push_back(
            {{start, start + 2, id, got.words.intern("launch"), got.words.intern("node"), nullptr, thread}});
    }
    add_task(53, 40, 5);
    got.wants_rows = false;
    link();
    EXPECT_THAT(got.rows, IsEmpty());
    const std::vector<ReadFolder::KeptSpan> operators = got.spans_at("torch");
    EXPECT_THAT(operators.at(0).launches, ElementsAre(2, 3));
    EXPECT_THAT(operators.at(1).launches, IsEmpty());
    EXPECT_EQ(operators.at(1).detail.device_total_ns, 40);
    EXPECT_EQ(framework(0).op_id, operators.at(0).span.correlation_id);
    EXPECT_EQ(framework(0).op_start_ns, 10);
}

TEST_F(TorchSpans, OfPythonAreTheSameInEachReleasesFiles) {
    const std::vector<std::string> names{"a.py(1): main", "Linear######140", "<built-in function mm>",
                                         "Linear######70"};
    const std::vector<std::tuple<std::uint64_t, std::uint64_t, Tag>> events{
        {10, 0, python_call},   {20, 1, python_call},   {21, 2, c_call},
        {22, 0, c_return},      {23, 0, python_return}, {30, 3, python_call},
        {31, 0, python_return}, {40, 1, python_call},   {41, 0, python_return}};
    for (const std::string release : {"6.0.rc2", "6.0.rc3", "7.1.0"}) {
        SCOPED_TRACE(release);
        std::filesystem::remove_all(dir / "FRAMEWORK");
        for (auto& file : files) file.second.clear();
        got.spans.clear();
        for (std::size_t i = 0; i < events.size(); ++i) {
            // The newest writes the frame that was open at the start last.
            const auto& [time, key, tag] = events[release == "7.1.0" ? (i + 1) % events.size() : i];
            if (release != "6.0.rc2") {
                files["torch.python_tracer_func"] += frame_event(time, 9, key, tag);
                continue;
            }
            const std::string who = number(9) + number(8);
            files["torch.python_func_call"] += item(1, number(time) + who + number(tag, 1) + item(2, names[key]));
            if (key % 2 == 1)
                files["torch.python_module_call"] +=
                    item(1, number(i) + who + item(2, number(key)) + item(3, "Linear"));
        }
        for (std::size_t key = 0; key < names.size() && release != "6.0.rc2"; ++key) {
            const bool is_old = release == "6.0.rc3";
            files["torch.python_tracer_hash"] += item(is_old ? 1 : 4, number(key) + item(is_old ? 2 : 1, names[key]));
        }
        link();
        EXPECT_THAT(brief("python"),
                    ElementsAre("<built-in function mm> 21-22", "nn.Module: Linear_0 20-23",
                                "nn.Module: Linear_1 30-31", "nn.Module: Linear_0 40-41", "a.py(1): main 10-41"));
        EXPECT_EQ(got.spans.at(0).detail.parent_id, 1);
        EXPECT_EQ(got.spans.at(2).detail.id, 5);
        EXPECT_EQ(got.spans.at(2).detail.module, 1);
        EXPECT_THAT(reasons(), IsEmpty());
    }
}

TEST_F(TorchSpans, OfPythonHaveAStackForEachThreadAndCountWhatIsMissing) {
    files["torch.python_tracer_func"] = frame_event(5, 8, 0, python_return) + frame_event(10, 9, 1, python_call) +
                                        frame_event(11, 8, 2, c_call) + frame_event(12, 9, 0, python_return) +
                                        frame_event(13, 8, 0, c_return) + "cut";
    files["torch.python_tracer_hash"] = item(4, number(1) + item(1, "f"));
    link();
    EXPECT_THAT(brief("python"), ElementsAre("f 10-12", "2 11-13"));
    EXPECT_THAT(reasons(), testing::UnorderedElementsAre("record_cut", "name_missing", "torch_mark_unpaired"));
}

TEST_F(TorchSpans, OfPythonGoOutAFewBatchesAtATime) {
    constexpr std::size_t frames = 5 * TorchOutput::batch_records;
    for (std::uint64_t i = 0; i < frames; ++i)
        files["torch.python_tracer_func"] += frame_event(2 * i, 9, 1, c_call) + frame_event(2 * i + 1, 9, 0, c_return);
    link();
    EXPECT_EQ(got.spans.size(), frames);
    EXPECT_GE(got.pauses, 4);
}

TEST_F(TorchSpans, OfGarbageCollectionsSkipOneThatEndsBeforeItStarts) {
    files["torch.gc_record"] = number(8) + number(30) + number(20) + number(8) + number(40) + number(90);
    link();
    EXPECT_THAT(brief("gc"), ElementsAre("GC 40-90"));
    EXPECT_THAT(reasons(), ElementsAre("record_corrupt"));
}

}  // namespace
}  // namespace npupipe::actors::torch_bytes
