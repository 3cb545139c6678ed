// Looks values up in a JSON document that fits in memory.
#pragma once

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <cstdint>
#include <optional>
#include <string_view>

#include "support/parsing.hpp"

namespace npupipe::imports {

class SmallJson {
public:
    /// Text that is not valid JSON gives a document in which nothing is found.
    explicit SmallJson(std::string_view text) {
        boost::json::parse_options options;
        options.allow_invalid_utf8 = true;
        options.allow_trailing_commas = true;
        boost::system::error_code error;
        root_ = boost::json::parse(text::without_bom(text), error, {}, options);
    }

    bool is_valid() const { return root_.is_object(); }

    /// `pointer` is such as "/config/common_config". Null if there is no such value.
    const boost::json::value* find(std::string_view pointer) const {
        boost::system::error_code absent;
        return root_.find_pointer(pointer, absent);
    }

    /// Empty unless the value is a string.
    std::string_view text(std::string_view pointer) const {
        const boost::json::value* value = find(pointer);
        return value != nullptr && value->is_string() ? std::string_view{value->get_string()} : "";
    }

    /// A whole number from 0 to `most`, which may be written as a string.
    std::optional<std::int64_t> number(std::string_view pointer, std::int64_t most) const {
        const boost::json::value* value = find(pointer);
        const std::int64_t found = value != nullptr && value->is_int64()
                                       ? value->get_int64()
                                       : text::number<std::int64_t>(text(pointer)).value_or(-1);
        return found >= 0 && found <= most ? std::optional{found} : std::nullopt;
    }

    std::optional<std::uint32_t> id(std::string_view pointer) const {
        const std::optional<std::int64_t> found = number(pointer, INT32_MAX);
        return found ? std::optional{static_cast<std::uint32_t>(*found)} : std::nullopt;
    }

private:
    boost::json::value root_;
};

}  // namespace npupipe::imports
