// Writes JSON, one value at a time, straight into a file's buffer.
#pragma once

#include <npupipe/plugin.h>

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "output/digits.hpp"
#include "output/file.hpp"
#include "output/metric.hpp"
#include "output/text_writer.hpp"

namespace npupipe::jsonl {

/// Any bytes as a JSON string, with its quotes. A byte that is not UTF-8 becomes U+FFFD.
std::string quote(std::string_view text);

/// A key is given as it is written, such as `"name":`, and is empty inside an array. Every value is followed by a
/// comma, which `close` takes back; so a line is committed to the file only once it is whole.
class JsonWriter {
public:
    explicit JsonWriter(output::File& file) : file_{file} {}

    void open(std::string_view key, char bracket) {
        char* out = begin(key, 1);
        *out++ = bracket;
        at_ = out;
    }
    void close(char bracket) {
        char* out = begin("", 1);
        if (out[-1] == ',') --out;
        *out++ = bracket;
        end(out);
    }
    void end_line() {
        close('}');
        at_[-1] = '\n';
        file_.commit(at_);
        line_ = at_ = limit_ = nullptr;
    }

    void literal(std::string_view key, std::string_view json) { end(output::write(begin(key, json.size()), json)); }
    void number(std::string_view key, std::uint64_t value) {
        end(output::write_unsigned(begin(key, output::max_integer), value));
    }
    void integer(std::string_view key, std::int64_t value) {
        end(output::write_signed(begin(key, output::max_integer), value));
    }
    void instant(std::string_view key, std::int64_t ns) {
        end(instants_.nanoseconds(begin(key, output::max_integer), ns));
    }
    template <class Unsigned>
    void numbers(std::string_view key, std::span<const Unsigned> values) {
        open(key, '[');
        for (const Unsigned value : values) number("", value);
        close(']');
    }

    // These leave out a value that is absent: null, NPUPIPE_NONE, false, or not finite.

    void text(std::string_view key, const npupipe_text* text) {
        if (text != nullptr) end(texts_.write(begin(key, output::TextWriter::room_for(text)), text));
    }
    void id(std::string_view key, std::uint32_t value) {
        if (value != NPUPIPE_NONE) number(key, value);
    }
    void flag(std::string_view key, bool value) {
        if (value) literal(key, "true");
    }
    void metric(std::string_view key, double value, std::uint32_t style) {
        if (std::isfinite(value)) end(output::write_metric(begin(key, output::max_real), value, style));
    }
    /// With the fewest digits that read back as the same double.
    void real(std::string_view key, double value);

private:
    /// Writes the key, and returns room for a value of `size` bytes and its comma.
    char* begin(std::string_view key, std::size_t size) {
        const std::size_t needed = key.size() + size + 1;
        if (static_cast<std::size_t>(limit_ - at_) < needed) extend(needed);
        return output::write(at_, key);
    }
    void end(char* out) {
        *out = ',';
        at_ = out + 1;
    }
    void extend(std::size_t needed);

    output::File& file_;
    // The line so far, and the room after it.
    char* line_ = nullptr;
    char* at_ = nullptr;
    char* limit_ = nullptr;
    output::TextWriter texts_{quote, "null"};
    output::InstantWriter instants_;
};

}  // namespace npupipe::jsonl
