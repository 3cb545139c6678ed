// Whether a run's account adds up.
#pragma once

#include <npupipe/report.hpp>

namespace npupipe::test {

inline bool is_balanced(const Report& report) {
    for (const ComponentReport& component : report.components) {
        std::uint64_t gone = component.out + component.consumed;
        for (const auto& [reason, count] : component.dropped) gone += count;
        if (component.in + component.created != gone) return false;
    }
    return true;
}

}  // namespace npupipe::test
