// Remembers the latest answers of a function, one for each slot. A hit is one load, where a hash map takes three in a
// row.
#pragma once

#include <array>
#include <cstdint>

namespace npupipe {

template <class Value>
class Memo {
public:
    template <class Compute>
    const Value& get(std::uint64_t key, const Compute& compute) {
        Slot& slot = slots_[key * 0x9E3779B97F4A7C15 >> (64 - bits)];
        if (!slot.is_used || slot.key != key) [[unlikely]] {
            slot = {key, compute(), true};
        }
        return slot.value;
    }

    void clear() { slots_ = {}; }

private:
    static constexpr unsigned bits = 9;

    struct Slot {
        std::uint64_t key;
        Value value;
        bool is_used;
    };

    std::array<Slot, std::size_t{1} << bits> slots_{};
};

}  // namespace npupipe
