// A channel whose bytes are handed over in memory, as they happen.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "capture/byte_source.hpp"
#include "wire/bytes.hpp"

namespace npupipe::actors {

class ByteQueue final : public ByteSource {
public:
    explicit ByteQueue(std::string name) : name_{std::move(name)} {}

    void append(wire::Bytes bytes) {
        if (taken_ >= bytes_.size() / 2) {
            bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(taken_));
            taken_ = 0;
        }
        bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    }
    /// What is appended next does not continue what came before.
    void add_gap() { gaps_.push_back(read_ + unread()); }
    void close() { closed_ = true; }
    std::size_t unread() const { return bytes_.size() - taken_; }

    Read read(std::span<std::byte> into) override {
        const std::size_t count = std::min({into.size(), unread(), gaps_.empty() ? SIZE_MAX : gaps_.front() - read_});
        std::copy_n(bytes_.data() + taken_, count, into.data());
        taken_ += count;
        read_ += count;
        if (!gaps_.empty() && gaps_.front() == read_) {
            gaps_.erase(gaps_.begin());
            return {count, Next::gap};
        }
        if (taken_ < bytes_.size()) return {count, Next::data};
        return {count, closed_ ? Next::end : Next::dry};
    }
    std::string name() const override { return name_; }

private:
    std::string name_;
    std::vector<std::byte> bytes_;
    std::size_t taken_ = 0;
    std::size_t read_ = 0;           ///< in all
    std::vector<std::size_t> gaps_;  ///< as values of that
    bool closed_ = false;
};

}  // namespace npupipe::actors
