// The sqlite sink on records that a test made: its file, hostile names, and what no capture at hand shows.
#include <sys/resource.h>

#include <csignal>
#include <random>
#include <set>

#include "plugins/driver.hpp"
#include "sqlite/reader.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class SqliteSink : public testing::Test {
protected:
    std::set<std::string> files() const {
        std::set<std::string> names;
        for (const fs::path& entry : fs::directory_iterator{dir.path()}) names.insert(entry.filename());
        return names;
    }

    npupipe_task kernel(std::int64_t start_ns, std::int64_t end_ns, std::string_view name = "Add") {
        npupipe_task task = sink->task(start_ns, end_ns);
        task.flags |= NPUPIPE_TASK_OPERATOR;
        task.op_name = sink->text(name);
        return task;
    }

    npupipe_task collective(std::int64_t start_ns, std::int64_t end_ns) {
        npupipe_task run = kernel(start_ns, end_ns, "hcom_allReduce__123_0_1");
        run.flags = NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_COLLECTIVE;
        return run;
    }

    npupipe_span span(std::int64_t start_ns, std::int64_t end_ns, std::string_view name, std::string_view level) {
        return {start_ns, end_ns, ++spans, sink->text(name), sink->text(level), nullptr, 7, NPUPIPE_NONE};
    }

    npupipe_capture capture(std::int64_t start_ns) {
        return {.chip = sink->text("910B"), .start_ns = start_ns, .process = 2};
    }

    Reader finish() {
        sink->finish();
        return Reader{dir / "msprof.db"};
    }

    TempDir dir;
    std::optional<Driver> sink{std::in_place, "sqlite", dir.path()};
    std::uint64_t spans = 0;
};

TEST_F(SqliteSink, HasItsFinalNameOnlyOnceItIsWholeAndAlone) {
    sink.reset();
    write_file(dir / "msprof.db-wal", "older");
    EXPECT_THAT([&] { Driver("sqlite", dir.path()); }, fails_with("msprof.db-wal", "close that program"));
    remove(dir / "msprof.db-wal");
    sink.emplace("sqlite", dir.path());
    sink->send(kernel(1, 2));
    sink->flush();
    sink->send_all(std::vector(100, kernel(1, 2)));
    EXPECT_THAT(files(), ElementsAre("msprof.db.partial", "msprof.db.partial-journal"));
    EXPECT_THAT(finish().rows("SELECT DISTINCT startNs, endNs FROM TASK"), ElementsAre("1|2"));
    EXPECT_THAT(files(), ElementsAre("msprof.db"));
}

TEST_F(SqliteSink, StaysPartialButReadableWhenCutShort) {
    sink->send(kernel(1, 2));
    sink->finish(NPUPIPE_CUT_SHORT);
    EXPECT_THAT(files(), ElementsAre("msprof.db.partial"));
    EXPECT_EQ(Reader{dir / "msprof.db.partial"}.one("SELECT text(name) FROM COMPUTE_TASK_INFO"), "Add");
}

TEST_F(SqliteSink, CommitsInBatchesAndOnFlushWhileTheCaptureGoesOn) {
    sink->send(capture(1));
    const auto committed = [&] {
        const TempDir copy;  // the sink's own is locked
        copy_file(dir / "msprof.db.partial", copy / "db");
        return Reader{copy / "db"}.one("SELECT count(*) FROM TASK");
    };
    sink->send_all(std::vector(65'536, sink->task(1, 2)));
    sink->send_all(std::vector(100, sink->task(3, 4)));
    EXPECT_EQ(committed(), "65536");
    sink->flush();
    EXPECT_EQ(committed(), "65636");
}

TEST_F(SqliteSink, OfAStoredCaptureShowsAllAtAFlushAndTakesMoreAfterIt) {
    npupipe_capture ended = capture(1);
    ended.end_ns = 9;
    sink->send(ended);
    sink->send_all(std::vector(70'000, kernel(1, 2)));
    sink->flush();
    const TempDir copy;
    copy_file(dir / "msprof.db.partial", copy / "db");
    const std::string count = "SELECT count(*) FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)";
    EXPECT_EQ(Reader{copy / "db"}.one(count), "70000");

    sink->send_all(std::vector(100, kernel(3, 4)));
    Reader whole = finish();
    EXPECT_EQ(whole.one(count), "70100");
    EXPECT_EQ(whole.one("PRAGMA integrity_check"), "ok");
}

TEST_F(SqliteSink, ThatCannotGrowFailsWithItsPlaceAndIsNotPublished) {
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    rlimit before{};
    ::getrlimit(RLIMIT_FSIZE, &before);
    const rlimit limited{1 << 20, before.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limited);
    EXPECT_THAT([&] { sink->send_all(std::vector(70'000, kernel(1, 2))); },
                fails_with(dir.path().string(), "File too large"));
    ::setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    sink.reset();
    EXPECT_FALSE(exists(dir / "msprof.db"));
}

TEST_F(SqliteSink, RefusesAPathThatSqliteCannotOpen) {
    const std::string name(250, 'd');
    EXPECT_THAT([&] { Driver("sqlite", dir / name / name); }, fails_with("msprof.db.partial", "shorter"));
}

TEST_F(SqliteSink, RefusesASecondCaptureAndCallsThatComeTwice) {
    sink->send(capture(100), capture(100));
    EXPECT_THAT([&] { sink->send(capture(200)); }, fails_with("one capture"));
    sink.emplace("sqlite", dir.path());
    const npupipe_span call = span(1, 2, "launch", "node");
    sink->send(call, call);
    EXPECT_THAT([&] { sink->finish(); }, fails_with("came twice"));
}

TEST_F(SqliteSink, KeepsHostileNamesAsValidText) {
    using namespace std::string_view_literals;
    for (const std::string_view name :
         {"'); DROP TABLE TASK; --"sv, "a\0b"sv, "a\xff"sv, "a\\xff"sv, "矩阵\n"sv, "007"sv}) {
        sink->send(kernel(1, 2, name));
    }
    const Reader database = finish();
    EXPECT_THAT(database.rows("SELECT text(name) FROM COMPUTE_TASK_INFO"),
                ElementsAre("'); DROP TABLE TASK; --", "a\\x00b", "a\\xff", "a\\xff", "矩阵\n", "007"));
    EXPECT_EQ(database.one("SELECT count(*) - count(DISTINCT value) FROM STRING_IDS"), "0");
}

TEST_F(SqliteSink, HasEachTextOnceEvenPastThoseThatItKeepsInMemory) {
    Lines names;
    for (int i = 0; i < 2 * 3000; ++i) {
        const std::string& name = names.emplace_back(std::string(2000, 'n') + std::to_string(i % 3000));
        const npupipe_text passing{name.c_str(), static_cast<std::uint32_t>(name.size()), 0};
        npupipe_task task = kernel(i, i);
        task.op_name = &passing;
        sink->send(task);
    }
    const Reader database = finish();
    EXPECT_TRUE(database.rows("SELECT text(name) FROM COMPUTE_TASK_INFO") == names);
    EXPECT_EQ(database.one("SELECT count(*) FROM STRING_IDS WHERE value LIKE 'nnn%'"), "3000");
}

TEST_F(SqliteSink, KeepsOnlyAModelsLoadOfTheCallsBeforeCollectionBegan) {
    sink->send(capture(100));
    sink->send_all(std::vector{span(1, 2, "early", "acl"), span(11, 12, "inside", "node"),
                               span(10, 20, "ModelLoad", "model"), span(30, 100, "reaching", "acl"),
                               span(110, 150, "mine", "scope"), span(120, 130, "odd", "30000")});
    const Reader database = finish();
    EXPECT_THAT(database.rows("SELECT text(a.name), ifnull(e.name, type), globalTid FROM CANN_API a "
                              "LEFT JOIN ENUM_API_TYPE e ON e.id = type ORDER BY connectionId"),
                ElementsAre("inside|node|8589934599", "ModelLoad|model|8589934599", "reaching|acl|8589934599",
                            "mine|scope|8589934599", "odd|30000|8589934599"));
    EXPECT_EQ(database.one("SELECT * FROM SESSION_TIME_INFO"), "100|150");  // the capture tells of no end
    EXPECT_EQ(database.one("SELECT * FROM NPU_INFO, RANK_DEVICE_MAP"), "-1|UNKNOWN|-1|-1");
}

TEST_F(SqliteSink, LinksCommunicationTasksToAnOperatorThatComesAfterThem) {
    const npupipe_communication transfer{.name = sink->text("Memcpy"),
                                         .data_type = sink->text("FP16"),
                                         .link = sink->text("HCCS"),
                                         .transport = sink->text("77"),
                                         .bytes = 500,
                                         .local_rank = 1,
                                         .remote_rank = 2,
                                         .rank_count = 8,
                                         .plane = NPUPIPE_NONE,
                                         .is_master = 1};
    const npupipe_communication whole{
        .group = sink->text("world"), .data_type = sink->text("FP32"), .algorithm = sink->text("RING"), .elements = 9};
    npupipe_task first = sink->task(10, 110);
    first.correlation_id = 5;
    first.communication = &transfer;
    npupipe_task replayed = first;
    replayed.replay = 2;
    npupipe_task run = collective(10, 110);
    run.correlation_id = 5;
    run.communication = &whole;
    sink->send(first, replayed, run, kernel(1, 2, "allreduceAicpuKernel"));

    const Reader database = finish();
    EXPECT_THAT(database.rows(R"(SELECT text(name), text(taskType), planeId, text(groupName), srcRank, dstRank,
        transportType, size, dataType, linkType, opId, isMaster, bandwidth FROM COMMUNICATION_TASK_INFO)"),
                ElementsAre("hcom_allReduce__123_0_1|Memcpy|4294967295|world|1|2|77|500|3|1|0|1|5000000000",
                            "N/A|Memcpy|4294967295|N/A|1|2|77|500|3|1|-1|1|5000000000"));
    EXPECT_EQ(database.one("SELECT opId, dataType, text(algType), count, rankSize FROM COMMUNICATION_OP"),
              "0|4|RING|9|8");
    EXPECT_EQ(database.one("SELECT text(name) FROM COMMUNICATION_SCHEDULE_TASK_INFO"), "allreduceAicpuKernel");
    EXPECT_FALSE(database.has("COMPUTE_TASK_INFO"));
}

/// The stretches in which a time line has one of these values.
void add_stretches(Lines& lines, const std::vector<int>& line, const std::set<int>& values, int type) {
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
        for (end = start; end < line.size() && values.contains(line[end]);) ++end;
        if (end > start)
            lines.push_back(std::to_string(type) + '|' + std::to_string(start) + '|' + std::to_string(end));
    }
}

TEST_F(SqliteSink, CutsTimeAsPaintingEachNanosecondDoesThoughTasksComeOutOfOrder) {
    std::mt19937 random{1};
    std::vector<int> painted(400'000);  // 1 for computing, 2 for communicating
    std::vector<npupipe_task> tasks;
    for (std::size_t near = 10; near < painted.size() - 500; near += 10) {
        const auto start = static_cast<std::int64_t>(near + random() % 300);
        const auto end = static_cast<std::int64_t>(start + 1 + random() % 12);
        const bool computes = random() % 3 != 0;
        tasks.push_back(computes ? kernel(start, end) : collective(start, end));
        for (std::int64_t ns = start; ns < end; ++ns) painted[ns] |= computes ? 1 : 2;
    }
    tasks.push_back(sink->task(0, std::ssize(painted)));  // a wait, which only widens the window
    sink->send_all(tasks);

    Lines expected;
    add_stretches(expected, painted, {1, 3}, 0);
    add_stretches(expected, painted, {2, 3}, 1);
    ASSERT_GT(expected.size(), 20'000U);  // more than the sink keeps open
    add_stretches(expected, painted, {2}, 2);
    add_stretches(expected, painted, {0}, 3);
    EXPECT_TRUE(finish().rows("SELECT type, startNs, endNs FROM OVERLAP_ANALYSIS ORDER BY 1, 2") == expected);
}

TEST_F(SqliteSink, AGpusCollectiveIsATaskTooAndPyTorchsSpansAreNoApiCalls) {
    const std::uint32_t device = 0;
    sink->send(npupipe_capture{.chip = sink->text("H100"),
                               .device_count = 1,
                               .devices = &device,
                               .flags = NPUPIPE_CAPTURE_IMPORTED | NPUPIPE_CAPTURE_GPU});
    sink->send(span(1, 2, "cudaLaunchKernel", "runtime"), span(0, 3, "aten::mm", "torch"));
    npupipe_task reduce = collective(10, 20);
    reduce.flags |= NPUPIPE_TASK_PRIMARY;
    sink->send(reduce);
    const Reader reader = finish();
    EXPECT_THAT(reader.rows("SELECT name FROM NPU_INFO"), ElementsAre("H100"));
    EXPECT_THAT(reader.rows("SELECT startNs FROM CANN_API"), ElementsAre("1"));
    EXPECT_THAT(reader.rows("SELECT startNs FROM TASK UNION ALL SELECT startNs FROM COMMUNICATION_OP"),
                ElementsAre("10", "10"));
}

TEST_F(SqliteSink, KeepsDurationsButNoMadeUpTimes) {
    sink->send(npupipe_capture{.flags = NPUPIPE_CAPTURE_NO_TIMELINE});
    sink->send(kernel(100, 130), kernel(130, 135));
    const Reader reader = finish();
    EXPECT_THAT(reader.rows("SELECT endNs FROM TASK WHERE startNs = 0"), ElementsAre("30", "5"));
    EXPECT_THAT(reader.rows("SELECT name FROM sqlite_master WHERE name IN ('OVERLAP_ANALYSIS', 'SESSION_TIME_INFO')"),
                ElementsAre());
}

TEST_F(SqliteSink, CallsNoTimeFreeWhereAFilterLeftOutTasks) {
    sink->send(npupipe_capture{.flags = NPUPIPE_CAPTURE_THINNED});
    sink->send(kernel(100, 130), kernel(200, 230));
    EXPECT_FALSE(finish().has("OVERLAP_ANALYSIS"));
}

TEST_F(SqliteSink, MatchesNoTransferToACollectiveWithoutTheirCallAndGivesItNoSize) {
    const npupipe_communication facts{.name = sink->text("Memcpy")};
    npupipe_task transfer = sink->task(12, 14);
    transfer.communication = &facts;
    sink->send(collective(1, 5), transfer, collective(10, 20));
    EXPECT_THAT(finish().rows("SELECT opId FROM COMMUNICATION_TASK_INFO WHERE size IS NULL"), ElementsAre("-1"));
}

}  // namespace
}  // namespace npupipe::test
