// What the two sources of core tasks share: their architecture and their topology.
#pragma once

#include <npupipe/options.hpp>

#include <cerrno>
#include <fstream>
#include <memory>
#include <string>
#include <system_error>

#include "pypto/topology.hpp"
#include "wire/core_records.hpp"

namespace npupipe::actors {

/// As the value of `topology`: do without, and say nothing of it.
inline constexpr std::string_view no_topology = "none";

/// Null for any other name.
inline const wire::CoreArch* core_arch_named(std::string_view name) {
    return wire::find_core_arch([&](const wire::CoreArch& arch) { return arch.name == name; });
}

inline std::ifstream open_input(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) throw std::system_error(errno, std::generic_category(), path);
    return file;
}

/// Null, with a note, if there is no file or it holds no task.
inline std::shared_ptr<const Topology> load_topology(const std::string& path, core::Account& account) {
    if (path == no_topology) return nullptr;
    if (!path.empty()) {
        std::ifstream file = open_input(path);
        auto topology = std::make_shared<const Topology>(file, path, account);
        if (!topology->tasks().empty()) return topology;
    }
    account.note(core::reason::topology_missing, 1, {.detail = path.empty() ? "" : path + " holds no task"});
    return nullptr;
}

}  // namespace npupipe::actors
