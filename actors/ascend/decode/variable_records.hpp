// Recuts graph kernel descriptions of variable size into the fixed-size form, so that one decoder reads both.
#pragma once

#include <memory>
#include <vector>

#include "capture/byte_queue.hpp"
#include "capture/byte_source.hpp"

namespace npupipe::actors {

/// A description with more than three tensors becomes several records, numbered from 0 in their `unused` field.
/// A stretch of garbage becomes records of zeros, which the reader counts as corrupt.
class VariableRecords final : public ByteSource {
public:
    static constexpr std::size_t record_bytes = 256;
    static constexpr std::uint32_t tensors_per_record = 3;

    explicit VariableRecords(std::unique_ptr<ByteSource> source) : source_{std::move(source)} {}

    Read read(std::span<std::byte> into) override;
    std::string name() const override { return source_->name(); }

private:
    void refill();
    void recut(const std::byte* description);

    std::unique_ptr<ByteSource> source_;
    Next next_ = Next::data;
    std::vector<std::byte> uncut_;
    std::size_t garbage_bytes_ = 0;
    ByteQueue records_{""};
};

}  // namespace npupipe::actors
