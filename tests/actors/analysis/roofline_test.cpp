// The shapes are those of real profiles. Each expected count is worked out from what the operator computes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hosted.hpp"
#include "roofline/work_sums.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Reads tensors such as "FLOAT16 ND 4,8; INT8 - 8,2 > FLOAT ND 4,2", where the outputs follow the '>'.
std::vector<npupipe_tensor> tensors_from(std::string_view list, core::Names& names) {
    std::vector<npupipe_tensor> tensors;
    for (const std::uint32_t is_output : {0U, 1U}) {
        for (std::string_view side = text::cut(list, '>'); !text::trimmed(side).empty();) {
            std::string_view words = text::trimmed(text::cut(side, ';'));
            const core::Name type = names.intern(text::cut(words, ' '));
            const std::string_view format = text::cut(words, ' ');
            npupipe_tensor tensor{type, format == "-" ? nullptr : names.intern(format), is_output};
            while (!words.empty()) tensor.shape[tensor.rank++] = *text::number<std::uint32_t>(text::cut(words, ','));
            tensors.push_back(tensor);
        }
    }
    return tensors;
}

Work counted(std::string_view type, std::string_view tensors, bool allows_hf32 = false) {
    core::Names names;
    return work_of(knowledge_of(type).formula, tensors_from(tensors, names), allows_hf32);
}

constexpr double product_flops(double m, double k, double n) { return 2 * m * k * n; }

TEST(Arithmetic, OfAProductDoesNotDependOnWhichOperandIsTransposed) {
    for (const std::string left : {"4096,1024", "1024,4096"}) {
        for (const std::string right : {"1024,3072", "3072,1024"}) {
            const Work work =
                counted("MatMulV3", fmt::format("DT_BF16 ND {}; DT_BF16 ND {} > DT_BF16 ND 4096,3072", left, right));
            EXPECT_EQ(work.flops, product_flops(4096, 1024, 3072));
            EXPECT_EQ(work.bytes, 2 * (4096 * 1024 + 1024 * 3072 + 4096 * 3072));
            EXPECT_FALSE(work.flops_are_bound);
        }
    }
    EXPECT_EQ(counted("MatMulV2", "FLOAT ND 32,4096; FLOAT ND 1000,4096; FLOAT ND 1000 > FLOAT ND 32,1000").flops,
              product_flops(32, 4096, 1000));
}

TEST(Arithmetic, OfABatchCountsEachMatrix) {
    EXPECT_EQ(counted("TransposeBatchMatMul", "DT_BF16 - 128,4,512; DT_BF16 - 128,512,128 > DT_BF16 - 4,128,128").flops,
              128 * product_flops(4, 512, 128));
    EXPECT_EQ(counted("TransposeBatchMatMul", "DT_BF16 - 128,4,128; DT_BF16 - 128,128,512 > DT_BF16 - 4,128,512").flops,
              128 * product_flops(4, 128, 512));
    EXPECT_EQ(counted("BatchMatMulV2", "FLOAT16 ND 8,32; FLOAT16 ND 3,32,64 > FLOAT16 ND 3,8,64").flops,
              3 * product_flops(8, 32, 64));
}

TEST(Arithmetic, OfTiledMatricesTakesTheRowsFromTheResult) {
    EXPECT_EQ(
        counted("MatMulV2", "FLOAT16 FRACTAL_NZ 128,1,16,16; FLOAT16 FRACTAL_NZ 128,768,16,16 > FLOAT16 ND 2,12288")
            .flops,
        product_flops(2, 2048, 12288));
    EXPECT_EQ(counted("MatMul", "DT_BF16 - 4,14336; DT_BF16 - 448,896,16,16 > DT_BF16 - 4,7168").flops,
              product_flops(4, 14336, 7168));
    const Work large = counted("MatMulV2",
                               "DT_BF16 FRACTAL_NZ 9496,256,16,16; DT_BF16 FRACTAL_NZ 64,256,16,16 > "
                               "DT_BF16 FRACTAL_NZ 64,9496,16,16");
    EXPECT_EQ(large.flops, product_flops(151936, 4096, 1024));
    EXPECT_FALSE(large.flops_are_bound);
}

TEST(Arithmetic, OfOneTileIsAnUpperBound) {
    const Work batch = counted("BatchMatMul",
                               "FLOAT16 FRACTAL_NZ 8192,1,1,16,16; FLOAT16 FRACTAL_NZ 8192,1,1,16,16 > "
                               "FLOAT FRACTAL_NZ 8192,1,1,16,16");
    EXPECT_EQ(batch.flops, 8192 * product_flops(16, 16, 16));
    EXPECT_TRUE(batch.flops_are_bound);
    EXPECT_EQ(counted("BatchMatMulV2",
                      "FLOAT16 FRACTAL_NZ 32,256,1,1,16,16; FLOAT16 FRACTAL_NZ 1,1,16,16 > "
                      "FLOAT16 FRACTAL_NZ 32,256,1,1,16,16")
                  .flops,
              32 * 256 * product_flops(16, 16, 16));
}

TEST(Arithmetic, HasTheRateOfItsWiderOperand) {
    const Work int8 =
        counted("QuantBatchMatmulV3", "INT8 - 4,1536; INT8 - 256,96,16,32; FLOAT - 8192; FLOAT - 4 > DT_BF16 - 4,8192");
    EXPECT_EQ(int8.flops, product_flops(4, 1536, 8192));
    EXPECT_EQ(int8.fp16_flops, product_flops(4, 1536, 8192) / 2);
    const Work packed = counted("WeightQuantBatchMatmulV2", "DT_BF16 ND 8,1024; INT32 ND 1024,64 > DT_BF16 ND 8,512");
    EXPECT_EQ(packed.fp16_flops, product_flops(8, 1024, 512));
    const char* const fp32 = "FLOAT ND 32,1024; FLOAT ND 1024,1024 > FLOAT ND 32,1024";
    EXPECT_EQ(counted("MatMulV2", fp32).fp16_flops, 4 * product_flops(32, 1024, 1024));
    EXPECT_EQ(counted("MatMulV2", fp32, true).fp16_flops, 2 * product_flops(32, 1024, 1024));
}

TEST(Arithmetic, OfAProductThatIsSpreadOverRanksCountsAllItsRows) {
    EXPECT_EQ(counted("MatmulReduceScatter", "FLOAT16 ND 4096,512; FLOAT16 ND 512,768 > FLOAT16 ND 1024,768").flops,
              product_flops(4096, 512, 768));
    EXPECT_EQ(counted("AllGatherMatmul", "FLOAT16 ND 1024,512; FLOAT16 ND 512,768 > FLOAT16 ND 4096,768").flops,
              product_flops(4096, 512, 768));
}

TEST(Arithmetic, OfExpertsUsesOneWeightForEachRow) {
    const Work plain = counted("GroupedMatmul", "DT_BF16 ND 768,2048; DT_BF16 NCL 16,2048,1536 > DT_BF16 ND 768,1536");
    EXPECT_EQ(plain.flops, product_flops(768, 2048, 1536));
    EXPECT_TRUE(plain.flops_are_bound && plain.bytes_are_bound);
    EXPECT_EQ(counted("GroupedMatmul", "INT8 - 512,7168; INT8 - 16,128,448,16,32; INT64 - 16 > INT32 - 512,4096").flops,
              product_flops(512, 7168, 4096));
    EXPECT_EQ(counted("GroupedMatmul", "DT_BF16 ND 2048,768; DT_BF16 ND 768,1536 > DT_BF16 ND 16,2048,1536").flops,
              product_flops(2048, 768, 1536));  // the gradient of the weights
}

TEST(Arithmetic, OfAttentionIsTwoProductsForwardAndFiveBackward) {
    const std::string inputs = "DT_BF16 NCL 4096,1,2048; DT_BF16 NCL 4096,1,1024; DT_BF16 NCL 4096,1,1024; ";
    const double one_product = 16 * product_flops(4096, 128, 4096);  // for 16 heads
    const Work forward =
        counted("FlashAttentionScore", inputs + "BOOL ND 2048,2048 > FLOAT ND 1,16,4096,8; DT_BF16 ND 4096,1,2048");
    EXPECT_EQ(forward.flops, 2 * one_product);
    EXPECT_TRUE(forward.flops_are_bound);
    EXPECT_EQ(forward.misfit, Misfit::none);
    EXPECT_EQ(counted("FlashAttentionScoreGrad", inputs + "DT_BF16 NCL 4096,1,2048; FLOAT NCHW 1,16,4096,8").flops,
              5 * one_product);
    EXPECT_EQ(counted("FlashAttentionScore",
                      "DT_BF16 ND 8192,2,640; DT_BF16 ND 8192,2,640; DT_BF16 ND 8192,2,640 > FLOAT ND 655360")
                  .flops,
              2 * 2 * 5 * product_flops(8192, 128, 8192));
}

TEST(Arithmetic, OfAttentionFindsTheSequenceInEachLayout) {
    // 40 sequences of 24 queries and 12 keys, with 32 heads of 64.
    for (const auto& [query, key] : {std::pair{"40,32,24,64", "40,32,12,64"}, std::pair{"40,24,32,64", "40,12,32,64"},
                                     std::pair{"40,24,2048", "40,12,2048"}, std::pair{"24,40,2048", "12,40,2048"}}) {
        const std::string keys = std::string{"; FLOAT16 ND "} + key;
        const Work work =
            counted("FlashAttentionScore", fmt::format("FLOAT16 ND {0}{1}{1} > FLOAT ND 40,32,24,8", query, keys));
        EXPECT_EQ(work.flops, 2 * 40 * 32 * product_flops(24, 64, 12)) << query;
        EXPECT_EQ(work.misfit, Misfit::attention);
    }
}

TEST(Arithmetic, OfAttentionOverAPagedCacheIsUnknown) {
    for (const Work& work :
         {counted("FusedInferAttentionScore",
                  "DT_BF16 ND 12,32,128; DT_BF16 ND 3238,128,512; DT_BF16 ND 3238,128,512; INT32 ND 12,288 > "
                  "DT_BF16 ND 12,32,128"),
          counted("LightningIndexerQuant", "INT8 - 4,64,128; INT8 - 520,128,1,128 > INT32 - 4,1,2048")}) {
        EXPECT_EQ(work.flops, std::nullopt);
        EXPECT_EQ(work.bytes, std::nullopt);
        EXPECT_TRUE(work.lacks_flops);
    }
}

TEST(Arithmetic, OfSparseAttentionCountsTheChosenKeys) {
    const Work work = counted("KvQuantSparseFlashAttention",
                              "DT_BF16 - 4,128,576; INT8 - 520,128,1,656; INT8 - 520,128,1,656; INT32 - 4,1,2048; "
                              "INT32 - 1,520 > DT_BF16 - 4,128,512");
    EXPECT_EQ(work.flops, 4 * (product_flops(128, 576, 2048) + product_flops(128, 2048, 512)));
    EXPECT_EQ(work.bytes, 4 * (128 * 576 * 2 + 2048 * 656 + 2048 * 4 + 128 * 512 * 2));
}

TEST(Arithmetic, OfTheMlaPrologIsItsFourProjections) {
    const Work work = counted("MlaPrologV3",
                              "DT_BF16 - 4,7168; DT_BF16 - 96,448,16,16; INT8 - 768,96,16,32; DT_BF16 - 128,128,512; "
                              "DT_BF16 - 36,448,16,16; DT_BF16 - 1536; DT_BF16 - 512; DT_BF16 - 4,64; DT_BF16 - 4,64; "
                              "INT8 - 520,128,1,656 > DT_BF16 - 4,128,512; INT8 - 520,128,1,656");
    EXPECT_EQ(work.flops, product_flops(4, 7168, 1536) + product_flops(4, 1536, 128 * 192) +
                              128 * product_flops(4, 128, 512) + product_flops(4, 7168, 576));
    const double weights = 7168 * 1536 * 2 + 1536 * 24576 + 128 * 128 * 512 * 2 + 7168 * 576 * 2;
    EXPECT_NEAR(*work.bytes, weights, weights / 100);  // the cache alone has 44 MB
}

TEST(Arithmetic, OfAConvolutionIsTheSameForBothGradients) {
    // 32 images of 13 by 13, a filter of 3 by 3, and from 192 to 384 channels.
    const double expected = product_flops(32 * 13 * 13, 3 * 3 * 192, 384);
    const std::string x = " FLOAT16 NC1HWC0 32,12,13,13,16";
    const std::string filter = " FLOAT16 FRACTAL_Z 108,24,16,16";
    const std::string y = " FLOAT16 NC1HWC0 32,24,13,13,16";
    const std::string sizes = " INT32 NCHW 4;";
    EXPECT_EQ(counted("Conv2D", x + ";" + filter + "; FLOAT NCHW 384 >" + y).flops, expected);
    EXPECT_EQ(counted("Conv2DBackpropInputD", filter + ";" + y + ">" + x).flops, expected);
    EXPECT_EQ(counted("Conv2DBackpropInput", sizes + filter + ";" + y + ">" + x).flops, expected);
    EXPECT_EQ(counted("Conv2DBackpropFilterD", x + ";" + y + ">" + filter).flops, expected);
    EXPECT_EQ(counted("Conv2DBackpropFilter", x + ";" + sizes + y + ">" + filter).flops, expected);
    const Work plain = counted("Conv2D", "FLOAT NCHW 32,192,13,13; FLOAT NCHW 384,192,3,3 > FLOAT NCHW 32,384,13,13");
    EXPECT_EQ(plain.flops, expected);
    EXPECT_FALSE(plain.flops_are_bound);
}

TEST(Bytes, LeaveOutTheRestOfATableOrCache) {
    EXPECT_EQ(counted("GatherV2", "DT_BF16 ND 151936,2048; INT64 ND 12; INT64 ND 1 > DT_BF16 ND 12,2048").bytes,
              2 * 12 * 2048 * 2 + 13 * 8);
    EXPECT_EQ(counted("ScatterNdUpdate", "INT8 - 66560,128; INT64 - 4,1; INT8 - 4,128 > INT8 - 66560,128").bytes,
              4 * 8 + 2 * 4 * 128);
    const std::string cache = " DT_BF16 NCHW 3238,128,4,128;";
    const std::string token = " DT_BF16 NCL 12,4,128;";
    EXPECT_EQ(counted("ScatterPaKvCache", token + cache + "INT32 ND 12;" + token + cache + ">" + cache + cache).bytes,
              2 * 2 * 12 * 4 * 128 * 2 + 12 * 4);
    EXPECT_EQ(counted("ZerosLike", "FLOAT ND 1000 > FLOAT ND 1000").bytes, 4000);
    EXPECT_EQ(counted("Add", "FLOAT ND 4294967295,2 > FLOAT ND 2").bytes, std::nullopt);
}

TEST(Peaks, FollowFromTheCoresOrFromTheUser) {
    const Peak captured = peak_of({}, {.rated_mhz = 1650, .cube_cores = 20});
    EXPECT_EQ(captured.flops_per_ns, 20 * 1650 * 8192 / 1000.0);
    EXPECT_EQ(captured.bytes_per_ns, 800);
    EXPECT_EQ(peak_of({}, {.rated_mhz = 1234, .cube_cores = 7}).bytes_per_ns, std::nullopt);
    EXPECT_EQ(peak_of({}, {}, 33'001).chips, "910B4");
    EXPECT_EQ(peak_of({}, {}, 34'000).flops_per_ns, std::nullopt);
    EXPECT_EQ(peak_of({"ascend310p3"}, {.rated_mhz = 1650, .cube_cores = 20}).source, "--chip 310P3");
    const Peak mixed = peak_of({"Ascend950PR_9589", 0, 1000}, {});
    EXPECT_EQ(mixed.flops_per_ns, 32 * 1650 * 8192 / 1000.0);
    EXPECT_EQ(mixed.bytes_per_ns, 1000);
    EXPECT_THAT(check_chip("H100"), HasSubstr("910A"));
}

TEST(Roofline, ComparesEachOperatorWithThePeakThatLimitsIt) {
    SharedValues settings;
    settings.shared<PeakSettings>() = {"", 100, 1000};
    Hosted host{chosen_analyses([](std::string_view name) { return name == "device_time" || name == "operators"; }),
                npupipe_capture{.level = 1}, settings};
    core::Names& names = host.names;

    const auto product = tensors_from("FLOAT16 ND 1000,1000; FLOAT16 ND 1000,1000 > FLOAT16 ND 1000,1000", names);
    const auto sum = tensors_from("FLOAT ND 1000000; FLOAT ND 1000000 > FLOAT ND 1000000", names);
    std::vector<npupipe_task> tasks;
    const auto add = [&](const char* type, const std::vector<npupipe_tensor>& tensors, int start_us, int end_us) {
        tasks.push_back(npupipe_task{.start_ns = 1000LL * start_us,
                                     .end_ns = 1000LL * end_us,
                                     .type = names.intern("AI_CORE"),
                                     .op_name = names.intern(type),
                                     .op_type = names.intern(type),
                                     .tensors = tensors.data(),
                                     .flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_OPERATOR,
                                     .tensor_count = 3});
    };
    add("MatMul", product, 0, 40);  // 2e9 FLOP take 20 us at the peak
    add("Add", sum, 90, 100);       // 12 MB take 12 us
    host.add_all(tasks);

    std::map<std::string_view, Table> by_name;
    for (const npupipe_table& raw : host.tables()) by_name.emplace(Table{raw}.name(), raw);
    const Table operators = by_name.at("operators");
    EXPECT_DOUBLE_EQ(operators.cell(0, "peak_percent").value.real, 50);
    EXPECT_EQ(to_string_view(operators.cell(0, "peak_limit").value.text), "arithmetic");
    EXPECT_DOUBLE_EQ(operators.cell(1, "peak_percent").value.real, 120);
    EXPECT_THAT(to_string_view(operators.cell(1, "peak_note").value.text), HasSubstr("L2 cache"));
    EXPECT_DOUBLE_EQ(by_name.at("device_time").cell(0, "mfu_percent").value.real, 20);
}

TEST(Roofline, SaysWhyThereIsNoMfu) {
    Hosted run{"findings", NPUPIPE_CAPTURE_NO_SHAPES};
    run.add(run.kernel("a", 10, 20));
    EXPECT_THAT(run.column("device_time", "mfu_percent", [](npupipe_cell cell) { return cell.type; }),
                ElementsAre(NPUPIPE_CELL_EMPTY));
    EXPECT_THAT(run.texts("device_time", "mfu_note"), ElementsAre(HasSubstr("no shapes")));
}

}  // namespace
}  // namespace npupipe::actors
