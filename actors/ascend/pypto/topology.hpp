// The dependencies between leaf tasks, from dyn_topo.txt or from the JSON files of other releases.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <istream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ledger/account.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

/// The graph of one launch. It has no cycle, and each edge joins two of its tasks.
class Topology {
public:
    struct Task {
        std::uint64_t leaf_hash;
        std::uint32_t device_task;
        std::uint32_t task_id;
        std::uint32_t leaf;
        std::uint32_t wrap;
        std::int32_t core_type;  ///< the vendor's number
        std::uint32_t first_edge;
        std::uint32_t edge_count;
        core::Name name = nullptr;  ///< of its leaf function

        bool is_hub() const;
    };
    /// Between indices of tasks.
    struct Edge {
        std::uint32_t from;
        std::uint32_t to;
    };

    /// Takes the file's last launch. Lines that make no sense and edges to unknown tasks are counted and left out.
    /// Throws std::runtime_error, naming the file, for a cycle or a graph past the limits.
    Topology(std::istream& text, std::string name, core::Account& account);
    /// The tasks' edges are places in `successors`, which holds task ids. It counts and throws as the first does.
    Topology(std::string name, std::vector<Task> tasks, std::vector<std::uint32_t> successors, core::Account& account);
    /// For a graph whose edges may cross device tasks. `find` finds none of its tasks. It throws as the first does.
    Topology(std::string name, std::vector<Task> tasks, std::vector<Edge> edges);

    /// Throws past the limits.
    static void check_size(const std::string& name, std::size_t tasks, std::size_t edges);

    bool crosses_device_tasks() const { return crosses_device_tasks_; }
    const std::string& name() const { return name_; }
    const std::vector<Task>& tasks() const { return tasks_; }
    /// Indices of tasks, like all that follow.
    std::span<const std::uint32_t> successors(const Task& task) const {
        return std::span{edges_}.subspan(task.first_edge, task.edge_count);
    }
    /// Each task comes after those that it depends on.
    const std::vector<std::uint32_t>& order() const { return order_; }
    /// NPUPIPE_NONE if it has no such task.
    std::uint32_t find(std::uint64_t key) const;

private:
    bool add_row(std::span<const std::string_view> fields, std::size_t fixed_columns, core::Account& account);
    void resolve_edges(core::Account& account);
    void sort();
    [[noreturn]] void refuse_cycle(const std::vector<std::uint32_t>& unmet) const;

    std::string name_;
    std::vector<Task> tasks_;
    std::vector<std::uint32_t> edges_;  ///< task ids, until they are resolved
    std::vector<std::uint32_t> order_;
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> by_key_;
    bool crosses_device_tasks_ = false;
};

Topology read_older_topology(const std::string& path, core::Names& names, core::Account& account);

/// Whether a topology is a topo.json, by its first character.
bool is_older_topology(const std::string& path);

/// Reads a file. Returns null if `path` is "none", and also, with a note, if it is empty or the file holds no task.
std::shared_ptr<const Topology> load_topology(const std::string& path, core::Names& names, core::Account& account);

}  // namespace npupipe::actors
