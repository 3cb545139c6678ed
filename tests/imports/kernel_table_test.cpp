// kernel_details.csv and op_summary.csv, as the vendor writes them and as people save them.
#include <fmt/format.h>

#include <regex>

#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string table_header =
    "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),Duration(us),"
    "Wait Time(us),Block Dim,Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,"
    "Output Formats,aiv_time(us),aiv_total_cycles,aiv_vec_ratio\n";
const std::string add_row =
    "7,3,4294967295,10,2,aclnnAdd_Add,Add,dynamic,AI_VECTOR_CORE,1780496172764284.271\t,9.980,0,40,"
    "\"\"\"2,3;\"\"\",FLOAT;INT64,ND;ND,\"\"\"2,3\"\"\",FLOAT,ND,8.5,15300,0.25\n";
const std::string mul_row =
    "8,3,4294967295,11,2,aclnnMul_Mul,Mul,static,AI_VECTOR_CORE,1780496172764300.003\t,1892.920,5.752,1,"
    "\"\"\"4\"\"\",FLOAT,ND,\"\"\"4\"\"\",FLOAT,ND,1890.0,3402000,0.9\n";
const std::string clean_table = table_header + add_row + mul_row;

std::string replaced(const std::string& text, const char* pattern, const char* with) {
    return std::regex_replace(text, std::regex{pattern}, with);
}

/// A table of level 0, from rows of "name,core,start,duration".
std::string brief_table(std::string_view rows) {
    return "Name,Accelerator Core,Start Time(us),Duration(us)\n" + std::string{rows};
}

TEST(KernelTable, GivesEachRowAsATask) {
    const Imported seen = import_text(clean_table);
    ASSERT_EQ(seen.tasks.size(), 2U);
    const SeenTask& add = seen.tasks[0];
    EXPECT_EQ(add.name, "aclnnAdd_Add");
    EXPECT_EQ(add.op_type, "Add");
    EXPECT_EQ(add.type, "AI_VECTOR_CORE");
    EXPECT_EQ(add.raw.start_ns, 1'780'496'172'764'284'271);
    EXPECT_EQ(add.duration_ns(), 9980);
    EXPECT_THAT(
        (std::array{add.raw.device, add.raw.stream, add.raw.task_id, add.raw.model, add.step, add.raw.block_count}),
        ElementsAre(3, 2, 10, NPUPIPE_NONE, 7, 40));
    EXPECT_EQ(add.tensors, "FLOAT[2,3]ND INT64[]ND ->FLOAT[2,3]ND ");
    EXPECT_EQ(add.metrics, (std::map<std::string, double>{
                               {"aiv_time(us)", 8.5}, {"aiv_total_cycles", 15300}, {"aiv_vec_ratio", 0.25}}));
    EXPECT_TRUE(add.has(NPUPIPE_TASK_DYNAMIC));
    EXPECT_THAT(seen.devices, ElementsAre(3));
    EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_NO_LAUNCHES) && seen.says(NPUPIPE_CAPTURE_STEPS));
    EXPECT_FALSE(seen.says(NPUPIPE_CAPTURE_NO_TIMELINE) || seen.says(NPUPIPE_CAPTURE_NO_SHAPES));
    EXPECT_EQ(seen.report.tasks, 2U);
    EXPECT_EQ(seen.warnings(), "");
}

TEST(KernelTable, GivesTheSameHoweverItWasSaved) {
    const std::string semicolons =
        "Step Id;Device_id;Model ID;Task ID;Stream ID;Name;Type;OP State;Accelerator Core;Start Time(us);Duration(us);"
        "Block Dim;Input Shapes;Input Data Types;Input Formats;Output Shapes;Output Data Types;Output Formats;"
        "aiv_time(us);aiv_total_cycles;aiv_vec_ratio\n"
        "7;3;4294967295;10;2;aclnnAdd_Add;Add;dynamic;AI_VECTOR_CORE;1780496172764284.271\t;9,980;40;"
        "\"\"\"2,3;\"\"\";\"FLOAT;INT64\";\"ND;ND\";\"\"\"2,3\"\"\";FLOAT;ND;8,5;15.300;0,25\n"
        "8;3;4294967295;11;2;aclnnMul_Mul;Mul;static;AI_VECTOR_CORE;1780496172764300,003;1.892,92;1;"
        "\"\"\"4\"\"\";FLOAT;ND;\"\"\"4\"\"\";FLOAT;ND;1890;3.402.000;0,9\n";
    const std::map<std::string, std::string> forms{
        {"a byte order mark", "\xEF\xBB\xBF" + clean_table},
        {"CRLF", replaced(clean_table, "\n", "\r\n")},
        {"CR", replaced(clean_table, "\n", "\r")},
        {"no last line break", clean_table.substr(0, clean_table.size() - 1)},
        {"a title", "Run of \"Monday, 5 cards\n\n" + clean_table},
        {"empty rows", table_header + "\n" + add_row + ",,,,\n \n" + mul_row + "\n\n"},
        {"sorted anew", table_header + mul_row + add_row},
        {"pasted together", table_header + add_row + table_header + mul_row},
        {"a row of totals", clean_table + "Total,,,,,,,,,,1902.9,,,,,,,,,,,\n"},
        {"a column of notes", replaced(clean_table, "\n", ",My notes\n")},
        {"quoted starts", replaced(clean_table, "(\\d{16}\\.\\d+\t)", "\"$1\"")},
        {"ids as reals", replaced(clean_table, ",2,aclnn", ",2.0,aclnn")},
        {"msprof's headers", replaced(replaced(clean_table, "Name,Type", "Op Name,OP Type"),
                                      "Accelerator Core,Start Time\\(us\\),D", "Task Type,Task Start Time(us),Task D")},
        {"headers in words",
         replaced(clean_table, "aiv_time\\(us\\),aiv_total_cycles", "AIV Time (US),Aiv Total Cycles")},
        {"Block Num", replaced(clean_table, "Block Dim", "Block Num")},
        {"semicolons and decimal commas", semicolons},
        {"decimal commas in only some columns", replaced(semicolons, "8,5;15.300;0,25", "8.500;15.300;0.250")},
        {"gzip", gzipped(clean_table)},
    };
    const std::vector<std::string> expected = import_text(clean_table).lines();
    for (const auto& [how, text] : forms) {
        const Imported seen = import_text(text);
        EXPECT_EQ(seen.lines(), expected) << how;
        EXPECT_EQ(seen.warnings(), "") << how;
    }
}

TEST(KernelTable, NamesTheCauseWhereItCannotBeRead) {
    EXPECT_THAT(error_of_text(replaced(clean_table, "Duration", "Length")), HasSubstr("lacks the column Duration(us)"));
    EXPECT_THAT(error_of_text(replaced(clean_table, ",Name", ",Label")), HasSubstr("lacks the column Name"));
    EXPECT_THAT(error_of_text(table_header), HasSubstr("holds no tasks"));
    EXPECT_THAT(error_of_text(std::string{"\xFF\xFEN\0a\0", 6}), HasSubstr("UTF-16"));
    EXPECT_THAT(error_of_text(brief_table("a,N/A,1.5,\"1,234\"\n"), "t.csv"),
                HasSubstr("t.csv:2: the duration '1,234' may have"));
    EXPECT_THAT(error_of_text(brief_table("a,N/A,1.5,2\n\"" + std::string(2 << 20, 'x'))),
                HasSubstr("line 3 is longer than"));
}

TEST(KernelTable, ReportsRowsThatAreDamagedAndKeepsTheRest) {
    const Imported cut = import_text(clean_table.substr(0, clean_table.size() - 30));
    EXPECT_EQ(cut.tasks.size(), 1U);
    EXPECT_EQ(cut.report.lost, (Reasons{{"record_cut", 1}}));

    const Imported corrupt = import_text(replaced(clean_table, "9\\.980", "#VALUE!"), "t.csv");
    EXPECT_EQ(corrupt.tasks.size(), 1U);
    EXPECT_EQ(corrupt.report.lost, (Reasons{{"record_corrupt", 1}}));
    EXPECT_THAT(corrupt.warnings(), HasSubstr("t.csv:2: '#VALUE!' is no valid Duration(us)"));
}

TEST(KernelTable, ReportsALesserCellThatItCannotRead) {
    const Imported seen = import_text(replaced(clean_table, "0\\.25", "25%"));
    EXPECT_FALSE(seen.tasks.at(0).metrics.contains("aiv_vec_ratio"));
    EXPECT_THAT(seen.warnings(), HasSubstr(":2: '25%' is no valid aiv_vec_ratio"));
}

TEST(KernelTable, MendsANameWhoseCommasWereNotQuoted) {
    const Imported seen = import_text(replaced(clean_table, "aclnnAdd_Add,Add", "add<half, 2>,add<half, 2>"));
    ASSERT_EQ(seen.tasks.size(), 2U);
    EXPECT_EQ(seen.tasks[0].name, "add<half, 2>");
    EXPECT_EQ(seen.tasks[0].op_type, "add<half, 2>");
    EXPECT_EQ(seen.tasks[0].duration_ns(), 9980);
}

TEST(KernelTable, HasOnlyTotalsIfItsStartsAreRuinedOrDropped) {
    for (const std::string& text :
         {brief_table("a,N/A,1.69512E+15,2\nb,N/A,1.69512E+15,3\na,N/A,1.69512E+15,4\n"),
          brief_table("a,N/A,1695115378810040,2\nb,N/A,1695115378810040,3\na,N/A,1695115378810050,4\n"),
          std::string{"Name,Duration(us)\na,2\nb,3\na,4\n"}}) {
        const Imported seen = import_text(text);
        EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_NO_TIMELINE)) << text;
        EXPECT_THAT(seen.warnings(), HasSubstr("no usable start times"));
        EXPECT_EQ(seen.sum("operators", "total_time_ns"), 9000);
        EXPECT_EQ(seen.sum("operators", "count"), 3);
    }
    const Imported rounded = import_text(brief_table("a,N/A,1695115378810040.2,2\nb,N/A,1.69511537881005e+15,3\n"));
    EXPECT_FALSE(rounded.says(NPUPIPE_CAPTURE_NO_TIMELINE));
}

TEST(KernelTable, CountsACollectiveOnce) {
    const Imported seen =
        import_text(brief_table("AivKernel,COMMUNICATION,100.5,8\n"
                                "HcomAllGather_1_612_2_6,COMMUNICATION,100.5,20\n"
                                "AivKernel,COMMUNICATION,110.5,10\n"
                                "hcom_broadcast__483_0,HCCL,200.5,5\n"
                                "hcom_broadcast__483_0,HCCL,200.5,5\n"
                                "hcom_allReduce__N/A_0_1,N/A,300.5,1\n"));
    std::vector<std::string> collectives;
    for (const SeenTask& task : seen.tasks) {
        if (task.has(NPUPIPE_TASK_COLLECTIVE)) collectives.push_back(task.collective + " " + task.group);
    }
    EXPECT_THAT(collectives, ElementsAre("HcomAllGather_1 612", "hcom_broadcast_ 483", "hcom_allReduce_ "));
    EXPECT_TRUE(seen.tasks.front().has(NPUPIPE_TASK_COLLECTIVE));
    EXPECT_EQ(seen.sum("operators", "total_time_ns"), 26'000);
    EXPECT_EQ(seen.sum("step_trace_time", "communication_ns"), 26'000);
    EXPECT_EQ(seen.sum("step_trace_time", "computing_ns"), 0);
}

TEST(KernelTable, DoubtsCountersThatCannotBeTrue) {
    // A verdict needs the other pipes' columns too.
    const std::string with_pipes = replaced(replaced(clean_table, "(\\d)\n", "$1,0,0.1,0.1\n"), "aiv_vec_ratio",
                                            "aiv_vec_ratio,aic_mac_ratio,aiv_scalar_ratio,aiv_mte2_ratio");
    const Imported seen = import_text(replaced(with_pipes, "8\\.5,15300", "26425.679,47566222"));
    EXPECT_TRUE(seen.tasks.at(0).has(NPUPIPE_TASK_COUNTERS_DOUBTED));
    EXPECT_EQ(seen.tasks.at(0).metrics.at("aiv_time(us)"), 26425.679);
    EXPECT_FALSE(seen.tasks.at(1).has(NPUPIPE_TASK_COUNTERS_DOUBTED));
    for (const SeenRow& row : seen.tables.at("operators")) {
        EXPECT_EQ(row["verdict"], row["name"] == "aclnnMul_Mul" ? "vector-bound" : "") << row["name"];
    }
}

TEST(KernelTable, CountsTheRunsOfAGraph) {
    const Imported seen = import_text(
        "Model ID,Task ID,Stream ID,Name,Start "
        "Time(us),Duration(us)\n0,1,5,a,1.5,1\n0,2,5,b,3.5,1\n0,1,5,a,5.5,1\n4294967295,1,6,c,7.5,1\n");
    std::vector<std::uint32_t> replays;
    replays.reserve(seen.tasks.size());
    for (const SeenTask& task : seen.tasks) replays.push_back(task.raw.replay);
    EXPECT_THAT(replays, ElementsAre(1, 1, 2, 0));
}

TEST(KernelTable, GivesALongTableInOrderWhateverItsOwn) {
    constexpr int count = 24'000;  // more than the sorter holds, and than one read
    std::string forward;
    std::string backward;
    const auto row = [](int i) {
        return fmt::format("\"kernel\n{}\",N/A,{}.001,{}\r\n", i % 7, 1000 + i / 3, 1 + i % 3);
    };
    for (int i = 0; i < count; ++i) {
        forward += row(i);
        backward += row(count - 1 - i);
    }
    const std::vector<std::string> lines = import_text(brief_table(forward)).lines();
    EXPECT_EQ(lines.size(), count);
    EXPECT_TRUE(lines == import_text(brief_table(backward)).lines());
}

}  // namespace
}  // namespace npupipe::test
