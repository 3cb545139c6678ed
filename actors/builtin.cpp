#include "builtin.hpp"

#include "sources/core_perf.hpp"
#include "sources/device_sim.hpp"
#include "sources/exported.hpp"
#include "sources/file_sources.hpp"
#include "sources/ge_dump.hpp"
#include "sources/host_scopes.hpp"
#include "sources/live.hpp"
#include "sources/pypto.hpp"
#include "sources/summaries.hpp"
#include "transforms/clock.hpp"
#include "transforms/correlate.hpp"
#include "transforms/filter.hpp"
#include "transforms/pmu_decode.hpp"
#include "transforms/summarize.hpp"

namespace npupipe::actors {

std::vector<core::ComponentType> builtin_types() {
    return {task_track_type(),  soc_log_type(), exported_type(),   live_type(),      device_sim_type(),
            host_scopes_type(), ge_dump_type(), pypto_type(),      core_perf_type(), summaries_type(),
            correlate_type(),   clock_type(),   pmu_decode_type(), filter_type(),    summarize_type()};
}

}  // namespace npupipe::actors
