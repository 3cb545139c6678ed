// What the author of a sink meets: the harness, and real plugins in a configuration.
#include <gmock/gmock.h>
#include <npupipe/harness.hpp>

#include <algorithm>
#include <set>

#include "support/files.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Census final : Sink {
    static constexpr Option least{"least", 1h, "Shortest task to count"};
    static constexpr Option refuse{"refuse", "", "A table to throw at"};

    explicit Census(const Options& options) : shortest{options[least]}, refused{options[refuse]} {}

    void on_capture(Capture capture) override { chip = capture.chip(); }
    void on_tasks(Batch<Task> batch) override {
        for (const Task task : batch) {
            tasks += task.has(NPUPIPE_TASK_PRIMARY) && task.duration() >= shortest ? 1 : 0;
            has_metrics |= task.raw().metrics != nullptr;
        }
    }
    void on_spans(Batch<Span> batch) override { spans += batch.size(); }
    void on_table(Table table) override {
        if (table.name() == refused) throw std::runtime_error("will not have " + refused);
        tables.emplace(table.name());
    }
    void finish(Ending ending) override { has_ended = ending == Ending::ended; }

    Duration shortest;
    std::string refused;
    std::string chip;
    std::size_t tasks = 0;
    std::size_t spans = 0;
    std::set<std::string> tables;
    bool has_metrics = false;
    bool has_ended = false;
};

harness::OptionValues defaults() { return harness::OptionValues{Census::least, Census::refuse}; }

TEST(Harness, FeedsASinkEveryKindOfRecordOfAScenario) {
    Census sink{defaults().set(Census::least, 0ns)};
    const Report report = harness::feed(sink, {{"tasks", 500}, {"chip", "310B"}});
    EXPECT_TRUE(report.complete());
    EXPECT_EQ(sink.chip, "310B");
    EXPECT_EQ(sink.tasks, 500);
    EXPECT_GT(sink.spans, 0);
    EXPECT_TRUE(sink.has_metrics);
    EXPECT_THAT(sink.tables, testing::Contains("op_statistic"));
    EXPECT_TRUE(sink.has_ended);
}

TEST(Harness, ThrowsWhatWentWrong) {
    Census sink{defaults().set(Census::refuse, "op_statistic")};
    EXPECT_EQ(sink.shortest, 1h);
    EXPECT_THAT([&] { harness::feed(sink, {{"tasks", 100}}); }, ThrowsMessage<Error>(HasSubstr("will not have")));
    EXPECT_THROW(harness::OptionValues{Census::least}.set(Census::refuse, ""), std::invalid_argument);
    const auto misspelt = [] { harness::feed_plugin(NPUPIPE_SLOW_TASKS, "slow_tasks", {{"treshold", 1ms}}); };
    EXPECT_THAT(misspelt, ThrowsMessage<ConfigError>(HasSubstr("did you mean 'threshold'?")));
}

TEST(Harness, FeedsACPluginBuiltFromTheFrozenHeader) {
    struct : Sink {
        std::size_t count = 0;
        void on_tasks(Batch<Task> tasks) override {
            for (const Task task : tasks) count += task.duration() >= 20us ? 1 : 0;
        }
    } current;
    harness::feed(current, {{"tasks", 700}});
    ASSERT_GT(current.count, 0);

    testing::internal::CaptureStdout();
    harness::feed_plugin(NPUPIPE_FROZEN, "counter", {{"least", 20us}}, {{"tasks", 700}});
    EXPECT_EQ(testing::internal::GetCapturedStdout(), std::to_string(current.count) + " tasks\n");
}

TEST(Harness, TheExampleWithJobsPrintsWhatOneThreadWould) {
    struct : Sink {
        std::string text;
        void on_tasks(Batch<Task> tasks) override {
            for (const Task task : tasks)
                text += std::to_string(task.duration().count()) + "ns " + std::string{task.name()} + '\n';
        }
    } plain;
    harness::feed(plain, {{"tasks", 30'000}});
    ASSERT_GT(plain.text.size(), 30'000);

    testing::internal::CaptureStdout();
    harness::feed_plugin(NPUPIPE_TASK_LINES, "task_lines", {}, {{"tasks", 30'000}});
    EXPECT_TRUE(testing::internal::GetCapturedStdout() == plain.text);
}

TEST(Plugins, TwoThatDefineOneTypeAreRefusedByName) {
    const TempDir dir;
    std::filesystem::copy_file(NPUPIPE_SLOW_TASKS, dir / "copy.so");
    EXPECT_THAT([&] { Config{}.add_plugin(NPUPIPE_SLOW_TASKS).add_plugin(dir.path()).types(); },
                ThrowsMessage<ConfigError>(AllOf(HasSubstr(NPUPIPE_SLOW_TASKS), HasSubstr(dir / "copy.so"),
                                                 HasSubstr("'slow_tasks'; rename it"))));
    EXPECT_EQ(Config{}.add_plugin(dir.path()).add_plugin(dir / "copy.so").type("slow_tasks").help,
              "Prints slow tasks.");
}

}  // namespace
}  // namespace npupipe::test
