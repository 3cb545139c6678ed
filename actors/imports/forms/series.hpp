// Groups files into series: the slices of one export, or else a single file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "forms/form.hpp"

namespace npupipe::imports {

struct Series {
    Form form;
    std::vector<std::filesystem::path> files;  ///< in the order of their slices

    const std::filesystem::path& first() const { return files.front(); }
};

struct KnownFile {
    std::filesystem::path path;
    Form form;
};

/// The series come in the order of their names.
std::vector<Series> series_of(const std::vector<KnownFile>& files);

/// What is left of a file's name without the vendor's own words and numbers: "a" for "a_op_summary_20260101120000.csv".
std::string label_of(const std::filesystem::path& file);

/// The fourteen digits of the time of the export that end a name of the vendor's. Empty for another name.
std::string export_time_of(const std::filesystem::path& file);

/// The numbers of the slices that are missing before the last one.
std::vector<std::uint32_t> missing_slices(const std::vector<std::filesystem::path>& slices);

/// Whether two tables of kernels are exports of one capture. They then begin with the same task.
bool is_same_run(const Series& a, const Series& b);

}  // namespace npupipe::imports
