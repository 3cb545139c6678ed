// Reads what msprof puts into a trace: device tasks, collectives, API calls, the flows between them, and counters.
// The names of processes can come last, so an event is told by its arguments and not by its process.
#pragma once

#include <map>
#include <string>

#include "staging/staging.hpp"
#include "traces/event.hpp"

namespace npupipe::imports {

class NpuEvents {
public:
    explicit NpuEvents(Staging& staging) : staging_{staging} {}

    // Each returns false if the event is of no use.
    bool add_range(const TraceEvent& event);
    bool add_flow(const TraceEvent& event);
    bool add_counter(const TraceEvent& event);
    void add_metadata(const TraceEvent& event);

    /// Works out which device each process stands for.
    void finish();

private:
    struct Process {
        std::uint32_t owner = 0;  ///< of its records, while they are staged
        Name name = nullptr;
        std::string label;  ///< "CPU", "NPU" or such as "NPU 3"
        std::uint32_t sort_index = NPUPIPE_NONE;
    };

    /// The latest task. The end of its flow mostly comes next.
    struct Latest {
        TaskRef task{.start_ns = -1};
        std::uint32_t process = 0;
        std::uint32_t thread = 0;
    };

    void add_task(const TraceEvent& event, std::string_view type);
    void add_collective(const TraceEvent& event);
    void add_transfer(const TraceEvent& event);
    void add_call(const TraceEvent& event, std::string_view level);
    void add_iteration(const TraceEvent& event);
    void add_message(const TraceEvent& event, std::string_view type);
    void stage(const TraceEvent& event, npupipe_task& task);
    Process& process(std::uint32_t id);

    Staging& staging_;
    NameCache& names_ = staging_.names;
    std::map<std::uint32_t, Process> processes_;
    Latest latest_;
    std::string text_;
};

}  // namespace npupipe::imports
