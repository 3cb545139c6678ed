#include <gmock/gmock.h>

#include "hosted.hpp"
#include "memory/holders.hpp"

namespace npupipe::actors {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::int64_t megabyte = 1 << 20;

class MemoryPeak : public testing::Test {
protected:
    std::vector<double> reals(const char* table, const char* id) {
        return run.column(table, id,
                          [](npupipe_cell cell) { return cell.type == NPUPIPE_CELL_REAL ? cell.value.real : -1; });
    }
    static TorchMemoryUse use(std::int64_t ns, std::int64_t allocated, std::int64_t reserved) {
        return {{ns, 0}, {allocated * megabyte, reserved * megabyte}};
    }
    TorchAllocation life(const char* name, std::int64_t size, std::int64_t from_ns, std::int64_t until_ns) {
        return {{from_ns, 0}, run.names.intern(name), size * megabyte, until_ns};
    }

    Hosted run{chosen_analyses([](std::string_view name) { return name == "memory_peaks" || name == "findings"; })};
};

TEST_F(MemoryPeak, ListsWhatWasAliveThenAndWhatWasThereBefore) {
    run.add_all(std::vector{use(10, 108, 200), use(20, 100, 200), use(30, 130, 200), use(40, 150, 200),
                            use(50, 155, 200), use(60, 125, 300), use(70, 126, 300)});
    run.add_all(std::vector{life("gone", 8, 10, 20), life("mm", 30, 30, 60), life("mm", 20, 40, 0),
                            life("add", 5, 50, 0), life("later", 1, 70, 0)});
    EXPECT_THAT(reals("memory_peaks", "allocated_mb"), ElementsAre(155));
    EXPECT_THAT(reals("memory_peaks", "reserved_mb"), ElementsAre(300));
    EXPECT_THAT(reals("memory_peaks", "unused_mb"), ElementsAre(45));
    EXPECT_THAT(run.integers("memory_peaks", "at_ns"), ElementsAre(50));
    EXPECT_THAT(run.texts("memory_holders", "name"), ElementsAre(MemoryHolders::earlier, "mm", "add"));
    EXPECT_THAT(reals("memory_holders", "size_mb"), ElementsAre(100, 50, 5));
    EXPECT_THAT(run.texts("findings", "finding"), Contains(HasSubstr("peaks at 155 MB, with 200 MB reserved")));
}

TEST_F(MemoryPeak, GoesToTheInnermostModuleThatWasRunning) {
    const core::Name python = run.names.intern("python");
    run.add(FrameworkSpan{{25, 35, 1, run.names.intern("nn.Module: Linear_0"), python}});
    run.add(FrameworkSpan{{20, 45, 2, run.names.intern("nn.Module: Block_0"), python}});
    run.add_all(std::vector{use(30, 30, 100), use(40, 50, 100), use(50, 55, 100)});
    run.add_all(std::vector{life("mm", 30, 30, 0), life("mm", 20, 40, 0), life("mm", 5, 50, 0)});
    EXPECT_THAT(run.texts("memory_holders", "name"),
                ElementsAre("mm", testing::EndsWith("Linear_0"), "Block_0", "(outside any module)"));
    EXPECT_THAT(reals("memory_holders", "size_mb"), ElementsAre(55, 30, 20, 5));
}

TEST_F(MemoryPeak, OfTwoAllocatorsIsThatOfTheirSum) {
    const core::Name graph = run.names.intern("graph");
    run.add_all(std::vector{Allocation{{15, 0}, graph, 1, 40 * megabyte, 40 * megabyte, 40 * megabyte},
                            Allocation{{25, 0}, graph, 1, -40 * megabyte, 0, 40 * megabyte}});
    run.add_all(std::vector{use(10, 100, 200), use(30, 120, 200)});
    EXPECT_THAT(run.texts("memory_peaks", "component"), ElementsAre("PTA+GE", "PTA", "GE"));
    EXPECT_THAT(reals("memory_peaks", "allocated_mb"), ElementsAre(140, 120, 40));
    EXPECT_THAT(reals("memory_holders", "size_mb"), ElementsAre(100, 40));
}

TEST_F(MemoryPeak, IsOfThePartThatAFilterKept) {
    std::vector uses{use(10, 500, 500), use(20, 100, 500)};
    uses[0].at.is_hidden = uses[0].at.is_outside = true;
    run.add_all(uses);
    EXPECT_THAT(reals("memory_peaks", "allocated_mb"), ElementsAre(100));
}

TEST_F(MemoryPeak, HasARowForEachOfManySteps) {
    constexpr std::int64_t steps = 5000;
    std::vector<std::int64_t> numbers;
    for (std::int64_t step = 0; step < steps; ++step) {
        const std::int64_t us = 100 * (step + 1);
        const auto index = static_cast<std::uint64_t>(step);
        run.add_all(std::vector{DeviceMark{{1000 * us, 0}, index, 1, 0, Mark::step_start},
                                DeviceMark{{1000 * (us + 90), 0}, index, 1, 0, Mark::step_end}});
        run.add(run.kernel("mm", us + 10, us + 80));
        run.add(use(1000 * (us + 50), step + 1, steps));
        numbers.push_back(step);
    }
    EXPECT_EQ(run.integers("memory_steps", "step"), numbers);
    EXPECT_EQ(reals("memory_steps", "peak_mb").back(), steps);
    EXPECT_THAT(reals("memory_peaks", "allocated_mb"), ElementsAre(steps));
}

TEST_F(MemoryPeak, OfTheFullestDeviceIsTheFinding) {
    std::vector uses{use(10, 100, 500), use(20, 300, 500)};
    uses[1].at.device = 1;
    run.add_all(uses);
    EXPECT_THAT(run.texts("findings", "finding"), Contains(HasSubstr("peaks at 300 MB")));
}

TEST_F(MemoryPeak, OfSamplesHasNoAllocatedMemory) {
    run.add(DeviceMemory{{10, 0}, false, megabyte, 2 * megabyte});
    EXPECT_THAT(reals("memory_peaks", "allocated_mb"), ElementsAre(-1));
    EXPECT_THAT(reals("memory_peaks", "reserved_mb"), ElementsAre(3));
}

TEST_F(MemoryPeak, SurvivesInAShortTimeline) {
    std::vector<TorchMemoryUse> uses;
    for (std::int64_t ns = 1; ns <= 60'000; ++ns) uses.push_back(use(ns, ns == 1234 ? 999 : ns % 7, 1000));
    run.add_all(uses);
    const std::vector<double> timeline = reals("memory_timeline", "allocated_mb");
    EXPECT_EQ(timeline.size(), 500);
    EXPECT_THAT(timeline, Contains(999).Times(1));
    EXPECT_THAT(run.integers("memory_timeline", "at_ns"), Contains(1234));
}

TEST(MemoryGrowth, IsTheMedianChangeOfEachStepsLeastUse) {
    core::Names names;
    core::BatchPool pool;
    const core::BatchRef batch = pool.make<TorchMemoryUse>();
    std::vector<MemoryStep> steps;
    // The first step allocates 1000 bytes for good, and each later one leaks 3.
    for (const std::int64_t least : {0, 1000, 1003, 1006, 1009}) {
        const std::int64_t start_ns = 100 * std::ssize(steps);
        steps.push_back({static_cast<std::uint32_t>(steps.size()), start_ns, start_ns + 100, true});
        batch->append(TorchMemoryUse{{start_ns + 10, 0}, {least, 2000}});
        batch->append(TorchMemoryUse{{start_ns + 50, 0}, {least + 500, 2000}});
    }
    MemoryHistory history{names};
    history.add(*batch);
    const ComponentMemory memory = history.components([&](std::uint32_t /*device*/) { return steps; }).at(0);
    EXPECT_EQ(memory.growth(), 3);
    EXPECT_EQ(memory.step_of_peak, 4);
    EXPECT_EQ(memory.steps.at(0).growth, std::nullopt);
    EXPECT_EQ(memory.steps.at(1).growth, 1000);
}

}  // namespace
}  // namespace npupipe::actors
