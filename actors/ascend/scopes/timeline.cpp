#include "scopes/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "capture/folder.hpp"
#include "capture/metadata_file.hpp"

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

    const CaptureFolder folder{path};  // has checked the file and its numbers
    const std::string name = folder.info()->locate("host/start_info");
    std::ostringstream text;
    text << std::ifstream{name}.rdbuf();
    const MetadataFile start{name, text.str()};
    const std::int64_t offset = folder.info()->start_ns - start.integer("/clockMonotonicRaw", 0, INT64_MAX);

    const std::chrono::nanoseconds apart{std::abs(offset - wall_clock_offset())};
    if (apart <= tolerance) return offset;
    throw std::runtime_error(fmt::format(
        "{}: its clocks are {} s from this host's, so it is from another host or an earlier boot. Leave 'capture' out",
        name, apart / std::chrono::seconds{1}));
}

}  // namespace npupipe::actors
