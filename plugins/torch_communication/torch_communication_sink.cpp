// The `torch_communication` sink: torch_npu's two JSON files, from the tables of the analysis `communication`.
#include <npupipe/sink.hpp>

#include <algorithm>
#include <vector>

#include "torch_communication/matrix.hpp"
#include "torch_communication/operators.hpp"

namespace npupipe::torch_communication {
namespace {

class TorchCommunicationSink final : public Sink {
public:
    static constexpr const char* help =
        "Writes torch_npu's communication.json and communication_matrix.json, from the tables of `summarize`.";
    static constexpr const char* output_files = "communication.json|communication_matrix.json";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};

    explicit TorchCommunicationSink(const Options& options)
        : folder_{options[dir]}, operators_{folder_, options[dir]} {}

    /// They tell of steps that launched no kernel, which torch_npu lists too.
    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (task.step() && (steps_.empty() || steps_.back() != *task.step())) add_step(*task.step());
        }
    }

    void on_table(Table table) override {
        if (table.name() == "collective_bandwidth") operators_.add_bandwidth(table);
        if (table.name() == "collective_times") operators_.add_times(table);
        if (table.name() == "communication_matrix") matrix_.add(table);
        if (table.name() != "step_trace_time") return;
        cells::for_each_row(table, {"step"}, [this](const auto& row) {
            if (!cells::is_empty(row[0])) add_step(row[0].value.integer);
        });
    }

    void finish(Ending /*ending*/) override {
        operators_.finish(steps_);
        matrix_.finish(steps_);
        folder_.close();
    }

private:
    void add_step(std::int64_t step) {
        const auto place = std::lower_bound(steps_.begin(), steps_.end(), step);
        if (place == steps_.end() || *place != step) steps_.insert(place, step);
    }

    output::Folder folder_;
    Operators operators_;
    Matrix matrix_{folder_};
    std::vector<std::int64_t> steps_;  ///< in order
};

}  // namespace
}  // namespace npupipe::torch_communication

NPUPIPE_SINK(npupipe::torch_communication::TorchCommunicationSink, "torch_communication",
             npupipe::torch_communication::TorchCommunicationSink::dir)
