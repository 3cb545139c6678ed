// Where the readers put all that a profile holds, in any order, until it can be sent in order of time.
#pragma once

#include <atomic>
#include <exception>
#include <string_view>

#include "ledger/account.hpp"
#include "staging/facts.hpp"
#include "staging/listed_times.hpp"
#include "staging/name_cache.hpp"
#include "staging/task_store.hpp"

namespace npupipe::imports {

/// Shared with the thread that waits for the reading.
struct Progress {
    std::atomic<std::uint64_t> bytes{0};
    std::atomic<bool> should_stop{false};
};

/// Thrown inside the readers when they are asked to stop.
struct Stopped : std::exception {};

/// A range on a host thread. Its end is not before its start.
struct HostRange {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
};

class Staging {
public:
    Staging(core::Names& run_names, Progress& progress) : names{run_names}, progress_{progress} {}

    /// Readers call this often. It throws Stopped if they should stop.
    void advance(std::uint64_t bytes = 0) const {
        if (progress_.should_stop.load(std::memory_order_relaxed)) throw Stopped{};
        if (bytes > 0) progress_.bytes += bytes;
    }

    /// See TaskStore::store.
    TaskRef add_task(const npupipe_task& task);
    /// Notes what a task shows about the profile as a whole.
    void note_task(const npupipe_task& task);

    /// An API call. Without a correlation id it gets a new one.
    void add_call(const HostRange& range, Name level, Name name, Name item, std::uint64_t correlation_id);
    /// An operator of PyTorch's, or a step if its name says so.
    void add_operator(const HostRange& range, std::string_view name, std::string_view shapes, std::string_view stack,
                      bool is_user_range = false);
    void add_step(const HostRange& range, std::uint32_t number);
    void add_queue_event(const HostRange& range, std::string_view name, std::optional<std::int64_t> id);
    void add_python_frame(const HostRange& range, std::string_view name);
    /// A mark or a range that the application made with mstx.
    void add_message(const HostRange& range, std::string_view text, std::string_view domain, std::uint32_t event_type);
    void add_frequency(const npupipe_frequency& frequency);

    NameCache names;
    core::Account account;
    Facts facts;
    TaskStore task_store;
    BlobStore texts;

    TaskSorter tasks;
    TaskSorter table_rows;  ///< of a table that is joined with a trace. They add to its tasks
    TaskSorter transfers;   ///< what a trace says of its communication tasks, in events of their own
    Sorter<npupipe_span, span_order> spans;
    Sorter<actors::TxMessage, message_order> messages;
    Sorter<actors::DeviceMark, mark_order> marks;  ///< with an owner for a device, and a thread for a model
    StampSorter<CounterSample> counters;
    StampSorter<actors::MemoryUse> memory_use;
    StampSorter<actors::OperatorMemory> operator_memory;
    StampSorter<actors::ModuleMemory> module_memory;
    StampSorter<actors::DeviceMemory> device_memory;
    StampSorter<ListedTimes> listed_times;

    // What `link_tasks` works from.
    Sorter<Launch, by_id<Launch>> launches;
    Sorter<LaunchRequest, by_id<LaunchRequest>> requests;
    Sorter<FlowEnd, flow_end_order> flow_ends;  ///< those whose task the reader did not have at hand
    Sorter<QueueEvent, queue_order> queue_events;
    Sorter<TorchOperator, operator_order> operators;

    // What it gives.
    LinkSorter links;
    Sorter<OperatorRow, row_order> operator_rows;

private:
    void add_span(const HostRange& range, Name level, Name name, Name item = nullptr, std::uint64_t correlation_id = 0);

    Progress& progress_;
    std::uint64_t next_span_id_ = std::uint64_t{1} << 40;  ///< above those that profiles use
    std::uint64_t next_message_id_ = 0;
    Name torch_level_ = names("torch");
    Name step_level_ = names("step");
    Name queue_level_ = names("queue");
    Name python_level_ = names("python");
    Name graph_start_ = names("MODEL_EXECUTE");
};

TaskRef ref_of(const StagedTask& task);

}  // namespace npupipe::imports
