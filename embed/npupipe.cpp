#include <npupipe/npupipe.hpp>

#include "capture/find.hpp"

namespace npupipe {

std::string_view version() { return NPUPIPE_VERSION; }

std::vector<std::filesystem::path> find_captures(const std::filesystem::path& path) {
    try {
        return actors::find_captures(path);
    } catch (const std::runtime_error& error) {
        throw StartError{error.what()};
    }
}

}  // namespace npupipe
