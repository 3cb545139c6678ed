// Reads a channel from its numbered files, and reports those that are missing or damaged.
#pragma once

#include <cstdint>
#include <fstream>
#include <set>
#include <string>

#include "capture/byte_source.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

class Slices final : public ByteSource {
public:
    /// The files are `stem` + ".slice_" + each number. `bytes_read` is raised by what is read.
    Slices(std::string stem, std::set<std::uint32_t> numbers, core::Account& account, std::uint64_t& bytes_read);

    Read read(std::span<std::byte> into) override;
    std::string name() const override;

private:
    /// Returns whether the slice follows on from the one before.
    bool open_next();
    /// Returns whether the slice was whole.
    bool close();

    std::string stem_;
    std::set<std::uint32_t> unread_;
    core::Account& account_;
    std::uint64_t& bytes_read_;
    std::int64_t number_ = -1;
    bool is_open_ = false;
    std::ifstream file_;
    std::uint64_t offset_ = 0;
    int error_ = 0;
};

}  // namespace npupipe::actors
