#include <npupipe/npupipe.hpp>

#include "builtin.hpp"
#include "capture/find.hpp"
#include "live/own_collector.hpp"
#include "process/live_protocol.hpp"
#include "pypto/pypto_files.hpp"
#include "table/reference_page.hpp"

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

std::string tables_reference() {
    std::vector<TableType> tables;
    for (const core::ComponentType& type : actors::builtin_types())
        tables.insert(tables.end(), type.emitted_tables.begin(), type.emitted_tables.end());
    return core::tables_page(tables);
}

std::filesystem::path collector_path() { return actors::library_folder() / wire::live::collector_file; }

std::vector<std::filesystem::path> find_captures(const std::filesystem::path& path) {
    return or_start_error([&] { return actors::find_captures(path); });
}

std::vector<std::filesystem::path> find_pypto_folders(const std::filesystem::path& path) {
    return or_start_error([&] { return actors::find_folders(path, actors::has_core_records); });
}

}  // namespace npupipe
