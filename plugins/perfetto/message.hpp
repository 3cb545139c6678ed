// A buffer for protozero to build messages in.
#pragma once

#include <protozero/basic_pbf_builder.hpp>

#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

namespace npupipe::perfetto {

/// Has what protozero asks of a buffer. Unlike std::string's, all of it is inlined.
class Bytes {
public:
    std::string_view view() const { return {begin_, size()}; }
    std::size_t size() const { return end_ - begin_; }
    char* data() { return begin_; }
    void clear() { end_ = begin_; }

    /// Returns where the new bytes start.
    char* extend(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
            grow(count);
        }
        end_ += count;
        return end_ - count;
    }
    void truncate(std::size_t size) { end_ = begin_ + size; }
    void push_back(char byte) { *extend(1) = byte; }

    Bytes() = default;
    Bytes(const Bytes&) = delete;
    Bytes& operator=(const Bytes&) = delete;

private:
    [[gnu::noinline]] void grow(std::size_t count) {
        const std::size_t used = size();
        storage_.resize(2 * (used + count));
        begin_ = storage_.data();
        end_ = begin_ + used;
        limit_ = begin_ + storage_.size();
    }

    std::vector<char> storage_ = std::vector<char>(256);
    char* begin_ = storage_.data();
    char* end_ = begin_;
    char* limit_ = begin_ + storage_.size();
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
    static void erase_range(Bytes* bytes, std::size_t from, std::size_t to) {
        std::memmove(bytes->data() + from, bytes->data() + to, bytes->size() - to);
        bytes->truncate(bytes->size() - (to - from));
    }
};
