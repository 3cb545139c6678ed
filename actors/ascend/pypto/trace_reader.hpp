// Reads the three kinds of file in which PyPTO leaves times and counters. What makes no sense is counted and left out.
#pragma once

#include <istream>
#include <string>

#include "capture/byte_source.hpp"
#include "ledger/account.hpp"
#include "pypto/json_lanes.hpp"
#include "pypto/trace.hpp"

namespace npupipe::actors {

/// The architecture whose frequency a machine_trace_perf_data file states; null if it states none that is known.
const wire::CoreArch* arch_of_stages(std::istream& text);

/// The architecture that a tilefwk_L1_prof_data file must be of, since no other has so many cores; or null.
const wire::CoreArch* arch_of_tasks(std::istream& text);

/// Whether such a file has 20 or 24 cube cores before its vector cores, as a whole 910B has. A 950 has more.
bool has_all_cores_of_910b(std::istream& text);

/// Each function throws std::runtime_error, naming the file, past `max_core_entries`.
class TraceReader {
public:
    TraceReader(CoreTrace& trace, const CoreClock& clock, core::Account& account)
        : trace_{trace}, clock_{clock}, account_{account} {}

    /// tilefwk_L1_prof_data.json
    void read_tasks(std::istream& text, const std::string& name);
    /// machine_trace_perf_data_<L>.json
    void read_stages(std::istream& text, const std::string& name);
    /// aicpu.data. It steps over the records of others.
    void read_reports(ByteSource& source);

private:
    void read_lanes(std::istream& text, const std::string& name, std::size_t (TraceReader::*add_lane)(const JsonLane&));
    // These return how many entries were corrupt.
    std::size_t add_tasks(const JsonLane& lane);
    std::size_t add_stamps(const JsonLane& lane);
    std::size_t add_report(const wire::CoreReport& report);
    bool add_task(Core core, const JsonTask& task);
    void check_size(const std::string& name) const;

    CoreTrace& trace_;
    CoreClock clock_;
    core::Account& account_;
};

/// Nothing if its times are impossible.
std::optional<CoreRun> run_of(const wire::CoreTimes& times, Core core, const CoreClock& clock);

}  // namespace npupipe::actors
