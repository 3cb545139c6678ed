#include "timeline/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <type_traits>

namespace npupipe::timeline {

void Spool::check(bool is_good) const {
    if (is_good) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot use a temporary file in " + folder_.string());
}

void Spool::open() {
    std::string path = folder_ / ".npupipe-XXXXXX";
    const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    check(descriptor >= 0);
    ::unlink(path.c_str());
    file_.reset(::fdopen(descriptor, "w+"));
    if (!file_) ::close(descriptor);
    check(file_ != nullptr);
}

template <class Plain>
void Spool::write(const Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    check(std::fwrite(&value, sizeof value, 1, file_.get()) == 1);
}

void Spool::write(const std::string& text) {
    write(text.size());
    check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

template <class Plain>
void Spool::read(Plain& value) {
    check(std::fread(&value, sizeof value, 1, file_.get()) == 1);
}

void Spool::read(std::string& text) {
    std::size_t size = 0;
    read(size);
    text.resize(size);
    check(std::fread(text.data(), 1, size, file_.get()) == size);
}

void Spool::put(const Note& note) {
    if (!file_) open();
    write(note.fixed);
    write(note.label);
    write(note.name);
    write(note.details.size());
    for (const Note::Detail& detail : note.details) {
        write(detail.argument);
        write(detail.text);
    }
    ++count_;
}

Note Spool::take() {
    if (!is_reading_) check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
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
    is_reading_ = --count_ > 0;
    if (!is_reading_) file_.reset();
    return note;
}

}  // namespace npupipe::timeline
