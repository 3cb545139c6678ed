// Reads a channel from its numbered files, and reports those that are missing or damaged.
#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "capture/byte_source.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

/// The size that the profiler noted in a file's ".done" marker when it closed the file.
std::optional<std::uint64_t> closing_size(const std::string& file);

/// The files of one channel.
struct SliceList {
    std::string stem;  ///< their path, less ".slice_<k>"
    std::set<std::uint32_t> numbers;
    std::uint64_t bytes = 0;
    std::map<std::uint32_t, std::uint32_t> copies;  ///< each slice that repeats another, and that one
    std::map<std::uint32_t, std::uint32_t> moved;   ///< the slice to read in place of another
    bool expects_markers = false;
    bool is_text = false;  ///< an editor may have saved it with other line ends

    std::string file(std::int64_t number) const;
};

class Slices final : public ByteSource {
public:
    /// `bytes_read` is raised by what is read.
    Slices(SliceList list, core::Account& account, std::uint64_t& bytes_read);

    Read read(std::span<std::byte> into) override;
    std::unique_ptr<ByteSource> copy(core::Account& account, std::uint64_t& bytes_read) const override {
        return std::make_unique<Slices>(list_, account, bytes_read);
    }
    std::string name() const override;

private:
    /// Returns whether the slice follows on from the one before.
    bool open_next();
    /// Returns whether the slice was whole.
    bool close();
    std::string problem_of_size(std::uint64_t size) const;

    SliceList list_;  ///< its numbers are those that are still unread
    core::Account& account_;
    std::uint64_t& bytes_read_;
    std::int64_t place_ = -1;   ///< in the list
    std::uint32_t number_ = 0;  ///< of the file that is read there
    bool is_open_ = false;
    std::ifstream file_;
    std::uint64_t offset_ = 0;
    bool has_zeros_ = false;  ///< in a text
    int error_ = 0;
};

}  // namespace npupipe::actors
