// A pipeline on the simulator, and a sink that counts what reaches it.
#pragma once

#include <npupipe/npupipe.hpp>

#include <atomic>
#include <cstdint>

namespace npupipe::test {

inline Config& add_transforms(Config& config, const Inputs& sources) {
    return config.add_transform("tasks", "correlate", sources).add_transform("timed", "clock", {"tasks"});
}

/// It lacks only a sink that reads "timed". 0 tasks means no end.
inline Config simulated(int tasks, Settings settings = {}) {
    settings.emplace_back("tasks", tasks);
    Config config;
    return add_transforms(config.add_source("npu", "device_sim", settings), {"npu"});
}

class Counter final : public Sink {
public:
    std::atomic<std::uint64_t> tasks{0};
    std::atomic<int> flushes{0};
    std::atomic<int> finishes{0};

    void on_tasks(Batch<Task> batch) override {
        for (const Task task : batch) tasks += task.has(NPUPIPE_TASK_PRIMARY) ? 1 : 0;
        tasks.notify_all();
    }
    void flush() override { ++flushes; }
    void finish(Ending /*ending*/) override { ++finishes; }
};

}  // namespace npupipe::test
