// Turns ledger entries into the records that carry loss downstream.
#pragma once

#include <vector>

#include "ledger/account.hpp"
#include "record/batch.hpp"
#include "record/names.hpp"

namespace npupipe::core {

/// A record for each entry that is more than a skip by design.
BatchRef loss_records(const std::vector<Account::Entry>& entries, BatchPool& pool, Names& names);

}  // namespace npupipe::core
