// A temporary folder that only its user can enter, and that goes with this object.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "support/temporary_folder.hpp"

namespace npupipe {

class ScratchFolder {
public:
    explicit ScratchFolder(const std::filesystem::path& parent = temporary_folder())
        : path_{absolute(parent) / "npupipe-XXXXXX"} {
        if (::mkdtemp(path_.data()) == nullptr)
            throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path path() const { return path_; }

private:
    std::string path_;
};

}  // namespace npupipe
