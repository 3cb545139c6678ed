#include <npupipe/sink.hpp>

#include <iostream>
#include <optional>
#include <string>

/// Prints the duration and name of every task.
class TaskLines final : public npupipe::Sink {
public:
    TaskLines(const npupipe::Options& /*options*/, npupipe::Threads threads) : jobs_{threads} {}

    void on_tasks(npupipe::Batch<npupipe::Task> tasks) override {
        jobs_.next().tasks = tasks;
        jobs_.start();
    }

private:
    struct Job {
        void work() {
            text.clear();
            for (const auto& task : *tasks) {
                text.append(std::to_string(task.duration().count())).append("ns ").append(task.name()).append("\n");
            }
        }
        void deliver() const { std::cout << text; }

        std::optional<npupipe::Batch<npupipe::Task>> tasks;
        std::string text;
    };

    npupipe::Jobs<Job> jobs_;
};

NPUPIPE_SINK(TaskLines, "task_lines")
