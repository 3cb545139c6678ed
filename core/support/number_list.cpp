#include "support/number_list.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "support/parsing.hpp"

namespace npupipe::text {

Numbers::Numbers(std::string_view name, std::string_view list) {
    for (std::string_view rest = list; !rest.empty();) {
        std::string_view range = cut(rest, ',');
        const bool is_range = range.find('-') != std::string_view::npos;
        const auto first = number<std::uint64_t>(trimmed(cut(range, '-')));
        const auto last = is_range ? number<std::uint64_t>(trimmed(range)) : first;
        if (!first || !last || *last < *first) {
            throw std::invalid_argument(
                fmt::format("{} is '{}'; give numbers and rising ranges, such as 1,4-6", name, list));
        }
        ranges_.emplace_back(*first, *last);
    }
}

}  // namespace npupipe::text
