// Where temporary files go.
#pragma once

#include <filesystem>
#include <system_error>

namespace npupipe {

/// Its error says what to change, which that of the standard library does not.
inline std::filesystem::path temporary_folder() {
    std::error_code error;
    std::filesystem::path folder = std::filesystem::temp_directory_path(error);
    if (error) throw std::system_error(error, "cannot use the folder for temporary files that TMPDIR names");
    return folder;
}

}  // namespace npupipe
