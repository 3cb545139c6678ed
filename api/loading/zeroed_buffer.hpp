// The memory of a column.
#pragma once

#include <cstddef>
#include <memory>

namespace npupipe::api {

/// Bytes that are zero at first. A large one takes memory only where it is written to, so a column of nulls takes none.
class ZeroedBuffer {
public:
    ZeroedBuffer() = default;
    /// Throws std::bad_alloc.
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
