#include <npupipe/npupipe.hpp>

#include <iostream>

int main() try {
    std::chrono::nanoseconds busy{0};
    const auto add_up = [&](npupipe::Batch<npupipe::Task> tasks) {
        for (const auto& task : tasks) {
            if (task.has(NPUPIPE_TASK_PRIMARY)) busy += task.duration();
        }
    };

    npupipe::Config config;
    config.add_source("npu", "device_sim", {{"tasks", 1000}})
        .add_transform("tasks", "correlate", {"npu"})
        .add_transform("timed", "clock", {"tasks"})
        .add_sink("busy", add_up, {"timed"})
        .add_sink("tables", "csv", {"timed"}, {{"dir", "out"}});

    npupipe::Pipeline pipeline{config};
    pipeline.start();
    const npupipe::Report report = pipeline.wait();

    for (const auto& error : report.errors) std::cerr << error << '\n';
    std::cout << report.tasks << " tasks ran for " << busy.count() << " ns\n";
    return report.errors.empty() ? 0 : 1;
} catch (const npupipe::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
