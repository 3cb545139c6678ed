#include "capture/slices.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// The size that the profiler noted when it closed a file; 0 if it noted none.
std::uint64_t closing_size(const std::string& file) {
    std::array<char, 64> line{};
    std::ifstream{file + ".done"}.getline(line.data(), line.size());
    std::string_view size = line.data();
    return text::cut(size, ':') == "filesize" ? text::number<std::uint64_t>(text::trimmed(size)).value_or(0) : 0;
}

}  // namespace

Slices::Slices(std::string stem, std::set<std::uint32_t> numbers, core::Account& account, std::uint64_t& bytes_read)
    : stem_{std::move(stem)}, unread_{std::move(numbers)}, account_{account}, bytes_read_{bytes_read} {}

std::string Slices::name() const { return fmt::format("{}.slice_{}", stem_, number_); }

ByteSource::Read Slices::read(std::span<std::byte> into) {
    if (!is_open_) {
        if (unread_.empty()) return {0, Next::end};
        if (!open_next()) return {0, Next::gap};
    }
    file_.read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(into.size()));
    if (file_.bad()) error_ = errno;
    const auto bytes = static_cast<std::size_t>(file_.gcount());
    offset_ += bytes;
    bytes_read_ += bytes;
    return {bytes, file_.good() || close() ? Next::data : Next::gap};
}

bool Slices::open_next() {
    const std::int64_t expected = number_ + 1;
    const std::int64_t number = unread_.extract(unread_.begin()).value();
    if (number != expected) {
        const std::string which = number == expected + 1 ? "" : fmt::format(" to slice_{}", number - 1);
        const std::string_view cause = expected == 0 ? "aged out" : "missing in the middle";
        account_.note(core::reason::slice_missing, number - expected,
                      {.detail = fmt::format("{}.slice_{}{}, {}", stem_, expected, which, cause)});
    }
    number_ = number;
    file_.open(name(), std::ios::binary);
    error_ = file_.is_open() ? 0 : errno;
    offset_ = 0;
    is_open_ = true;
    return number == expected;
}

bool Slices::close() {
    file_.close();
    is_open_ = false;
    std::string problem;
    if (error_ != 0) {
        problem = "cannot be read: " + std::generic_category().message(error_);
    } else if (offset_ == 0) {
        problem = "is empty";
    } else if (const std::uint64_t size = closing_size(name()); offset_ < size) {
        problem = fmt::format("is cut short, at {} of {} bytes", offset_, size);
    } else {
        return true;
    }
    account_.note(core::reason::file_damaged, 1, {.detail = fmt::format("{} {}", name(), problem)});
    return false;
}

}  // namespace npupipe::actors
