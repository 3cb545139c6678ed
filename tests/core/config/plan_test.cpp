// What a valid pipeline becomes: a plan, a file again, or a graph.
#include <gmock/gmock.h>

#include "config/printing.hpp"
#include "made_up.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;

const std::string backwards = R"(sinks:
  out: {type: print, inputs: [totals, timed], buffer: {batches: 9, when_full: drop}}
transforms:
  totals: {type: summarize, inputs: [timed]}
  timed: {type: clock, inputs: tasks}
  tasks:
    type: correlate
    inputs:
      - npu
sources:
  npu: {type: sim, chip: 310B}
)";

TEST(ConfigPlan, PutsEachComponentAfterItsInputs) {
    const core::Plan plan = World{}.plan(backwards);
    std::vector<std::string> names;
    for (const core::PlannedComponent& component : plan) names.push_back(component.name);
    ASSERT_THAT(names, ElementsAre("npu", "tasks", "timed", "totals", "out"));
    EXPECT_THAT(plan[4].inputs, ElementsAre(3, 2));
    EXPECT_EQ(plan[4].buffer.batches, 9);
    EXPECT_TRUE(plan[4].buffer.drops_when_full);
    EXPECT_FALSE(plan[3].buffer.drops_when_full);
}

TEST(ConfigPlan, ReadsValuesOfEveryTypeAndFillsInDefaults) {
    const core::Plan plan =
        World{}.plan(lone_sim("paced: true\n    groups: [cache, memory]\n"
                              "    faults: {host: {drop: 2.5e-1}}"));
    EXPECT_TRUE(value_of(plan[0], paced));
    EXPECT_STREQ(value_of(plan[0], groups).joined(), "cache|memory");
    EXPECT_EQ(value_of(plan[0], drop), 0.25);
    EXPECT_EQ(value_of(plan[0], tasks), 100);
    EXPECT_EQ(value_of(plan[0], chip), "910B");
    EXPECT_EQ(value_of(plan[0], delay), 1ms);
}

TEST(ConfigPlan, ReadsDurationsExactly) {
    const std::map<std::string, std::chrono::nanoseconds> cases{
        {"0", 0ns},    {"7ns", 7ns},      {"250us", 250us}, {"1.5s", 1500ms},
        {"0.5m", 30s}, {"-.5ms", -500us}, {"2h", 2h},       {"9007199.254740993s", 9'007'199'254'740'993ns}};
    for (const auto& [text, expected] : cases) {
        EXPECT_EQ(value_of(World{}.plan(lone_sim("faults.delay: " + text))[0], delay), expected) << text;
    }
}

TEST(ConfigPlan, ExpandsVariablesOnceAndAfterParsing) {
    const World world{.variables = {{"A", "one"}, {"EMPTY", ""}, {"TRICK", "x', tasks: 5, y: '${A}"}}};
    const std::map<std::string, std::string> cases{
        {"${A}/${A}", "one/one"}, {"${A:-two}", "one"},       {"${B:-a:-b}", "a:-b"},
        {"${EMPTY:-two}", "two"}, {"<${EMPTY}${B:-}>", "<>"}, {"$${A}", "${A}"},
        {"$$${A}", "$one"},       {"$A $", "$A $"},           {"${TRICK}", "x', tasks: 5, y: '${A}"}};
    for (const auto& [text, expected] : cases) {
        const core::Plan plan = world.plan("sources: {s: {type: sim, save: '" + text + "'}}");
        EXPECT_EQ(value_of(plan[0], save), expected);
        EXPECT_EQ(value_of(plan[0], tasks), 100);
    }
}

TEST(ConfigPlan, OptionsGivenDirectlyWinOverTheOptionsFile) {
    const World world{.files = {{"s.yaml", "tasks: 5\nchip: 310B\nfaults:\n  delay: 2s\n  host: {drop: 0.5}"}}};
    const core::Plan plan = world.plan(lone_sim("tasks: 7\n    scenario: s.yaml\n    faults: {delay: 3s}"));
    EXPECT_EQ(value_of(plan[0], tasks), 7);
    EXPECT_EQ(value_of(plan[0], delay), 3s);
    EXPECT_EQ(value_of(plan[0], chip), "310B");
    EXPECT_EQ(value_of(plan[0], drop), 0.5);
}

TEST(ConfigPlan, CrlfAndAByteOrderMarkChangeNothing) {
    const auto from_windows = [](const std::string& text) {
        std::string saved = "\xEF\xBB\xBF";
        for (const char byte : text) saved += byte == '\n' ? "\r\n" : std::string{byte};
        return saved;
    };
    const World world;
    EXPECT_EQ(core::to_yaml(world.spec(from_windows(backwards))), core::to_yaml(world.spec(backwards)));
    std::string only_cr = "# a comment\n" + std::string{backwards};
    std::replace(only_cr.begin(), only_cr.end(), '\n', '\r');
    EXPECT_EQ(core::to_yaml(world.spec(only_cr)), core::to_yaml(world.spec(backwards)));
    const std::string wrong = "snks: 1\n" + lone_sim("tasks: x");
    EXPECT_EQ(world.problems(from_windows(wrong)), world.problems(wrong));
}

TEST(ConfigPrinting, YamlListsSourcesThenTransformsThenSinks) {
    EXPECT_EQ(core::to_yaml(World{}.spec("plugins: a b.so\n" + backwards)), R"(plugins: ["a b.so"]
sources:
  npu: {type: sim, chip: 310B}
transforms:
  totals: {type: summarize, inputs: [timed]}
  timed: {type: clock, inputs: [tasks]}
  tasks: {type: correlate, inputs: [npu]}
sinks:
  out: {type: print, inputs: [totals, timed], buffer: {batches: 9, when_full: drop}}
)");
}

TEST(ConfigPrinting, YamlGivesBackAnyText) {
    std::vector<std::string> texts{"null", "~", "-", "---", "...", "${HOME}", "$$", "a: b, [c]", " 性能 数据 ", "#x"};
    for (int byte = 1; byte < 256; ++byte) texts.push_back({'a', static_cast<char>(byte), 'z'});
    const World world;
    for (const std::string& text : texts) {
        core::Spec spec = world.spec(lone_sim(""));
        spec.components[0].name = text;
        spec.components[0].options[0].text = text;
        const core::Plan plan = world.plan(core::to_yaml(spec));
        EXPECT_EQ(plan[0].name, text);
        EXPECT_EQ(value_of(plan[0], save), text);
    }
}

TEST(ConfigPrinting, DotKeepsNamesAsText) {
    const core::Plan plan = World{}.plan(R"(sources: {'a"]; x\': {type: timed_log}}
sinks: {"b&\n": {type: print, inputs: ['a"]; x\'], buffer: {when_full: drop}}})");
    EXPECT_EQ(core::to_dot(plan), R"(digraph pipeline {
  rankdir=LR;
  "a\"]; x\\" [label="a\"]; x\\\ntimed_log", shape=cylinder];
  "b&amp;\\x0a" [label="b&amp;\\x0a\nprint", shape=note];
  "a\"]; x\\" -> "b&amp;\\x0a" [style=dashed];
}
)");
}

}  // namespace
}  // namespace npupipe::test
