#include "record/arena.hpp"

#include <algorithm>

namespace npupipe::core {

npupipe_text* Arena::text(std::string_view text) {
    const std::span<char> bytes = allocate<char>(text.size() + 1);
    *std::copy(text.begin(), text.end(), bytes.begin()) = '\0';
    npupipe_text* result = allocate<npupipe_text>(1).data();
    *result = {bytes.data(), static_cast<std::uint32_t>(text.size()), 0};
    return result;
}

void Arena::reset() {
    used_blocks_ = 0;
    free_ = {};
}

void Arena::grow(std::size_t bytes) {
    constexpr std::size_t block_bytes = 32 << 10;
    if (used_blocks_ == blocks_.size()) blocks_.emplace_back();
    std::vector<std::byte>& block = blocks_[used_blocks_++];
    if (block.size() < bytes) block.resize(std::max(bytes, block_bytes));
    free_ = block;
}

}  // namespace npupipe::core
