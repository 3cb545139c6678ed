// The embedding API, used from one thread.
#include <npupipe/npupipe.hpp>

#if defined(BOOST_CONFIG_HPP) || defined(FMT_VERSION) || defined(YAML_CPP_API)
#error "the main header must need nothing but the standard library"
#endif

#include <gmock/gmock.h>

#include <algorithm>

#include "api/simulated.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Report run(const Config& config) {
    Pipeline pipeline{config};
    pipeline.start();
    return pipeline.wait();
}

TEST(Embedding, ASinkObjectAndACallbackGetEveryTaskThatRan) {
    const TempDir dir;
    const auto counter = std::make_shared<Counter>();
    std::uint64_t called_back = 0;
    const auto count = [&](Batch<Task> tasks) {
        for (const Task task : tasks) called_back += task.has(NPUPIPE_TASK_PRIMARY) ? 1 : 0;
    };
    const Report report = run(simulated(3000, {{"save", dir.path()}})
                                  .add_sink("object", counter, {"timed"}, {{"buffer.batches", 1}})
                                  .add_sink("callback", count, {"timed"}));

    const std::string truth = read_file(dir / "truth.csv");
    const auto ran = std::count(truth.begin(), truth.end(), '\n') - 1;
    EXPECT_THAT(report.errors, IsEmpty());
    EXPECT_EQ(report.tasks, ran);
    EXPECT_EQ(counter->tasks, ran);
    EXPECT_EQ(called_back, ran);
    EXPECT_EQ(counter->finishes, 1);
    EXPECT_EQ(find_captures(dir.path()).size(), 1);
}

TEST(Embedding, APipelineFileCanBeCompletedInCodeAndEachCopyOnItsOwn) {
    const Config base = Config::from_yaml(
        "sources: {npu: {type: device_sim, tasks: 100}}\n"
        "transforms: {tasks: {type: correlate, inputs: [npu]}, timed: {type: clock, inputs: [tasks]}}");
    const auto counter = std::make_shared<Counter>();
    run(Config{base}.add_sink("count", counter, {"timed"}));
    EXPECT_GT(counter->tasks, 0);

    const std::vector<Problem> problems = base.validate();
    ASSERT_EQ(problems.size(), 1);
    EXPECT_EQ(problems[0].to_string(),
              "<yaml>:2:55: transforms.timed: nothing reads 'timed'; add it to a component's inputs, or remove it");
}

TEST(Embedding, ValuesInCodeAreLiteralAndSurviveYaml) {
    const TempDir dir;
    const std::filesystem::path out = dir / "${HOME} $$ 数据: \"x\"";
    const std::string yaml =
        simulated(100, {{"paced", false}}).add_sink("out", "csv", {"timed"}, {{"dir", out}}).to_yaml();
    const Config again = Config::from_yaml(yaml);
    EXPECT_EQ(again.to_yaml(), yaml);
    run(again);
    EXPECT_TRUE(exists(out / "task_time.csv"));
}

TEST(Embedding, SettingsOfEachTypeAreCheckedAsTheTextThatTheyStandFor) {
    const std::vector<std::pair<Setting, std::string>> cases{{{"top", 2.5}, "'2.5'"},
                                                             {{"top", 1500us}, "'1500us'"},
                                                             {{"top", true}, "'true'"},
                                                             {{"top", std::string_view{"x"}}, "'x'"},
                                                             {{"top", std::vector<std::string>{"1"}}, "a list"}};
    for (const auto& [setting, found] : cases) {
        const std::vector<Problem> problems = simulated(2).add_sink("c", "console", {"timed"}, {setting}).validate();
        ASSERT_EQ(problems.size(), 1);
        EXPECT_EQ(problems[0].to_string(), "sinks.c.top: expected a whole number, but found " + found);
    }
}

TEST(Embedding, ExceptionsTellBadConfigurationFromAFailedStart) {
    const TempDir dir;
    const auto writing = [](const char* type, const std::filesystem::path& out) {
        return [=] { const Pipeline pipeline{simulated(2).add_sink("out", type, {"timed"}, {{"dir", out}})}; };
    };
    EXPECT_THAT(writing("cvs", dir.path()), ThrowsMessage<ConfigError>(HasSubstr("did you mean 'csv'?")));
    EXPECT_THAT(writing("csv", write_file(dir / "file", "") / "below"), ThrowsMessage<StartError>(HasSubstr("below")));
    EXPECT_THAT([&] { Config::from_file(dir / "gone.yaml"); }, ThrowsMessage<ConfigError>(HasSubstr("gone.yaml")));
    EXPECT_THAT([&] { find_captures(dir.path()); }, ThrowsMessage<StartError>(HasSubstr("no capture")));
    EXPECT_THAT([] { simulated(2).add_sink("mine", std::make_shared<Counter>(), {"timed"}).to_yaml(); },
                ThrowsMessage<ConfigError>(HasSubstr("sinks.mine")));
}

TEST(Embedding, ACallbackThatThrowsFailsTheRunByNameAndNothingIsPrinted) {
    const auto refuse = [](Batch<Task> /*tasks*/) { throw std::runtime_error("the queue is full"); };
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const Report report = run(simulated(100).add_sink("uplink", refuse, {"timed"}));
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    EXPECT_THAT(report.errors, ElementsAre(AllOf(HasSubstr("uplink"), HasSubstr("the queue is full"))));
}

TEST(Embedding, TypesAreListedWithTheirOptions) {
    std::vector<std::string> names;
    for (const TypeInfo& type : Config{}.types()) names.push_back(type.role + ' ' + type.name);
    EXPECT_THAT(names, testing::IsSupersetOf({"source soc_log", "transform clock", "sink csv"}));

    using testing::Field;
    EXPECT_THAT(Config{}.type("console").options,
                Contains(AllOf(Field(&OptionInfo::name, "top"), Field(&OptionInfo::type, "integer"),
                               Field(&OptionInfo::preset, "10"), Field(&OptionInfo::least, "0"))));
    EXPECT_THAT(Config{}.type("soc_log").options,
                Contains(AllOf(Field(&OptionInfo::name, "path"), Field(&OptionInfo::preset, std::nullopt))));
}

}  // namespace
}  // namespace npupipe::test
