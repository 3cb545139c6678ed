#include "live/own_collector.hpp"

#include <dlfcn.h>

#include "process/live_protocol.hpp"
#include "process/vendor_library.hpp"

namespace npupipe::actors {
namespace {

std::filesystem::path find_library_folder() noexcept {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&find_library_folder), &library);
    std::error_code gone;
    return std::filesystem::canonical(library.dli_fname, gone).parent_path();
}

/// The loader may know the library by a relative path, which is right only until the program changes its folder.
[[gnu::constructor]] void remember_library_folder() { library_folder(); }

}  // namespace

const std::filesystem::path& library_folder() {
    static const std::filesystem::path folder = find_library_folder();
    return folder;
}

wire::LocalSocket attach_own_collector() {
    void (*attach)(int descriptor) = nullptr;
    wire::VendorLibrary{library_folder() / wire::live::collector_file}.bind(attach, "npupipe_collector_attach");
    auto [ours, theirs] = wire::LocalSocket::pair();
    attach(theirs.release());
    return std::move(ours);
}

}  // namespace npupipe::actors
