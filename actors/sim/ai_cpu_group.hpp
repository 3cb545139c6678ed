// A communication group whose streams the AI CPU fills, and the records that HCCL writes of that.
#pragma once

#include <map>
#include <vector>

#include "sim/host_thread.hpp"
#include "wire/ai_cpu_records.hpp"

namespace npupipe::sim {

/// The device's side of one rank's place in a group.
class AiCpuGroup {
public:
    struct Place {
        Name group;
        std::uint32_t rank;
        std::uint32_t rank_count;
    };

    /// Announces its streams. Its kernels are those of collectives, or those of MC2 operators.
    AiCpuGroup(HostThread& thread, const Place& place, bool is_for_mc2);

    /// How many tasks each function adds to those that it is given.
    static constexpr std::size_t added_by_collective = 5;
    static constexpr std::size_t added_by_mc2 = 4;

    /// The launches inside a collective's node, for tasks that the host would otherwise launch itself. `stream` is the
    /// one that the application gave.
    std::vector<Call> collective(const Name& type, std::vector<Task> tasks, Stream* const& stream,
                                 const std::shared_ptr<CallRecords>& records);
    /// How many tasks the first collective has more than the others.
    std::size_t set_up_tasks() const { return is_set_up_ ? 0 : 1; }

    /// Plans a MatmulAllReduce, whose all-reduce is these tasks.
    void plan_mc2(std::vector<Task> tasks, Stream* const& stream);

private:
    const Operation& kernel_named(const Name& name);
    const Operation& as_driven(const Operation& operation);
    void fill(const Task& kernel, std::vector<Task> tasks);
    Stream& number(Task& task, Time now);
    void report_bound(const Task& kernel, const Task& task, std::uint16_t which, Time now);
    void report_transfers(const std::vector<std::pair<Task, Time>>& made);
    void report_collective(const Task& kernel, Time now);
    void report_turns(const Task& kernel);
    template <class Record>
    Record start_record(std::uint32_t type, Time now) const;
    void put(wire::Bytes record);

    HostThread& thread_;
    Place place_;
    bool is_for_mc2_;
    bool is_set_up_ = false;
    Stream* set_up_stream_;
    Stream* kernel_stream_;
    Stream* main_;
    Stream* side_;
    std::map<std::uint64_t, Operation> kernels_;  ///< by the hash of their name
    std::map<const Operation*, Operation> driven_;
    Operation condition_;
};

}  // namespace npupipe::sim
