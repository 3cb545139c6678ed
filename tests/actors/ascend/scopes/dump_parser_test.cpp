#include "scopes/dump_parser.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace npupipe::actors {
namespace {

using Lines = std::vector<std::string>;

struct Transcript final : DumpParser::Listener {
    Lines lines;

    void on_span(const DumpSpan& span) override {
        const std::string end = span.is_instant ? "" : fmt::format("-{}", span.end_ns);
        lines.push_back(fmt::format("{}{} {} {}|{}", span.start_ns, end, span.thread, span.name, span.type));
    }
    void on_problem(const core::Reason& reason, std::uint64_t count, std::uint64_t line) override {
        lines.push_back(fmt::format("{} {} at {}", count, reason.name, line));
    }
};

/// Also checks that it does not matter where the bytes are cut.
Lines parse(std::string_view text, std::optional<std::uint64_t> only = std::nullopt) {
    const auto in_pieces = [&](std::size_t size) {
        Transcript transcript;
        DumpParser parser{transcript, only};
        for (std::size_t at = 0; at < text.size(); at += size) parser.feed(text.substr(at, size));
        parser.finish();
        return transcript.lines;
    };
    Lines whole = in_pieces(text.size());
    for (const std::size_t size : {1, 7}) EXPECT_EQ(in_pieces(size), whole) << size;
    return whole;
}

std::string header(int records) {
    return fmt::format("ExecutorProfiler version: 2.0-SingleThread, dump start, records num: {}\n", records);
}

const std::string footer = "Profiling dump end\n";
const std::string pair = "10 7 [a] [T] Start\n25 7 [a] [T] End\n";

TEST(DumpParser, ReadsEveryHeader) {
    for (const char* start : {"ExecutorProfiler version: 2.0-SingleThread", "Profiler version: 2.0-SingleThread",
                              "Profiler version: 1.0"}) {
        EXPECT_EQ(parse(fmt::format("{}, dump start, records num: 2\n{}{}", start, pair, footer)),
                  Lines{"10-25 7 a|T"});
    }
}

TEST(DumpParser, ReadsBareNumbersInstantsAndUnknownEvents) {
    EXPECT_EQ(parse(header(8) +
                    "1 7 UNKNOWN(-1) [T] Start\n2 7 UNKNOWN(-1) [T] End\n"
                    "3 7 UNKNOWN(9) UNKNOWN(4) Start\n4 7 UNKNOWN(9) UNKNOWN(4) End\n"
                    "5 7 [a] [T] \n6 7 [a] UNKNOWN(4) \n7 7 [a] [T] UNKNOWN(5)\n8 7 [UnknownNodeName] [T]\n" +
                    footer),
              (Lines{"1-2 7 |T", "3-4 7 UNKNOWN(9)|UNKNOWN(4)", "5 7 a|T", "6 7 a|UNKNOWN(4)", "7 7 a|T", "8 7 |T"}));
}

TEST(DumpParser, KeepsNamesWithSpacesAndBrackets) {
    for (const char* name : {"", " ", "a b", "x[0] [1]", "]", "Start", "Profiling dump end", "矩阵"}) {
        EXPECT_EQ(
            parse(fmt::format("{0}1 7 [{1}] [My Type] Start\n2 7 [{1}] [My Type] End\n{2}", header(2), name, footer)),
            Lines{fmt::format("1-2 7 {}|My Type", name)});
    }
}

TEST(DumpParser, AnEndClosesTheLatestStartOfItsOwnThread) {
    EXPECT_EQ(parse(header(6) +
                    "1 7 [a] [T] Start\n2 7 [a] [T] Start\n3 8 [a] [T] Start\n"
                    "4 7 [a] [T] End\n5 7 [a] [T] End\n6 8 [a] [T] End\n" +
                    footer),
              (Lines{"2-4 7 a|T", "1-5 7 a|T", "3-6 8 a|T"}));
}

TEST(DumpParser, TakesABomCrlfAndALastLineWithoutItsEnd) {
    EXPECT_EQ(parse("\xEF\xBB\xBFProfiler version: 1.0, dump start, records num: 3\r\n"
                    "10 7 [a] [T] Start\r\n25 7 [a] [T] End\r\n\r\n30 7 [a] [T] \r\nProfiling dump end"),
              (Lines{"10-25 7 a|T", "30 7 a|T"}));
}

TEST(DumpParser, ReadsAllOrOneOfSeveralDumpsAmongOtherOutput) {
    const std::string text = "epoch 1\n1 2 [x] [y]\nloss 0.3" + header(2) + pair + "Profiling dump end" + header(2) +
                             "40 7 [b] [T] Start\nwarning: hot\n50 7 [b] [T] End\n" + footer;
    EXPECT_EQ(parse(text), (Lines{"1 line_foreign at 1", "1 line_foreign at 2", "10-25 7 a|T", "1 line_foreign at 8",
                                  "40-50 7 b|T"}));
    EXPECT_EQ(parse(text, 1), (Lines{"1 line_foreign at 1", "1 line_foreign at 2", "2 not_wanted at 3",
                                     "1 line_foreign at 8", "40-50 7 b|T"}));
}

TEST(DumpParser, CountsAnOverflowAndThePairThatItSplit) {
    EXPECT_EQ(parse(header(10) + "Too many records(10), the records after 3 will be dropped\n" + pair +
                    "30 7 [a] [T] Start\n" + footer + header(1) + "40 7 [a] [T] End\n" + footer),
              (Lines{"10-25 7 a|T", "1 dump_unpaired at 5", "7 dump_overflow at 1", "1 dump_unpaired at 8"}));
}

TEST(DumpParser, UsesWhatACutDumpHolds) {
    EXPECT_EQ(parse(header(6) + pair + "30 7 [a] [T] "),
              (Lines{"10-25 7 a|T", "1 line_foreign at 4", "1 dump_unfinished at 1", "4 dump_record_missing at 1"}));
    EXPECT_EQ(parse("1668242317038543090 7 [a] [T] Start\n1668242317038543099 7 [a] [T] End\n" + footer),
              (Lines{"1668242317038543090-1668242317038543099 7 a|T", "1 dump_unfinished at 1"}));
}

TEST(DumpParser, CountsImpossibleTimesAndSurplusRecords) {
    EXPECT_EQ(parse(header(3) + "0 7 [a] [T] Start\n5 7 [a] [T] End\n9 7 [a] [T] Start\n8 7 [a] [T] End\n" +
                    "99999999999999999999 7 [a] [T] \n-1 7 [a] [T] \n" + footer),
              (Lines{"1 before_start at 3", "1 dump_backwards at 5", "1 line_foreign at 6", "1 line_foreign at 7",
                     "1 dump_record_extra at 1"}));
}

TEST(DumpParser, SkipsAnOverlongLineAndMissesItsRecord) {
    EXPECT_EQ(parse(header(3) + "1 7 [" + std::string(DumpParser::max_line_bytes, 'a') + "] [T] \n" + pair + footer),
              (Lines{"1 line_foreign at 2", "10-25 7 a|T", "1 dump_record_missing at 1"}));
}

TEST(DumpParser, HoldsOnlySoManyOpenStarts) {
    Transcript transcript;
    DumpParser parser{transcript};
    parser.feed(header(0));
    const std::string start = "1 7 [" + std::string(60'000, 'a') + "] [T] Start\n";
    std::size_t held = 0;
    for (; held < 2000 && transcript.lines.empty(); ++held) parser.feed(start);
    EXPECT_NEAR(static_cast<double>(held), DumpParser::max_open_bytes / 60'140.0, 2);
    EXPECT_EQ(transcript.lines, Lines{fmt::format("1 dump_unpaired at {}", held + 1)});
}

}  // namespace
}  // namespace npupipe::actors
