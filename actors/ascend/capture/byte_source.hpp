// Where a channel's bytes come from: files, or something that delivers them as they happen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "ledger/account.hpp"

namespace npupipe::actors {

class ByteSource {
public:
    /// What follows the bytes of a read.
    enum class Next : std::uint8_t {
        data,  ///< more may be read at once
        gap,   ///< more may be read, but some are missing in between. The source has reported that
        dry,   ///< nothing yet
        end,
    };
    struct Read {
        std::size_t bytes;
        Next next;
    };

    ByteSource() = default;
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;
    virtual ~ByteSource() = default;

    virtual Read read(std::span<std::byte> into) = 0;

    /// Another source of the same bytes, or null if they can be read only once. It must be made before the first read.
    virtual std::unique_ptr<ByteSource> copy(core::Account& /*account*/, std::uint64_t& /*bytes_read*/) const {
        return nullptr;
    }

    /// The file that the last bytes came from, for messages.
    virtual std::string name() const = 0;
};

}  // namespace npupipe::actors
