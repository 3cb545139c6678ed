#include "support/spill_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "support/temporary_folder.hpp"

namespace npupipe {

std::filesystem::path SpillFile::folder() const { return folder_.empty() ? temporary_folder() : folder_; }

void SpillFile::fail(int error) const {
    throw std::system_error(error, std::generic_category(),
                            "cannot use a temporary file in " + folder().string() +
                                (folder_.empty() ? " (set TMPDIR to a folder with more room)" : ""));
}

void SpillFile::clear() {
    if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
    size_ = 0;
}

std::uint64_t SpillFile::append(const void* data, std::size_t size) {
    if (descriptor_ < 0) {
        std::string name = folder() / ".npupipe-XXXXXX";
        descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
        if (descriptor_ < 0) fail(errno);
        ::unlink(name.c_str());
    }
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = ::write(descriptor_, static_cast<const char*>(data) + done, size - done);
        if (count < 0 && errno != EINTR) fail(errno);
        if (count > 0) done += count;
    }
    return std::exchange(size_, size_ + size);
}

void SpillFile::read(std::uint64_t offset, void* into, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count =
            ::pread(descriptor_, static_cast<char*>(into) + done, size - done, static_cast<off_t>(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) fail(count == 0 ? EIO : errno);
        if (count > 0) done += count;
    }
}

}  // namespace npupipe
