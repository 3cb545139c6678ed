// The message between actors: a pooled, reference-counted run of fixed-size records of one kind.
#pragma once

#include <npupipe/plugin.h>

#include <algorithm>
#include <atomic>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "record/arena.hpp"

namespace npupipe::core {

/// An npupipe_kind or, from `first_private_kind` on, a kind that passes between built-in actors and reaches no sink.
using Kind = std::uint32_t;
inline constexpr Kind first_private_kind = 32;
/// Private kinds from here on are declared in this folder, since they are the same for every chip.
inline constexpr Kind first_shared_kind = 56;
/// Private kinds from here on say how to read other records. They are neither counted nor dropped.
inline constexpr Kind first_control_kind = 128;

/// The kind of a record type. A private record names its own.
template <class Record>
inline constexpr Kind kind_of = Record::kind;
template <>
inline constexpr Kind kind_of<npupipe_capture> = NPUPIPE_KIND_CAPTURE;
template <>
inline constexpr Kind kind_of<npupipe_task> = NPUPIPE_KIND_TASK;
template <>
inline constexpr Kind kind_of<npupipe_span> = NPUPIPE_KIND_SPAN;
template <>
inline constexpr Kind kind_of<npupipe_loss> = NPUPIPE_KIND_LOSS;
template <>
inline constexpr Kind kind_of<npupipe_table> = NPUPIPE_KIND_TABLE;
template <>
inline constexpr Kind kind_of<npupipe_core_task> = NPUPIPE_KIND_CORE_TASK;

class Batch;
class BatchPool;
using BatchRef = boost::intrusive_ptr<Batch>;

/// Once emitted, a batch may be read by several actors at once: change one only through Outlet::own.
class Batch {
public:
    explicit Batch(BatchPool& pool) : pool_{pool} {}

    Kind kind() const { return kind_; }
    std::size_t size() const { return count_; }
    Arena& arena() { return arena_; }

    template <class Record>
    bool holds() const {
        return kind_ == kind_of<Record>;
    }

    template <class Record>
    std::span<Record> records() {
        assert(holds<Record>() && stride_ == sizeof(Record));
        return {reinterpret_cast<Record*>(bytes_.data()), count_};
    }

    /// Adds a record, and returns it. The reference lasts until the next one is added.
    /// It is inlined so that the record is built in place: copying one that was just written stalls the processor.
    template <class Record>
    [[gnu::always_inline]] Record& append(const Record& record) {
        return *std::construct_at(extend<Record>(), record);
    }

    /// Adds a record that the caller must construct. The compiler builds a large one in place only this way.
    template <class Record>
    [[gnu::always_inline]] Record* extend() {
        static_assert(std::is_trivially_copyable_v<Record>);
        assert(holds<Record>() && stride_ == sizeof(Record));
        const std::size_t offset = count_++ * sizeof(Record);
        if (offset + sizeof(Record) > bytes_.size()) [[unlikely]]
            grow();
        return reinterpret_cast<Record*>(bytes_.data() + offset);
    }

    void truncate(std::size_t count) { count_ = std::min(count_, count); }

    /// Calls a function with the first member of each record.
    template <class Head, class Function>
    void for_each_head(Function function) {
        for (std::size_t i = 0; i < count_; ++i) function(*reinterpret_cast<Head*>(&bytes_[i * stride_]));
    }

    /// Removes the records that fail a test. Returns how many.
    template <class Record, class Predicate>
    std::size_t keep_if(Predicate is_kept) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < count_; ++i) {
            const std::byte* record = &bytes_[i * stride_];
            if (is_kept(*reinterpret_cast<const Record*>(record)))
                std::memmove(&bytes_[kept++ * stride_], record, stride_);
        }
        return std::exchange(count_, kept) - kept;
    }

    /// Declares that the records, converted in place, are now of another type with the same layout.
    template <class Record>
    void relabel() {
        assert(stride_ == sizeof(Record));
        kind_ = kind_of<Record>;
    }

    /// Keeps alive something that the records point to, for as long as the batch.
    void keep(std::shared_ptr<const void> owner) { kept_ = std::move(owner); }
    void keep(BatchRef other) { original_ = std::move(other); }

    /// The batch as a sink sees it.
    npupipe_batch view() const {
        return {sizeof(npupipe_batch), kind_, stride_, static_cast<std::uint32_t>(count_), bytes_.data()};
    }

    bool is_shared() const { return references_.load(std::memory_order_acquire) > 1; }

private:
    friend class BatchPool;
    friend void intrusive_ptr_add_ref(Batch* batch) { batch->references_.fetch_add(1, std::memory_order_relaxed); }
    friend void intrusive_ptr_release(Batch* batch) {
        if (batch->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) batch->recycle();
    }
    void recycle();
    void grow();

    BatchPool& pool_;
    std::atomic<std::uint32_t> references_{0};
    Kind kind_ = 0;
    std::uint32_t stride_ = 0;
    std::size_t count_ = 0;
    std::vector<std::byte> bytes_;
    Arena arena_;
    BatchRef original_;  ///< that its records point into, as those of a copy do
    std::shared_ptr<const void> kept_;
};

/// Recycles batches, each for the kind that it had, so that it keeps a fitting size. It must outlive them all.
/// Any thread may use it.
class BatchPool {
public:
    template <class Record>
    BatchRef make() {
        return make(kind_of<Record>, sizeof(Record));
    }
    BatchRef copy(const BatchRef& original);

private:
    friend class Batch;
    BatchRef make(Kind kind, std::uint32_t stride);

    std::mutex mutex_;
    std::vector<std::unique_ptr<Batch>> all_;
    std::vector<Batch*> idle_;
};

}  // namespace npupipe::core
