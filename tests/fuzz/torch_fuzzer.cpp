// Fuzzes the readers of torch_npu's files, and the search for a launch's operator and step.
#include <fuzzer/FuzzedDataProvider.h>

#include "support/files.hpp"
#include "torch/torch_operators.hpp"
#include "torch/torch_steps.hpp"

namespace npupipe::test {
namespace {

template <class Record>
std::string text_of(const Record& record) {
    return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string item(std::uint16_t type, const std::string& body) {
    return text_of(wire::TorchItem{type, static_cast<std::uint32_t>(body.size())}) + body;
}

void run(FuzzedDataProvider input) {
    const auto small = [&] { return input.ConsumeIntegral<std::uint8_t>(); };
    std::string ranges;
    std::string marks;
    std::vector<actors::HostMoment> launches;
    while (input.remaining_bytes() > 0) {
        const std::uint32_t thread = small() % 2;
        switch (small() % 6) {
            case 0:
                ranges += item(wire::TorchItem::range, text_of(wire::TorchRange{small(), small(), 0, 0, thread}) +
                                                           item(small() % 12, small() < 64 ? "ProfilerStep#1" : "op"));
                break;
            case 1:
                marks += item(
                    wire::TorchItem::mark,
                    text_of(wire::TorchMark{small(), wire::TorchMark::Category(small() % 5), small() % 4U, thread}));
                break;
            case 2:
                launches.push_back({small(), thread});
                break;
            case 3:
                ranges += item(wire::TorchItem::range, input.ConsumeRandomLengthString());
                break;
            default:
                (thread == 0 ? ranges : marks) += input.ConsumeRandomLengthString(8);
        }
    }

    static const TempDir dir;
    core::Account account;
    core::Names names;
    actors::TaskQueue queue{{write_file(dir / "marks", marks), {}, account}};
    actors::TorchSteps steps{{write_file(dir / "ranges", ranges), {}, account}};
    actors::TorchOperators operators{{dir / "ranges", {}, account}, names, account};
    for (const actors::HostMoment launch : launches) {
        const actors::HostMoment origin = queue.origin_of(launch).value_or(launch);
        const auto holds = [&](const auto* found) {
            return found == nullptr || (found->start_ns <= origin.time_ns && origin.time_ns <= found->end_ns);
        };
        if (!holds(steps.at(origin.time_ns)) || !holds(operators.around(origin))) std::abort();
    }
    while (operators.drain()) continue;
}

}  // namespace
}  // namespace npupipe::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    npupipe::test::run({input, size});
    return 0;
}
