// The `console` sink: prints what a person wants to know first, when the run ends.
#include <npupipe/sink.hpp>

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "console/summary.hpp"

namespace npupipe::console {
namespace {

class ConsoleSink final : public Sink {
public:
    static constexpr const char* help =
        "Prints the model's steps and blocks, the findings, busy and idle time, the top operators and scopes, and "
        "whether anything was lost.";
    static constexpr auto top =
        Option{"top", 10, "How many operators to list for each device, and how many types of scope, rounds and bubbles"}
            .between(0, 100'000);

    explicit ConsoleSink(const Options& options) : summary_{static_cast<std::size_t>(options[top])} {}

    void on_capture(Capture capture) override { summary_.add(capture); }
    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) summary_.add(task);
    }
    void on_spans(Batch<Span> /*spans*/) override { summary_.add_spans(); }
    void on_core_tasks(Batch<CoreTask> tasks) override { summary_.add(tasks); }
    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) summary_.add(loss);
    }
    void on_table(Table table) override { summary_.add(table); }

    void finish(Ending ending) override {
        // One call, so that the summaries of several sinks do not mix.
        const std::string text = summary_.text(ending);
        if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
            throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
        }
    }

private:
    Summary summary_;
};

}  // namespace
}  // namespace npupipe::console

NPUPIPE_SINK(npupipe::console::ConsoleSink, "console", npupipe::console::ConsoleSink::top)
