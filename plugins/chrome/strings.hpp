// Makes JSON strings, escaping each lasting text only once.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <string>
#include <string_view>

#include "timeline/text.hpp"

namespace npupipe::chrome {

/// Any bytes as a JSON string, with its quotes.
std::string quote(std::string_view bytes);

class Strings {
public:
    /// Valid until the next call.
    std::string_view quoted(timeline::Text text) {
        if (text.is_lasting()) {
            const auto known = by_address_.find(text.bytes().data());
            if (known != by_address_.end()) return known->second;
        }
        return quote_and_keep(text);
    }

private:
    /// Past this, it starts afresh.
    static constexpr std::size_t max_kept_bytes = 4 << 20;

    std::string_view quote_and_keep(timeline::Text text);

    boost::unordered_flat_map<const char*, std::string> by_address_;
    std::size_t kept_bytes_ = 0;
    std::string last_;
};

}  // namespace npupipe::chrome
