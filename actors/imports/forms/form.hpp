// Tells by a file's content which of the profiler's outputs it is.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "text/csv_reader.hpp"

namespace npupipe::imports {

/// The forms that can be a profile's main evidence come first, the richest at the top.
enum class Form : std::uint8_t {
    database,
    trace,
    kernels,
    step_totals,
    communication,
    analysis,
    memory,
    info,
    metadata,
    unread,  ///< it is recognised, but holds no tasks or cannot be read
    unknown,
};

struct FileForm {
    Form form = Form::unknown;
    std::string what;  ///< what an unread file is
};

/// It reads only the start of the file, and does not throw.
FileForm form_of(const std::filesystem::path& file);

/// The header of a table of a known form. Throws if it has none.
CsvHeader header_of(const std::filesystem::path& file);

}  // namespace npupipe::imports
