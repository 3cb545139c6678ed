#include "torch/torch_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "wire/bytes.hpp"

namespace npupipe::actors {
namespace {

template <class Record>
Record read(std::string_view bytes) {
    return wire::read<Record>(reinterpret_cast<const std::byte*>(bytes.data()));
}

using Fields = std::array<std::optional<std::string_view>, 11>;

/// Nothing unless the fields end exactly with the record.
std::optional<Fields> read_fields(std::string_view record, std::size_t fixed_bytes) {
    if (record.size() < fixed_bytes) return std::nullopt;
    Fields fields;
    for (record.remove_prefix(fixed_bytes); !record.empty();) {
        if (record.size() < sizeof(wire::TorchItem)) return std::nullopt;
        const auto field = read<wire::TorchItem>(record);
        record.remove_prefix(sizeof field);
        if (field.bytes > record.size()) return std::nullopt;
        if (field.type < fields.size()) fields[field.type] = record.substr(0, field.bytes);
        record.remove_prefix(field.bytes);
    }
    return fields;
}

/// Releases differ in the size of the fixed part, and in the numbers of the fields.
bool read_texts(std::string_view record, TorchRange& range) {
    using wire::TorchRange;
    std::optional<Fields> fields = read_fields(record, sizeof(TorchRange));
    const bool is_oldest = !fields;
    if (is_oldest) fields = read_fields(record, sizeof(TorchRange) - 1);
    if (!fields) return false;
    const std::size_t shift = (*fields)[TorchRange::name_field] ? 0 : 1;
    constexpr std::size_t oldest_stack_field = 6;
    range.name = (*fields)[TorchRange::name_field + shift].value_or("");
    range.input_shapes = (*fields)[TorchRange::shapes_field + shift].value_or("");
    range.call_stack = (*fields)[is_oldest ? oldest_stack_field : TorchRange::stack_field].value_or("");
    return true;
}

}  // namespace

TorchFile::TorchFile(std::string path, const TickClock& clock, core::Account& account)
    : path_{std::move(path)}, clock_{clock}, account_{account} {
    std::error_code absent;
    if (!std::filesystem::exists(std::filesystem::symlink_status(path_, absent))) return;
    if (!std::filesystem::is_regular_file(path_, absent)) {
        report(core::reason::file_damaged, "is no file");
        return;
    }
    file_.open(path_, std::ios::binary);
    if (!file_) report(core::reason::file_damaged, "cannot be read: " + std::generic_category().message(errno));
}

void TorchFile::report(const core::Reason& reason, std::string_view problem) {
    account_.note(reason, 1, {.detail = fmt::format("{} {}", path_, problem)});
}

bool TorchFile::fill(std::size_t bytes) {
    if (unread_.size() >= bytes) return true;
    const std::size_t kept = unread_.size();
    if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
    buffer_.resize(std::max({buffer_.size(), bytes, std::size_t{128} << 10}));
    file_.read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
    unread_ = {buffer_.data(), kept + file_.gcount()};
    return unread_.size() >= bytes;
}

std::optional<std::string_view> TorchFile::next_item(std::uint16_t type) {
    if (!file_.is_open()) return std::nullopt;
    if (fill(sizeof(wire::TorchItem))) {
        const auto item = read<wire::TorchItem>(unread_);
        if ((item.type != type && item.type != wire::TorchItem::any_in_old_releases) || item.bytes > max_item_bytes) {
            report(core::reason::file_damaged, "holds garbage, and is not read past it");
            unread_ = {};
        } else if (fill(sizeof item + item.bytes)) {
            const std::string_view record = unread_.substr(sizeof item, item.bytes);
            unread_.remove_prefix(sizeof item + item.bytes);
            return record;
        }
    }
    if (file_.bad()) report(core::reason::file_damaged, "cannot be read to its end");
    if (!unread_.empty()) report(core::reason::record_cut, "ends inside a record");
    file_.close();
    return std::nullopt;
}

std::optional<TorchRange> TorchFile::next_range() {
    while (const std::optional<std::string_view> record = next_item(wire::TorchItem::range)) {
        if (TorchRange range{}; read_texts(*record, range)) {
            wire::TorchRange raw{};
            std::memcpy(&raw, record->data(), offsetof(wire::TorchRange, scope));
            if (raw.start <= raw.end && clock_.is_plausible(Ticks{raw.start}) && clock_.is_plausible(Ticks{raw.end})) {
                range.start_ns = clock_.unix_ns(Ticks{raw.start});
                range.end_ns = clock_.unix_ns(Ticks{raw.end});
                range.thread = static_cast<std::uint32_t>(raw.thread);
                return range;
            }
        }
        report(core::reason::record_corrupt, "holds garbage");
    }
    return std::nullopt;
}

std::optional<TorchMark> TorchFile::next_mark() {
    while (const std::optional<std::string_view> record = next_item(wire::TorchItem::mark)) {
        if (record->size() >= sizeof(wire::TorchMark)) {
            const auto raw = read<wire::TorchMark>(*record);
            if (clock_.is_plausible(Ticks{raw.time})) {
                return TorchMark{clock_.unix_ns(Ticks{raw.time}), raw.category, raw.correlation_id,
                                 static_cast<std::uint32_t>(raw.thread)};
            }
        }
        report(core::reason::record_corrupt, "holds garbage");
    }
    return std::nullopt;
}

}  // namespace npupipe::actors
