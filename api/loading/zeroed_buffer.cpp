#include "loading/zeroed_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace npupipe::api {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t least_mapped = huge_page / 2;

}  // namespace

ZeroedBuffer::ZeroedBuffer(std::size_t size) {
    if (size < least_mapped) {
        bytes_ = {std::calloc(std::max<std::size_t>(size, 1), 1), Release{size}};
        if (!bytes_) throw std::bad_alloc{};
        return;
    }
    size = (size + huge_page - 1) / huge_page * huge_page;
    void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc{};
    ::madvise(mapped, size, MADV_HUGEPAGE);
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
