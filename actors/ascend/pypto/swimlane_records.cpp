#include "pypto/swimlane_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "pypto/json_items.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

using JsonValue = boost::json::value;

/// The start of a row of "aicore_tasks".
struct SwimlaneRow {
    std::int64_t core;
    std::int64_t task;
    std::int64_t dispatch;
    std::int64_t start;
    std::int64_t end;
};

std::optional<SwimlaneRow> swimlane_row_in(const JsonValue& item) {
    std::array<std::int64_t, 5> cells{};
    if (!item.is_array() || item.get_array().size() < cells.size()) return std::nullopt;
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = whole_number_in(&item.get_array()[i]).value_or(-1);
    if (*std::min_element(cells.begin(), cells.end()) < 0) return std::nullopt;
    return SwimlaneRow{cells[0], cells[1], cells[2], cells[3], cells[4]};
}

bool read_swimlane_metadata(const JsonValue& metadata, SwimlaneRecords& records) {
    const std::optional<std::int64_t> hz = whole_number_in(member_of(metadata, "clock_freq_hz"));
    records.arch = wire::find_core_arch([&](const auto& arch) { return hz == arch.ticks_per_us * 1'000'000LL; });
    const JsonValue* types = member_of(metadata, "core_types");
    if (types == nullptr || !types->is_array() || types->get_array().size() > max_core_index + 1) return false;
    records.cores.clear();
    for (const JsonValue& type : types->get_array()) {
        records.cores.push_back({static_cast<std::uint32_t>(records.cores.size()),
                                 text_in(&type) == "aic" ? NPUPIPE_CORE_AIC : NPUPIPE_CORE_AIV});
    }
    return true;
}

void read_swimlane_runs(const std::filesystem::path& file, SwimlaneRecords& records, core::Account& account) {
    std::vector<SwimlaneRow> rows;
    read_json_items(file, account, [&](std::string_view key, const JsonValue& item) {
        if (key == "metadata") return read_swimlane_metadata(item, records);
        if (key != "aicore_tasks") return true;
        const std::optional<SwimlaneRow> row = swimlane_row_in(item);
        if (row) rows.push_back(*row);
        return row.has_value();
    });
    if (records.arch == nullptr || records.cores.empty()) {
        throw std::runtime_error(fmt::format(
            "{}: its metadata lacks core_types, or a clock_freq_hz of 50 MHz or 1 GHz. The file is damaged, or of a "
            "release of PyPTO 3 that npupipe does not know",
            file.native()));
    }
    const CoreClock clock{*records.arch};
    std::vector<CoreRun>& runs = records.round.runs;
    for (const SwimlaneRow& row : rows) {
        const std::optional<std::int64_t> start_ns = clock.ns(row.start);
        const std::optional<std::int64_t> end_ns = clock.ns(row.end);
        if (row.core >= std::ssize(records.cores) || !start_ns || !end_ns || row.start == 0 || row.end < row.start) {
            account.note(core::reason::record_corrupt, 1, {.detail = file.native()});
            continue;
        }
        runs.push_back({*start_ns, *end_ns, records.cores[row.core], static_cast<std::uint32_t>(row.task >> 32),
                        static_cast<std::uint32_t>(row.task)});
    }
    std::sort(runs.begin(), runs.end(), [](const CoreRun& a, const CoreRun& b) {
        return std::tuple{a.start_ns, a.core.index, a.end_ns, a.key()} <
               std::tuple{b.start_ns, b.core.index, b.end_ns, b.key()};
    });
}

std::map<std::uint32_t, core::Name> read_kernel_names(const std::filesystem::path& file, core::Names& names,
                                                      core::Account& account) {
    std::map<std::uint32_t, core::Name> found;
    if (file.empty()) return found;
    read_json_items(file, account, [&](std::string_view key, const JsonValue& item) {
        if (key != "callable_id_to_name" || !item.is_object()) return true;
        for (const auto& entry : item.get_object()) {
            const auto id = text::number<std::uint32_t>(entry.key());
            if (id && !text_in(&entry.value()).empty()) found[*id] = names.try_intern(text_in(&entry.value()));
        }
        return true;
    });
    return found;
}

/// The graph of deps.json. A task may run as several blocks. Each is then a node, between a hub before and a hub after
/// them, so that the edges stay as many as the file has.
class BlockGraph {
public:
    BlockGraph(std::string file, core::Account& account) : file_{std::move(file)}, account_{account} {
        const bool is_whole = read_json_items(file_, account, [&](std::string_view key, const JsonValue& item) {
            if (key == "tasks") return read_task(item);
            return key != "edges" || read_edge(item);
        });
        // The edges come last. Without them, every task would seem ready from the start.
        if (!is_whole) listed_.clear();
    }

    bool empty() const { return listed_.empty(); }

    /// Gives each run its node and its kernel.
    Topology link(std::vector<CoreRun>& runs, const std::map<std::uint32_t, core::Name>& names) {
        for (CoreRun& run : runs) {
            if (const auto found = places_.find(run.key()); found != places_.end())
                listed_[found->second].runs.push_back(&run);
        }
        for (Listed& task : listed_) add_nodes(task);
        for (Topology::Task& node : nodes_) {
            if (const auto name = names.find(node.leaf); name != names.end()) node.name = name->second;
        }
        std::uint64_t unknown = 0;
        for (const auto& [from, to] : listed_edges_) {
            const auto before = places_.find(from);
            const auto after = places_.find(to);
            // The file also has an edge from each allocation of memory, which is no task and waits for none.
            if (before == places_.end() || from == to) continue;
            if (after == places_.end()) {
                ++unknown;
            } else {
                edges_.push_back({listed_[before->second].last, listed_[after->second].first});
            }
        }
        account_.note(core::reason::successor_unknown, unknown, {.detail = file_});
        return {file_, std::move(nodes_), std::move(edges_)};
    }

private:
    struct Listed {
        std::uint64_t id;
        /// For the cube core and for each of the two vector cores; NPUPIPE_NONE for none.
        std::array<std::uint32_t, 3> kernels{NPUPIPE_NONE, NPUPIPE_NONE, NPUPIPE_NONE};
        std::vector<CoreRun*> runs;
        std::uint32_t first = 0;  ///< of its nodes
        std::uint32_t last = 0;
    };

    bool read_task(const JsonValue& item) {
        const std::int64_t id = whole_number_in(member_of(item, "task_id")).value_or(-1);
        if (id < 0) return false;
        if (!places_.try_emplace(static_cast<std::uint64_t>(id), listed_.size()).second) return true;
        Listed& task = listed_.emplace_back(Listed{static_cast<std::uint64_t>(id)});
        const JsonValue* kernels = member_of(item, "kernel_ids");
        if (kernels == nullptr || !kernels->is_array()) return true;
        for (std::size_t i = 0; i < std::min(task.kernels.size(), kernels->get_array().size()); ++i) {
            const std::int64_t kernel = whole_number_in(&kernels->get_array()[i]).value_or(-1);
            if (kernel >= 0 && kernel <= INT32_MAX) task.kernels[i] = static_cast<std::uint32_t>(kernel);
        }
        return true;
    }

    bool read_edge(const JsonValue& item) {
        const std::int64_t from = whole_number_in(member_of(item, "pred")).value_or(-1);
        const std::int64_t to = whole_number_in(member_of(item, "succ")).value_or(-1);
        if (from < 0 || to < 0) return false;
        listed_edges_.emplace_back(from, to);
        return true;
    }

    std::uint32_t add_node(const Listed& task, std::int32_t core_type, std::uint32_t kernel) {
        nodes_.push_back({.device_task = static_cast<std::uint32_t>(task.id >> 32U),
                          .task_id = static_cast<std::uint32_t>(task.id),
                          .leaf = kernel,
                          .wrap = NPUPIPE_NONE,
                          .core_type = core_type});
        return static_cast<std::uint32_t>(nodes_.size() - 1);
    }

    std::uint32_t add_block(const Listed& task, bool is_on_cube) {
        const std::uint32_t vector_kernel = task.kernels[1] != NPUPIPE_NONE ? task.kernels[1] : task.kernels[2];
        return is_on_cube ? add_node(task, wire::core_type::cube, task.kernels[0])
                          : add_node(task, wire::core_type::vector, vector_kernel);
    }

    void add_nodes(Listed& task) {
        const auto add_hub = [&] { return add_node(task, wire::core_type::hub, NPUPIPE_NONE); };
        if (task.runs.empty()) {
            const bool has_kernel = *std::min_element(task.kernels.begin(), task.kernels.end()) != NPUPIPE_NONE;
            task.first = task.last = has_kernel ? add_block(task, task.kernels[0] != NPUPIPE_NONE) : add_hub();
            return;
        }
        for (CoreRun* run : task.runs) run->node = add_block(task, run->core.type == NPUPIPE_CORE_AIC);
        task.first = task.last = task.runs.front()->node;
        if (task.runs.size() == 1) return;
        task.first = add_hub();
        task.last = add_hub();
        for (const CoreRun* run : task.runs)
            edges_.insert(edges_.end(), {{task.first, run->node}, {run->node, task.last}});
    }

    std::string file_;
    core::Account& account_;
    std::vector<Listed> listed_;
    boost::unordered_flat_map<std::uint64_t, std::size_t> places_;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> listed_edges_;
    std::vector<Topology::Task> nodes_;
    std::vector<Topology::Edge> edges_;
};

}  // namespace

SwimlaneRecords read_swimlane_records(const PyptoFiles& files, const std::string& topology, core::Names& names,
                                      core::Account& account) {
    SwimlaneRecords records;
    read_swimlane_runs(files.swimlane, records, account);
    if (topology == "none") return records;
    if (!topology.empty()) {
        if (BlockGraph graph{topology, account}; !graph.empty()) {
            records.topology = std::make_shared<const Topology>(
                graph.link(records.round.runs, read_kernel_names(files.kernel_names, names, account)));
            return records;
        }
    }
    account.note(core::reason::topology_missing, 1,
                 {.detail = topology.empty() ? "" : topology + " holds no task, or breaks off"});
    return records;
}

}  // namespace npupipe::actors
