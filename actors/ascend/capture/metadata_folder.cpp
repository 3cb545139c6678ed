#include "capture/metadata_folder.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace npupipe::actors {
namespace {

/// Bounds on the times in metadata, which keep every sum of them inside 64 bits.
constexpr std::int64_t max_unix_us = 4'100'000'000'000'000;  // the year 2099
constexpr std::int64_t max_uptime_ns = 2'000'000'000'000'000'000;

Moment moment_in(const MetadataFile& file, std::string_view unix_key) {
    return {file.integer(unix_key, 0, max_unix_us) * 1000, file.integer("/clockMonotonicRaw", 0, max_uptime_ns)};
}

}  // namespace

Moment end_in(const MetadataFile& end_info) { return moment_in(end_info, "/collectionTimeEnd"); }

std::string MetadataFolder::path_of(std::string_view name) const {
    if (!device_) return fmt::format("host/{}", name);
    return fmt::format("device_{}/{}{}", *device_, name, name == "sample.json" ? "" : fmt::format(".{}", *device_));
}

MetadataFile MetadataFolder::open(std::string_view name) const {
    std::string text;
    try {
        text = read_(path_of(name));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("{}: {}", locate(name), error.what()));
    }
    return {locate(name), text};
}

Moment MetadataFolder::start() const { return moment_in(open("start_info"), "/collectionTimeBegin"); }

std::optional<Moment> MetadataFolder::end() const {
    try {
        return end_in(open("end_info"));
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

HostLog MetadataFolder::host_log(std::uint64_t host_hz) const {
    const MetadataFile log = open("host_start.log");
    const std::string heading = log.text("/heading");
    if (!heading.empty() && (heading == "[Host]") == device_.has_value()) {
        log.refuse("/heading", fmt::format("is {:.40}, so the file is another folder's", heading));
    }
    constexpr std::int64_t second = 1'000'000'000;
    const std::int64_t hz = host_hz == 0 ? second : static_cast<std::int64_t>(host_hz);
    const std::int64_t lag_ticks = log.find_integer("/cntvct_diff", 0, hz * 3600).value_or(0);
    const std::optional<std::int64_t> counter = log.find_integer("/cntvct", 0, INT64_MAX);
    return {log.integer("/clock_monotonic_raw", 0, max_uptime_ns),
            counter ? std::optional{static_cast<Ticks>(*counter)} : std::nullopt,
            static_cast<std::int64_t>(__int128_t{lag_ticks} * second / hz)};
}

}  // namespace npupipe::actors
