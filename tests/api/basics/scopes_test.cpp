// The host scope profiler, from one thread: what it records, on which timeline, and its limits.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>
#include <npupipe/scope_reports.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <thread>

#include "api/recorded.hpp"
#include "api/simulated.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using namespace scopes;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

const Type tiling{"Tiling"};
const Type kernel_launch{"KernelLaunch", Launching::yes};

std::vector<std::string> described(const std::vector<KeptSpan>& spans) {
    std::vector<std::string> texts;
    texts.reserve(spans.size());
    for (const KeptSpan& span : spans) texts.push_back(span.level + ' ' + span.name + ' ' + span.item);
    return texts;
}

std::int64_t wall_ns() { return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count(); }

TEST(Scopes, NestAndCarryTheirTypeNameThreadAndWallClockTime) {
    Recorded run;
    const std::int64_t before = wall_ns();
    {
        Scope outer{kernel_launch, "at first"};
        { const Scope inner{tiling, Name{"矩阵 [0]"}}; }
        instant(tiling, "cache miss");
        std::this_thread::sleep_for(2ms);
        outer.set_name("MatMul");
    }
    { const Scope unnamed{tiling}; }
    const std::int64_t after = wall_ns();
    const Report report = run.finish();

    ASSERT_THAT(described(run.spans), ElementsAre("scope Tiling 矩阵 [0]", "instant Tiling cache miss",
                                                  "launch KernelLaunch MatMul", "scope Tiling "));
    const KeptSpan& outer = run.spans[2];
    EXPECT_LE(outer.start_ns, run.spans[0].start_ns);
    EXPECT_EQ(run.spans[1].start_ns, run.spans[1].end_ns);
    EXPECT_GE(outer.end_ns - run.spans[1].end_ns, 1'900'000);
    constexpr std::int64_t slew_ns = 5'000'000;
    EXPECT_GT(outer.start_ns, before - slew_ns);
    EXPECT_LT(outer.end_ns, after + slew_ns);
    EXPECT_EQ(outer.thread, ::gettid());
    EXPECT_THAT(report.warnings, IsEmpty());
    EXPECT_TRUE(balances(report));
}

TEST(Scopes, EqualTextGivesEqualNamesAndTypes) {
    EXPECT_EQ(Name{std::string{"Til"} + "ing"}, tiling.name());
    EXPECT_NE(Name{"tiling"}, tiling.name());
    EXPECT_EQ(Name{""}, Name{});
    EXPECT_EQ(kernel_launch.name().text(), "KernelLaunch");
    EXPECT_EQ(Type{"Tiling"}, tiling);
    EXPECT_NE(Type("Tiling", Launching::yes), tiling);
}

TEST(Scopes, EachFeatureSwitchesOnlyItsOwnRecords) {
    const std::array features{Feature::scopes, Feature::launches, Feature::marks,
                              Feature::calls,  Feature::details,  Feature::memory};
    const std::array words{"Tiling", "KernelLaunch", "step_end", "aclrtMalloc", "scope_graph", "scope_task_memory"};
    for (const Feature off : features) {
        const TempDir dir;
        Pipeline pipeline{recording().add_sink("out", "jsonl", {"scopes"}, {{"dir", dir.path()}})};
        disable(off);
        { const Scope scope{tiling}; }
        { const Scope scope{kernel_launch, "Add"}; }
        mark_step(Step::end, 1);
        report(ApiSpan{.name = "aclrtMalloc"});
        report(GraphInfo{.graph = 1});
        report(TaskMemory{.bytes = 1});
        enable(off);
        stop_and_wait(pipeline);
        const std::string text = read_file(dir / "records.jsonl");
        for (std::size_t i = 0; i < features.size(); ++i) {
            EXPECT_EQ(text.find(words[i]) == std::string::npos, features[i] == off) << words[i] << " in " << text;
        }
    }
}

TEST(Scopes, AScopeIsRecordedWholeOrNotAtAllWhateverSwitchesWhileItIsOpen) {
    EXPECT_FALSE(is_on(Feature::all));
    std::optional<Scope> early{std::in_place, tiling, "before any source"};
    std::optional<Scope> straddling;
    {
        Recorded first;
        early.reset();
        {
            const Scope scope{tiling, "disabled meanwhile"};
            disable(Feature::all);
        }
        {
            const Scope scope{tiling, "enabled meanwhile"};
            enable(Feature::all);
        }
        straddling.emplace(tiling, "outlasts its recording");
        const Report report = first.finish();
        EXPECT_THAT(described(first.spans), ElementsAre("scope Tiling disabled meanwhile"));
        EXPECT_EQ(report.components[0].noted, (Reasons{{"scope_open", 1}}));
    }
    Recorded second;
    straddling.reset();
    EXPECT_THAT(second.finish().warnings, IsEmpty());
    EXPECT_THAT(second.spans, IsEmpty());
}

/// Puts a ~ for the times with the thread that follows them, and for each correlation id.
std::string without_varying_parts(std::string text) {
    const auto replace = [&](const std::string& from, const std::string& through) {
        for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from)) {
            text.replace(at, text.find(through, at) + through.size() - at, through == "}" ? "~}" : "~");
        }
    };
    const std::string thread = fmt::format(R"(,"thread":{})", ::gettid());
    replace(R"("start_ns":)", thread);
    replace(R"-("time(ns)":)-", thread);
    replace(R"(,"correlation_id":)", "}");
    return text;
}

TEST(Scopes, EveryKindOfReportReachesJsonl) {
    const TempDir dir;
    Pipeline pipeline{recording().add_sink("out", "jsonl", {"scopes"}, {{"dir", dir.path()}})};
    const std::array<std::int64_t, 3> shape{-1, 2048, 1LL << 40};
    const std::array<std::uint32_t, 2> ids{4, 7};
    const std::array<std::string_view, 2> fused{"Add", "Relu"};
    mark_step(Step::begin, 12, 3);
    report(ModelEvent{.name = "ModelLoad", .model = 3});
    report(ModelEvent{.name = "ModelExecute", .model = 3, .step = 12, .start = now()});
    report(ApiSpan{.level = Level::node, .name = "launch", .item = "Add", .start = now()});
    report(OperatorInfo{"mm \"0\"", "MatMulV2", "MIX_AIC", 24, 48, true, false});
    report(TensorInfo{"mm", true, 1, "FLOAT16", "ND", shape});
    report(ContextInfo{"mm", ids});
    report(FusionInfo{"AddRelu", fused, 3, 10, 20, 30, 40});
    report(GraphInfo{5, 3, "resnet"});
    report(GraphInfo{.graph = 6});
    report(StreamInfo{3, 2, ids});
    report(TaskMemory{"mm", 1, 0x1240'0000'0000, -512, 1024, 2048});
    report(StaticMemory{"mm", 5, 4096, 8, 9, 8192});
    EXPECT_TRUE(balances(stop_and_wait(pipeline)));

    EXPECT_EQ(without_varying_parts(read_file(dir / "records.jsonl")),
              R"({"kind":"span","name":"step_begin","level":"step","item":"12",~,"model":3~}
{"kind":"span","name":"ModelLoad","level":"model",~,"model":3~}
{"kind":"span","name":"ModelExecute","level":"model","item":"12",~,"model":3~}
{"kind":"span","name":"launch","level":"node","item":"Add",~~}
{"kind":"table","table":"scope_operator","row":{~,"op_name":"mm \"0\"","op_type":"MatMulV2","core_type":"MIX_AIC",)"
              R"("block_count":24,"mix_block_count":48,"dynamic":1,"hf32":0}}
{"kind":"table","table":"scope_tensor","row":{~,"op_name":"mm","direction":"output","index":1,"data_type":"FLOAT16",)"
              R"("format":"ND","shape":"-1,2048,1099511627776"}}
{"kind":"table","table":"scope_context","row":{~,"op_name":"mm","contexts":"4,7"}}
{"kind":"table","table":"scope_fusion","row":{~,"op_name":"AddRelu","original_ops":"Add;Relu","model":3,)"
              R"("input_bytes":10,"output_bytes":20,"weight_bytes":30,"workspace_bytes":40}}
{"kind":"table","table":"scope_graph","row":{~,"graph":5,"model":3,"model_name":"resnet"}}
{"kind":"table","table":"scope_graph","row":{~,"graph":6}}
{"kind":"table","table":"scope_stream","row":{~,"model":3,"logical_stream":2,"physical_streams":"4,7"}}
{"kind":"table","table":"scope_task_memory","row":{~,"op_name":"mm","device":1,"address":"0x124000000000","bytes":-512,)"
              R"("total_allocated_bytes":1024,"total_reserved_bytes":2048}}
{"kind":"table","table":"scope_static_memory","row":{~,"op_name":"mm","graph":5,"bytes":4096,"first_node":8,)"
              R"("last_node":9,"total_allocated_bytes":8192}}
)");
}

TEST(Scopes, AFullBufferDropsWholeScopesCountsThemAndRecovers) {
    Recorded run{{{"thread_kib", 16}}};
    constexpr std::size_t room = 16 * 1024 / 40;
    for (int i = 0; i < 1000; ++i) const Scope scope{tiling};
    instant(tiling);
    report(GraphInfo{.graph = 1});
    run.pipeline.start();
    run.pipeline.flush();
    EXPECT_EQ(run.spans.size(), room);
    { const Scope scope{tiling, "afterwards"}; }

    const Report report = run.finish();
    EXPECT_EQ(report.components[0].noted, (Reasons{{"scope_dropped", 1000 - room}, {"report_dropped", 2}}));
    EXPECT_FALSE(report.complete());
    EXPECT_EQ(run.spans.back().item, "afterwards");
}

TEST(Scopes, WhatIsPastTheLimitsIsCounted) {
    Recorded run;
    { const Scope scope{tiling, std::string(4096, 'a')}; }
    { const Scope scope{tiling, std::string(4097, 'a')}; }
    report(GraphInfo{.model_name = std::string(16 << 10, 'a')});
    report(ApiSpan{.name = "from the future", .start = Time{INT64_MAX}});
    EXPECT_EQ(run.finish().lost, (Reasons{{"scope_name_limit", 1}, {"report_refused", 2}}));
    EXPECT_THAT(described(run.spans),
                ElementsAre("scope Tiling " + std::string(4096, 'a'), "scope Tiling (name past the limits)"));
}

TEST(Scopes, ThreadsPastTheLimitAreCountedUntilOthersHaveEnded) {
    Recorded run{{{"thread_kib", 16}}};
    const auto record_in_a_thread = [] { std::thread{[] { const Scope scope{tiling}; }}.join(); };
    for (int i = 0; i < 4096 + 3; ++i) record_in_a_thread();
    run.pipeline.start();
    run.pipeline.flush();
    record_in_a_thread();
    EXPECT_EQ(run.finish().lost, (Reasons{{"thread_limit", 3}}));
    EXPECT_EQ(run.spans.size(), 4096 + 1);
}

/// Returns how many names of 4,032 bytes it took, in units of 256.
int fill_the_registry() {
    int count = 0;
    while (count < 20'000 && Name{fmt::format("{:4032}", count)}.text().size() == 4032) ++count;
    return Name{"Tiling"} == tiling.name() ? (count + 128) / 256 : 0;
}

TEST(ScopesDeathTest, TheRegistryTakes64MiBAndThenKeepsWhatItHas) {
    EXPECT_EXIT(std::_Exit(fill_the_registry()), testing::ExitedWithCode(64), "");
}

TEST(ScopesDeathTest, AForkedChildDoesNotRecord) {
    Recorded run;
    ASSERT_TRUE(is_on(Feature::scopes));
    EXPECT_EXIT(std::_Exit(is_on(Feature::all) ? 1 : 0), testing::ExitedWithCode(0), "");
    EXPECT_TRUE(is_on(Feature::scopes));
}

TEST(Scopes, ASecondSourceIsRefusedUntilTheFirstHasEnded) {
    Recorded first{{{"poll", 1h}}};
    first.pipeline.start();
    first.pipeline.flush();
    EXPECT_THAT([] { const Recorded second; }, ThrowsMessage<StartError>(HasSubstr("another host_scopes source")));
    instant(tiling, "first");
    end_recording();
    Recorded second;
    instant(tiling, "second");
    EXPECT_FALSE(first.pipeline.wait().interrupted);
    second.finish();
    EXPECT_THAT(described(first.spans), ElementsAre("instant Tiling first"));
    EXPECT_THAT(described(second.spans), ElementsAre("instant Tiling second"));
}

TEST(Scopes, ARecordingEndsByItselfAfterItsDuration) {
    Recorded run{{{"duration", 20ms}, {"poll", 1h}}};
    instant(tiling);
    run.pipeline.start();
    EXPECT_TRUE(run.pipeline.wait().complete());
    EXPECT_EQ(run.spans.size(), 1);
    EXPECT_FALSE(is_on(Feature::all));
}

TEST(Scopes, BesideTheSimulatorTheyShareItsTimelineButNotItsTables) {
    const TempDir dir;
    const auto kept = std::make_shared<SpanKeeper>();
    Pipeline pipeline{simulated(300, {{"paced", true}})
                          .add_source("scopes", "host_scopes", {{"timeline", "device_sim"}})
                          .add_transform("totals", "summarize", {"timed", "scopes"})
                          .add_sink("keep", kept, {"timed", "scopes"})
                          .add_sink("tables", "csv", {"totals"}, {{"dir", dir.path()}})};
    const std::int64_t before = wall_ns();
    pipeline.start();
    pipeline.flush();
    { const Scope scope{Type{"MyOwnWork"}}; }
    const std::int64_t elapsed = wall_ns() - before;
    end_recording();
    EXPECT_THAT(pipeline.wait().warnings, IsEmpty());

    const auto is_own = [](const KeptSpan& span) { return span.name == "MyOwnWork"; };
    ASSERT_EQ(std::ranges::count_if(kept->spans, is_own), 1);
    const std::int64_t own_ns = std::ranges::find_if(kept->spans, is_own)->start_ns;
    std::erase_if(kept->spans, is_own);
    const std::int64_t simulated_ns = std::ranges::min(kept->spans, {}, &KeptSpan::start_ns).start_ns;
    constexpr std::int64_t first_call_ns = 2'000'000;
    EXPECT_GT(own_ns, simulated_ns - first_call_ns);
    EXPECT_LT(own_ns, simulated_ns + elapsed);
    EXPECT_THAT(read_file(dir / "api_statistic.csv"), Not(HasSubstr("MyOwnWork")));
    const std::string summary = read_file(dir / "scope_summary.csv");
    EXPECT_THAT(summary, HasSubstr("\n[MyOwnWork],1,"));
    EXPECT_EQ(std::ranges::count(summary, '\n'), 2);
}

TEST(Scopes, BesideACaptureTheyGoByItsClockAnchor) {
    const TempDir dir;
    Pipeline simulator{Config{}.add_source("npu", "device_sim", {{"tasks", 300}, {"save", dir.path()}})};
    simulator.start();
    simulator.wait();
    const std::filesystem::path capture = find_captures(dir.path()).front();
    const auto kept = std::make_shared<SpanKeeper>();
    const Config config = recording({{"capture", capture}})
                              .add_source("host", "task_track", {{"path", capture}})
                              .add_source("device", "soc_log", {{"path", capture}})
                              .add_transform("tasks", "correlate", {"host", "device"})
                              .add_transform("timed", "clock", {"tasks"})
                              .add_sink("keep", kept, {"timed", "scopes"});
    EXPECT_THAT([&] { const Pipeline refused{config}; },
                ThrowsMessage<StartError>(HasSubstr("start_info: its clocks")));

    // As if it had been made here just now, and the wall clock had since been set back by 7 s.
    const Time reading = now();
    const std::int64_t noted_us = wall_ns() / 1000 + 7'000'000;
    write_file(capture / "host/start_info", fmt::format(R"({{"collectionTimeBegin":"{}","clockMonotonicRaw":"{}"}})",
                                                        noted_us, static_cast<std::int64_t>(reading)));
    Pipeline pipeline{config};
    report(ApiSpan{.name = "MyOwnCall", .start = reading});
    end_recording();
    pipeline.start();
    EXPECT_GE(pipeline.wait().tasks, 300);
    const auto own = std::ranges::find(kept->spans, "MyOwnCall", &KeptSpan::name);
    ASSERT_NE(own, kept->spans.end());
    EXPECT_EQ(own->start_ns, noted_us * 1000);
    EXPECT_EQ(std::ranges::count(kept->spans, own->correlation_id, &KeptSpan::correlation_id), 1);
}

}  // namespace
}  // namespace npupipe::test
