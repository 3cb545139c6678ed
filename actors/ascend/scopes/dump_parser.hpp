// Reads the text dumps of the graph engine's (GE's) host profiler, from bytes that may be cut anywhere.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/reasons.hpp"

namespace npupipe::actors {

/// A Start with its End, or an instant. Its text is valid during the call that delivers it.
struct DumpSpan {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
    bool is_instant;
    std::string_view name;  ///< without brackets; empty if it has none
    std::string_view type;
};

class DumpParser {
public:
    class Listener {
    public:
        virtual ~Listener() = default;
        virtual void on_span(const DumpSpan& span) = 0;
        /// `line` counts from 1. A problem of a whole dump has the line that the dump starts on.
        virtual void on_problem(const core::Reason& reason, std::uint64_t count, std::uint64_t line) = 0;
    };

    /// A longer line is not read.
    static constexpr std::size_t max_line_bytes = 64 << 10;
    /// For the Starts that wait for their End, with 128 bytes for each besides its text.
    static constexpr std::size_t max_open_bytes = 64 << 20;

    /// With `only`, which counts from 0, it skips the file's other dumps.
    explicit DumpParser(Listener& listener, std::optional<std::uint64_t> only = std::nullopt)
        : listener_{listener}, only_{only} {}

    void feed(std::string_view bytes);
    /// There are no more bytes.
    void finish();

    /// How many dumps have begun so far.
    std::uint64_t dump_count() const { return dump_count_; }

private:
    struct Dump {
        std::uint64_t first_line;
        std::optional<std::uint64_t> declared;  ///< none if the header is missing
        bool is_wanted;
        std::uint64_t records = 0;
        std::uint64_t overflow = 0;
    };

    struct Start {
        std::int64_t time_ns;
        std::uint64_t line;
    };

    void keep(std::string_view part);
    void end_line(std::string_view last_part, bool is_whole);
    bool read_record(std::string_view line, bool is_whole);
    bool read_frame(std::string_view line);
    void open_span(std::int64_t time_ns);
    void close_span(DumpSpan span);
    void begin_dump(std::optional<std::uint64_t> declared);
    void end_dump(bool has_footer);

    Listener& listener_;
    std::optional<std::uint64_t> only_;
    std::string partial_;  ///< the line so far, up to one byte past the limit
    std::uint64_t line_ = 0;
    std::uint64_t dump_count_ = 0;
    std::optional<Dump> dump_;
    std::string key_;  ///< the current record's thread, name and type, as written
    boost::unordered_flat_map<std::string, boost::container::small_vector<Start, 1>> open_;
    std::size_t open_bytes_ = 0;
};

}  // namespace npupipe::actors
