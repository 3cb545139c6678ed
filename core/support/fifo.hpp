// A queue in one contiguous block, which allocates nothing once it has reached its working size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace npupipe::actors {

template <class T>
class Fifo {
public:
    bool empty() const { return head_ == items_.size(); }
    std::size_t size() const { return items_.size() - head_; }
    T* begin() { return items_.data() + head_; }
    T* end() { return items_.data() + items_.size(); }
    const T* begin() const { return items_.data() + head_; }
    const T* end() const { return items_.data() + items_.size(); }
    T& operator[](std::size_t index) { return items_[head_ + index]; }
    T& front() { return items_[head_]; }
    const T& front() const { return items_[head_]; }
    T& back() { return items_.back(); }

    void push_back(T item) {
        if (items_.size() == items_.capacity() && head_ >= size()) {
            items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(std::exchange(head_, 0)));
        }
        items_.push_back(std::move(item));
    }

    /// Keeps the queue sorted by a key, after others with the same one. It is cheap for an item that belongs last.
    template <class Key>
    void insert_sorted(T item, Key key) {
        push_back(std::move(item));
        T* const last = end() - 1;
        if (last == begin() || key(last[-1]) <= key(*last)) return;
        const auto less = [&](const T& a, const T& b) { return key(a) < key(b); };
        std::rotate(std::upper_bound(begin(), last, *last, less), last, end());
    }

    T pop_front() {
        T item = std::move(items_[head_++]);
        if (empty()) {
            items_.clear();
            head_ = 0;
        }
        return item;
    }

    void pop_back() { items_.pop_back(); }

    template <class Predicate>
    void erase_if(Predicate predicate) {
        items_.resize(std::remove_if(begin(), end(), predicate) - items_.data());
    }

private:
    std::vector<T> items_;
    std::size_t head_ = 0;
};

}  // namespace npupipe::actors
