// Sorts any number of records in a fixed amount of memory, by merging sorted runs from a temporary file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/nearly_sorted.hpp"
#include "support/spill_file.hpp"

namespace npupipe {

struct SortKey {
    std::int64_t first = 0;
    std::int64_t second = 0;

    bool operator==(const SortKey&) const = default;
    bool operator<(const SortKey& other) const {
        return first < other.first || (first == other.first && second < other.second);
    }
};

/// Records with equal keys keep the order in which they were added. Add them all, and then read them.
template <class Record, SortKey (*KeyOf)(const Record&)>
class Sorter {
    static_assert(std::is_trivially_copyable_v<Record>);

    /// Counted in records, from the start of the file.
    struct Run {
        std::uint64_t first;
        std::uint64_t end;
    };

public:
    /// Walks through the records in order. The sorter must outlive it.
    class Cursor {
    public:
        explicit operator bool() const { return !heap_.empty(); }
        /// The record lasts until `pop` is called.
        const Record& operator*() const { return *inputs_[heap_.front().input].next; }
        const Record* operator->() const { return &**this; }

        void pop() {
            Input& input = inputs_[heap_.front().input];
            if (++input.next != input.end || load(input)) {
                heap_.front().key = KeyOf(*input.next);
            } else {
                heap_.front() = heap_.back();
                heap_.pop_back();
            }
            sift_down();
        }

    private:
        friend class Sorter;

        struct Input {
            Run unread{};
            std::vector<Record> buffer;
            const Record* next = nullptr;
            const Record* end = nullptr;
        };
        struct Head {
            SortKey key;
            std::size_t input;

            bool operator<(const Head& other) const { return key == other.key ? input < other.input : key < other.key; }
        };

        explicit Cursor(const Sorter& sorter) : file_{&sorter.file_}, inputs_(sorter.runs_.size() + 1) {
            // All buffers together are as large as the sorter's own, until there are a thousand runs.
            buffer_size_ = std::clamp<std::size_t>(sorter.capacity_ / inputs_.size(), 4096 / sizeof(Record) + 1,
                                                   65536 / sizeof(Record));
            for (std::size_t i = 0; i < sorter.runs_.size(); ++i) {
                inputs_[i].unread = sorter.runs_[i];
                load(inputs_[i]);
            }
            inputs_.back().next = sorter.held_.data();
            inputs_.back().end = sorter.held_.data() + sorter.held_.size();
            for (std::size_t i = 0; i < inputs_.size(); ++i) {
                if (inputs_[i].next != inputs_[i].end) heap_.push_back({KeyOf(*inputs_[i].next), i});
            }
            std::sort(heap_.begin(), heap_.end());
        }

        bool load(Input& input) const {
            const std::size_t count = std::min<std::uint64_t>(buffer_size_, input.unread.end - input.unread.first);
            if (count == 0) return false;
            input.buffer.resize(count);
            file_->read(input.unread.first * sizeof(Record), input.buffer.data(), count * sizeof(Record));
            input.unread.first += count;
            input.next = input.buffer.data();
            input.end = input.next + count;
            return true;
        }

        /// Profiles are nearly in order, so the top of the heap mostly stays where it is.
        void sift_down() {
            for (std::size_t at = 0, child = 1; child < heap_.size(); at = child, child = 2 * at + 1) {
                if (child + 1 < heap_.size() && heap_[child + 1] < heap_[child]) ++child;
                if (heap_[at] < heap_[child]) return;
                std::swap(heap_[at], heap_[child]);
            }
        }

        const SpillFile* file_;
        std::size_t buffer_size_ = 0;
        std::vector<Input> inputs_;
        std::vector<Head> heap_;
    };

    explicit Sorter(std::size_t memory_bytes = 2 << 20) : capacity_{memory_bytes / sizeof(Record) + 1} {}

    void add(const Record& record) {
        if (held_.size() == capacity_) spill();
        held_.push_back(record);
    }

    bool empty() const { return held_.empty(); }

    /// It may be called several times.
    Cursor read() {
        sort_held();
        return Cursor{*this};
    }

private:
    void sort_held() {
        const auto is_less = [](const Record& a, const Record& b) { return KeyOf(a) < KeyOf(b); };
        sort_nearly_sorted(held_.begin(), held_.end(), is_less);
    }

    void spill() {
        sort_held();
        const std::uint64_t first = runs_.empty() ? 0 : runs_.back().end;
        if (runs_.empty() || KeyOf(held_.front()) < last_key_) runs_.push_back({first, first});
        runs_.back().end += held_.size();
        last_key_ = KeyOf(held_.back());
        file_.append(held_.data(), held_.size() * sizeof(Record));
        held_.clear();
    }

    std::size_t capacity_;
    std::vector<Record> held_;  ///< the latest; never empty once a record has been added
    SpillFile file_;
    std::vector<Run> runs_;
    SortKey last_key_;  ///< in the file
};

}  // namespace npupipe
