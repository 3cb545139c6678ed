// The capture's names for hashes and for type numbers.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "capture/byte_source.hpp"
#include "ledger/account.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

/// Reads lines of `key:name`. A key is a number, or a level and a type as in `5000_108`.
class Dictionary {
public:
    static constexpr std::size_t max_line_bytes = 1 << 20;

    static constexpr std::uint64_t type_key(std::uint32_t level, std::uint32_t type) {
        return std::uint64_t{level} << 32U | type;
    }

    Dictionary(core::Names& names, core::Account& account) : names_{names}, account_{account} {}

    void add(std::unique_ptr<ByteSource> source) { files_.push_back({std::move(source)}); }

    /// Reads all that its sources have. Returns whether there were new names.
    bool update();

    /// Null if there is no such key.
    core::Name find(std::uint64_t key) const {
        const auto entry = entries_.find(key);
        return entry == entries_.end() ? nullptr : entry->second;
    }

    /// Makes a number the name of a key, as the vendor does where there is none.
    core::Name name_by_number(std::uint64_t key, std::uint64_t number);

private:
    struct File {
        std::unique_ptr<ByteSource> source;
        std::string line;  ///< as far as it has been read
        bool has_ended = false;
    };

    bool read(File& file);
    void add_line(File& file);

    core::Names& names_;
    core::Account& account_;
    std::vector<File> files_;
    boost::unordered_flat_map<std::uint64_t, core::Name> entries_;
};

}  // namespace npupipe::actors
