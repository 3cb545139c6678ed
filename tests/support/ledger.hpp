// Assertions about a run's account.
#pragma once

#include <gtest/gtest.h>

#include "support/balance.hpp"

namespace npupipe::test {

inline testing::AssertionResult balances(const Report& report) {
    if (is_balanced(report)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "a component does not balance: " << report.to_json();
}

}  // namespace npupipe::test
