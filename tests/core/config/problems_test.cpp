// Each wrong pipeline beside all that is said of it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "made_up.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

/// Two lines, and a source of timed tasks called `log`.
const std::string timed_source = "sources:\n  log: {type: timed_log}\n";

void expect_problems(const Cases& cases, const World& world = {}) {
    for (const auto& [yaml, expected] : cases) EXPECT_EQ(world.problems(yaml), expected) << yaml;
}

std::string repeat(const std::string& text, int times) {
    std::string result;
    for (int i = 0; i < times; ++i) result += text;
    return result;
}

TEST(ConfigProblems, AnUnknownWordGetsTheNearestSpellingAndNothingElse) {
    expect_problems({
        {timed_source + "snks:\n  out: {type: print, inputs: [log]}",
         "p.yaml:3:1: unknown key 'snks'; did you mean 'sinks'?"},
        {timed_source + "sinks:\n  out: {type: pritn, inputs: [log]}",
         "p.yaml:4:15: sinks.out: no sink type is called 'pritn'; did you mean 'print'?"},
        {timed_source + "sinks:\n  out: {type: parquet, inputs: [log]}",
         "p.yaml:4:15: sinks.out: no sink type is called 'parquet'; choose from print, timeline"},
        {timed_source + "sinks:\n  out: {type: print, inputs: [lgo]}",
         "p.yaml:4:31: sinks.out: no component is called 'lgo'; did you mean 'log'?"},
        {timed_source + "sinks:\n  out: {type: print, input: [log]}",
         "p.yaml:4:22: sinks.out: unknown key 'input'; did you mean 'inputs'?"},
        {timed_source + "sinks:\n  out: {tpye: print, inputs: [log]}",
         "p.yaml:4:9: sinks.out: unknown key 'tpye'; did you mean 'type'?"},
        {timed_source + "sinks:\n  out: {type: print, inputs: [log], buffer: {batchs: 2}}",
         "p.yaml:4:46: sinks.out: print has no option 'buffer.batchs'; did you mean 'batches'?"},
        {lone_sim("fault: {delay: 1s}"), "p.yaml:5:5: sources.s: sim has no option 'fault'; did you mean 'faults'?"},
        {lone_sim("faults.host.dorp: 1"),
         "p.yaml:5:5: sources.s: sim has no option 'faults.host.dorp'; did you mean 'drop'?"},
        {lone_sim("chip: 910b"), "p.yaml:5:11: sources.s.chip: '910b' is not a choice; did you mean '910B'?"},
        {lone_sim("groups: [pipe, memry]"),
         "p.yaml:5:20: sources.s.groups: 'memry' is not a choice; did you mean 'memory'?"},
    });
}

TEST(ConfigProblems, ABadValueSaysWhatWasExpected) {
    expect_problems({
        {lone_sim("tasks: 1.5"), "p.yaml:5:12: sources.s.tasks: expected a whole number, but found '1.5'"},
        {lone_sim("tasks: 99999999999999999999"),
         "p.yaml:5:12: sources.s.tasks: expected a whole number, but found '99999999999999999999'"},
        {lone_sim("tasks: 1001"), "p.yaml:5:12: sources.s.tasks: 1001 is out of range; give 0 to 1000"},
        {lone_sim("tasks: [1]"), "p.yaml:5:12: sources.s.tasks: expected a whole number, but found a list"},
        {lone_sim("tasks:"), "p.yaml:5:5: sources.s.tasks: expected a whole number, but found nothing"},
        {lone_sim("paced: yes"), "p.yaml:5:12: sources.s.paced: expected true or false, but found 'yes'"},
        {lone_sim("faults.host.drop: nan"),
         "p.yaml:5:23: sources.s.faults.host.drop: expected a number, but found 'nan'"},
        {lone_sim("faults.host.drop: -0.1"),
         "p.yaml:5:23: sources.s.faults.host.drop: -0.1 is out of range; give 0 to 1"},
        {lone_sim("faults: 3"), "p.yaml:5:13: sources.s.faults: expected a map such as {host: ...}, but found '3'"},
        {lone_sim(R"(chip: "a\0b")"), "p.yaml:5:11: sources.s.chip: a text cannot hold a zero byte"},
        {lone_sim("tasks: 0"), "p.yaml:2:3: sources.s: endless needs paced"},
        {lone_sim("inputs: [s]"), "p.yaml:5:5: sources.s: a source takes no inputs"},
    });
    for (const std::string bad : {"5", "5 s", "ms", "1.5ns", "1.2.3s", ".-5s", "9999999h", "1d"}) {
        EXPECT_THAT(World{}.problems(lone_sim("faults.delay: " + bad)), HasSubstr("expected a duration with a unit"));
    }
}

TEST(ConfigProblems, ARequiredOptionIsReportedOnce) {
    const auto with = [](const std::string& options) {
        return "sources:\n  h: {type: host_log" + options +
               "}\ntransforms:\n  t: {type: correlate, inputs: h}\n  c: {type: clock, inputs: t}\n"
               "sinks:\n  p: {type: print, inputs: c}";
    };
    expect_problems({
        {with(""), "p.yaml:2:3: sources.h: host_log needs the option 'path' (Where to read)"},
        {with(", pth: x"), "p.yaml:2:23: sources.h: host_log has no option 'pth'; did you mean 'path'?"},
        {with(", path: ''"), "p.yaml:2:29: sources.h.path: cannot be empty"},
        {with(", path: '${CAPTURE}'"),
         "p.yaml:2:29: sources.h.path: the environment variable CAPTURE is not set; set it, or write "
         "${CAPTURE:-default}"},
    });
}

TEST(ConfigProblems, WhatIsGivenTwiceIsRefused) {
    expect_problems({
        {lone_sim("save: other"), "p.yaml:5:5: sources.s: 'save' is given twice, first on line 4"},
        {lone_sim("faults.delay: 1s\n    faults: {delay: 2s}"),
         "p.yaml:6:14: sources.s: 'faults.delay' is given twice"},
        {timed_source + "sinks:\n  log: {type: print, inputs: [log]}",
         "p.yaml:4:3: sinks.log: another source is called 'log' too; give each component a name of its own"},
        {timed_source + "sinks:\n  out: {type: print, inputs: [log, log]}",
         "p.yaml:4:36: sinks.out: the input 'log' is listed twice"},
    });
}

TEST(ConfigProblems, AGraphThatCannotRunIsRefused) {
    const std::string out = "sinks:\n  out: {type: print, inputs: [log]}\n";
    expect_problems({
        {"", "p.yaml:1:1: expected a map with the keys sources, transforms and sinks, but found nothing"},
        {"sources:", "p.yaml:1:1: the pipeline is empty; it needs a source and a sink"},
        {"sources: [a]\n" + out, "p.yaml:1:10: sources: expected a map from names to components, but found a list"},
        {"sources:\n  log: timed_log\n" + out,
         "p.yaml:2:8: sources.log: expected a map such as {type: ...}, but found 'timed_log'"},
        {"sources:\n  log: {}\n" + out, "p.yaml:2:3: sources.log: 'type' is missing; `npupipe list` shows the types"},
        {"sources:\n  log: {type: print}\n" + out,
         "p.yaml:2:15: sources.log: print is a sink; move 'log' under `sinks`"},
        {"sources:\n  s: {type: sim}",
         "p.yaml:2:3: sources.s: nothing reads 's'; add it to a component's inputs, or remove it"},
        {timed_source + "sinks:\n  out: {type: print}",
         "p.yaml:4:3: sinks.out: has no inputs; name what it reads, as in `inputs: [name]`"},
        {timed_source + out + "  more: {type: print, inputs: [out]}",
         "p.yaml:5:32: sinks.more: 'out' is a sink, which has no output to read"},
        {timed_source + out + "transforms:\n  a: {type: relay, inputs: [a]}",
         "p.yaml:6:29: transforms.a: the inputs form a cycle: a -> a"},
        {timed_source + "transforms:\n  a: {type: relay, inputs: [log, c]}\n  b: {type: relay, inputs: [a]}\n"
                        "  c: {type: relay, inputs: [b]}",
         "p.yaml:5:29: transforms.b: the inputs form a cycle: a -> b -> c -> a"},
    });
}

TEST(ConfigProblems, RecordsThatAComponentCannotUseNameTheMissingStep) {
    const std::string sim = "sources:\n  s: {type: sim}\n";
    const std::string matched = "transforms:\n  t: {type: correlate, inputs: [s]}\n";
    const std::string totals = timed_source + "transforms:\n  t: {type: summarize, inputs: [log]}\n";
    expect_problems({
        {sim + "sinks:\n  p: {type: print, inputs: [s]}",
         "p.yaml:4:29: sinks.p: 's' gives host records and device records that were never matched; put a `correlate` "
         "and a `clock` transform in between"},
        {sim + matched + "sinks:\n  p: {type: print, inputs: [t]}",
         "p.yaml:6:29: sinks.p: 't' gives tasks whose times were never converted; put a `clock` transform in between"},
        {timed_source + "transforms:\n  c: {type: clock, inputs: [log]}\nsinks:\n  p: {type: print, inputs: [c]}",
         "p.yaml:4:29: transforms.c: 'log' gives timed tasks, which clock does not take"},
        {totals + "  r: {type: relay, inputs: [t]}\nsinks:\n  p: {type: timeline, inputs: [r]}",
         "p.yaml:7:32: sinks.p: 'r' gives tables, but timeline uses only timed tasks"},
        {sim + "  h: {type: host_log, path: x}\ntransforms:\n  t: {type: correlate, inputs: [s, h]}\n"
               "  c: {type: clock, inputs: [t]}\nsinks:\n  p: {type: print, inputs: [c]}",
         "p.yaml:5:36: transforms.t: both 's' and 'h' give host records; give each capture a `correlate` of its own"},
    });
}

TEST(ConfigProblems, RecordsThatComeByTwoRoutesAreRefused) {
    const std::string print = "sinks:\n  p: {type: print, inputs: [a, b]}";
    const std::string relay = "  b: {type: relay, inputs: [a]}\n";
    expect_problems({
        {timed_source + "transforms:\n  a: {type: relay, inputs: [log]}\n" + relay + print,
         "p.yaml:7:32: sinks.p: both 'a' and 'b' give the records of 'log', which would be counted twice; keep one of "
         "the two"},
        {timed_source + "transforms:\n  a: {type: summarize, inputs: [log]}\n" + relay + print,
         "p.yaml:7:32: sinks.p: both 'a' and 'b' give the tables of 'a', which would be counted twice; keep one of the "
         "two"},
        {"sources:\n  s: {type: sim}\ntransforms:\n  t: {type: correlate, inputs: [s]}\n"
         "  a: {type: clock, inputs: [t]}\n  b: {type: clock, inputs: [t]}\n" +
             print,
         "p.yaml:8:32: sinks.p: both 'a' and 'b' give the records of 's', which would be counted twice; keep one of "
         "the two"},
    });
}

TEST(ConfigProblems, AllAreReportedFromTopToBottom) {
    EXPECT_EQ(World{}.problems("sinks:\n  p: {type: print, inputs: [log], buffer: {batches: 0, when_full: dorp}}\n"
                               "sources:\n  log: {type: timed_lag}\n  s: {type: sim, save: '${X'}"),
              "p.yaml:2:53: sinks.p.buffer.batches: 0 is out of range; give 1 to 65536\n"
              "p.yaml:2:67: sinks.p.buffer.when_full: 'dorp' is not a choice; did you mean 'drop'?\n"
              "p.yaml:4:15: sources.log: no source type is called 'timed_lag'; did you mean 'timed_log'?\n"
              "p.yaml:5:24: sources.s.save: '${' has no closing '}'; write $$ for a plain $");
}

TEST(ConfigProblems, ThoseOfAnOptionsFileAreLocatedInIt) {
    const World world{.files = {{"bad.yaml", "tasks: many\nfaults:\n  dely: 1s"},
                                {"torn.yaml", "a: b\nc: [d"},
                                {"list.yaml", "- 1"},
                                {"self.yaml", "scenario: self.yaml"}}};
    expect_problems(
        {{lone_sim("scenario: bad.yaml"),
          "bad.yaml:1:8: tasks: expected a whole number, but found 'many'\n"
          "bad.yaml:3:3: sim has no option 'faults.dely'; did you mean 'delay'?"},
         {lone_sim("scenario: list.yaml"), "list.yaml:1:1: expected a map of options, but found a list"},
         {lone_sim("scenario: self.yaml"), "self.yaml:1:1: 'scenario' cannot be set from the file that it names"},
         {lone_sim("scenario: gone.yaml"),
          "p.yaml:5:15: sources.s.scenario: cannot read gone.yaml: No such file or directory"}},
        world);
    EXPECT_THAT(world.problems(lone_sim("scenario: torn.yaml")), testing::MatchesRegex("torn.yaml:.*not valid YAML.*"));
}

TEST(ConfigProblems, APluginThatFailsIsTheOnlyProblem) {
    const TempDir dir;
    const std::string one = write_file(dir / "one/extra.so", "");
    const std::string two = write_file(dir / "two/extra.so", "");
    const auto with = [](const std::string& plugins) {
        return "plugins: [" + plugins + "]\n" + timed_source + "sinks:\n  out: {type: extra, inputs: [log]}";
    };
    std::filesystem::create_symlink(one, dir / "link.so");
    expect_problems({
        {with(one + ", " + (dir / "one").string() + ", " + (dir / "link.so").string()), ""},
        {with("gone.so"),
         "p.yaml:1:11: plugins: cannot load gone.so: No such file or directory; check the plugin's path"},
        {with(write_file(dir / "broken.so", "")), "p.yaml:1:11: plugins: broken.so has no entry point"},
        {with(one + ",\n " + two), "p.yaml:2:2: plugins: both " + one + " and " + two +
                                       " define the type 'extra'; rename it, or load only one of them"},
    });
}

TEST(ConfigProblems, ABundledPluginThatFailsIsMentionedOnlyWhenATypeIsMissing) {
    const TempDir dir;
    write_file(dir / "broken.so", "");
    write_file(dir / "extra.so", "");
    World world;
    world.catalog.add_bundled(dir.path());
    EXPECT_EQ(world.problems(timed_source + "sinks:\n  out: {type: extra, inputs: [log]}"), "");
    EXPECT_THAT(world.problems(timed_source + "sinks:\n  out: {type: broken, inputs: [log]}"),
                HasSubstr("broken.so has no entry point"));
}

TEST(ConfigProblems, PassingALimitOrBreakingYamlIsRefused) {
    std::string bomb = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 8; ++i) {
        bomb += fmt::format("a{0}: &a{0} [{1}]\n", i, repeat(fmt::format("*a{}, ", i - 1), 20));
    }
    std::string crowd = "sources:\n";
    for (int i = 0; i < 257; ++i) crowd += "  s" + std::to_string(i) + ": {type: sim}\n";
    const Cases cases{
        {repeat("#", 262'145), "p.yaml: larger than 262144 bytes"},
        {repeat("[", 200'000), "nested deeper than 16 levels"},
        {"a: &a " + repeat("[", 10) + repeat("]", 10) + "\nb: " + repeat("[", 10) + "*a" + repeat("]", 10), "deeper"},
        {bomb, "with aliases expanded"},
        {"a: &a [*a]", "p.yaml:1:8: an alias cannot stand inside what it refers to"},
        {"a: " + repeat("x", 4097), "p.yaml:1:4: a text is longer than 4096 bytes"},
        {lone_sim("chip: ${LONG}${LONG}"), "expands to more than 4096 bytes"},
        {"[a]: b", "p.yaml:1:1: expected a key"},
        {crowd, "p.yaml:258:3: more than 256 components"},
        {"a: b\n---\nc: d", "p.yaml:2:1: expected the end of the file"},
        {",", "expected the end of the file"},
        {"a: {path: ${CAPTURE}}", "put a value that holds ${...} in quotes"},
        {"a:\n  b:\n\tc: 1\n  d: 2", "holds a tab"},
        {"a:\n  b:\u00A01\n  c: 2", "non-breaking or wide space"},
        {"a:\n  b\uFF1A1\n  c: 2", "wide colon"},
        {lone_sim("chip: ${A B}"), "is neither ${NAME} nor ${NAME:-default}"},
        {lone_sim("chip: ${A:-${B}}"), "a default cannot hold another variable"},
    };
    const World world{.variables = {{"LONG", repeat("x", 3000)}}};
    for (const auto& [yaml, expected] : cases) EXPECT_THAT(world.problems(yaml), HasSubstr(expected));
}

TEST(ConfigProblems, DamageGivesAPlanOrLocatedProblems) {
    const std::string sound = timed_source +
                              "  s: &s {type: sim, save: '${X:-o}', faults: {delay: 1.5s}, groups: [pipe]}\n  t: *s\n"
                              "transforms:\n  r: {type: relay, inputs: [log], buffer: {batches: 2}}\n"
                              "sinks:\n  p:\n    type: print\n    inputs:\n      - r\n";
    const World world;
    ASSERT_EQ(world.problems(sound), "");
    const std::string bytes{"{}[]:,-&*!|>?'\"#$. \n\r\t\\\xff\0s0", 27};
    std::mt19937 random{7};
    for (int round = 0; round < 5000; ++round) {
        std::string yaml = sound;
        for (int i = 0; i <= round % 3; ++i) yaml[random() % yaml.size()] = bytes[random() % bytes.size()];
        const std::string problems = world.problems(yaml);
        ASSERT_TRUE(problems.empty() || problems.starts_with("p.yaml:")) << yaml << '\n' << problems;
    }
}

}  // namespace
}  // namespace npupipe::test
