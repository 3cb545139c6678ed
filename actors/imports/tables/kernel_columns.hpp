// Finds the columns of kernel_details.csv or op_summary.csv, however a release spells them.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "text/csv_reader.hpp"

namespace npupipe::imports {

/// A column of times.
struct TimeColumn {
    std::size_t index = CsvHeader::absent;
    int power = 3;  ///< its unit is 10^power ns
};

/// Each is a column's index, or CsvHeader::absent.
struct KernelColumns {
    explicit KernelColumns(const CsvHeader& header);

    /// How many of the usual columns the header has.
    std::size_t known_count() const;

    std::size_t step, device, model, task, stream, name, type, state, core, blocks, mix_blocks, hf32, context, wait;
    TimeColumn start, duration;
    /// The shapes, data types and formats of the inputs, and then those of the outputs.
    std::array<std::size_t, 6> tensors;
    std::vector<std::size_t> metrics;
    std::vector<std::string> metric_headers;
};

}  // namespace npupipe::imports
