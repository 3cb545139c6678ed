#include "scopes/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "capture/folder.hpp"
#include "capture/metadata_folder.hpp"

namespace npupipe::actors {

std::int64_t wall_clock_offset() {
    // Of a few tries, the quickest is the truest.
    std::pair<std::int64_t, std::int64_t> best{INT64_MAX, 0};
    for (int attempt = 0; attempt < 5; ++attempt) {
        const std::int64_t before = scope_clock();
        const std::chrono::nanoseconds wall = std::chrono::system_clock::now().time_since_epoch();
        const std::int64_t took = scope_clock() - before;
        best = std::min(best, {took, wall.count() - (before + took / 2)});
    }
    return best.second;
}

std::int64_t capture_offset(std::string_view path) {
    // Less than a host takes to boot again, and more than its wall clock is corrected by in days.
    constexpr std::chrono::seconds tolerance{30};

    const CaptureFolder folder{path};
    const MetadataReader read = [&](const std::string& file) {
        return read_metadata_file(folder.info()->locate(file));
    };
    const MetadataFolder host{*folder.info(), read, std::nullopt};
    const Moment start = host.start();
    const std::int64_t offset = start.unix_ns - start.monotonic_ns;

    const std::chrono::nanoseconds apart{std::abs(offset - wall_clock_offset())};
    if (apart <= tolerance) return offset;
    throw std::runtime_error(fmt::format(
        "{}: its clocks are {} s from this host's, so it is from another host or an earlier boot. Leave 'capture' out",
        host.locate("start_info"), apart / std::chrono::seconds{1}));
}

}  // namespace npupipe::actors
