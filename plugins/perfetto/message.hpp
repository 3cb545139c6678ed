// A buffer for protozero to build messages in.
#pragma once

#include <protozero/basic_pbf_builder.hpp>

#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace npupipe::perfetto {

/// Has what protozero asks of a buffer, inlined: that is mostly to add one byte. The bytes are char8_t because a store
/// to a char might change any pointer, as far as the compiler knows.
class Bytes {
public:
    Bytes() = default;
    Bytes(const Bytes&) = delete;
    Bytes& operator=(const Bytes&) = delete;

    std::size_t size() const { return end_ - storage_.data(); }
    char* data() { return reinterpret_cast<char*>(storage_.data()); }
    std::string_view view() { return {data(), size()}; }

    void clear() { truncate(0); }
    void truncate(std::size_t size) { end_ = storage_.data() + size; }
    void push_back(char byte) { *extend(1) = static_cast<char8_t>(byte); }
    /// Returns where the new bytes start.
    char8_t* extend(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
            grow(count);
        }
        end_ += count;
        return end_ - count;
    }
    /// Returns room for `count` bytes at the end. Write into it, then pass the end to `commit`.
    char* room(std::size_t count) { return reinterpret_cast<char*>(end_ = extend(count)); }
    void commit(char* end) { end_ = reinterpret_cast<char8_t*>(end); }
    /// Each nested message ends with this, to close the room that its length did not need.
    void erase(std::size_t from, std::size_t to) {
        std::memmove(storage_.data() + from, storage_.data() + to, size() - to);
        end_ -= to - from;
    }

    void swap(Bytes& other) noexcept {
        storage_.swap(other.storage_);
        std::swap(end_, other.end_);
        std::swap(limit_, other.limit_);
    }

private:
    [[gnu::noinline, gnu::cold]] void grow(std::size_t count) {
        const std::size_t used = size();
        storage_.resize(used + used / 4 + 2 * count);
        end_ = storage_.data() + used;
        limit_ = storage_.data() + storage_.size();
    }

    std::vector<char8_t> storage_;
    char8_t* end_ = storage_.data();
    char8_t* limit_ = end_;
};

/// `Fields` is an enum of schema.hpp.
template <class Fields>
using Message = protozero::basic_pbf_builder<Bytes, Fields>;

}  // namespace npupipe::perfetto

template <>
struct protozero::buffer_customization<npupipe::perfetto::Bytes> {
    using Bytes = npupipe::perfetto::Bytes;

    static std::size_t size(const Bytes* bytes) noexcept { return bytes->size(); }
    static char* at_pos(Bytes* bytes, std::size_t position) { return bytes->data() + position; }
    static void push_back(Bytes* bytes, char byte) { bytes->push_back(byte); }
    static void append(Bytes* bytes, const char* data, std::size_t count) {
        std::memcpy(bytes->extend(count), data, count);
    }
    static void append_zeros(Bytes* bytes, std::size_t count) { std::memset(bytes->extend(count), 0, count); }
    static void resize(Bytes* bytes, std::size_t size) { bytes->truncate(size); }  // it only ever shrinks
    static void reserve_additional(Bytes* /*bytes*/, std::size_t /*count*/) {}
    static void erase_range(Bytes* bytes, std::size_t from, std::size_t to) { bytes->erase(from, to); }
};
