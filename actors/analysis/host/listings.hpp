// The listings, each made by a file of its own.
#pragma once

#include <array>
#include <memory>

#include "host/listing.hpp"

namespace npupipe::actors {

std::unique_ptr<Listing> make_step_trace(const Listing::Context& context);
std::unique_ptr<Listing> make_step_trace_time(const Listing::Context& context);
std::unique_ptr<Listing> make_msprof_tx(const Listing::Context& context);
std::unique_ptr<Listing> make_fusion_op(const Listing::Context& context);
/// memory_record, operator_memory, npu_module_mem and npu_mem.
std::unique_ptr<Listing> make_memory_tables(const Listing::Context& context);
/// aicpu and l2_cache.
std::unique_ptr<Listing> make_task_counters(const Listing::Context& context);
/// communication_groups and collective_samples.
std::unique_ptr<Listing> make_collective_samples(const Listing::Context& context);
std::unique_ptr<Listing> make_transfers(const Listing::Context& context);

inline constexpr std::array listing_makers{make_step_trace,         make_step_trace_time, make_msprof_tx,
                                           make_fusion_op,          make_memory_tables,   make_task_counters,
                                           make_collective_samples, make_transfers};

}  // namespace npupipe::actors
