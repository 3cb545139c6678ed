// A sink that keeps every table in memory.
#pragma once

#include <npupipe/sink.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "loading/frame.hpp"
#include "support/task_tables.hpp"

namespace npupipe::api {

using Frames = std::map<std::string, Frame>;

class FrameSink final : public Sink {
public:
    explicit FrameSink(bool has_torch_tables) : has_torch_tables_{has_torch_tables} {}

    void on_capture(Capture capture) override;
    void on_tasks(Batch<Task> tasks) override;
    void on_core_tasks(Batch<CoreTask> tasks) override;
    void on_table(Table table) override;

    /// For when the run has ended.
    Frames take_frames();
    std::optional<std::uint32_t> rank() const { return rank_; }

private:
    struct TaskFrame {
        template <class... Arguments>
        explicit TaskFrame(const TableType& type, const Arguments&... arguments)
            : table{arguments...}, builder{type.name, type.help, table.columns()} {}

        template <class Record>
        void add(Batch<Record> records) {
            for (const Record record : records) {
                if (const std::span row = table.row(record); !row.empty()) builder.add(row);
            }
        }

        TaskTable table;
        FrameBuilder builder;
    };

    bool has_torch_tables_;
    bool has_tasks_ = false;
    std::optional<std::uint32_t> rank_;
    std::vector<std::unique_ptr<TaskFrame>> task_frames_;
    std::unique_ptr<TaskFrame> core_tasks_;
    std::map<std::string, FrameBuilder, std::less<>> tables_;
};

}  // namespace npupipe::api
