#include "pypto/ascend_memory.hpp"

#include <fmt/core.h>

#include <bit>
#include <stdexcept>

#include "process/vendor_library.hpp"

namespace npupipe::actors {
namespace {

using wire::DeviceAddress;

constexpr int huge_pages_first = 0;
constexpr int host_to_device = 1;
constexpr int device_to_host = 2;

void* pointer(DeviceAddress address) { return std::bit_cast<void*>(address); }

wire::VendorLibrary runtime_library(const std::string& name) {
    return wire::VendorLibrary{name.empty() ? "libascendcl.so" : name};
}

class AscendMemory final : public wire::OperatorDevice {
public:
    AscendMemory(const wire::VendorLibrary& library, DeviceAddress handshake, DeviceAddress thread_stages)
        : handshake_{handshake}, thread_stages_{thread_stages} {
        int (*get_context)(void** context) = nullptr;
        library.bind(get_context, "aclrtGetCurrentContext");
        library.bind(set_context_, "aclrtSetCurrentContext");
        library.bind(malloc_, "aclrtMalloc");
        library.bind(memset_, "aclrtMemset");
        library.bind(memcpy_, "aclrtMemcpy");
        library.bind(free_, "aclrtFree");
        library.bind(synchronize_, "aclrtSynchronizeDeviceWithTimeout");
        if (const int error = get_context(&context_); error != 0) {
            throw std::runtime_error(fmt::format("this thread has no device (error {})", error));
        }
    }

    DeviceAddress handshake() const override { return handshake_; }
    DeviceAddress thread_stages() const override { return thread_stages_; }

    int allocate(std::size_t size, DeviceAddress& address) override {
        void* allocated = nullptr;
        const int error = call(malloc_, &allocated, size, huge_pages_first);
        address = std::bit_cast<DeviceAddress>(allocated);
        return error;
    }
    int set_zero(DeviceAddress address, std::size_t size) override {
        return call(memset_, pointer(address), size, 0, size);
    }
    int copy_to_device(DeviceAddress to, wire::Bytes from) override {
        return call(memcpy_, pointer(to), from.size(), from.data(), from.size(), host_to_device);
    }
    int copy_to_host(std::span<std::byte> to, DeviceAddress from) override {
        return call(memcpy_, to.data(), to.size(), pointer(from), to.size(), device_to_host);
    }
    int free(DeviceAddress address) override { return call(free_, pointer(address)); }
    int wait_for_launches(std::chrono::milliseconds timeout) override {
        return call(synchronize_, static_cast<std::int32_t>(timeout.count()));
    }

private:
    /// A context belongs to a thread, and the engine moves an actor between threads.
    template <class Function, class... Arguments>
    int call(Function* function, Arguments... arguments) const {
        const int error = set_context_(context_);
        return error != 0 ? error : function(arguments...);
    }

    DeviceAddress handshake_;
    DeviceAddress thread_stages_;
    void* context_ = nullptr;
    int (*set_context_)(void* context) = nullptr;
    int (*malloc_)(void** address, std::size_t size, int policy) = nullptr;
    int (*memset_)(void* address, std::size_t room, std::int32_t value, std::size_t size) = nullptr;
    int (*memcpy_)(void* to, std::size_t room, const void* from, std::size_t size, int direction) = nullptr;
    int (*free_)(void* address) = nullptr;
    int (*synchronize_)(std::int32_t timeout_ms) = nullptr;
};

}  // namespace

std::unique_ptr<wire::OperatorDevice> open_ascend_memory(const std::string& library, DeviceAddress handshake,
                                                         DeviceAddress thread_stages) {
    try {
        return std::make_unique<AscendMemory>(runtime_library(library), handshake, thread_stages);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format(
            "cannot reach device memory: {}. Make the pipeline in the operator's process, with the toolkit's "
            "set_env.sh sourced, on a thread that has called aclrtSetDevice",
            error.what()));
    }
}

const wire::CoreArch& arch_of_runtime(const std::string& library) {
    const char* (*soc_name)() = nullptr;
    runtime_library(library).bind(soc_name, "aclrtGetSocName");
    const char* answer = soc_name();
    const std::string_view chip = answer == nullptr ? "" : answer;
    if (chip.starts_with("Ascend910_93") || (chip.starts_with("Ascend910B") && chip != "Ascend910B"))
        return wire::dav_2201;
    if (chip.starts_with("Ascend950") || chip.starts_with("Ascend910_95")) return wire::dav_3510;
    throw std::runtime_error(
        fmt::format("the runtime calls its chip '{}', whose architecture is not known. Set `arch`", chip));
}

}  // namespace npupipe::actors
