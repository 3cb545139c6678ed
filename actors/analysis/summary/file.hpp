// Reads a summary.json, and names what is missing or wrong in it.
#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace npupipe::summary {

inline constexpr std::string_view file_name = "summary.json";

/// An object's members. Each function throws std::runtime_error if its member is missing or not valid.
class Members {
public:
    explicit Members(const boost::json::value& value);

    const boost::json::object& all() const { return *object_; }
    bool has(std::string_view key) const { return object_->contains(key); }
    const boost::json::value& operator[](std::string_view key) const;
    const boost::json::array& array(std::string_view key) const;
    std::string_view text(std::string_view key) const;
    double number(std::string_view key, double least = 0) const;
    /// From 0 to `most`. By default two of them can be added.
    std::int64_t integer(std::string_view key, std::int64_t most = INT64_MAX / 2) const;

private:
    const boost::json::object* object_;
};

/// Calls `use` with the file's top object, if this release knows its format. Any error names the file.
void read(const std::filesystem::path& file, const std::function<void(const Members&)>& use);

}  // namespace npupipe::summary
