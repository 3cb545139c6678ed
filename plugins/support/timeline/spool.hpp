// Keeps any number of notes in a file without a name, and gives them back in order.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "timeline/note.hpp"

namespace npupipe::timeline {

/// Every failure is a std::system_error that names the folder.
class Spool {
public:
    /// The file is made in `folder` when the first note comes.
    explicit Spool(std::filesystem::path folder) : folder_{std::move(folder)} {}

    bool empty() const { return count_ == 0; }
    /// Not between the first `take` and the one that empties it.
    void put(const Note& note);
    Note take();

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    void open();
    void check(bool is_good) const;
    template <class Plain>
    void write(const Plain& value);
    void write(const std::string& text);
    template <class Plain>
    void read(Plain& value);
    void read(std::string& text);

    std::filesystem::path folder_;
    std::unique_ptr<std::FILE, Close> file_;
    std::uint64_t count_ = 0;
    bool is_reading_ = false;
};

}  // namespace npupipe::timeline
