// Writes the reference page of the tables, docs/columns.md, from their declarations.
#pragma once

#include <span>
#include <string>

#include "support/columns.hpp"

namespace npupipe::core {

/// Markdown for the task tables, and then for these tables by name. A table that is given twice is listed once.
std::string tables_page(std::span<const TableType> tables);

}  // namespace npupipe::core
