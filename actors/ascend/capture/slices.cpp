#include "capture/slices.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "support/parsing.hpp"

namespace npupipe::actors {

std::optional<std::uint64_t> closing_size(const std::string& file) {
    // Opening anything but a file, such as a named pipe, could block for ever.
    if (std::error_code absent; !std::filesystem::is_regular_file(file + ".done", absent)) return std::nullopt;
    std::array<char, 64> line{};
    std::ifstream{file + ".done"}.getline(line.data(), line.size());
    std::string_view size = text::without_bom(line.data());
    return text::cut(size, ':') == "filesize" ? text::number<std::uint64_t>(text::trimmed(size)) : std::nullopt;
}

std::string SliceList::file(std::int64_t number) const { return fmt::format("{}.slice_{}", stem, number); }

Slices::Slices(SliceList list, core::Account& account, std::uint64_t& bytes_read)
    : list_{std::move(list)}, account_{account}, bytes_read_{bytes_read} {}

std::string Slices::name() const { return list_.file(number_); }

ByteSource::Read Slices::read(std::span<std::byte> into) {
    if (!is_open_) {
        if (list_.numbers.empty()) return {0, Next::end};
        if (!open_next()) return {0, Next::gap};
        if (!is_open_) return {0, Next::data};
    }
    file_.read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(into.size()));
    if (file_.bad()) error_ = errno;
    const auto bytes = static_cast<std::size_t>(file_.gcount());
    offset_ += bytes;
    has_zeros_ |= list_.is_text && std::memchr(into.data(), 0, bytes) != nullptr;
    bytes_read_ += bytes;
    return {bytes, file_.good() || close() ? Next::data : Next::gap};
}

bool Slices::open_next() {
    const std::int64_t expected = place_ + 1;
    const std::uint32_t number = list_.numbers.extract(list_.numbers.begin()).value();
    if (number != expected) {
        const std::string which = number == expected + 1 ? "" : fmt::format(" to slice_{}", number - 1);
        const std::string_view cause = expected == 0 ? "aged out" : "missing in the middle";
        account_.note(core::reason::slice_missing, number - expected,
                      {.detail = fmt::format("{}{}, {}", list_.file(expected), which, cause)});
    }
    place_ = number;
    const auto moved = list_.moved.find(number);
    number_ = moved == list_.moved.end() ? number : moved->second;
    if (const auto copy = list_.copies.find(number_); copy != list_.copies.end()) {
        account_.note(core::reason::slice_repeated, 1,
                      {.detail = fmt::format("{} repeats slice_{}", name(), copy->second)});
        return number == expected;
    }
    file_.open(name(), std::ios::binary);
    error_ = file_.is_open() ? 0 : errno;
    offset_ = 0;
    has_zeros_ = false;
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
    } else if (has_zeros_) {
        problem = "holds zero bytes";
    } else {
        problem = problem_of_size(offset_);
    }
    if (problem.empty()) return true;
    account_.note(core::reason::file_damaged, 1, {.detail = fmt::format("{} {}", name(), problem)});
    // A slice that only lacks its marker is most likely whole, and the next one may go on inside a record.
    return error_ == 0 && offset_ > 0 && !closing_size(name());
}

std::string Slices::problem_of_size(std::uint64_t size) const {
    const std::optional<std::uint64_t> closed = closing_size(name());
    if (!closed)
        return list_.expects_markers ? "has no usable .done marker, as the other files do, so it may be cut short" : "";
    if (size < *closed) return fmt::format("is cut short, at {} of {} bytes", size, *closed);
    if (size == *closed) return "";
    if (list_.is_text) {
        std::string line;
        std::getline(std::ifstream{name(), std::ios::binary}, line);
        if (line.ends_with('\r') || text::without_bom(line).size() < line.size()) return "";
    }
    return fmt::format("has {} bytes, but was closed with {}", size, *closed);
}

}  // namespace npupipe::actors
