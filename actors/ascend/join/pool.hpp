// Recycles the objects that the join makes for every task.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace npupipe::actors {

template <class T>
class Pool;

/// The base of a pooled type T, whose `clear()` makes it as good as new. For one thread only.
template <class T>
class Pooled {
public:
    bool has_one_holder() const { return holders_ == 1; }

private:
    friend class Pool<T>;
    friend void intrusive_ptr_add_ref(T* object) { ++object->holders_; }
    friend void intrusive_ptr_release(T* object) {
        if (--object->holders_ == 0) object->pool_->recycle(object);
    }

    Pool<T>* pool_ = nullptr;
    std::uint32_t holders_ = 0;
};

/// Must outlive its objects.
template <class T>
class Pool {
public:
    boost::intrusive_ptr<T> make() {
        if (idle_.empty()) {
            idle_.push_back(&all_.emplace_back());
            idle_.back()->pool_ = this;
        }
        T* object = idle_.back();
        idle_.pop_back();
        return object;
    }

    void recycle(T* object) {
        object->clear();
        idle_.push_back(object);
    }

    std::size_t in_use() const { return all_.size() - idle_.size(); }

private:
    std::deque<T> all_;
    std::vector<T*> idle_;
};

}  // namespace npupipe::actors
