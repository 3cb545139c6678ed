// The rows of operator_details.csv, as torch_npu spells them.
#pragma once

#include <npupipe/records.hpp>

#include "output/csv_cells.hpp"
#include "output/text_writer.hpp"
#include "torch_csv/sorted_rows.hpp"

namespace npupipe::torch_csv {

class OperatorRows {
public:
    static constexpr const char* header =
        "Name,Input Shapes,Call Stack,Host Self Duration(us),Host Total Duration(us),Device Self Duration(us),"
        "Device Total Duration(us),Device Self Duration With AICore(us),Device Total Duration With AICore(us)";

    /// Adds the span's row under its start, if it is an operator or a range.
    void add(Span span, SortedRows& rows);

private:
    static std::string list_cell(std::string_view list);

    output::TextWriter names_{csv::text_cell, ""};
    output::TextWriter lists_{list_cell, ""};
};

}  // namespace npupipe::torch_csv
