// What really happened in a simulated run, told by the model and not read back from its records.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace npupipe::sim {

inline constexpr std::uint32_t no_model = 0xFFFFFFFF;

/// Where a kernel of a server is in its model.
struct ModelPlace {
    std::uint32_t step = 0;  ///< from 1; 0 for any other task
    std::optional<std::uint16_t> layer;
    bool is_prefill = false;

    friend bool operator==(const ModelPlace&, const ModelPlace&) = default;
};

/// A task that ran. A task with sub-tasks has the times of the one with context 0. The text stays valid for ever.
struct TrueTask {
    std::uint32_t device = 0;  ///< an XPU's number if `is_xpu`
    std::uint32_t stream = 0;
    std::uint32_t task_id = 0;
    std::string_view kernel_name;  ///< empty if it has none, which tables print as N/A
    std::string_view kernel_type;
    std::string_view op_name;   ///< empty if the capture gives it no operator
    std::int64_t start_ns = 0;  ///< Unix time, like the next two
    std::int64_t end_ns = 0;
    std::int64_t launch_ns = 0;  ///< its launch record's time: for a task of a graph, when the graph was built
    std::uint32_t model = no_model;
    std::uint32_t replay = 0;           ///< which execution of its graph, from 1; 0 outside graphs
    std::uint64_t collective = 0;       ///< of a master task: its device's communication operator, from 1
    std::optional<std::uint16_t> mark;  ///< what it says, if it is a mark
    std::string_view gap;               ///< if it is the kernel after one of the scenario's gaps: the cause
    ModelPlace place;
    bool is_xpu = false;
    bool touched = false;  ///< a fault hit a record that this task depends on

    friend bool operator==(const TrueTask&, const TrueTask&) = default;
};

class TruthSink {
public:
    TruthSink() = default;
    TruthSink(const TruthSink&) = delete;
    TruthSink& operator=(const TruthSink&) = delete;
    virtual ~TruthSink() = default;

    /// Device tasks come in order of start, equal starts by device and then as their begin records. XPU tasks come in
    /// order of end.
    virtual void on_task(const TrueTask& task) = 0;
};

}  // namespace npupipe::sim
