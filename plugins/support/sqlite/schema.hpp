// The vendor's tables, version 1.2.0.
#pragma once

#include "sqlite/database.hpp"
#include "sqlite/dialect.hpp"

namespace npupipe::sqlite {

void create_tables(Database& database, Release release);

/// The vendor writes a table only if it has rows, and its tools look at which tables there are.
void drop_empty_tables(Database& database);

}  // namespace npupipe::sqlite
