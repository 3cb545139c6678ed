#include "timeline/note_spool.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace npupipe::timeline {
namespace {

constexpr std::size_t piece_bytes = 64 << 10;

}  // namespace

template <class Plain>
void NoteSpool::write(const Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    latest_.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void NoteSpool::write(const std::string& text) {
    write(text.size());
    latest_ += text;
}

/// They last until the next call.
std::string_view NoteSpool::read_bytes(std::size_t size) {
    if (taken_of_earliest_ + size > earliest_.size()) {
        earliest_.erase(0, std::exchange(taken_of_earliest_, 0));
        const std::size_t more = std::min<std::uint64_t>(size + piece_bytes, file_.size() - taken_of_file_);
        earliest_.resize(earliest_.size() + more);
        file_.read(std::exchange(taken_of_file_, taken_of_file_ + more), &earliest_[earliest_.size() - more], more);
        if (earliest_.size() < size) earliest_ += std::exchange(latest_, {});
    }
    return std::string_view{earliest_}.substr(std::exchange(taken_of_earliest_, taken_of_earliest_ + size), size);
}

template <class Plain>
void NoteSpool::read(Plain& value) {
    const std::string_view bytes = read_bytes(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
}

void NoteSpool::read(std::string& text) {
    std::size_t size = 0;
    read(size);
    text = read_bytes(size);
}

void NoteSpool::put(const Note& note) {
    write(note.fixed);
    write(note.label);
    write(note.name);
    write(note.details.size());
    for (const Note::Detail& detail : note.details) {
        write(detail.argument);
        write(detail.text);
    }
    ++count_;
    if (latest_.size() < piece_bytes) return;
    file_.append(latest_.data(), latest_.size());
    latest_.clear();
}

Note NoteSpool::take() {
    Note note;
    read(note.fixed);
    read(note.label);
    read(note.name);
    std::size_t details = 0;
    read(details);
    note.details.resize(details);
    for (Note::Detail& detail : note.details) {
        read(detail.argument);
        read(detail.text);
    }
    if (--count_ > 0) return note;
    file_.clear();
    taken_of_file_ = 0;
    return note;
}

}  // namespace npupipe::timeline
