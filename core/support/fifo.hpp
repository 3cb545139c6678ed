// A queue in one contiguous block, which allocates nothing once it has reached its working size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace npupipe {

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
    const T& operator[](std::size_t index) const { return items_[head_ + index]; }
    T& front() { return items_[head_]; }
    const T& front() const { return items_[head_]; }
    T& back() { return items_.back(); }

    /// The item must not be one of the queue's own.
    template <class Item = T>
    void push_back(Item&& item) {
        if (items_.size() == items_.capacity() && head_ >= size()) {
            items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(std::exchange(head_, 0)));
        }
        items_.push_back(std::forward<Item>(item));
    }

    /// Keeps the queue sorted by a key, after others with the same one. It is cheap for an item that belongs last.
    template <class Item = T, class Key>
    void insert_sorted(Item&& item, Key key) {
        push_back(std::forward<Item>(item));
        T* const last = end() - 1;
        if (last == begin() || key(last[-1]) <= key(*last)) return;
        const auto less = [&](const T& a, const T& b) { return key(a) < key(b); };
        std::rotate(std::upper_bound(begin(), last, *last, less), last, end());
    }

    T pop_front() {
        T item = std::move(front());
        drop_front(1);
        return item;
    }

    /// For items that own nothing: they are destroyed only later.
    void drop_front(std::size_t count) {
        head_ += count;
        if (!empty()) return;
        items_.clear();
        head_ = 0;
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

}  // namespace npupipe
