#include "output/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace npupipe::output {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* action, const fs::path& path) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), std::string{"cannot "} + action + ' ' + path.string());
}

}  // namespace

File::File(const fs::path& path, std::size_t block) : partial_{path.native() + ".partial"}, block_{block} {
    ::unlink(partial_.c_str());
    descriptor_ = ::open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail("create", partial_);
}

File::~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void File::append(std::string_view text) {
    while (!text.empty()) {
        const std::size_t held = buffer_.text().size();
        const bool is_direct = held == 0 && text.size() >= block_;
        const std::string_view piece = text.substr(0, is_direct ? text.size() - text.size() % block_ : block_ - held);
        if (is_direct) {
            write_out(piece);
        } else {
            char* const out = room(piece.size());
            commit(out + piece.copy(out, piece.size()));
        }
        text.remove_prefix(piece.size());
    }
}

void File::write_held(std::size_t size) {
    write_out(buffer_.text().substr(0, size));
    buffer_.remove_prefix(size);
}

void File::write_out(std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(descriptor_, text.data(), text.size());
        if (written < 0 && errno != EINTR) fail("write", partial_);
        if (written > 0) text.remove_prefix(written);
    }
}

void File::close() {
    flush();
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) fail("write", partial_);
    // Another sink in this folder has begun a file of the same name, or someone has removed this one.
    if (status.st_nlink == 0) {
        throw std::runtime_error(partial_.string() +
                                 " was removed while it was being written; give each sink its own folder");
    }
    // A network file system may report a full disk only now.
    if (::close(std::exchange(descriptor_, -1)) != 0) fail("write", partial_);
}

}  // namespace npupipe::output
