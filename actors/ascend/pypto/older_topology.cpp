// topo.json, in which older releases of PyPTO keep the dependencies: an array with an object for each leaf task.
#include <utility>

#include "pypto/json_items.hpp"
#include "pypto/topology.hpp"
#include "pypto/trace.hpp"

namespace npupipe::actors {

/// The file gives no task a kind of core. So one that has no times cannot be told from a hub, and counts as one.
Topology read_older_topology(const std::string& path, core::Names& names, core::Account& account) {
    std::vector<Topology::Task> tasks;
    std::vector<std::uint32_t> successors;
    const auto id_in = [](const boost::json::value* value) {
        const std::int64_t id = whole_number_in(value).value_or(-1);
        return id >= 0 && id < NPUPIPE_NONE ? static_cast<std::uint32_t>(id) : NPUPIPE_NONE;
    };
    const bool is_whole = read_json_items(path, account, [&](std::string_view /*key*/, const boost::json::value& item) {
        const std::uint32_t id = id_in(member_of(item, "taskId"));
        const boost::json::value* list = member_of(item, "successors");
        if (id == NPUPIPE_NONE || list == nullptr || !list->is_array()) return false;
        const std::string_view name = text_in(member_of(item, "funcName"));
        tasks.push_back({.task_id = id,
                         .leaf = NPUPIPE_NONE,
                         .wrap = NPUPIPE_NONE,
                         .core_type = wire::core_type::hub,
                         .first_edge = static_cast<std::uint32_t>(successors.size()),
                         .edge_count = static_cast<std::uint32_t>(list->get_array().size()),
                         .name = name.empty() ? nullptr : names.try_intern(name)});
        for (const boost::json::value& successor : list->get_array()) successors.push_back(id_in(&successor));
        Topology::check_size(path, tasks.size(), successors.size());
        return true;
    });
    if (!is_whole) {  // a part of the graph would give a wrong critical path
        tasks.clear();
        successors.clear();
    }
    return {path, std::move(tasks), std::move(successors), account};
}

}  // namespace npupipe::actors
