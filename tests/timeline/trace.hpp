// A trace as a viewer would see it. The readers share no code with the sinks, and throw if a file breaks a rule.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace npupipe::test {

using Value = std::variant<std::string, double>;

struct Drawn {
    std::string group;  ///< such as "Ascend Hardware (NPU 0)"
    std::string track;
    std::uint64_t lane = 0;
    std::string category;
    std::string name;
    std::int64_t start_ns = 0;  ///< since the Unix epoch
    std::int64_t end_ns = 0;
    std::size_t depth = 0;
    std::map<std::string, Value> arguments;
};

struct Arrow {
    std::size_t from;  ///< among the slices
    std::size_t to;
};

struct Trace {
    std::vector<Drawn> slices;  ///< in order of start
    std::vector<Arrow> arrows;  ///< in order of end
    /// Times and values, by "group: name [unit]".
    std::map<std::string, std::vector<std::pair<std::int64_t, double>>> counters;

    std::vector<Drawn> of(std::string_view category) const {
        std::vector<Drawn> found;
        for (const Drawn& slice : slices) {
            if (slice.category == category) found.push_back(slice);
        }
        return found;
    }
};

inline void require(bool holds, const char* rule) {
    if (!holds) throw std::runtime_error(std::string{"the trace breaks a rule: "} + rule);
}

/// The same trace with no compressed packet.
std::string inflate_packets(std::string_view file);
Trace read_perfetto(const std::filesystem::path& file);
Trace read_chrome(const std::filesystem::path& file);

inline std::string file_of(const std::string& format) { return format == "chrome" ? "trace.json" : "trace.pftrace"; }

inline Trace read_trace(const std::string& format, const std::filesystem::path& file) {
    return format == "chrome" ? read_chrome(file) : read_perfetto(file);
}

}  // namespace npupipe::test
