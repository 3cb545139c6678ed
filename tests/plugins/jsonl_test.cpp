// The jsonl sink's objects, as a JSON parser reads them.
#include <array>
#include <boost/json.hpp>
#include <cmath>

#include "driver.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using namespace std::string_literals;
using boost::json::parse;
using testing::ElementsAre;

class Jsonl : public testing::Test {
protected:
    std::vector<boost::json::value> finish() {
        sink.finish();
        std::istringstream text{read_file(dir / "records.jsonl")};
        std::vector<boost::json::value> objects;
        for (std::string line; std::getline(text, line);) objects.push_back(parse(line));
        return objects;
    }

    TempDir dir;
    Driver sink{"jsonl", dir.path()};
};

TEST_F(Jsonl, LeavesOutWhatIsAbsent) {
    sink.send(npupipe_capture{.chip = sink.text("310B"), .process = NPUPIPE_NONE, .rank = NPUPIPE_NONE});
    sink.send(sink.task(5, 9));
    sink.send(
        npupipe_loss{.count = 2, .reason = sink.text("odd"), .severity = NPUPIPE_DOUBTED, .device = NPUPIPE_NONE});
    EXPECT_THAT(finish(),
                ElementsAre(parse(R"({"kind": "capture", "chip": "310B", "level": 0, "devices": []})"),
                            parse(R"({"kind": "task", "name": "AI_CORE", "type": "AI_CORE", "start_ns": 5,
                                          "end_ns": 9, "device": 0, "stream": 0, "task_id": 0, "primary": true})"),
                            parse(R"({"kind": "loss", "reason": "odd", "severity": "doubted", "count": 2})")));
}

TEST_F(Jsonl, WritesEveryFieldOfACaptureAndATask) {
    const std::array<std::uint32_t, 2> devices{0, 3};
    const std::array<npupipe_metric, 3> metrics{{{sink.text("time(us)"), NPUPIPE_METRIC_REAL},
                                                 {sink.text("none"), NPUPIPE_METRIC_REAL},
                                                 {sink.text("cycles"), NPUPIPE_METRIC_COUNT}}};
    sink.send(npupipe_capture{
        sink.text("910B"), 1782114242743862000, 77, 4, 1, 2, devices.data(), metrics.data(), 3, {8, 0, 10}, {}});

    const std::array<npupipe_tensor, 3> tensors{{{sink.text("FLOAT"), sink.text("ND"), 0, 2, {1, 2048}},
                                                 {sink.text("INT8"), sink.text("NZ"), 1, 1, {7}},
                                                 {sink.text("BOOL"), nullptr, 0, 0, {}}}};
    const npupipe_pmu pmu{.vector = {UINT64_MAX, {1, 2}, 300, 48, 1}, .frequency_mhz = 1800, .overflowed = 1};
    const std::array values{2.5, std::nan(""), 26892553.0};
    sink.send(
        npupipe_task{.start_ns = 1782114242842466760,
                     .end_ns = 1782114242843251560,
                     .launch_ns = 1782114242000000001,
                     .correlation_id = 12,
                     .kernel_name = sink.text("add_1"),
                     .type = sink.text("T"),
                     .host_type = sink.text("H"),
                     .device_type = sink.text("D"),
                     .op_name = sink.text("aclnnAdd"),
                     .op_type = sink.text("Add"),
                     .core_type = sink.text("C"),
                     .tensors = tensors.data(),
                     .pmu = &pmu,
                     .metrics = values.data(),
                     .flags = NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_XPU | NPUPIPE_TASK_DETAILED | NPUPIPE_TASK_HF32,
                     .device = 3,
                     .stream = 4,
                     .task_id = 5,
                     .context = 6,
                     .thread = 7,
                     .model = 8,
                     .replay = 9,
                     .block_count = 10,
                     .mix_block_count = 11,
                     .tensor_count = 3});

    const auto capture = parse(R"json({"kind": "capture", "chip": "910B", "start_ns": 1782114242743862000,
        "process": 77, "rank": 4, "level": 1, "devices": [0, 3], "cube_events": [8, 0, 10, 0, 0, 0, 0, 0, 0, 0],
        "metrics": ["time(us)", "none", "cycles"]})json");
    const auto task = parse(R"json({"kind": "task", "name": "aclnnAdd", "type": "T",
        "start_ns": 1782114242842466760, "end_ns": 1782114242843251560, "launch_ns": 1782114242000000001,
        "device": 3, "stream": 4, "task_id": 5, "context": 6, "thread": 7, "model": 8, "replay": 9,
        "operator": true, "xpu": true, "device_type": "D", "host_type": "H", "kernel_name": "add_1",
        "correlation_id": 12, "op_name": "aclnnAdd", "op_type": "Add", "core_type": "C", "block_count": 10,
        "mix_block_count": 11, "dynamic": false, "hf32": true,
        "inputs": [{"shape": [1, 2048], "data_type": "FLOAT", "format": "ND"}, {"shape": [], "data_type": "BOOL"}],
        "outputs": [{"shape": [7], "data_type": "INT8", "format": "NZ"}],
        "metrics": {"time(us)": 2.5, "cycles": 26892553},
        "pmu": {"frequency_mhz": 1800, "overflowed": true, "vector": {"cycles": 18446744073709551615,
            "values": [1, 2, 0, 0, 0, 0, 0, 0, 0, 0], "elapsed_ns": 300, "records": 48, "main": true}}})json");
    EXPECT_THAT(finish(), ElementsAre(capture, task));
}

TEST_F(Jsonl, WritesSpansLossesAndALineForEachTableRow) {
    sink.send(npupipe_span{1, 2, 3, sink.text("launch"), sink.text("node"), sink.text("Add"), 44, NPUPIPE_NONE});
    sink.send(npupipe_loss{5, 6, 7, sink.text("r"), sink.text("s"), sink.text("a"), sink.text("d"), NPUPIPE_LOST, 1});
    sink.send_table("t", {"Name", "Time(us)", "Ratio"},
                    {cell(sink.text("Add")), duration(1500), real(0.0625), integer(-3), {}, real(HUGE_VAL)});
    EXPECT_THAT(finish(), ElementsAre(parse(R"({"kind": "span", "name": "launch", "level": "node", "item": "Add",
                                          "start_ns": 1, "end_ns": 2, "thread": 44, "correlation_id": 3})"),
                                      parse(R"({"kind": "loss", "reason": "r", "severity": "lost", "count": 7,
                                          "device": 1, "start_ns": 5, "end_ns": 6, "summary": "s", "advice": "a",
                                          "detail": "d"})"),
                                      parse(R"json({"kind": "table", "table": "t",
                                          "row": {"Name": "Add", "Time(ns)": 1500, "Ratio": 0.0625}})json"),
                                      parse(R"({"kind": "table", "table": "t", "row": {"Name": -3}})")));
}

TEST_F(Jsonl, KeepsAnyNameValidAndChangesOnlyBytesThatAreNotUtf8) {
    std::vector<std::pair<std::string, std::string>> names{{"a\xff\xe4\xb8z", "a\uFFFD\uFFFD\uFFFDz"}};
    for (const std::string& kept : {"矩阵😀"s, R"(=a,"b"\)"s, "\r\n\t\0\x1b\x7f\u0085\u2028"s, ""s,
                                    std::string(300'000, '\x01'), std::string(33, 'n')}) {
        names.emplace_back(kept, kept);
    }
    for (const auto& name : names) {
        sink.send(npupipe_span{.name = sink.text(name.first), .item = sink.text(name.first)});
    }
    const auto objects = finish();
    ASSERT_EQ(objects.size(), names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        EXPECT_EQ(objects[i].at("name"), boost::json::value(names[i].second));
        EXPECT_EQ(objects[i].at("item"), boost::json::value(names[i].second));
    }
    EXPECT_THAT(read_file(dir / "records.jsonl"), testing::HasSubstr("矩阵😀"));
}

}  // namespace
}  // namespace npupipe::test
