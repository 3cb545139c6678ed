#include "pypto/topology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <stdexcept>
#include <utility>

#include "pypto/pypto_files.hpp"
#include "pypto/trace.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// Older releases end the fixed columns before `wrap` or before `static_count`. The header tells.
namespace column {
enum : std::uint8_t { seq, task_id, leaf = 5, leaf_hash, core_type, wrap = 9, static_count, successors };
}

void split(std::string_view line, std::vector<std::string_view>& fields) {
    fields.clear();
    while (!line.empty()) {
        if (const std::string_view field = text::trimmed(text::cut(line, ',')); !field.empty()) fields.push_back(field);
    }
}

bool is_header(std::string_view first_field) {
    const char letter = static_cast<char>(first_field.front() | 0x20);
    return letter >= 'a' && letter <= 'z';
}

std::uint32_t unless_negative(std::int32_t id) { return id < 0 ? NPUPIPE_NONE : static_cast<std::uint32_t>(id); }

}  // namespace

bool Topology::Task::is_hub() const {
    return core_type == wire::core_type::hub || core_type == wire::core_type::mixed_hub;
}

Topology::Topology(std::istream& text, std::string name, core::Account& account) : name_{std::move(name)} {
    std::size_t fixed_columns = column::successors;
    std::vector<std::string_view> fields;
    std::uint64_t line_number = 0;
    for (std::string line; std::getline(text, line);) {
        split(++line_number == 1 ? text::without_bom(line) : line, fields);
        if (fields.empty()) continue;
        if (text.eof())
            account.note(core::reason::topology_unended, 1, {.detail = fmt::format("{}:{}", name_, line_number)});
        if (is_header(fields.front())) {
            const auto at =
                static_cast<std::size_t>(std::find(fields.begin(), fields.end(), "successors") - fields.begin());
            if (at >= column::wrap && at < fields.size()) fixed_columns = at;
        } else if (!add_row(fields, fixed_columns, account)) {
            account.note(core::reason::record_corrupt, 1, {.detail = fmt::format("{}:{}", name_, line_number)});
        }
        check_size(name_, tasks_.size(), edges_.size());
    }
    if (text.bad()) account.note(core::reason::file_damaged, 1, {.detail = name_});
    resolve_edges(account);
    sort();
}

Topology::Topology(std::string name, std::vector<Task> tasks, std::vector<std::uint32_t> successors,
                   core::Account& account)
    : name_{std::move(name)}, edges_{std::move(successors)} {
    for (const Task& task : tasks) {
        if (by_key_.emplace(core_task_key(task.device_task, task.task_id), tasks_.size()).second)
            tasks_.push_back(task);
    }
    account.note(core::reason::record_repeated, tasks.size() - tasks_.size(), {.detail = name_});
    resolve_edges(account);
    sort();
}

Topology::Topology(std::string name, std::vector<Task> tasks, std::vector<Edge> edges)
    : name_{std::move(name)}, tasks_{std::move(tasks)}, crosses_device_tasks_{true} {
    check_size(name_, tasks_.size(), edges.size());
    const auto ends = [](const Edge& edge) { return std::pair{edge.from, edge.to}; };
    std::sort(edges.begin(), edges.end(), [&](const Edge& a, const Edge& b) { return ends(a) < ends(b); });
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if (i > 0 && ends(edges[i]) == ends(edges[i - 1])) continue;
        Task& task = tasks_[edges[i].from];
        if (task.edge_count++ == 0) task.first_edge = static_cast<std::uint32_t>(edges_.size());
        edges_.push_back(edges[i].to);
    }
    sort();
}

void Topology::check_size(const std::string& name, std::size_t tasks, std::size_t edges) {
    if (std::max(tasks, edges) <= max_core_entries) return;
    throw std::runtime_error(fmt::format("{}: a launch has more than {} tasks or edges", name, max_core_entries));
}

bool Topology::add_row(std::span<const std::string_view> fields, std::size_t fixed_columns, core::Account& account) {
    if (fields.size() < fixed_columns) return false;
    const auto device_task = text::number<std::uint32_t>(fields[column::seq]);
    const auto task_id = text::number<std::uint32_t>(fields[column::task_id]);
    const auto leaf = text::number<std::int32_t>(fields[column::leaf]);
    const auto leaf_hash = text::number<std::uint64_t>(fields[column::leaf_hash]);
    const auto core_type = text::number<std::int32_t>(fields[column::core_type]);
    const auto wrap = fixed_columns > column::wrap ? text::number<std::int32_t>(fields[column::wrap]) : -1;
    const std::span successors = fields.subspan(fixed_columns);
    const auto is_id = [](std::string_view field) { return text::number<std::uint32_t>(field).has_value(); };
    if (!device_task || !task_id || !leaf || !leaf_hash || !core_type || !wrap) return false;
    if (!std::all_of(successors.begin(), successors.end(), is_id)) return false;

    const std::uint64_t key = core_task_key(*device_task, *task_id);
    if (const std::uint32_t earlier = find(key); earlier == 0) {  // each launch appends its whole graph
        tasks_.clear();
        edges_.clear();
        by_key_ = {};
    } else if (earlier != NPUPIPE_NONE) {
        account.note(core::reason::record_repeated, 1, {.detail = name_});
        return true;
    }
    by_key_.emplace(key, tasks_.size());
    tasks_.push_back({*leaf_hash, *device_task, *task_id, unless_negative(*leaf), unless_negative(*wrap), *core_type,
                      static_cast<std::uint32_t>(edges_.size()), static_cast<std::uint32_t>(successors.size())});
    for (const std::string_view field : successors) edges_.push_back(*text::number<std::uint32_t>(field));
    return true;
}

std::uint32_t Topology::find(std::uint64_t key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? NPUPIPE_NONE : found->second;
}

void Topology::resolve_edges(core::Account& account) {
    std::vector<std::uint32_t> latest_predecessor(tasks_.size(), NPUPIPE_NONE);
    std::uint64_t unknown = 0;
    std::string first_unknown;
    std::uint32_t kept = 0;
    for (std::uint32_t index = 0; index < tasks_.size(); ++index) {
        Task& task = tasks_[index];
        const std::uint32_t first = kept;
        for (const std::uint32_t id : successors(task)) {
            const std::uint32_t successor = find(core_task_key(task.device_task, id));
            if (successor != NPUPIPE_NONE) {
                if (std::exchange(latest_predecessor[successor], index) != index) edges_[kept++] = successor;
            } else if (unknown++ == 0) {
                first_unknown = fmt::format("{}: task {} of device task {} names task {}", name_, task.task_id,
                                            task.device_task, id);
            }
        }
        task.first_edge = first;
        task.edge_count = kept - first;
    }
    edges_.resize(kept);
    account.note(core::reason::successor_unknown, unknown, {.detail = first_unknown});
}

void Topology::sort() {
    std::vector<std::uint32_t> unmet(tasks_.size());
    for (const std::uint32_t successor : edges_) ++unmet[successor];
    order_.reserve(tasks_.size());
    for (std::uint32_t index = 0; index < tasks_.size(); ++index) {
        if (unmet[index] == 0) order_.push_back(index);
    }
    for (std::size_t next = 0; next < order_.size(); ++next) {
        for (const std::uint32_t successor : successors(tasks_[order_[next]])) {
            if (--unmet[successor] == 0) order_.push_back(successor);
        }
    }
    if (order_.size() < tasks_.size()) refuse_cycle(unmet);
}

/// Each task that is left has a predecessor that is left, so a walk back from any of them ends up on a cycle.
void Topology::refuse_cycle(const std::vector<std::uint32_t>& unmet) const {
    std::vector<std::uint32_t> predecessor(tasks_.size());
    std::uint32_t at = 0;
    for (std::uint32_t index = 0; index < tasks_.size(); ++index) {
        if (unmet[index] == 0) continue;
        at = index;
        for (const std::uint32_t successor : successors(tasks_[index])) predecessor[successor] = index;
    }
    for (std::size_t step = 0; step < tasks_.size(); ++step) at = predecessor[at];
    throw std::runtime_error(fmt::format(
        "{}: the dependencies have a cycle: in device task {}, task {} waits for task {}, and so for itself. Give the "
        "file as PyPTO wrote it, or do without it by setting the topology to 'none'",
        name_, tasks_[at].device_task, tasks_[at].task_id, tasks_[predecessor[at]].task_id));
}

bool is_older_topology(const std::string& path) {
    if (path.empty() || path == "none") return false;
    std::string start;
    std::ifstream{path} >> std::setw(8) >> start;
    return text::without_bom(start).starts_with('[');
}

std::shared_ptr<const Topology> load_topology(const std::string& path, core::Names& names, core::Account& account) {
    if (path == "none") return nullptr;
    if (!path.empty()) {
        std::ifstream file = open_input(path);
        auto topology = std::make_shared<const Topology>(
            is_older_topology(path) ? read_older_topology(path, names, account) : Topology{file, path, account});
        if (!topology->tasks().empty()) return topology;
    }
    account.note(core::reason::topology_missing, 1,
                 {.detail = path.empty() ? "" : path + " holds no task, or breaks off"});
    return nullptr;
}

}  // namespace npupipe::actors
