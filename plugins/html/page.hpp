// The page that shows a report's data. The build makes these texts from the files in page/.
#pragma once

#include <cstddef>
#include <string_view>

namespace npupipe::html {

inline constexpr std::size_t max_page_bytes = 250'000;

extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

}  // namespace npupipe::html
