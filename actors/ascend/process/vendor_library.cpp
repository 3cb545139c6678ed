#include "process/vendor_library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace npupipe::wire {
namespace {

std::string locate(const std::string& name) {
    const char* home = std::getenv("ASCEND_HOME_PATH");  // NOLINT(concurrency-mt-unsafe): the library never sets one
    if (home == nullptr || name.find('/') != std::string::npos) return name;
    const std::string path = std::string{home} + "/lib64/" + name;
    return ::access(path.c_str(), R_OK) == 0 ? path : name;
}

}  // namespace

VendorLibrary::VendorLibrary(const std::string& name)
    : name_{locate(name)}, handle_{::dlopen(name_.c_str(), RTLD_LAZY | RTLD_LOCAL)} {
    if (handle_ == nullptr) throw std::runtime_error(::dlerror());  // NOLINT(concurrency-mt-unsafe): it is, in glibc
}

void* VendorLibrary::find(const char* symbol) const {
    void* address = ::dlsym(handle_, symbol);
    if (address == nullptr) throw std::runtime_error(name_ + " has no function " + symbol);
    return address;
}

}  // namespace npupipe::wire
