// The interned names of one run.
#pragma once

#include <npupipe/plugin.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>
#include <string_view>

#include "record/arena.hpp"

namespace npupipe::core {

/// Interned text, so equal names are equal pointers. Null means none.
using Name = const npupipe_text*;

inline std::string_view view(Name name) { return name == nullptr ? "" : std::string_view{name->data, name->size}; }

/// Holds one copy of each name until the run ends. Any thread may use it.
class Names {
public:
    /// The cap on names from a capture, with their overhead.
    static constexpr std::size_t max_bytes = 256 << 20;

    /// For the program's own words, which are few.
    Name intern(std::string_view text);
    /// For names from a capture. Returns null once they would pass the cap.
    Name try_intern(std::string_view text);

private:
    Name intern_within(std::string_view text, std::size_t cap);

    std::mutex mutex_;
    Arena arena_;
    boost::unordered_flat_map<std::string_view, Name> names_;
    std::size_t bytes_ = 0;
};

}  // namespace npupipe::core
