// The files of one sink. The sink must declare their names, as `output_files`.
#pragma once

#include <npupipe/sink.hpp>

#include <filesystem>
#include <list>
#include <string_view>

#include "output/file.hpp"

namespace npupipe::output {

class Folder {
public:
    /// npupipe has created the folder, and has checked that it can be written.
    explicit Folder(const std::filesystem::path& path) : path_{std::filesystem::absolute(path)} {}

    /// The file lasts as long as this object.
    File& create(std::string_view name, std::size_t block = File::usual_block) {
        return files_.emplace_back(path_ / name, block);
    }

    void flush() {
        for (File& file : files_) file.flush();
    }
    void close() {
        for (File& file : files_) file.close();
    }

private:
    std::filesystem::path path_;
    std::list<File> files_;
};

}  // namespace npupipe::output
