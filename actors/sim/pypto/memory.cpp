#include "sim/pypto/memory.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace npupipe::sim {

wire::DeviceAddress Memory::allocate(std::size_t size) {
    const std::scoped_lock lock{mutex_};
    allocations_.emplace(next_, Allocation{size});
    return std::exchange(next_, next_ + (size / page_bytes + 2) * page_bytes);
}

bool Memory::free(wire::DeviceAddress address) {
    const std::scoped_lock lock{mutex_};
    const auto allocation = allocations_.find(address);
    if (allocation == allocations_.end()) return false;
    pages_.erase(pages_.lower_bound(address), pages_.lower_bound(address + allocation->second.size));
    allocations_.erase(allocation);
    return true;
}

std::size_t Memory::allocation_count() const {
    const std::scoped_lock lock{mutex_};
    return allocations_.size();
}

const Memory::Allocation* Memory::find(wire::DeviceAddress address, std::size_t size) const {
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return nullptr;
    const auto& [begin, allocation] = *std::prev(after);
    return address - begin <= allocation.size && size <= allocation.size - (address - begin) ? &allocation : nullptr;
}

bool Memory::set_zero(wire::DeviceAddress address, std::size_t size) {
    std::unique_lock lock{mutex_};
    const Allocation* allocation = find(address, size);
    if (allocation == nullptr) return false;
    if (allocation->size == size) allocations_.at(address).fill = std::byte{0};
    if (allocation->fill != std::byte{0}) {
        lock.unlock();
        return write(address, std::vector<std::byte>(size));
    }
    const wire::DeviceAddress end = address + size;
    for (auto page = pages_.lower_bound(address - address % page_bytes); page != pages_.lower_bound(end); ++page) {
        std::fill(page->second.begin() + (std::max(address, page->first) - page->first),
                  page->second.begin() + std::min(end - page->first, page_bytes), std::byte{0});
    }
    return true;
}

bool Memory::write(wire::DeviceAddress to, wire::Bytes from) {
    while (!from.empty()) {
        const std::scoped_lock lock{mutex_};
        const Allocation* allocation = find(to, from.size());
        if (allocation == nullptr) return false;
        const auto [page, is_new] = pages_.try_emplace(to - to % page_bytes);
        if (is_new) page->second.fill(allocation->fill);
        const std::size_t size = std::min(from.size(), line_bytes - to % line_bytes);
        std::copy_n(from.begin(), size, page->second.begin() + to % page_bytes);
        from = from.subspan(size);
        to += size;
    }
    return true;
}

bool Memory::read(std::span<std::byte> to, wire::DeviceAddress from) const {
    while (!to.empty()) {
        const std::scoped_lock lock{mutex_};
        const Allocation* allocation = find(from, to.size());
        if (allocation == nullptr) return false;
        const std::size_t size = std::min(to.size(), line_bytes - from % line_bytes);
        if (const auto page = pages_.find(from - from % page_bytes); page != pages_.end()) {
            std::copy_n(page->second.begin() + from % page_bytes, size, to.begin());
        } else {
            std::fill_n(to.begin(), size, allocation->fill);
        }
        to = to.subspan(size);
        from += size;
    }
    return true;
}

}  // namespace npupipe::sim
