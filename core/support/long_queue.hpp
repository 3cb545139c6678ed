// A queue for many records, which needs little more memory than they do. Its records never move.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "support/fifo.hpp"

namespace npupipe {

/// Unlike std::deque, it has large blocks, which it uses again, and an index costs a shift and a mask.
template <class T>
class LongQueue {
public:
    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    T& operator[](std::size_t index) { return blocks_[(head_ + index) / block_size][(head_ + index) % block_size]; }
    const T& operator[](std::size_t index) const {
        return blocks_[(head_ + index) / block_size][(head_ + index) % block_size];
    }
    T& front() { return (*this)[0]; }
    T& back() { return (*this)[size_ - 1]; }
    const T& back() const { return (*this)[size_ - 1]; }

    T& push_back(const T& item) {
        if (head_ + size_ == blocks_.size() * block_size) [[unlikely]]
            blocks_.push_back(std::vector<T>(block_size));
        return (*this)[size_++] = item;
    }

    void pop_front() {
        --size_;
        if (++head_ < block_size) return;
        std::vector<T> block = blocks_.pop_front();
        blocks_.push_back(std::move(block));
        head_ = 0;
    }

private:
    static constexpr std::size_t block_size = 256;

    Fifo<std::vector<T>> blocks_;
    std::size_t head_ = 0;  ///< in the first block
    std::size_t size_ = 0;
};

}  // namespace npupipe
