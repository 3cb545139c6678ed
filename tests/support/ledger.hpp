// Checks of a run's account.
#pragma once

#include <gtest/gtest.h>

#include <npupipe/report.hpp>

namespace npupipe::test {

inline testing::AssertionResult balances(const Report& report) {
    for (const ComponentReport& component : report.components) {
        std::uint64_t gone = component.out + component.consumed;
        for (const auto& [reason, count] : component.dropped) gone += count;
        if (component.in + component.created != gone) {
            return testing::AssertionFailure() << component.name << " does not balance: " << report.to_json();
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace npupipe::test
