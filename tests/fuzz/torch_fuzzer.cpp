// Fuzzes the readers of all of torch_npu's files, and the search for a launch's operator and step.
#include <fuzzer/FuzzedDataProvider.h>

#include "actors/ascend/torch/read_folder.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using actors::torch_bytes::ReadFolder;
using wire::TorchItem;

enum File : std::uint8_t { ranges, marks, memory, events, names, old_events, old_modules, collections, file_count };
constexpr std::array<const char*, file_count> file_names{
    "op_range",           "op_mark",          "memory_usage",       "python_tracer_func",
    "python_tracer_hash", "python_func_call", "python_module_call", "gc_record"};

template <class Record>
std::string text_of(const Record& record) {
    return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string item(std::uint16_t type, const std::string& body) {
    return text_of(TorchItem{type, static_cast<std::uint32_t>(body.size())}) + body;
}

/// Its numbers are small, so that records meet. A braced list reads them in order.
std::string record_of(File file, FuzzedDataProvider& input) {
    const auto small = [&](unsigned bound = 256) {
        return static_cast<std::uint8_t>(input.ConsumeIntegral<std::uint8_t>() % bound);
    };
    const std::array words{"ProfilerStep#1", "aten::op", "empty_tensor", "autograd::engine::op", "Net######1", ""};
    const std::string word = input.PickValueInArray(words);
    const std::string field = item(small(12), word);
    const std::uint64_t thread = small(2);
    switch (file) {
        case ranges:
            return item(TorchItem::range, text_of(wire::TorchRange{small(), small(), 0, 0, thread, 0, 0,
                                                                   wire::TorchRange::Scope{small(8)}}) +
                                              field);
        case marks:
            return item(
                TorchItem::mark,
                text_of(wire::TorchMark{small(), wire::TorchMark::Category{small(5)}, small(4), thread}) + field);
        case memory:
            return item(TorchItem::memory, text_of(wire::TorchMemory{.address = small(4),
                                                                     .time = small(),
                                                                     .device_type = wire::TorchMemory::npu,
                                                                     .action = wire::TorchMemory::Action{small(4)},
                                                                     .thread = thread}));
        case events:
            return text_of(wire::TorchFrameEvent{small(), thread, 0, small(4), wire::TorchFrameEvent::Tag{small(5)}});
        case names:
            return item(TorchItem::frame_name, text_of(wire::TorchFrameName{small(4)}) + field);
        case old_events:
            return item(
                1, text_of(wire::TorchOldFrameEvent{small(), thread, 0, wire::TorchFrameEvent::Tag{small(5)}}) + field);
        case old_modules:
            return item(1, text_of(wire::TorchOldModuleCall{small(8), thread}) + field);
        default:
            return text_of(wire::TorchCollection{0, small(), small()});
    }
}

void check(const ReadFolder& got) {
    const auto require = [](bool holds) {
        if (!holds) std::abort();
    };
    for (const ReadFolder::KeptSpan& kept : got.spans)
        require(kept.span.name != nullptr && kept.span.start_ns <= kept.span.end_ns);
    for (const actors::TickTask& ticks : got.tasks->records<actors::TickTask>()) {
        const npupipe_framework* link = ticks.task.framework;
        if (link == nullptr || link->op_id == 0) continue;
        require(std::any_of(got.spans.begin(), got.spans.end(), [&](const ReadFolder::KeptSpan& kept) {
            return kept.span.correlation_id == link->op_id && kept.span.thread == link->call_thread &&
                   kept.span.start_ns <= link->call_ns && link->call_ns <= kept.span.end_ns;
        }));
    }
    require(got.allocations.size() <= got.uses.size());
}

void run(FuzzedDataProvider input) {
    core::Account account;
    ReadFolder got{account};
    std::array<std::string, file_count> files;
    while (input.remaining_bytes() > 0) {
        const auto choice = input.ConsumeIntegral<std::uint8_t>();
        const auto file = static_cast<File>(choice % file_count);
        if (choice < 176) {
            files[file] += record_of(file, input);
        } else if (choice < 224) {
            const auto time = input.ConsumeIntegral<std::uint8_t>();
            const std::uint32_t thread = choice % 2U;
            got.tasks->append(actors::TickTask{{.flags = NPUPIPE_TASK_OPERATOR, .thread = thread}})
                .set_times(actors::Ticks{time}, actors::Ticks{time}, actors::Ticks{time});
            got.calls.push_back(
                {{time, time, 1, got.words.intern("launch"), got.words.intern("node"), nullptr, thread}});
        } else {
            const std::string bytes = input.ConsumeRandomLengthString();
            files[file] += choice < 248 ? item(1, bytes) : bytes;
        }
    }

    static const TempDir dir;
    std::filesystem::remove_all(dir / "FRAMEWORK");
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (!files[i].empty()) write_file(dir / "FRAMEWORK" / (std::string{"torch."} + file_names[i]), files[i]);
    }
    got.read(dir.path());
    check(got);
}

}  // namespace
}  // namespace npupipe::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    npupipe::test::run({input, size});
    return 0;
}
