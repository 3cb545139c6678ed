// Interns a profile's names, without taking the run's lock for those that were seen before.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "record/names.hpp"

namespace npupipe::imports {

/// Takes sixteen bytes at a time, which matters for names that are looked up several times in each row.
struct TextHash {
    std::size_t operator()(std::string_view text) const {
        const auto word = [&](std::size_t at) {
            std::uint64_t value = 0;
            std::memcpy(&value, text.data() + at, sizeof value);
            return value;
        };
        std::uint64_t hash = text.size();
        const auto mix = [&](std::uint64_t a, std::uint64_t b) {
            const auto product = static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ hash ^ 0xBF58476D1CE4E5B9);
            hash = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
        };
        if (text.size() < 8) {
            for (const char letter : text) hash = hash << 8U | static_cast<unsigned char>(letter);
            return hash;
        }
        std::size_t at = 0;
        for (; at + 16 < text.size(); at += 16) mix(word(at), word(at + 8));
        mix(word(std::min(at, text.size() - 8)), word(text.size() - 8));
        return hash;
    }
};

class NameCache {
public:
    /// Longer names are cut. The templates in the name of a GPU kernel can take a few thousand bytes.
    static constexpr std::size_t max_name_bytes = 16 << 10;

    explicit NameCache(core::Names& names) : names_{names} {}

    core::Name operator()(std::string_view text) {
        text = text.substr(0, max_name_bytes);
        if (const auto found = known_.find(text); found != known_.end()) return found->second;
        const core::Name name = names_.try_intern(text);
        if (name == nullptr) throw std::length_error("its different names take more than 256 MiB");
        known_.emplace(core::view(name), name);
        return name;
    }

    /// Null for an empty text, and for the vendor's "N/A".
    core::Name optional(std::string_view text) { return text.empty() || text == "N/A" ? nullptr : (*this)(text); }

private:
    core::Names& names_;
    boost::unordered_flat_map<std::string_view, core::Name, TextHash> known_;
};

}  // namespace npupipe::imports
