// Writes JSON, one value at a time. Every sink that writes JSON uses it.
#pragma once

#include <npupipe/plugin.h>

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/digits.hpp"
#include "output/metric.hpp"
#include "output/text_writer.hpp"

namespace npupipe::output {

/// Any bytes as a JSON string, with its quotes. A byte that is not UTF-8 becomes U+FFFD.
std::string quote(std::string_view text);
/// A name as a key, such as `"name":`.
inline std::string key_of(std::string_view name) { return quote(name) + ':'; }

/// A key is given as it is written, such as `"name":`, with any white space around it. It is empty inside an array.
/// Every value is followed by a comma, which `close` and `take` remove again.
class JsonWriter {
public:
    JsonWriter() = default;
    JsonWriter(const JsonWriter&) = delete;
    JsonWriter& operator=(const JsonWriter&) = delete;
    ~JsonWriter() = default;

    void open(std::string_view key, char bracket) {
        char* out = begin(key, 1);
        *out++ = bracket;
        at_ = out;
    }
    /// `space` is white space before the bracket.
    void close(char bracket, std::string_view space = "") {
        if (at_[-1] == ',') --at_;
        char* out = begin(space, 1);
        *out++ = bracket;
        end(out);
    }
    std::size_t size() const { return at_ - buffer_.data(); }
    /// Returns what was written since the last call. It is valid until the next value is written.
    std::string_view take() {
        const std::string_view text{buffer_.data(), at_};
        at_ = buffer_.data();
        return text.substr(0, text.size() - (text.ends_with(',') ? 1 : 0));
    }

    /// `write` takes room for `size` bytes, and returns the end of the JSON that it wrote there.
    template <class Write>
    void custom(std::string_view key, std::size_t size, const Write& write) {
        end(write(begin(key, size)));
    }
    void literal(std::string_view key, std::string_view json) {
        char* out = begin(key, json.size());
        end(out + json.copy(out, json.size()));
    }
    void boolean(std::string_view key, bool value) { literal(key, value ? "true" : "false"); }
    void string(std::string_view key, std::string_view text) { literal(key, quote(text)); }
    void number(std::string_view key, std::uint64_t value) { end(write_unsigned(begin(key, max_integer), value)); }
    void integer(std::string_view key, std::int64_t value) { end(write_signed(begin(key, max_integer), value)); }
    void instant(std::string_view key, std::int64_t ns) { end(instants_.nanoseconds(begin(key, max_integer), ns)); }
    template <class Unsigned>
    void numbers(std::string_view key, std::span<const Unsigned> values) {
        open(key, '[');
        for (const Unsigned value : values) number("", value);
        close(']');
    }

    // These leave out a value that is absent: null, NPUPIPE_NONE, false, or not finite.

    void text(std::string_view key, const npupipe_text* text) {
        if (text != nullptr) end(texts_.write(begin(key, TextWriter::room_for(text)), text));
    }
    void id(std::string_view key, std::uint32_t value) {
        if (value != NPUPIPE_NONE) number(key, value);
    }
    void flag(std::string_view key, bool value) {
        if (value) literal(key, "true");
    }
    void metric(std::string_view key, double value, std::uint32_t style) {
        if (std::isfinite(value)) end(write_metric(begin(key, max_real), value, style));
    }
    /// With so many significant digits, or else with the fewest that read back as the same double.
    void real(std::string_view key, double value, int digits = 0);
    /// Times are in ns. `digits` is as for `real`.
    void cell(std::string_view key, const npupipe_cell& cell, int digits = 0);

private:
    /// Writes the key, and returns room for a value of `size` bytes and its comma.
    char* begin(std::string_view key, std::size_t size) {
        const std::size_t needed = key.size() + size + 1;
        if (static_cast<std::size_t>(limit_ - at_) < needed) extend(needed);
        return write(at_, key);
    }
    void end(char* out) {
        *out = ',';
        at_ = out + 1;
    }
    void extend(std::size_t needed);

    std::vector<char> buffer_;
    char* at_ = nullptr;
    char* limit_ = nullptr;
    TextWriter texts_{quote, "null"};
    InstantWriter instants_;
};

}  // namespace npupipe::output
