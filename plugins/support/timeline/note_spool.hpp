// Keeps any number of notes in a temporary file, and gives them back in order.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "support/spill_file.hpp"
#include "timeline/note.hpp"

namespace npupipe::timeline {

class NoteSpool {
public:
    explicit NoteSpool(std::filesystem::path folder) : file_{std::move(folder)} {}

    bool empty() const { return count_ == 0; }
    void put(const Note& note);
    Note take();

private:
    template <class Plain>
    void write(const Plain& value);
    void write(const std::string& text);
    template <class Plain>
    void read(Plain& value);
    void read(std::string& text);
    std::string_view read_bytes(std::size_t size);

    // The bytes that have not been taken lie in these three, in this order.
    std::string earliest_;
    SpillFile file_;
    std::string latest_;
    std::size_t taken_of_earliest_ = 0;
    std::uint64_t taken_of_file_ = 0;
    std::uint64_t count_ = 0;
};

}  // namespace npupipe::timeline
