#include "sampling/series_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "capture/metadata.hpp"

namespace npupipe::actors {

std::string SeriesFile::path(std::uint32_t device) const {
    return is_hosts ? fmt::format("host/data/{}", name) : fmt::format("device_{0}/data/{1}.{0}", device, name);
}

bool is_series_file(std::string_view path) {
    const std::uint32_t device = device_of_folder(path.substr(0, path.find('/'))).value_or(0);
    return std::any_of(series_files.begin(), series_files.end(),
                       [&](const SeriesFile& file) { return file.path(device) == path; });
}

}  // namespace npupipe::actors
