#include "output/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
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

File::File(const fs::path& path) : partial_{path.native() + ".partial"}, buffer_(block) {
    ::unlink(partial_.c_str());
    descriptor_ = ::open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail("create", partial_);
}

File::~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void File::grow(std::size_t room) { buffer_.resize(block + 2 * room); }

void File::write_out(std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t written = ::write(descriptor_, buffer_.data() + done, size - done);
        if (written < 0 && errno != EINTR) fail("write", partial_);
        if (written > 0) done += written;
    }
    used_ -= size;
    std::memmove(buffer_.data(), buffer_.data() + size, used_);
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
