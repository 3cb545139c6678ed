// Text that is formatted in place, piece by piece.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

namespace npupipe::output {

class Buffer {
public:
    /// Returns room for `size` bytes at the end. Write into it, then pass the end to `commit`.
    /// Asking again, for more, keeps what was written there.
    char* room(std::size_t size) {
        if (used_ + size > bytes_.size()) [[unlikely]]
            grow(size);
        return bytes_.data() + used_;
    }
    void commit(const char* end) { used_ = end - bytes_.data(); }

    std::string_view text() const { return {bytes_.data(), used_}; }
    void clear() { used_ = 0; }
    void remove_prefix(std::size_t size) {
        used_ -= size;
        if (used_ > 0) std::memmove(bytes_.data(), bytes_.data() + size, used_);
    }

private:
    static constexpr std::size_t least_growth = 4 << 10;

    [[gnu::noinline]] void grow(std::size_t size) { bytes_.resize(used_ + size + std::max(used_ / 4, least_growth)); }

    std::vector<char> bytes_;
    std::size_t used_ = 0;
};

}  // namespace npupipe::output
