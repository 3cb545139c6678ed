// Gives the tasks that the AI CPU launches on one device their operator and their description.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "join/device_task.hpp"
#include "join/known_names.hpp"
#include "ledger/account.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// What one run of an AI CPU kernel put on the streams of a group.
struct DrivenOperator {
    DeviceTaskRef kernel;
    bool has_bounds = false;                       ///< the kernel named its first or its last task
    std::optional<npupipe_communication> details;  ///< as the kernel reported them
    std::shared_ptr<Collective> own_collective;    ///< of an MC2 operator, which the host does not report

    /// Null until the node around the kernel's node has come, and for an MC2 operator.
    Collective* hosts_collective() const { return kernel->launch->outer_collective.get(); }
};

/// The host launches one AI CPU kernel for an operator, and that kernel fills the streams of the operator's group. As
/// with the vendor, such a task belongs to the operator during which it ends:
///
/// - A collective lasts from the start of its first task to the end of its last, on the group's main stream. The kernel
///   names the two, and may end long before them. The tasks become further planes of the host's collective.
/// - An MC2 operator lasts as long as its kernel. Its tasks make a collective of their own.
///
/// All calls but `add` and `describe` must come in order of the tasks' start.
class DrivenStreams {
public:
    /// Of reports that wait for their time, and of those that wait for their task on one stream.
    static constexpr std::size_t max_reports = 1 << 17;
    static constexpr std::size_t max_expected = 1 << 14;

    DrivenStreams(const KnownNames& known, Pool<DrivenTask>& tasks, core::Account& account)
        : known_{known}, account_{account}, tasks_{tasks} {}

    void add(const FilledStreams& filled);
    void add(const AiCpuReport& report);

    /// Applies the reports from before a time. All tasks that started by then must have been seen.
    void advance(Ticks time) {
        while (!reports_.empty() && reports_.front().time < time) apply(reports_.pop_front());
    }

    bool fills(std::uint16_t stream) const { return stream < is_filled_.size() && is_filled_[stream]; }
    /// Takes an AI CPU kernel that the host launched.
    void add_kernel(DeviceTask& kernel, std::uint16_t stream);
    /// Takes a task without a launch, on a stream that is filled.
    void add_task(DeviceTask& task);

    /// Whether the host's spans have yet to tell which operator a task is part of.
    static bool awaits_spans(const DrivenTask& task);
    /// Completes `task.driven`. All tasks that started before its end must have been seen.
    void describe(DeviceTask& task);

private:
    using OperatorRef = std::shared_ptr<DrivenOperator>;
    struct Stream;

    struct Group {
        Name name = nullptr;
        std::uint64_t hash = 0;
        std::vector<Stream*> streams;
        const Stream* main = nullptr;
        OperatorRef collective;   ///< the latest whose first task has started
        DeviceTaskRef last_task;  ///< of that collective, once it has started
        OperatorRef mc2;          ///< the latest whose kernel has started
    };
    struct Bound {
        std::uint32_t id;
        bool is_first;
        OperatorRef owner;  ///< null if the kernel is unknown
    };
    struct Description {
        std::uint32_t id;
        CommunicationInfo info;
    };
    struct Stream {
        // If the AI CPU fills it.
        Group* group = nullptr;
        bool was_announced = false;  ///< by the host
        Fifo<Bound> bounds;
        Fifo<Description> descriptions;
        DeviceTaskRef latest;
        DeviceTaskRef first;  ///< that was part of an operator
        std::optional<std::uint32_t> side_plane;

        // If it runs AI CPU kernels.
        Group* mc2_group = nullptr;
        bool names_bounds = false;  ///< its kernels do, so they are not those of MC2 operators
        DeviceTaskRef kernel;
        OperatorRef kernels_operator;
    };

    Group& group_of(std::uint64_t hash, Name name);
    Stream& fill(std::uint16_t id, Group& group);
    void apply(const AiCpuReport& report);
    void apply_bound(const AiCpuReport& report);
    OperatorRef operator_of(const AiCpuReport& report);
    static const OperatorRef& operator_of_kernel(Stream& stream);
    static bool pass_bounds(Stream& stream, DeviceTask& task);
    static void take_running_tasks(Group& group, const OperatorRef& owner, Ticks start);
    static std::uint32_t side_plane_of(Stream& stream);
    std::shared_ptr<Collective> mc2_collective(const Launch& kernel, const Group& group) const;

    const KnownNames& known_;
    core::Account& account_;
    Pool<DrivenTask>& tasks_;
    Fifo<AiCpuReport> reports_;
    std::vector<bool> is_filled_;  ///< by stream
    std::map<std::uint64_t, Group> groups_;
    std::map<std::uint16_t, Stream> streams_;
};

}  // namespace npupipe::actors
