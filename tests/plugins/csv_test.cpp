// The csv sink's rows. Those with real timestamps are as the vendor's native exporter wrote them.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "driver.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

class Csv : public testing::Test {
protected:
    /// The file's lines, header first.
    std::vector<std::string> lines(const std::string& name) const {
        std::istringstream text{read_file(dir / name)};
        EXPECT_THAT(text.str(), EndsWith("\n"));
        std::vector<std::string> all;
        for (std::string line; std::getline(text, line);) all.push_back(line);
        return all;
    }

    npupipe_task op(std::int64_t start_ns, std::int64_t end_ns) {
        npupipe_task task = sink.task(start_ns, end_ns);
        task.flags |= NPUPIPE_TASK_OPERATOR;
        return task;
    }

    void send_metrics(const std::vector<npupipe_metric>& metrics) {
        sink.send(npupipe_capture{.metrics = metrics.data(), .metric_count = static_cast<uint32_t>(metrics.size())});
    }

    TempDir dir;
    Driver sink{"csv", dir.path()};
};

TEST_F(Csv, WritesALevelOneTaskAsTheVendorDoes) {
    const npupipe_tensor matrix{sink.text("FLOAT16"), sink.text("ND"), 0, 2, {1, 2048}};
    std::array tensors{matrix, matrix, matrix, matrix, matrix};
    tensors[3] = {matrix.data_type, matrix.format, 0, 3, {1, 0, 5}};
    tensors[4].is_output = 1;
    npupipe_task task = op(1713395907437820021, 1713395907437831188);
    task.type = task.core_type = sink.text("AI_VECTOR_CORE");
    task.op_name = task.op_type = sink.text("Addcmul");
    task.flags |= NPUPIPE_TASK_DETAILED | NPUPIPE_TASK_DYNAMIC;
    task.stream = task.block_count = 1;
    task.tensors = tensors.data();
    task.tensor_count = tensors.size();
    sink.send(task);
    sink.finish();

    EXPECT_EQ(read_file(dir / "task_time.csv"),
              "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)\n"
              "0,N/A,AI_VECTOR_CORE,1,0,11.167,1713395907437820.021\t,1713395907437831.188\t\n");
    EXPECT_EQ(
        read_file(dir / "op_summary.csv"),
        "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),"
        "Task Duration(us),Task Wait Time(us),Block Num,Mix Block Num,HF32 Eligible,Input Shapes,"
        "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID\n"
        "0,4294967295,0,1,Addcmul,Addcmul,dynamic,AI_VECTOR_CORE,1713395907437820.021\t,11.167,0,1,0,NO,"
        R"("""1,2048;1,2048;1,2048;1,0,5""",FLOAT16;FLOAT16;FLOAT16;FLOAT16,ND;ND;ND;ND,"""1,2048""",FLOAT16,ND,N/A)"
        "\n");
}

TEST_F(Csv, WritesASubTaskWithoutDetailsAsTheVendorDoes) {
    npupipe_task task = op(1782114242842466760, 1782114242843251560);
    task.op_name = task.op_type = sink.text("spmm_kernel_aic8_ktile256");
    task.core_type = sink.text("MIX_AIC");
    task.stream = 47;
    task.context = 0;
    sink.send(task, op(1782114242843403740, 1782114242844170560));
    sink.finish();

    const auto rows = lines("op_summary.csv");
    EXPECT_EQ(rows.at(1),
              "0,4294967295,0,47,spmm_kernel_aic8_ktile256,spmm_kernel_aic8_ktile256,N/A,MIX_AIC,"
              "1782114242842466.760\t,784.800,0,0,0,N/A,N/A,N/A,N/A,N/A,N/A,N/A,0");
    EXPECT_THAT(rows.at(2), HasSubstr(",1782114242843403.740\t,766.820,152.180000,"));
}

TEST_F(Csv, KeepsScalarsZeroExtentsAndOddTypesInTheirCells) {
    const std::array<npupipe_tensor, 2> tensors{
        {{sink.text("=a,\"b;"), nullptr, 1, 0, {}}, {sink.text("INT8"), sink.text("NZ"), 1, 3, {4, 0, UINT32_MAX}}}};
    npupipe_task task = op(0, 1);
    task.flags |= NPUPIPE_TASK_DETAILED | NPUPIPE_TASK_HF32;
    task.model = 7;
    task.mix_block_count = 40;
    task.tensors = tensors.data();
    task.tensor_count = tensors.size();
    sink.send(task);
    sink.finish();
    EXPECT_EQ(lines("op_summary.csv").at(1),
              "0,7,0,0,N/A,N/A,static,N/A,0.000\t,0.001,0,0,40,YES,N/A,N/A,N/A,"
              R"(""";4,0,4294967295""",'=a\x2c\x22b\x3b;INT8,N/A;NZ,N/A)");
}

TEST_F(Csv, MeasuresWaitFromThePreviousRowOfTheSameDevice) {
    std::vector tasks{op(0, 9000), op(500, 600), sink.task(700, 800), op(1000, 2000), op(2500, 3000), op(3001, 4000)};
    tasks[1].device = tasks[5].device = 1;
    sink.send_all(tasks);
    sink.finish();
    EXPECT_THAT(lines("op_summary.csv"), ElementsAre(testing::_, HasSubstr("\t,9.000,0,"), HasSubstr("\t,0.100,0,"),
                                                     HasSubstr("\t,1.000,0.000000,"), HasSubstr("\t,0.500,0.500000,"),
                                                     HasSubstr("\t,0.999,2.401000,")));
}

TEST_F(Csv, SortsTasksIntoFilesByTheirFlags) {
    std::vector tasks{sink.task(1000, 2000), sink.task(3000, 5000), sink.task(6000, 9000)};
    tasks[1].flags |= NPUPIPE_TASK_XPU;
    tasks[2].flags = 0;
    sink.send_all(tasks);
    sink.finish();
    const std::string header = lines("task_time.csv").at(0);
    EXPECT_THAT(lines("task_time.csv"), ElementsAre(header, "0,N/A,AI_CORE,0,0,1.000,1.000\t,2.000\t"));
    EXPECT_THAT(lines("xpu_task_time.csv"), ElementsAre(header, "0,N/A,AI_CORE,0,0,2.000,3.000\t,5.000\t"));
    EXPECT_FALSE(exists(dir / "op_summary.csv"));
}

TEST_F(Csv, SpellsMetricsByTheirStyle) {
    send_metrics({{sink.text("time(us)"), NPUPIPE_METRIC_REAL},
                  {sink.text("cycles"), NPUPIPE_METRIC_COUNT},
                  {sink.text("use(%)"), NPUPIPE_METRIC_PERCENT}});
    const std::vector<std::array<double, 3>> values{
        {0, 0, 0}, {747.0201, 7613128287051, 75.93}, {1384928, 1e19, 99.9996}, {0.4875, nan, HUGE_VAL}};
    for (const auto& row : values) {
        npupipe_task task = op(0, 1);
        task.metrics = row.data();
        sink.send(task);
    }
    sink.send(op(0, 1));
    sink.finish();
    EXPECT_THAT(
        lines("op_summary.csv"),
        ElementsAre(EndsWith(",Context ID,time(us),cycles,use(%)"), EndsWith("N/A,0.0,0,0.000"),
                    EndsWith(",747.02,7613128287051,75.930"), EndsWith(",1384928.0,10000000000000000000,100.000"),
                    EndsWith(",0.487,N/A,N/A"), EndsWith(",0,0,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A")));
}

TEST_F(Csv, RefusesASecondSetOfMetricColumns) {
    send_metrics({{sink.text("a"), NPUPIPE_METRIC_REAL}});
    send_metrics({{sink.text("a"), NPUPIPE_METRIC_REAL}});
    EXPECT_THAT([&] { send_metrics({{sink.text("b"), NPUPIPE_METRIC_REAL}}); }, fails_with("different PMU columns"));
}

TEST_F(Csv, SpellsEveryTypeOfCellAndAppendsLaterRows) {
    sink.send_table("t_1", {"a", "b,c"},
                    {cell(sink.text("Eye")), integer(-5), duration(784'800), duration(100'000), duration(0),
                     duration(-1), real(100), real(203637.8604)});
    sink.send_table("t_1", {"a", "b,c"}, {});
    sink.send_table("t_1", {"a", "b,c"},
                    {instant(1782114242842466760), {}, real(nan), real(-0.0001), cell(nullptr), {.type = 99}});
    sink.finish();
    EXPECT_THAT(lines("t_1.csv"), ElementsAre("a,\"b,c\"", "Eye,-5", "784.8,100", "0,-0.001", "100,203637.86",
                                              "1782114242842466.760\t,N/A", "N/A,0", "N/A,N/A"));
}

TEST_F(Csv, RefusesATableThatWouldLandOnAnotherFile) {
    const auto sending = [&](const std::string& name, const std::string& column) {
        return [=, this] { sink.send_table(name, {column}, {integer(1)}); };
    };
    for (const std::string& name : {"../up"s, "a/b"s, ""s, "Upper"s, "a\0b"s, std::string(201, 'a')}) {
        EXPECT_THAT(sending(name, "a"), fails_with("lower-case letters"));
    }
    EXPECT_THAT(sending("task_time", "a"), fails_with("would overwrite", "task_time.csv"));
    sending(std::string(200, 'a'), "a")();
    EXPECT_THAT(sending(std::string(200, 'a'), "b"), fails_with("different columns"));
}

TEST_F(Csv, KeepsAnyNameAsOneHarmlessTextCell) {
    const std::vector<std::pair<std::string, std::string>> names{
        {"矩阵乘法/😀", "矩阵乘法/😀"},
        {"", ""},
        {"a,b", "\"a,b\""},
        {"say \"hi\"", R"("say ""hi""")"},
        {"a\r\nb", R"(a\x0d\x0ab)"},
        {"\x1b[2J\0\x7f\xc2\x9b"s, R"(\x1b[2J\x00\x7f\xc2\x9b)"},
        {"\xff \xe4\xb8 \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe4",
         R"(\xff \xe4\xb8 \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe4)"},
        {"=SUM(1,2)", "\"'=SUM(1,2)\""},
        {"+1", "'+1"},
        {"-1", "'-1"},
        {"  @x", "'  @x"},
        {"\t=1", R"(\x09=1)"},
        {"a=b-c", "a=b-c"},
        {std::string(600'000, 'n'), std::string(600'000, 'n')},
    };
    std::vector<std::string> expected;
    for (const auto& [name, cell] : names) {
        const npupipe_text fleeting{name.c_str(), static_cast<std::uint32_t>(name.size()), 0};
        for (const npupipe_text* text : {sink.text(name), sink.text(name), &fleeting}) {
            npupipe_task task = sink.task(0, 0);
            task.kernel_name = text;
            sink.send(task);
            expected.push_back("0," + cell + ",AI_CORE,0,0,0.000,0.000\t,0.000\t");
        }
    }
    sink.finish();
    const auto rows = lines("task_time.csv");
    EXPECT_EQ(std::vector(rows.begin() + 1, rows.end()), expected);
}

TEST_F(Csv, GivesEachRowItsNameAmongMoreNamesThanItKeeps) {
    std::mt19937 random{1};
    std::vector<std::string> names;
    std::vector<npupipe_task> tasks;
    for (int i = 0; i < 60'000; ++i) {
        names.push_back(i % 7 == 0 ? "N/A" : fmt::format("triton_fused_{}", random() % (i % 2 == 0 ? 50 : 100'000)));
        tasks.push_back(sink.task(1, 2));
        tasks.back().kernel_name = i % 7 == 0 ? nullptr : sink.text(names.back());
    }
    sink.send_all(tasks);
    sink.finish();
    const std::vector<std::string> rows = lines("task_time.csv");
    ASSERT_EQ(rows.size(), names.size() + 1);
    for (std::size_t i = 0; i < names.size(); ++i) ASSERT_THAT(rows[i + 1], testing::StartsWith("0," + names[i] + ','));
}

TEST_F(Csv, AgreesWithPrintfOnNumbersOfEveryMagnitudeAcrossManyBlocks) {
    std::mt19937_64 random{1};
    const auto any_size = [&] { return static_cast<std::int64_t>(random() >> (2 + random() % 62)); };
    const auto microseconds = [](std::int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); };
    send_metrics({{sink.text("a"), NPUPIPE_METRIC_PERCENT}, {sink.text("b"), NPUPIPE_METRIC_PERCENT}});

    std::vector<std::pair<std::string, std::string>> expected;
    std::int64_t start = 0;
    for (int i = 0; i < 30'000; ++i) {
        start = i % 4 == 0 ? any_size() : start + static_cast<std::int64_t>(random() % 600'000);
        npupipe_task task = op(start, start + any_size() / 2);
        task.task_id = static_cast<std::uint32_t>(any_size());
        // Each is a tie in decimal, or one of the doubles next to it.
        const double tie = (static_cast<double>(any_size()) + 0.5) / 1000;
        const std::array values{std::nextafter(tie, tie + (i % 3 - 1)), std::ldexp(any_size() | 1, i % 900 - 40)};
        task.metrics = values.data();
        sink.send(task);

        std::array<char, 700> printed{};
        std::snprintf(printed.data(), printed.size(), ",%.3f,%.3f", values[0], values[1]);
        expected.emplace_back(
            fmt::format("0,N/A,AI_CORE,0,{},{},{}\t,{}\t", task.task_id, microseconds(task.end_ns - start),
                        microseconds(start), microseconds(task.end_ns)),
            printed.data());
    }
    sink.finish();

    const auto times = lines("task_time.csv");
    const auto operators = lines("op_summary.csv");
    ASSERT_EQ(times.size(), expected.size() + 1);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        ASSERT_EQ(times[i + 1], expected[i].first);
        ASSERT_THAT(operators.at(i + 1), EndsWith(expected[i].second));
    }
}

}  // namespace
}  // namespace npupipe::test
