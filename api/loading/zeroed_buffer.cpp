#include "loading/zeroed_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace npupipe::api {
namespace {

/// calloc may write the zeros of memory that it reuses.
constexpr std::size_t least_mapped = std::size_t{1} << 20U;

}  // namespace

ZeroedBuffer::ZeroedBuffer(std::size_t size) {
    if (size < least_mapped) {
        bytes_ = {std::calloc(std::max<std::size_t>(size, 1), 1), Release{size}};
        if (!bytes_) throw std::bad_alloc{};
        return;
    }
    void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc{};
    bytes_ = {mapped, Release{size}};
}

void ZeroedBuffer::Release::operator()(void* bytes) const {
    if (size < least_mapped) {
        std::free(bytes);
    } else {
        ::munmap(bytes, size);
    }
}

}  // namespace npupipe::api
