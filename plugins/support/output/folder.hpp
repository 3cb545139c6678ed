// The files of one sink, which get their final names together or not at all.
#pragma once

#include <npupipe/sink.hpp>

#include <filesystem>
#include <list>
#include <string_view>

#include "output/file.hpp"

namespace npupipe::output {

class Folder {
public:
    /// Creates it with its parents. Throws if no file can be made in it.
    explicit Folder(std::filesystem::path path);

    /// The file lasts as long as this object.
    File& create(std::string_view name) { return files_.emplace_back(path_ / name); }
    /// Removes what an earlier run left of a file.
    void remove(std::string_view name) const { File::remove(path_ / name); }

    void flush();
    /// Closes every file. If that went well and the input came to its end, publishes them.
    void finish(Ending ending);

private:
    std::filesystem::path path_;
    std::list<File> files_;
};

}  // namespace npupipe::output
