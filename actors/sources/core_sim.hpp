// The simulator's part of the source `core_perf`: its options under `sim`, and the device that they describe.
#pragma once

#include <npupipe/options.hpp>

#include <memory>
#include <vector>

#include "process/device_memory.hpp"
#include "wire/core_records.hpp"

namespace npupipe::actors {

inline constexpr Option core_sim_save{"sim.save", "", "A folder to write PyPTO's files and truth.csv into"};

std::vector<const npupipe_option*> core_sim_options();
/// What is wrong with them, if anything.
std::string check_core_sim(const Options& options, const wire::CoreArch& arch, std::uint32_t cube_cores);
/// Writes the files of `sim.save` first. Returns null unless `is_read`.
std::unique_ptr<wire::OperatorDevice> open_core_sim(const Options& options, const wire::CoreArch& arch,
                                                    std::uint32_t cube_cores, bool is_read);

}  // namespace npupipe::actors
