// The memory of a column.
#pragma once

#include <cstddef>
#include <memory>

namespace npupipe::api {

/// Bytes that are zero at first. A large one takes memory only where it is written to, and asks for huge pages: with
/// small pages, their faults would take longer than filling the columns does.
class ZeroedBuffer {
public:
    ZeroedBuffer() = default;
    /// It may be larger than asked for. Throws std::bad_alloc.
    explicit ZeroedBuffer(std::size_t size);

    std::size_t size() const { return bytes_.get_deleter().size; }
    template <class Item>
    Item* as() const {
        return static_cast<Item*>(bytes_.get());
    }

private:
    struct Release {
        std::size_t size;
        void operator()(void* bytes) const;
    };

    std::unique_ptr<void, Release> bytes_{nullptr, Release{0}};
};

}  // namespace npupipe::api
