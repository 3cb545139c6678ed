// What the vendor's libraries do to their records, and a plain simulated run does not show.
#include <cstring>

#include "training_run.hpp"

namespace npupipe::test {
namespace {

std::pair<std::shared_ptr<Kept>, Report> saved_and_read(Settings settings, const TempDir& dir) {
    settings.emplace_back("save", dir.path());
    run(simulating(settings));
    return keep_all(reading(dir.path()));
}

TEST(TorchQueue, GivesEachKernelItsStepAndOperatorHoweverFarPythonIsAhead) {
    constexpr std::size_t kernels_of_step = 2UL * 16;
    for (const char* lead : {"2us", "1ms"}) {
        const TempDir dir;
        const auto [kept, report] =
            saved_and_read({{"tasks", 500}, {"layers", 2}, {"extras", "torch"}, {"torch.lead", lead}}, dir);
        EXPECT_THAT(report.warnings, testing::IsEmpty());
        const auto kernels = kept->with(NPUPIPE_TASK_OPERATOR);
        ASSERT_GT(kernels.size(), 5 * kernels_of_step);
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            ASSERT_EQ(kernels[i].step, 1 + i / kernels_of_step);
            ASSERT_THAT(kernels[i].name, testing::StartsWith(kernels[i].torch_op + "_"));
        }
    }
}

TEST(TorchQueue, LeavesTheTasksOfXpusAloneAndTheStepsOfGraphsAsTheyAre) {
    const TempDir dir;
    const auto [kept, report] = saved_and_read({{"tasks", 3000},
                                                {"layers", 2},
                                                {"extras", "torch"},
                                                {"xpu", true},
                                                {"graphs.kinds", "engine"},
                                                {"graphs.replays", 2}},
                                               dir);
    EXPECT_THAT(report.warnings, testing::IsEmpty());
    const auto of_xpus = kept->with(NPUPIPE_TASK_XPU);
    ASSERT_THAT(of_xpus, testing::Not(testing::IsEmpty()));
    for (const Kept::Entry& entry : of_xpus) ASSERT_EQ(entry.task.framework, nullptr);

    // A replay is in the step that its device is working on, so it is never ahead of all the other kernels.
    std::uint32_t latest_step = 1;
    int replayed = 0;
    for (const Kept::Entry& kernel : kept->with(NPUPIPE_TASK_OPERATOR)) {
        if (!kernel.step) continue;
        if (kernel.task.replay == 0) latest_step = std::max(latest_step, *kernel.step);
        replayed += kernel.task.replay != 0 ? 1 : 0;
        ASSERT_LE(*kernel.step, latest_step + 1);
    }
    EXPECT_GT(replayed, 0);
}

TEST(TorchQueue, LosesNoOperatorWith128LaunchingThreads) {
    const TempDir dir;
    const auto [kept, report] =
        saved_and_read({{"tasks", 6000}, {"devices", 16}, {"threads", 8}, {"extras", "torch"}}, dir);
    EXPECT_THAT(report.warnings, testing::IsEmpty());
    for (const Kept::Entry& kernel : kept->with(NPUPIPE_TASK_OPERATOR))
        ASSERT_THAT(kernel.name, testing::StartsWith(kernel.torch_op + "_"));
}

TEST(TorchOperatorRows, AreChosenByAFilterAndKeepTheirFigures) {
    const TempDir dir;
    const std::vector<Line> all =
        saved_and_read({{"tasks", 600}, {"devices", 2}, {"layers", 2}, {"extras", "torch"}}, dir)
            .first->tables.at("operator_details");
    const auto norms_under = [&](const Settings& conditions) {
        const auto kept =
            keep_all(reading(dir.path()).add_transform("some", "filter", {"ops"}, conditions), "some").first;
        std::int64_t kernels_ns = 0;
        for (const Kept::Entry& kernel : kept->with(NPUPIPE_TASK_OPERATOR))
            kernels_ns += kernel.torch_op == "aclnnRmsNorm" ? kernel.task.end_ns - kernel.task.start_ns : 0;
        std::int64_t rows_ns = 0;
        for (const Line& row : kept->tables.at("operator_details")) {
            EXPECT_NE(std::find(all.begin(), all.end(), row), all.end());
            rows_ns += row.at("Name").text == "aten::RmsNorm" ? row.at("Device Total Duration(us)").integer : 0;
        }
        EXPECT_GT(kernels_ns, 0);
        EXPECT_EQ(rows_ns, kernels_ns);
    };
    norms_under({{"steps", "2-3"}});
    norms_under({{"devices", "1"}});
}

TEST(Hccl, GivesTheSameCollectivesAtLevel0) {
    const auto runs_at = [](int level) {
        const TempDir dir;
        const auto kept = saved_and_read({{"tasks", 500}, {"level", level}, {"extras", "communication"}}, dir).first;
        std::vector<std::pair<std::int64_t, std::int64_t>> runs;
        for (const Kept::Entry& entry : kept->with(NPUPIPE_TASK_COLLECTIVE))
            runs.emplace_back(entry.task.start_ns, entry.task.end_ns);
        return runs;
    };
    EXPECT_THAT(runs_at(0), testing::AllOf(testing::SizeIs(testing::Gt(6)), runs_at(1)));
}

/// A model that was loaded before profiling began is reported from several caches, one after another.
TEST(CachedRecords, OfAModelMayComeInAnyOrder) {
    const TempDir dir;
    const Settings model{
        {"tasks", 1600}, {"layers", 1}, {"graphs.kinds", "engine"}, {"graphs.kernels", 1500}, {"graphs.replays", 1}};
    saved_and_read(model, dir);
    const std::filesystem::path host = find_captures(dir.path()).at(0) / "host";
    // Profiling begins 20 ms later, when the model has been loaded. The clocks stay as they were.
    for (const std::filesystem::path& file : {host / "start_info", host.parent_path() / "device_0/start_info.0"}) {
        std::string text = read_file(file);
        for (const auto& [from, to] : {std::pair{"1767225600000000\"", "1767225600020000\""},
                                       std::pair{"86400000000000\"", "86400020000000\""}}) {
            text.replace(text.find(from), std::strlen(from), to);
        }
        write_file(file, text);
    }
    const auto operators = [&] {
        const auto [kept, report] = keep_all(reading(dir.path()));
        EXPECT_EQ(report.lost, Reasons{});
        std::vector<std::string> found;
        for (const Kept::Entry& entry : kept->with(NPUPIPE_TASK_DETAILED)) found.push_back(entry.name);
        return found;
    };
    const std::vector<std::string> in_order = operators();
    ASSERT_GT(in_order.size(), 500);

    for (const auto& [kind, size] :
         {std::pair{"compact.node_basic_info", 64}, std::pair{"additional.tensor_info", 256}}) {
        const std::filesystem::path file = host / fmt::format("data/unaging.{}.slice_0", kind);
        std::string bytes = read_file(file);
        std::rotate(bytes.begin(), bytes.begin() + std::ssize(bytes) / size / 2 * size, bytes.end());
        write_file(file, bytes);
    }
    EXPECT_EQ(operators(), in_order);
}

}  // namespace
}  // namespace npupipe::test
