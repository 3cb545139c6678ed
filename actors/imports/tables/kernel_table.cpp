#include "tables/kernel_table.hpp"

#include <cmath>

namespace npupipe::imports {
namespace {

constexpr std::size_t max_known_bytes = 8 << 20;

/// NPUPIPE_NONE for a cell that is absent, "N/A" or negative.
std::uint32_t id_in(const CsvReader& row, std::size_t column) {
    const std::int64_t id = row.integer(column);
    return id >= 0 && id < NPUPIPE_NONE ? static_cast<std::uint32_t>(id) : NPUPIPE_NONE;
}

std::uint32_t count_in(const CsvReader& row, std::size_t column) {
    const std::uint32_t count = id_in(row, column);
    return count == NPUPIPE_NONE ? 0 : count;
}

}  // namespace

KernelTable::KernelTable(const std::vector<std::filesystem::path>& slices, const KernelSurvey& survey, Staging& staging)
    : staging_{staging},
      rows_{slices, survey.mark, &staging.account},
      columns_{rows_.columns()},
      has_timeline_{survey.timeline_problem.empty()},
      devices_{survey.facts.task_owners} {
    for (const std::string& header : columns_.metric_headers) {
        staging.facts.metrics.push_back(metric_column(header, staging.names));
    }
    counter_check_ = CounterCheck{staging.facts.metrics};
    for (std::size_t i = 0; i < columns_.tensors.size(); ++i) {
        are_tensor_cells_adjacent_ &=
            columns_.tensors[i] != CsvHeader::absent && columns_.tensors[i] == columns_.tensors[0] + i;
    }
}

[[gnu::flatten]] bool KernelTable::next(npupipe_task& task, core::Arena& arena) {
    while (rows_.next()) {
        if (++count_ % 4096 == 0) staging_.advance(rows_.take_progress());
        if (read_row(rows_.row(), task, arena)) return true;
    }
    return false;
}

bool KernelTable::read_row(CsvReader& row, npupipe_task& task, core::Arena& arena) {
    const auto reject = [this](std::size_t column) {
        rows_.reject(column);
        return false;
    };
    const std::int64_t duration_ns = row.integer(columns_.duration.index, columns_.duration.power);
    if (!is_plausible(0, duration_ns)) return reject(columns_.duration.index);
    std::int64_t start_ns = row.integer(columns_.start.index, columns_.start.power);
    if (!is_plausible(start_ns, 0)) {
        if (has_timeline_) return reject(columns_.start.index);
        start_ns = 0;
    }
    if (row[columns_.name].empty()) return reject(columns_.name);

    task = blank_task;
    task.start_ns = start_ns;
    task.end_ns = start_ns + duration_ns;
    task.device = columns_.device == CsvHeader::absent ? staging_.facts.usual_device : id_in(row, columns_.device);
    if (columns_.device != CsvHeader::absent && !devices_.contains(task.device)) return reject(columns_.device);
    task.model = id_in(row, columns_.model);
    task.replay = task.model != NPUPIPE_NONE ? 1 : 0;  // the runs are counted later
    task.stream = id_in(row, columns_.stream);
    task.task_id = id_in(row, columns_.task);
    task.context = id_in(row, columns_.context);
    if (const std::uint32_t step = id_in(row, columns_.step); step != NPUPIPE_NONE) {
        task.framework = &(arena.allocate<npupipe_framework>(1).front() = {.step = step});
    }
    read_operator(row, task, arena);
    return true;
}

void KernelTable::read_operator(CsvReader& row, npupipe_task& task, core::Arena& arena) {
    NameCache& names = staging_.names;
    task.op_type = names.optional(row.text(columns_.type));
    const std::string_view core = row[columns_.core];
    const std::string_view name = row.text(columns_.name);
    const bool communicates = core == "COMMUNICATION" || core == "HCCL";
    const bool is_its_kernel = is_communication_kernel(name);
    if (!is_its_kernel && task.stream == NPUPIPE_NONE && (communicates || is_collective_name(name))) {
        npupipe_communication& communication = arena.allocate<npupipe_communication>(1).front() = blank_communication;
        const std::string_view own = name.substr(0, NameCache::max_name_bytes);
        return make_collective(task, *arena.text(own), communication, staging_.facts, names);
    }

    task.op_name = names(name);
    task.core_type = names.optional(communicates ? "COMMUNICATION" : core);
    task.flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_OPERATOR;
    read_state(row, task);
    task.block_count = count_in(row, columns_.blocks);
    task.mix_block_count = count_in(row, columns_.mix_blocks);
    if (is_its_kernel) {
        npupipe_communication& communication = arena.allocate<npupipe_communication>(1).front() = blank_communication;
        communication.name = task.op_name;
        task.communication = &communication;
    }
    read_tensor_cells(row, task, arena);
    if (!columns_.metrics.empty()) read_metrics(row, task, arena);
}

void KernelTable::read_state(const CsvReader& row, npupipe_task& task) {
    const std::string_view state = row[columns_.state];
    task.flags |= detail_flags(state, row[columns_.hf32]);
    if ((task.flags & NPUPIPE_TASK_DETAILED) == 0) rows_.doubt(columns_.state);
}

void KernelTable::read_tensor_cells(CsvReader& row, npupipe_task& task, core::Arena& arena) {
    const std::array<std::size_t, 6>& cells = columns_.tensors;
    if (cells[0] == CsvHeader::absent && cells[3] == CsvHeader::absent) return;
    std::string_view key;
    if (are_tensor_cells_adjacent_ && cells.back() < row.size()) {
        key = row.between(cells.front(), cells.back());
    } else {
        key_.clear();
        for (const std::size_t cell : cells) key_.append(row[cell]) += '\n';
        key = key_;
    }

    auto known = known_tensors_.find(key);
    if (known == known_tensors_.end()) {
        if (known_bytes_ > max_known_bytes) {
            known_tensors_.clear();
            known_arena_.reset();
            known_bytes_ = 0;
        }
        tensors_.clear();
        for (const std::size_t first : {0, 3}) {
            if (cells[first] == CsvHeader::absent) continue;
            read_tensors(row[cells[first]], row[cells[first + 1]], row[cells[first + 2]], first > 0, staging_.names,
                         tensors_);
        }
        known_bytes_ += 64 + key.size() + tensors_.size() * sizeof(npupipe_tensor);
        const std::span<const npupipe_tensor> kept{known_arena_.copy<npupipe_tensor>(tensors_), tensors_.size()};
        known = known_tensors_.emplace(core::view(known_arena_.text(key)), kept).first;
    }
    task.tensors = arena.copy(known->second);
    task.tensor_count = static_cast<std::uint32_t>(known->second.size());
}

void KernelTable::read_metrics(const CsvReader& row, npupipe_task& task, core::Arena& arena) {
    const std::span<double> values = arena.allocate<double>(columns_.metrics.size());
    bool has_any = false;
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = row.real(columns_.metrics[i], staging_.facts.metrics[i].style != NPUPIPE_METRIC_COUNT);
        if (std::isnan(values[i])) {
            rows_.doubt(columns_.metrics[i]);
        } else {
            has_any = true;
        }
    }
    if (!has_any) return;
    task.metrics = values.data();
    if (counter_check_.is_impossible(task)) {
        task.flags |= NPUPIPE_TASK_COUNTERS_DOUBTED;
        staging_.account.note(core::reason::counters_impossible, 1, {task.device, has_timeline_ ? task.start_ns : 0});
    }
}

}  // namespace npupipe::imports
