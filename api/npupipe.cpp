#include <npupipe/npupipe.hpp>

#include "capture/find.hpp"
#include "live/own_collector.hpp"
#include "process/live_protocol.hpp"
#include "pypto/pypto_files.hpp"

namespace npupipe {
namespace {

template <class Search>
std::vector<std::filesystem::path> or_start_error(const Search& search) {
    try {
        return search();
    } catch (const std::runtime_error& error) {
        throw StartError{error.what()};
    }
}

}  // namespace

std::string_view version() { return NPUPIPE_VERSION; }

std::filesystem::path collector_path() { return actors::library_folder() / wire::live::collector_file; }

std::vector<std::filesystem::path> find_captures(const std::filesystem::path& path) {
    return or_start_error([&] { return actors::find_captures(path); });
}

std::vector<std::filesystem::path> find_pypto_folders(const std::filesystem::path& path) {
    return or_start_error([&] { return actors::find_folders(path, actors::has_core_records); });
}

}  // namespace npupipe
