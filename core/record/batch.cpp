#include "record/batch.hpp"

#include <algorithm>

namespace npupipe::core {

void Batch::recycle() {
    original_.reset();
    kept_.reset();
    arena_.reset();
    count_ = 0;
    const std::scoped_lock lock{pool_.mutex_};
    pool_.idle_.push_back(this);
}

void Batch::grow() { bytes_.resize(2 * count_ * stride_); }

BatchRef BatchPool::make(Kind kind, std::uint32_t stride) {
    const std::scoped_lock lock{mutex_};
    // The stride stands for the kind, which `relabel` changes. The last one returned is the likeliest to be in cache.
    const auto fits = std::find_if(idle_.rbegin(), idle_.rend(), [&](Batch* idle) { return idle->stride_ == stride; });
    Batch* batch = nullptr;
    if (fits == idle_.rend()) {
        batch = all_.emplace_back(std::make_unique<Batch>(*this)).get();
        idle_.reserve(all_.capacity());  // so that recycling cannot throw
    } else {
        batch = *fits;
        idle_.erase(std::next(fits).base());
    }
    batch->kind_ = kind;
    batch->stride_ = stride;
    return batch;
}

BatchRef BatchPool::copy(const BatchRef& original) {
    BatchRef batch = make(original->kind_, original->stride_);
    const std::size_t bytes = original->count_ * original->stride_;
    if (batch->bytes_.size() < bytes) batch->bytes_.resize(bytes);
    std::copy_n(original->bytes_.begin(), bytes, batch->bytes_.begin());
    batch->count_ = original->count_;
    batch->original_ = original;
    return batch;
}

}  // namespace npupipe::core
