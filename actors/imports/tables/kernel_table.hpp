// Reads kernel_details.csv or op_summary.csv as tasks.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <filesystem>
#include <vector>

#include "staging/operator_text.hpp"
#include "staging/task_stream.hpp"
#include "tables/kernel_rows.hpp"
#include "tables/kernel_survey.hpp"

namespace npupipe::imports {

/// Gives the rows in the order of the file. Without a timeline, their starts are only what the table says, or 0.
class KernelTable final : public TaskStream {
public:
    /// It sets the staging's PMU columns.
    KernelTable(const std::vector<std::filesystem::path>& slices, const KernelSurvey& survey, Staging& staging);

    bool next(npupipe_task& task, core::Arena& arena) override;

private:
    bool read_row(CsvReader& row, npupipe_task& task, core::Arena& arena);
    void read_operator(CsvReader& row, npupipe_task& task, core::Arena& arena);
    void read_tensor_cells(CsvReader& row, npupipe_task& task, core::Arena& arena);
    void read_state(const CsvReader& row, npupipe_task& task);
    void read_metrics(const CsvReader& row, npupipe_task& task, core::Arena& arena);

    Staging& staging_;
    KernelRows rows_;
    const KernelColumns& columns_;
    bool has_timeline_;
    std::set<std::uint32_t> devices_;
    std::uint64_t count_ = 0;
    CounterCheck counter_check_;

    /// A model has few different shapes, so each list of tensors is parsed once. The key is the text of its cells.
    boost::unordered_flat_map<std::string_view, std::span<const npupipe_tensor>, TextHash> known_tensors_;
    core::Arena known_arena_;
    std::size_t known_bytes_ = 0;
    bool are_tensor_cells_adjacent_ = true;
    std::string key_;
    std::vector<npupipe_tensor> tensors_;
};

}  // namespace npupipe::imports
