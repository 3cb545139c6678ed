#include "capture/metadata_file.hpp"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <stdexcept>

#include "capture/ticks.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

namespace json = boost::json;

json::object parse_log(std::string_view text) {
    json::object entries;
    while (!text.empty()) {
        std::string_view value = text::cut(text, '\n');
        if (value.starts_with('[')) entries["heading"] = text::trimmed(value);
        const std::string_view key = text::cut(value, ':');
        entries[text::trimmed(key)] = text::trimmed(value);
    }
    return entries;
}

}  // namespace

MetadataFile::MetadataFile(std::string name, std::string_view text) : name_{std::move(name)} {
    text = text::without_bom(text);
    if (name_.find(".log", name_.rfind('/') + 1) != std::string::npos) {
        if (text.find('\0') != std::string_view::npos) throw std::runtime_error(name_ + ": holds zero bytes");
        root_ = parse_log(text);
        return;
    }
    // The profiler copies paths and arguments in as they are, in any encoding.
    boost::system::error_code error;
    root_ = json::parse(text, error, {}, {.allow_invalid_utf8 = true});
    if (error) {
        throw std::runtime_error(
            fmt::format("{}: {}", name_, text.empty() ? "the file is empty" : "not valid JSON: " + error.message()));
    }
}

std::string MetadataFile::text(std::string_view key) const {
    boost::system::error_code absent;
    const json::value* value = root_.find_pointer(key, absent);
    if (value == nullptr || value->is_null()) return {};
    return value->is_string() ? std::string{text::trimmed(value->get_string())} : json::serialize(*value);
}

std::optional<std::int64_t> MetadataFile::find_integer(std::string_view key, std::int64_t least,
                                                       std::int64_t most) const {
    const std::string written = text(key);
    if (written.empty()) return std::nullopt;
    const std::optional<std::int64_t> value = text::number<std::int64_t>(written);
    if (!value || *value < least || *value > most) {
        refuse(key, fmt::format("is '{:.40}', not a whole number from {} to {}", written, least, most));
    }
    return value;
}

std::int64_t MetadataFile::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
    const std::optional<std::int64_t> value = find_integer(key, least, most);
    if (!value) refuse(key, "is missing");
    return *value;
}

std::uint64_t MetadataFile::frequency(std::string_view key) const {
    const std::string written = text(key);
    const std::optional<double> mhz = written.empty() ? 0 : text::number<double>(written);
    const double hz = std::round(mhz.value_or(-1) * 1e6);
    if (hz != 0 && !(hz >= TickClock::min_hz && hz <= TickClock::max_hz)) {
        refuse(key, fmt::format("is '{:.40}', not a frequency in MHz", written));
    }
    return static_cast<std::uint64_t>(hz);
}

void MetadataFile::refuse(std::string_view key, std::string_view problem) const {
    throw std::runtime_error(fmt::format("{}: {} {}", name_, key.substr(key.rfind('/') + 1), problem));
}

}  // namespace npupipe::actors
