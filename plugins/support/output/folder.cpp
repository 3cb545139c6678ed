#include "output/folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace npupipe::output {

Folder::Folder(std::filesystem::path path) : path_{std::move(path)} {
    if (path_.empty()) throw std::runtime_error("the output folder's name is empty; '.' is the current folder");
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    if (error) throw std::system_error(error, "cannot create the folder " + path_.string());

    // Files are made when their first row comes, which may be hours away. Permission bits do not tell: try it.
    std::string probe = path_ / ".npupipe-XXXXXX";
    const int descriptor = ::mkostemp(probe.data(), O_CLOEXEC);
    if (descriptor < 0) {
        const int cause = errno;
        throw std::system_error(cause, std::generic_category(), "cannot write to the folder " + path_.string());
    }
    ::close(descriptor);
    ::unlink(probe.c_str());
}

void Folder::flush() {
    for (File& file : files_) file.flush();
}

void Folder::finish(Ending ending) {
    for (File& file : files_) file.close();
    if (ending != Ending::ended) return;
    for (File& file : files_) file.publish();
}

}  // namespace npupipe::output
