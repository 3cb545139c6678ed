// The stage that puts tasks in order of start, and splits each device's time between them, for all the analyses.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/per_device.hpp"
#include "knowledge/operators.hpp"
#include "ledger/account.hpp"
#include "record/names.hpp"
#include "record/selection.hpp"
#include "support/fifo.hpp"
#include "support/overlap.hpp"

namespace npupipe::actors {

struct ByCause;
struct OperatorTotals;

enum class Role : std::uint8_t {
    computing,
    communicating,
    // The device counts as idle during the rest.
    communication_wait,
    event_wait,
    copy,
    graph_start,
    other,
};

/// What is kept of a task while it waits for its turn.
struct TaskFacts {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::int64_t launch_ns;  ///< on the host's clock, or 0. For a graph's task, that of the replay
    std::int64_t offset_ns;
    core::Name name;
    OperatorTotals* totals;  ///< null without an operator. The analysis `operators` fills it in
    std::uint32_t device;
    std::uint32_t stream;
    std::uint32_t thread;
    std::uint32_t step;  ///< the framework's, or NPUPIPE_NONE
    Role role;
    bool is_replayed;
    bool is_in_window;
    bool repeats_time = false;  ///< another record of the same task covers its time
    Selection selection = Selection::kept;

    bool is_on_ai_cpu = false;  ///< the analysis `operators` fills it in
    bool has_framework = false;
    std::uint32_t call_thread = 0;  ///< see npupipe_framework
    std::int64_t call_ns = 0;
    std::int64_t step_start_ns = 0;
    std::int64_t step_end_ns = 0;
    core::Name framework_op = nullptr;  ///< PyTorch's innermost operator
    OperatorKnowledge known;            ///< of a kernel
    /// A bit for each pattern of --what-if that it matches. The analysis `what_if` fills it in.
    std::uint16_t speedups = 0;
    /// Of a matrix product or a choice of tokens: how many rows its first input has. 0 if unknown.
    std::uint32_t rows = 0;
    std::uint32_t replay_id = 0;     ///< differs from one replay of a graph to the next
    std::uint32_t operator_row = 0;  ///< its place in op_summary. The analysis `steps` fills it in, for the labels

    /// Of a communication operator, or of one of its tasks.
    struct Communication {
        core::Name group = nullptr;
        core::Name link = nullptr;
        std::uint64_t bytes = 0;
        std::uint32_t remote_rank = NPUPIPE_NONE;  ///< NPUPIPE_NONE unless that is another rank
        bool is_transfer = false;                  ///< it is one of the operator's tasks, and no kernel
        bool uses_rdma = false;
    } communication;

    /// What the analyses call a kernel: an operator that computes, or a whole communication operator.
    bool is_kernel() const { return role <= Role::communicating; }
    bool is_kept() const { return selection == Selection::kept; }
    /// Whether it is in the part of the run that a filter chose.
    bool is_inside() const { return selection != Selection::outside; }
    std::int64_t duration_ns() const { return end_ns - start_ns; }
};

/// What a kernel, or a step, adds to its device's time. The gap before a kernel counts with it.
struct Stretch {
    std::int64_t start_ns;  ///< on the host's clock, like the next
    std::int64_t end_ns;
    std::int64_t busy_ns;
    std::int64_t idle_ns;
    std::int64_t late_ns;  ///< of that
    std::int64_t computing_ns = 0;

    void operator+=(const Stretch& later) {
        end_ns = std::max(end_ns, later.end_ns);
        busy_ns += later.busy_ns;
        idle_ns += later.idle_ns;
        late_ns += later.late_ns;
        computing_ns += later.computing_ns;
    }
};

struct OrderedTask : TaskFacts {
    Overlap::Cut cut;
    bool gap_is_inside = false;  ///< the idle time before it is in the part of the run that a filter chose
    Stretch stretch{};           ///< of a kernel. The analysis `idle` fills it in, and the next
    /// Of the stretch's idle time; null if there is none. Only the analyses of the stage `idle` may read it.
    const ByCause* idle_causes = nullptr;
};

/// Holding tasks back also gives the host's spans around their launches time to arrive.
class TaskOrder {
public:
    /// How many tasks are held while they all come in order, and once one has not.
    static constexpr std::size_t usual_held = 1 << 12;
    static constexpr std::size_t max_held = 1 << 16;

    explicit TaskOrder(core::Account& account) : account_{account} {}

    /// A gap counts with the kernel after it. After this call, only if the kernel before it is inside too.
    void cut_by_time() { is_cut_by_time_ = true; }

    /// Returns the facts of each task, in the arena.
    std::span<TaskFacts> describe(std::span<const npupipe_task> tasks, Selections selections, core::Arena& arena);
    /// Takes those tasks, but for the ones that are no part of a device's time.
    void add(std::span<const TaskFacts> tasks);

    enum class Due : std::uint8_t {
        overflow,  ///< those that there is no room for
        all,
        last,  ///< all, and then for each device an empty task whose cut has the rest of the window
    };
    /// Removes the tasks that are due, and returns them in the arena. The overflow comes at once, and for the other two
    /// it takes calls until it returns none.
    std::span<OrderedTask> take(Due due, core::Arena& arena);

private:
    struct Device {
        Overlap overlap;
        std::int64_t kernel_start_ns = INT64_MIN;  ///< of the latest
        std::int64_t graph_launch_ns = 0;          ///< of the latest start of a graph, like the next three
        std::uint32_t graph_thread = 0;
        std::int64_t graph_call_ns = 0;
        std::uint32_t graph_call_thread = 0;
        std::optional<bool> was_inside;  ///< the latest kernel or, before any, the first task
        bool is_finished = false;
    };

    Role role_of(const npupipe_task& task, Activity activity);
    OperatorKnowledge knowledge_of_kernel(core::Name name, core::Name type);
    void place(OrderedTask& task);
    std::span<OrderedTask> take_ends(core::Arena& arena);

    core::Account& account_;
    bool is_cut_by_time_ = false;
    std::vector<std::optional<Role>> by_type_id_;
    std::vector<std::optional<OperatorKnowledge>> known_by_id_;  ///< of names and of types
    Fifo<TaskFacts> held_;
    std::size_t room_ = usual_held;
    PerDevice<Device> devices_;
};

}  // namespace npupipe::actors
