// The table of every kernel's label. Kernels get their labels in order of start, so it sorts them back.
#pragma once

#include <optional>

#include "host/analysis.hpp"
#include "model/kernel.hpp"
#include "support/sorter.hpp"
#include "support/spill_file.hpp"

namespace npupipe::actors {

class KernelLabels {
public:
    /// Numbers the rows of op_summary, and raises `count` by as many.
    static void number(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts, std::uint32_t& count);
    /// Takes numbered tasks. A row that will get no label from `add` gets its own at once.
    void add_unordered(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts, bool has_timeline);
    void add(std::span<const ModelKernel> kernels, std::uint32_t device);

    /// Adds the next rows. Returns whether there are more.
    bool write_some(core::TableBuilder& table, core::Names& names);

private:
    struct Row {
        core::Name name;  ///< null if it is in `own_names_`
        std::uint32_t number;
        std::uint32_t device;
        Label label;
        std::uint32_t own_name_size = 0;
        std::uint64_t own_name_offset = 0;
    };
    static SortKey order_of(const Row& row) { return {row.number}; }
    using Rows = Sorter<Row, order_of>;

    void add_row(Row row);
    npupipe_cell name_cell(const Row& row, core::TableBuilder& table) const;

    SpillFile own_names_;  ///< a name that is not interned lasts only as long as its batch
    Rows rows_;
    std::optional<Rows::Cursor> next_;
};

}  // namespace npupipe::actors
