#include "pypto/buffers.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "wire/core_records.hpp"

namespace npupipe::actors {
namespace {

constexpr std::chrono::seconds launch_timeout{10};
constexpr int attempts = 8;

template <class Call>
int retried(const Call& call) {
    int error = call();
    for (int attempt = 1; attempt < attempts && error != 0; ++attempt) error = call();
    return error;
}

void require(int error, std::string_view step, std::size_t core) {
    if (error == 0) return;
    throw std::runtime_error(
        fmt::format("cannot {} the buffer of core {}: the runtime gave error {}", step, core, error));
}

}  // namespace

CoreBuffers::CoreBuffers(wire::DeviceMemoryAccess& memory, wire::DeviceAddress handshake, std::uint32_t cube_cores,
                         core::Account& account)
    : memory_{memory}, handshake_{handshake}, account_{account} {
    const std::size_t count = cube_cores * (1 + wire::vector_cores_per_cube) + 1;
    try {
        while (addresses_.size() < count) add_buffer();
        for (std::size_t core = 0; core < count; ++core) publish(core);
    } catch (...) {
        release();
        throw;
    }
}

/// A cleared header would read as a vector core's, so its type is set apart.
void CoreBuffers::add_buffer() {
    const std::size_t core = addresses_.size();
    wire::DeviceAddress address = 0;
    require(memory_.allocate(wire::core_buffer::size, address), "allocate", core);
    addresses_.push_back(address);
    const wire::CoreHeader header{.type = wire::core_type::unset};
    require(memory_.set_zero(address, wire::core_buffer::size), "clear", core);
    require(retried([&] { return memory_.copy_to_device(address, wire::bytes_of(header)); }), "clear", core);
}

void CoreBuffers::publish(std::size_t core) {
    const wire::DeviceAddress slot = handshake_ + wire::core_buffer::slot(core);
    wire::DeviceAddress before = 0;
    require(retried([&] {
                return memory_.copy_to_host(std::as_writable_bytes(std::span{&before, 1}), slot);
            }),
            "publish", core);
    require(retried([&] { return memory_.copy_to_device(slot, wire::bytes_of(addresses_[core])); }), "publish", core);
    displaced_.push_back(before);
}

void CoreBuffers::withdraw() {
    if (displaced_.empty()) return;
    for (std::size_t core = 0; core < displaced_.size(); ++core) {
        const wire::DeviceAddress slot = handshake_ + wire::core_buffer::slot(core);
        may_be_in_use_ |= retried([&] { return memory_.copy_to_device(slot, wire::bytes_of(displaced_[core])); }) != 0;
    }
    displaced_.clear();
    may_be_in_use_ |= memory_.wait_for_launches(launch_timeout) != 0;
}

void CoreBuffers::release() {
    withdraw();
    for (const wire::DeviceAddress address : std::exchange(addresses_, {})) {
        if (may_be_in_use_ || memory_.free(address) != 0) account_.note(core::reason::core_buffer_kept);
    }
}

}  // namespace npupipe::actors
