// What `device_sim` is when it has ranks: it saves a capture for each, and gives no records.
#pragma once

#include <filesystem>
#include <memory>

#include "engine/outlet.hpp"
#include "sim/scenario.hpp"

namespace npupipe::actors {

std::unique_ptr<core::Actor> make_ranks_sim(const sim::Scenario& job, const std::filesystem::path& dir,
                                            core::Outlet& outlet);

}  // namespace npupipe::actors
