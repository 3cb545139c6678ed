// The loader, the sink actor and the C++ layer.
#include <dlfcn.h>

#include <array>
#include <functional>

#include "driver.hpp"
#include "plugin/sink_component.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

bool is_loaded(const std::filesystem::path& file) {
    void* handle = ::dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (handle != nullptr) ::dlclose(handle);
    return handle != nullptr;
}

TEST(Loader, RefusesADefectivePluginNamingTheFileTheCauseAndTheFix) {
    const TempDir dir;
    const std::vector<std::tuple<std::filesystem::path, std::string, std::string>> cases{
        {fixture("later_abi"), "ABI version 999", "rebuild"},
        {fixture("no_entry"), "does not export npupipe_plugin_entry", "NPUPIPE_SINK"},
        {fixture("null_entry"), "returned null", "return the plugin's declaration"},
        {fixture("missing_symbol"), "absent_function", "ldd -r"},
        {fixture("missing_library"), "libnpupipe_absent.so", "ldd -r"},
        {fixture("same_name"), "two of its sinks are called 'twin'", "correct its declaration"},
        {fixture("no_sinks"), "no sinks", "correct its declaration"},
        {dir / "nowhere.so", "No such file", "check the path"},
        {dir.path(), "not a file", "check the path"},
        {write_file(dir / "text.so", std::string(200, 'x')), "invalid ELF header", "shared object"},
    };
    for (const auto& refusal : cases) {
        const auto& [file, cause, fix] = refusal;
        EXPECT_THAT([&] { load(std::get<0>(refusal)); }, fails_with(file.string(), cause, fix));
    }
}

TEST(Loader, RunsACPluginBuiltFromTheFrozenHeader) {
    const TempDir dir;
    std::filesystem::copy_file(fixture("frozen"), dir / "我的 插件.so");
    const Type type = load(dir / "我的 插件.so");
    EXPECT_EQ(type->name, "counter");
    EXPECT_EQ(type->help, "Counts tasks");
    EXPECT_EQ(type->role, core::Role::sink);
    EXPECT_EQ(type->accepts, core::timed_records | core::tables);
    EXPECT_STREQ(type->options.at(0)->preset.text, "");

    Driver sink{type, {{.integer = 50}}};
    sink.send(sink.task(0, 49), sink.task(100, 150), sink.task(200, 300));
    sink.flush();
    EXPECT_EQ(sink.print(NPUPIPE_CUT_SHORT), "2 tasks so far\n");
}

TEST(Loader, UnloadsAPluginWithItsLastSinkEvenAfterAFailure) {
    {
        Driver sink{load(fixture("throwing")), {{.text = "flush"}}};
        EXPECT_TRUE(is_loaded(fixture("throwing")));
        EXPECT_THROW(sink.flush(), std::runtime_error);
    }
    EXPECT_FALSE(is_loaded(fixture("throwing")));

    for (const char* name : {"csv", "jsonl", "console"}) {
        EXPECT_EQ(load(bundled(name))->name, name);
        EXPECT_FALSE(is_loaded(bundled(name)));
    }
}

/// A valid declaration whose structs are longer than this release knows.
struct Declared {
    npupipe_option option = *Option{"limit.rows", 1, "Help"}.raw();
    std::array<const npupipe_option*, 2> options{&option, &option};
    npupipe_sink_type type{
        .size = sizeof(npupipe_sink_type) + 64,
        .name = "valid",
        .options = options.data(),
        .option_count = 1,
        .create = [](const npupipe_value* /*values*/, void** /*sink*/) -> const char* { return nullptr; },
        .consume = detail::consume,
        .destroy = detail::destroy,
    };
};

TEST(Declaration, MayBeLongerThanThisReleaseKnowsAndLackWhatIsOptional) {
    Declared declared;
    declared.option.size += 64;
    const Type type = core::sink_component(declared.type, nullptr);
    EXPECT_EQ(type->help, "");
    EXPECT_STREQ(type->options.at(0)->name, "limit.rows");
    Driver sink{type, {{}}};
    EXPECT_NO_THROW(sink.flush());
    EXPECT_NO_THROW(sink.finish());
}

TEST(Declaration, IsRefusedWhenMalformed) {
    const std::vector<std::pair<void (*)(Declared&), std::string>> cases{
        {[](Declared& d) { d.type.size = 8; }, "npupipe_sink_type.size is 8"},
        {[](Declared& d) { d.type.name = nullptr; }, "a sink's name"},
        {[](Declared& d) { d.type.name = "two words"; }, "a sink's name"},
        {[](Declared& d) { d.type.consume = nullptr; }, "lacks one of create, consume and destroy"},
        {[](Declared& d) { d.type.options = nullptr; }, "list of options is null"},
        {[](Declared& d) { d.type.option_count = 2; }, "'limit.rows' twice"},
        {[](Declared& d) { d.type.option_count = 1025; }, "the limit is 1024"},
        {[](Declared& d) { d.options[0] = nullptr; }, "one of its options is null"},
        {[](Declared& d) { d.option.size = 0; }, "npupipe_option.size is 0"},
        {[](Declared& d) { d.option.name = "a..b"; }, "an option's name"},
        {[](Declared& d) { d.option.name = "buffer.size"; }, "a key that every sink has"},
        {[](Declared& d) { d.option.type = 99; }, "unknown type"},
        {[](Declared& d) { d.option.type = NPUPIPE_OPTION_LIST; }, "without choices"},
        {[](Declared& d) {
             d.option = *Option{"top", 0, ""}.between(1, 9).raw();
         },
         "the default of 'top'"},
        {[](Declared& d) {
             d.option = *Option{"unit", "ms", ""}.among("ns|us").raw();
         },
         "the default of 'unit'"},
        {[](Declared& d) {
             d.option = *Option{"of", Choices{"a|c"}, ""}.among("a|b").raw();
         },
         "the default of 'of'"},
    };
    for (const auto& [spoil, message] : cases) {
        Declared declared;
        spoil(declared);
        EXPECT_THAT([&] { core::sink_component(declared.type, nullptr); }, fails_with(message));
    }
}

TEST(SinkLayer, DeclaresOptionsAndNamesTasksByOperatorThenKernelThenType) {
    const Type type = load(fixture("slow_tasks"));
    EXPECT_EQ(type->options.at(0)->type, NPUPIPE_OPTION_DURATION);
    EXPECT_EQ(type->options.at(0)->preset.integer, 1'000'000);

    Driver sink{type, {{.integer = 10}}};
    std::vector tasks{sink.task(0, 10), sink.task(0, 11), sink.task(0, 12), sink.task(0, 9)};
    tasks[0].op_name = sink.text("Add");
    tasks[0].kernel_name = tasks[1].kernel_name = sink.text("add_kernel");
    testing::internal::CaptureStdout();
    sink.send_all(tasks);
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "Add 10ns\nadd_kernel 11ns\nAI_CORE 12ns\n");
}

TEST(SinkLayer, CarriesAnExceptionsMessageAcrossTheAbi) {
    const Type type = load(fixture("throwing"));
    EXPECT_EQ(type->help, "Throws");
    const auto run = [&](const std::string& from) {
        Driver sink{type, {{.text = from}}};
        sink.send(npupipe_span{});
        sink.flush();
        sink.finish();
    };
    for (const std::string from : {"create", "on_spans", "flush", "finish"}) {
        EXPECT_THAT([&] { run(from); }, fails_with("failed in " + from));
    }
    EXPECT_THAT([&] { run("anywhere"); }, fails_with("not a std::exception"));
}

TEST(SinkLayer, StepsThroughABatchByItsStride) {
    struct Later {
        npupipe_span span;
        std::array<char, 24> added;
    };
    const std::array<Later, 2> records{{{{.start_ns = 1, .end_ns = 3}}, {{.start_ns = 10, .end_ns = 15}}}};
    const Batch<Span> spans{{sizeof(npupipe_batch), NPUPIPE_KIND_SPAN, sizeof(Later), 2, records.data()}};
    std::vector<Duration> durations;
    for (const Span span : spans) durations.push_back(span.duration());
    EXPECT_THAT(durations, ElementsAre(2ns, 5ns));
    EXPECT_EQ(spans[1].start(), Instant{10ns});
}

struct Diary final : Sink {
    void on_capture(Capture capture) override { calls.emplace_back(capture.chip()); }
    void on_tasks(Batch<Task> tasks) override { calls.push_back(std::to_string(tasks.size()) + " tasks"); }
    void flush() override { calls.emplace_back("flush"); }
    void finish(Ending ending) override { calls.emplace_back(ending == Ending::ended ? "ended" : "cut short"); }

    std::vector<std::string> calls;
};

struct PrivateRecord {
    static constexpr core::Kind kind = core::first_private_kind + NPUPIPE_KIND_TASK;
    int value;
};

TEST(SinkActor, FeedsAnEmbeddedSinkAndAccountsForEveryCountedRecord) {
    const auto diary = std::make_shared<Diary>();
    Driver sink{core::sink_component("diary", diary, detail::wanted_kinds<Diary>()), {}};
    sink.send(npupipe_capture{.chip = sink.text("910B")});
    sink.send(sink.task(0, 1), sink.task(1, 2));
    sink.send(npupipe_span{}, npupipe_span{}, npupipe_span{});
    sink.send(PrivateRecord{});
    sink.send(npupipe_loss{});
    sink.flush();
    sink.finish(NPUPIPE_CUT_SHORT);
    EXPECT_THAT(diary->calls, ElementsAre("910B", "2 tasks", "flush", "cut short"));

    EXPECT_EQ(sink.account().consumed.get(), 2);
    const auto entries = sink.account().settle();
    ASSERT_EQ(entries.size(), 1);
    EXPECT_EQ(entries[0].reason->name, "not_wanted");
    EXPECT_EQ(entries[0].dropped, 4);
}

}  // namespace
}  // namespace npupipe::test
