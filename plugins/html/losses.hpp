// Totals what was lost or doubted by reason, and keeps the earliest places where it happened.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

namespace npupipe::html {

/// The result does not depend on the order of the losses, which several inputs leave to chance.
class Losses {
    static constexpr std::size_t max_reason_bytes = 20'000;
    static constexpr std::size_t max_place_bytes = 60'000;

public:
    static constexpr std::size_t max_bytes = max_reason_bytes + max_place_bytes + 1'000;

    void add(Loss loss);

    /// The totals `lost` and `doubted`, and `reasons` and `places` as tables like those of `Tables`. In both, losses
    /// come before doubts.
    std::string json() const;

private:
    static constexpr std::size_t max_places = 1'000;

    struct Total {
        std::uint64_t count = 0;
        std::string words;  ///< the cells of its summary and advice
    };

    std::map<std::pair<bool, std::string>, Total> reasons_;              ///< by whether it is only a doubt, and name
    std::multiset<std::tuple<bool, std::int64_t, std::string>> places_;  ///< the same flag, the start, and the row
    std::uint64_t place_count_ = 0;
};

}  // namespace npupipe::html
