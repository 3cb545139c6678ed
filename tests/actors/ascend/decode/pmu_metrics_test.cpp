// PMU columns against what the vendor's native exporter prints for the same counters.
#include <gmock/gmock.h>

#include "decode/pmu_metrics.hpp"

namespace npupipe::actors {
namespace {

using wire::Family;

const PmuSide cube_pipes{"PipeUtilizationExct", {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}};
const PmuSide vector_pipes{"PipeUtilization", {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}};

constexpr npupipe_pmu mixed_kernel{
    .cube = {26892553, {1384928, 0, 4516173, 1994586, 10668650, 8094281, 500803, 5169}, 0, 1, 1},
    .vector = {53741103, {1120, 0, 13933802, 0, 18641296, 17258482, 2464491, 4706}, 0, 40, 0},
    .frequency_mhz = 1800,
};
constexpr npupipe_task mixed_task{.end_ns = 784'800, .pmu = &mixed_kernel, .block_count = 20, .mix_block_count = 40};
const DeviceInfo device_910b{.rated_mhz = 1800, .cube_cores = 20, .vector_cores = 40};

std::vector<double> columns(Family family, const PmuSetup& setup, const npupipe_task& task, const DeviceInfo& device) {
    const PmuMetrics metrics{family, setup};
    std::vector<double> values(metrics.headers().size());
    metrics.compute(task, device, values);
    return values;
}

/// The vendor prints three decimals.
auto print_as(const std::vector<double>& expected) {
    return testing::Pointwise(testing::DoubleNear(0.00051), expected);
}

TEST(PmuMetrics, OfAMixedKernelCoverBothKindsOfCore) {
    EXPECT_THAT(
        columns(Family::ascend_910b, {cube_pipes, vector_pipes}, mixed_task, device_910b),
        print_as({747.015, 26892553, 38.47, 0.051, 125.449, 0.168, 55.405,  0.074, 296.351, 0.397, 224.841, 0.301, 0.01,
                  746.404, 53741103, 0.016, 0.0,   193.525, 0.259, 258.907, 0.347, 239.701, 0.321, 0.002,   95.185}));
}

TEST(PmuMetrics, WithoutBlockCountsKeepOnlyTheMainCoresRatios) {
    npupipe_task task = mixed_task;
    task.block_count = task.mix_block_count = 0;
    EXPECT_THAT(columns(Family::ascend_910b, {cube_pipes, vector_pipes}, task, device_910b),
                print_as({0, 26892553, 0, 0.051, 0, 0.168, 0, 0.074, 0, 0.397, 0, 0.301, 0.01,
                          0, 0,        0, 0,     0, 0,     0, 0,     0, 0,     0, 95.185}));
}

TEST(PmuMetrics, FollowTheGroupsFormulas) {
    const PmuSide memory{"Memory", {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}};
    EXPECT_THAT(columns(Family::ascend_910b, {memory, memory}, mixed_task, device_910b),
                print_as({747.015, 26892553, 144.139, 15.915, 0.25, 0.003, 170.251, 129.169,  //
                          746.404, 53741103, 0.004, 0.0, 0.615, 0.001, 148.861, 137.819}));
    const PmuSide arithmetic{"ArithmeticUtilization", {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}};
    EXPECT_THAT(columns(Family::ascend_910b, {arithmetic, arithmetic}, mixed_task, device_910b),
                print_as({747.015, 26892553, 0.051, 0.0, 11345330176.0,  //
                          746.404, 53741103, 0.259, 0.347, 0.321, 0.046, 3268212832.0}));
}

TEST(PmuMetrics, OfTheGroupsThatAreChosenByNameMatchTheVendorsToo) {
    // Without the time and the cycles of each side.
    const auto of = [](std::string_view group, std::ptrdiff_t cube_columns) {
        auto values =
            columns(Family::ascend_910b, wire::choose_pmu(Family::ascend_910b, group), mixed_task, device_910b);
        values.erase(values.begin(), values.begin() + 2);
        values.erase(values.begin() + cube_columns, values.begin() + cube_columns + 2);
        return values;
    };
    EXPECT_THAT(of("MemoryL0", 6), print_as({44.202, 0.0, 144.139, 31.83, 516.677, 0.33, 148.861, 19.68}));
    EXPECT_THAT(of("MemoryUB", 2), print_as({4.504, 1.989, 2.46, 0.005, 6.954, 0.0}));
    EXPECT_THAT(of("ResourceConflictRatio", 0), print_as({0.0, 0.0, 0.259}));
    EXPECT_THAT(of("MemoryAccess", 7),
                print_as({63246.5, 1011785.125, -152414.5, 249323.25, 1084258.0, 564521.625, 0.0,  //
                          308649.625, 2157310.25, 280.0, 0.0, 2330162.0, 1741725.25, 0.0}));
}

TEST(PmuMetrics, Of310BHaveOneSideAndAMemoryBound) {
    const PmuSide pipes{"PipelineExecuteUtilization", {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303}};
    const npupipe_pmu pmu{.cube = {9556, {837, 0, 0, 3249, 4, 4132, 1064, 1}, 0, 1, 1}, .frequency_mhz = 1250};
    EXPECT_THAT(
        columns(Family::ascend_310b, {pipes, {}}, {.end_ns = 11'167, .pmu = &pmu, .block_count = 1},
                {.rated_mhz = 1250, .cube_cores = 1}),
        print_as({7.64, 9556, 0.669, 0.088, 0, 0, 2.598, 0.34, 0.003, 0, 3.304, 0.432, 0.851, 0.111, 0.001, 0, 4.909}));
}

TEST(PmuMetrics, Of950RoundHalvesAsTheVendorDoes) {
    const auto time_us = [](std::int64_t ns) {
        const npupipe_pmu pmu{.cube = {.cycles = 1, .elapsed_ns = ns, .records = 1, .is_main = 1}};
        return columns(Family::ascend_950, {vector_pipes, vector_pipes}, {.pmu = &pmu}, device_910b).front();
    };
    // Python's round(ns / 1e9 * 1e6, 2).
    EXPECT_EQ(time_us(6345), 6.35);
    EXPECT_EQ(time_us(6335), 6.33);
    EXPECT_EQ(time_us(6125), 6.12);
}

TEST(PmuMetrics, OfAnUnknownGroupAreTimeAndCyclesAndItIsNamed) {
    const PmuMetrics metrics{Family::ascend_910b, {{"Future", {1}}, vector_pipes}};
    EXPECT_THAT(metrics.unknown_groups(), testing::ElementsAre("Future"));
    EXPECT_EQ(metrics.headers().at(2).name, "aiv_time(us)");
}

TEST(PmuMetrics, AreImpossibleWithMoreCyclesThanTheCoresHad) {
    npupipe_task task = mixed_task;
    EXPECT_FALSE(PmuMetrics::is_impossible(task, device_910b));
    task.end_ns /= 10;
    EXPECT_TRUE(PmuMetrics::is_impossible(task, device_910b));
}

}  // namespace
}  // namespace npupipe::actors
