// Typed access to the keys of one metadata file.
#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace npupipe::actors {

/// Every function throws std::runtime_error, naming the file and the key, for a value that makes no sense.
/// Keys are JSON pointers, such as "/CPU/0/Frequency". A number may be written as a string, as it mostly is.
class MetadataFile {
public:
    /// A file whose name holds ".log" has lines of `key: value`, and perhaps a "[heading]". Any other is JSON.
    MetadataFile(std::string name, std::string_view text);

    /// Empty if the key is absent.
    std::string text(std::string_view key) const;
    std::optional<std::int64_t> find_integer(std::string_view key, std::int64_t least, std::int64_t most) const;
    std::int64_t integer(std::string_view key, std::int64_t least, std::int64_t most) const;
    /// Reads MHz, and returns Hz: 0 if the key is absent, empty or 0.
    std::uint64_t frequency(std::string_view key) const;

    [[noreturn]] void refuse(std::string_view key, std::string_view problem) const;

private:
    std::string name_;
    boost::json::value root_;
};

}  // namespace npupipe::actors
