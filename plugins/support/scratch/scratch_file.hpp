// A file without a name, for what a sink cannot keep in memory. It goes with the process.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace npupipe::scratch {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

/// Every failure is a std::system_error that names the folder.
class File {
public:
    /// The file is made in `folder` when the first bytes come.
    explicit File(std::filesystem::path folder) : folder_{std::move(folder)} {}

    /// Returns where the bytes now lie.
    off_t append(std::string_view bytes) {
        if (!file_) open();
        check(::fseeko(file_.get(), size_, SEEK_SET) == 0);
        check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
        return std::exchange(size_, size_ + std::ssize(bytes));
    }

    void read(off_t at, char* out, std::size_t size) {
        check(::fseeko(file_.get(), at, SEEK_SET) == 0 && std::fread(out, 1, size, file_.get()) == size);
    }

    /// Something must have been appended.
    int descriptor() const { return ::fileno(file_.get()); }

private:
    void open() {
        std::string path = folder_ / ".npupipe-XXXXXX";
        const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
        check(descriptor >= 0);
        ::unlink(path.c_str());
        file_.reset(::fdopen(descriptor, "w+"));
        if (!file_) ::close(descriptor);
        check(file_ != nullptr);
        std::setvbuf(file_.get(), nullptr, _IONBF, 0);  // its pieces are large
    }

    void check(bool is_good) const {
        if (is_good) return;
        const int cause = errno;
        throw std::system_error(cause, std::generic_category(), "cannot use a temporary file in " + folder_.string());
    }

    std::filesystem::path folder_;
    std::unique_ptr<std::FILE, CloseFile> file_;
    off_t size_ = 0;
};

}  // namespace npupipe::scratch
