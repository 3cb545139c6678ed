#include "text/input_file.hpp"

#include <archive.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace npupipe::imports {

void refuse(const std::filesystem::path& file, std::string_view cause) {
    throw std::runtime_error(fmt::format("{}: {}", file.string(), cause));
}

InputFile::InputFile(std::filesystem::path path)
    : path_{std::move(path)},
      descriptor_{::open(path_.c_str(), O_RDONLY | O_CLOEXEC)},
      gzip_{nullptr, archive_read_free} {
    if (descriptor_ < 0) refuse(path_, std::generic_category().message(errno));
    std::array<char, 2> magic{};
    if (::pread(descriptor_, magic.data(), magic.size(), 0) != 2 || magic != std::array{'\x1f', '\x8b'}) return;

    gzip_.reset(archive_read_new());
    archive_entry* entry = nullptr;
    is_broken_ = archive_read_support_filter_gzip(gzip_.get()) != ARCHIVE_OK ||
                 archive_read_support_format_raw(gzip_.get()) != ARCHIVE_OK ||
                 archive_read_open_fd(gzip_.get(), descriptor_, 64 << 10) != ARCHIVE_OK ||
                 archive_read_next_header(gzip_.get(), &entry) != ARCHIVE_OK;
}

InputFile::~InputFile() {
    gzip_.reset();
    ::close(descriptor_);
}

std::size_t InputFile::read(char* into, std::size_t size) {
    std::size_t done = 0;
    while (done < size && !is_broken_) {
        // When the data breaks off, libarchive drops all that the failing call had read. So each call reads little.
        const ssize_t count =
            gzip_ ? archive_read_data(gzip_.get(), into + done, std::min<std::size_t>(size - done, 4096))
                  : ::read(descriptor_, into + done, size - done);
        if (count == 0) break;
        if (count > 0) {
            done += count;
        } else if (gzip_) {
            is_broken_ = true;
        } else if (errno != EINTR) {
            refuse(path_, std::generic_category().message(errno));
        }
    }
    return done;
}

std::string InputFile::read(std::size_t size) {
    std::string text(size, '\0');
    text.resize(read(text.data(), size));
    return text;
}

std::uint64_t InputFile::position() const { return std::max<off_t>(::lseek(descriptor_, 0, SEEK_CUR), 0); }

}  // namespace npupipe::imports
