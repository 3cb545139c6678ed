// Runs a profile through the standard pipeline, and keeps all that a sink gets, as plain values.
#pragma once

#include <gmock/gmock.h>
#include <npupipe/npupipe.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace npupipe::test {

struct SeenTask {
    npupipe_task raw{};  ///< its pointers are no longer valid
    std::string name, type, op_type, tensors;
    std::string collective, group, link;
    std::string torch_op, torch_shapes, call_stack;
    std::uint32_t step = NPUPIPE_NONE;
    std::map<std::string, double> metrics;

    std::int64_t duration_ns() const { return raw.end_ns - raw.start_ns; }
    bool has(npupipe_task_flag flag) const { return (raw.flags & flag) != 0; }
};

struct SeenSpan {
    npupipe_span raw;  ///< its pointers are no longer valid
    std::string level, name;
};

/// Cells by the id of their column. Times are in ns.
struct SeenRow {
    std::map<std::string, std::string> cells;

    const std::string& operator[](const std::string& id) const { return cells.at(id); }
    double number(const std::string& id) const { return std::stod(cells.at(id)); }
};

struct Imported {
    npupipe_capture capture{};  ///< its pointers are no longer valid
    std::string chip;
    std::vector<std::uint32_t> devices;
    std::vector<SeenTask> tasks;
    std::vector<SeenSpan> spans;
    std::map<std::string, std::vector<SeenRow>> tables;
    Report report;

    bool says(npupipe_capture_flag flag) const { return (capture.flags & flag) != 0; }
    /// A line for each task, with all that a table of kernels says of it.
    std::vector<std::string> lines() const;
    std::string warnings() const;
    /// The sum of a column.
    double sum(const std::string& table, const std::string& id) const;
};

/// Throws if the run cannot start, or fails.
Imported import_profile(const std::filesystem::path& path);
Imported decode_capture(const std::filesystem::path& path);
/// The same for a file with this content.
Imported import_text(std::string_view text, const std::string& name = "profile");

/// The error that a file with this content gives, or "no error".
std::string error_of_text(std::string_view text, const std::string& name = "profile");
std::string error_of(const std::filesystem::path& path);

std::string gzipped(std::string_view text);

}  // namespace npupipe::test
