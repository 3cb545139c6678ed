// A list of numbers as a person types it, such as "1,4-6".
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace npupipe::text {

class Numbers {
public:
    using Range = std::pair<std::uint64_t, std::uint64_t>;  ///< with both its ends

    /// Throws std::invalid_argument, whose message starts with `name`.
    Numbers(std::string_view name, std::string_view list);

    bool empty() const { return ranges_.empty(); }
    const std::vector<Range>& ranges() const { return ranges_; }

    /// Without any numbers, it allows all.
    bool allow(std::optional<std::uint64_t> value) const {
        const auto holds = [&](const Range& range) { return value >= range.first && value <= range.second; };
        return empty() || std::any_of(ranges_.begin(), ranges_.end(), holds);
    }

private:
    std::vector<Range> ranges_;
};

}  // namespace npupipe::text
