// The tables of what ran inside a kernel: cores, rounds, stages, bubbles, leaf functions and the critical path.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "leaf_tasks/core_findings.hpp"
#include "record/core_round.hpp"

namespace npupipe::actors {

class CoreTables {
public:
    static constexpr std::size_t max_bubbles = 100;

    explicit CoreTables(core::Names& names);

    /// Each comes before its tasks.
    void on_round(const CoreRound& round);
    void on_tasks(std::span<const npupipe_core_task> tasks);

    /// Appends the rows that are due. The last call gives each table, even without rows.
    void write(core::Batch& tables, bool is_last);

private:
    struct OpenRound {
        std::uint32_t number;
        std::int64_t start_ns;
        std::int64_t ns;
        std::optional<CoreRound::Paths> paths;
        StageFigures figures;
        std::array<CoreTime, 2> times;        ///< by npupipe_core_type: of the vector cores, and of the cube cores
        std::array<std::int64_t, 2> cores{};  ///< likewise
        std::int64_t tasks = 0;
    };
    struct Leaf {
        Durations durations;
        std::int64_t critical_ns = 0;
    };
    struct Device {
        CoreEvidence evidence;
        std::optional<OpenRound> round;
        std::map<Core, CoreTime> cores;
        std::map<std::pair<std::uint32_t, std::uint32_t>, Leaf> leaves;  ///< by leaf and core type
    };

    void add(Device& device, const npupipe_core_task& task);
    void add_bubble(const npupipe_core_task& task);
    void close_round(Device& device);
    npupipe_cell type_cell(std::uint32_t type) const;
    core::TableBuilder summary() const;
    core::TableBuilder utilisation() const;
    core::TableBuilder bubbles();
    core::TableBuilder leaves() const;

    core::Names& names_;
    std::map<std::uint32_t, Device> devices_;
    std::vector<npupipe_core_task> bubbles_;  ///< a heap with the shortest on top. Their pointers are stale
    core::TableBuilder rounds_;
    core::TableBuilder stages_;
    core::TableBuilder path_;
};

}  // namespace npupipe::actors
