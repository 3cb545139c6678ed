// Reads a CSV file as a spreadsheet would. It shares no code with the sinks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace npupipe::test {

using CsvRow = std::map<std::string, std::string>;

/// None if there is no such file. Quotes and tabs are dropped.
inline std::vector<CsvRow> read_csv(const std::filesystem::path& path) {
    std::ifstream file{path};
    std::vector<std::string> header;
    std::vector<CsvRow> rows;
    for (std::string line; std::getline(file, line);) {
        std::vector<std::string> cells(1);
        bool is_quoted = false;
        for (const char c : line) {
            is_quoted ^= c == '"';
            if (c == ',' && !is_quoted) {
                cells.emplace_back();
            } else if (c != '"' && c != '\t' && c != '\r') {
                cells.back() += c;
            }
        }
        if (header.empty()) {
            header = cells;
            continue;
        }
        CsvRow& row = rows.emplace_back();
        for (std::size_t i = 0; i < header.size(); ++i) row[header[i]] = cells.at(i);
    }
    return rows;
}

/// Of a cell in µs that is not negative.
inline std::int64_t ns_of(const std::string& us) {
    const std::size_t point = std::min(us.find('.'), us.size());
    return std::stoll(us.substr(0, point)) * 1000 + std::llround(std::stod("0" + us.substr(point)) * 1000);
}

}  // namespace npupipe::test
