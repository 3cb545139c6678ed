// Reads wire records from bytes, and shows them as bytes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

namespace npupipe::wire {

static_assert(std::endian::native == std::endian::little, "the vendor's records are little-endian");

using Bytes = std::span<const std::byte>;

/// `bytes` need not be aligned.
template <class Record>
Record read(const std::byte* bytes) {
    static_assert(std::is_trivially_copyable_v<Record>);
    Record record;
    std::memcpy(&record, bytes, sizeof record);
    return record;
}

template <class Record>
Bytes bytes_of(const Record& record) {
    static_assert(std::is_trivially_copyable_v<Record>);
    return std::as_bytes(std::span{&record, 1});
}

}  // namespace npupipe::wire
