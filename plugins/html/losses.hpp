// Totals what was lost or doubted, by reason, device and detail.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>

namespace npupipe::html {

class Losses {
public:
    static constexpr std::size_t max_bytes = 80'000;

    void add(Loss loss);

    /// A table like those of `Tables`, with the totals `lost` and `doubted`. Losses are kept before doubts.
    std::string json() const;

private:
    /// Further losses count under their reason alone.
    static constexpr std::size_t max_entries = 1024;

    using Key = std::tuple<bool, std::string, std::uint32_t, std::string>;  ///< only doubted, reason, device, detail

    struct Entry {
        std::uint64_t count = 0;
        std::int64_t start_ns = INT64_MAX;
        std::int64_t end_ns = 0;
        std::string summary;
        std::string advice;
    };

    std::map<Key, Entry> entries_;
};

}  // namespace npupipe::html
