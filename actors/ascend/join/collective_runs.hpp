// Puts the runs of communication operators together from their master tasks, and sorts them in among the tasks.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "capture/metadata.hpp"
#include "join/driven_streams.hpp"
#include "ledger/account.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// From the first start to the last end of an operator's master tasks.
struct CollectiveRun {
    LaunchRef launch;  ///< of the first of them
    std::uint32_t replay;
    const DeviceInfo* device;
    Ticks start;
    Ticks end;
    std::int64_t start_ns;
    std::int64_t end_ns;
    CommunicationInfo info;
    /// Of an MC2 operator. Its tasks are not counted, but none is later than its kernel. `launch` is the kernel's.
    std::shared_ptr<DrivenOperator> mc2;
    std::uint64_t masters = 0;
    bool is_open = true;
    bool is_queued = false;

    Collective& collective() const { return mc2 ? *mc2->own_collective : *launch->communication->collective; }
};

/// A run is emitted before its first task. So all later tasks are held back until the run's last task has come.
class CollectiveRuns {
public:
    /// If a run holds back more tasks than this, they are emitted, and the run follows when it ends.
    static constexpr std::size_t max_held = 1 << 16;
    static constexpr std::size_t max_open = 256;

    /// A task or a run.
    struct Item {
        DeviceTaskRef task;
        const DeviceInfo* device;
        std::shared_ptr<CollectiveRun> run;
    };

    CollectiveRuns(bool by_end, std::int64_t patience_ns, core::Account& account)
        : by_end_{by_end}, patience_ns_{patience_ns}, account_{account} {}

    bool is_empty() const { return queue_.empty(); }

    /// Whether a task can go straight past.
    bool ignores(const DeviceTask& task) const {
        return queue_.empty() && open_.empty() && !(task.launch && task.launch->communication) && !task.driven;
    }

    void add(DeviceTaskRef task, const DeviceInfo& device);
    /// The next item that can be emitted. With `flush`, no run holds anything back.
    std::optional<Item> take(bool flush);
    void close_all();

    /// The start of the first item that is held.
    std::optional<std::int64_t> held_since() const;

private:
    void extend(const DeviceTask& task, const DeviceInfo& device);
    std::shared_ptr<CollectiveRun> open(const DeviceTask& task, const DeviceInfo& device);
    bool is_over(const CollectiveRun& run, const DeviceTask& next) const;
    void close(std::size_t index);

    bool by_end_;
    std::int64_t patience_ns_;
    core::Account& account_;
    Fifo<Item> queue_;
    std::vector<std::shared_ptr<CollectiveRun>> open_;
    /// Operators so far, by device, group, and whether they run on the AI CPU.
    std::map<std::tuple<std::uint32_t, std::uint64_t, bool>, std::int64_t> counts_;
};

}  // namespace npupipe::actors
