// Reads the tables of a summary.json. It leaves out empty cells, and an older one lacks some tables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "summary/file.hpp"

namespace npupipe::actors::comparing {

using summary::Members;

inline std::vector<Members> rows_of(const Members& top, std::string_view table) {
    if (!top.has(table)) return {};
    const boost::json::array& rows = top.array(table);
    std::vector<Members> members(rows.begin(), rows.end());
    return members;
}

inline std::string text_in(const Members& row, std::string_view id) {
    return std::string{row.has(id) ? row.text(id) : ""};
}

inline std::optional<double> number_in(const Members& row, std::string_view id) {
    return row.has(id) ? std::optional{row.number(id, -0x1p63)} : std::nullopt;
}

}  // namespace npupipe::actors::comparing
