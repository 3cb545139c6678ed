// Bump allocation for what a batch's records point to.
#pragma once

#include <npupipe/plugin.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace npupipe::core {

/// Hands out memory that never moves. `reset` keeps the blocks, so an arena in steady use allocates nothing.
class Arena {
public:
    /// Uninitialised room for `count` values.
    template <class T>
    std::span<T> allocate(std::size_t count) {
        static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignment);
        const std::size_t bytes = (count * sizeof(T) + alignment - 1) / alignment * alignment;
        if (bytes > free_.size()) grow(bytes);
        auto* values = reinterpret_cast<T*>(free_.data());
        free_ = free_.subspan(bytes);
        return {values, count};
    }

    template <class T>
    T* copy(std::span<const T> values) {
        if (values.empty()) return nullptr;
        T* const first = allocate<T>(values.size()).data();
        std::uninitialized_copy(values.begin(), values.end(), first);
        return first;
    }

    npupipe_text* text(std::string_view text);
    void reset();

private:
    static constexpr std::size_t alignment = 8;

    void grow(std::size_t bytes);

    std::vector<std::vector<std::byte>> blocks_;
    std::size_t used_blocks_ = 0;
    std::span<std::byte> free_;
};

}  // namespace npupipe::core
