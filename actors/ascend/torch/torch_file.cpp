#include "torch/torch_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace npupipe::actors {
namespace {

/// Field by field, since a copy of the whole would stall the processor when its fields are read.
wire::TorchItem item_at(std::string_view bytes) {
    return {torch_record<std::uint16_t>(bytes),
            torch_record<std::uint32_t>(bytes.substr(offsetof(wire::TorchItem, bytes)))};
}

/// False unless the fields end exactly with the record.
bool read_fields(std::string_view record, std::size_t fixed_bytes, TorchFile::Fields& fields) {
    if (record.size() < fixed_bytes) return false;
    fields = {};
    for (record.remove_prefix(fixed_bytes); !record.empty();) {
        if (record.size() < sizeof(wire::TorchItem)) return false;
        const wire::TorchItem field = item_at(record);
        record.remove_prefix(sizeof field);
        if (field.bytes > record.size()) return false;
        if (field.type < fields.size()) fields[field.type] = record.substr(0, field.bytes);
        record.remove_prefix(field.bytes);
    }
    return true;
}

/// Releases differ in the size of the fixed part, and in the numbers of the fields.
bool read_range(std::string_view record, wire::TorchRange& raw, TorchRange& range) {
    using Wire = wire::TorchRange;
    TorchFile::Fields fields;
    const bool has_scope = read_fields(record, sizeof raw, fields);
    if (!has_scope && !read_fields(record, sizeof raw - 1, fields)) return false;
    std::memcpy(&raw, record.data(), offsetof(Wire, scope) + 1);
    if (!has_scope) raw.scope = Wire::function;
    range.fields = record.substr(sizeof raw - (has_scope ? 0 : 1));
    // Before 6.0.0 the first three fields had a number more. Before 6.0.rc3 the last three had two less.
    const std::size_t more = fields[Wire::name_field].data() != nullptr ? 0 : 1;
    const std::size_t less = has_scope ? 0 : 2;
    range.name = fields[Wire::name_field + more];
    range.texts = {fields[Wire::shapes_field + more], fields[Wire::stack_field - less],
                   fields[Wire::types_field + more], fields[Wire::modules_field - less],
                   fields[Wire::extra_field - less]};
    return true;
}

/// Puts a record of any release into the current layout. Its size tells which fields it lacks.
std::optional<wire::TorchMemory> read_memory(std::string_view record) {
    using Wire = wire::TorchMemory;
    constexpr std::size_t oldest_bytes = 58;
    constexpr std::size_t without_allocator = 75;
    constexpr std::size_t without_component = 76;
    if (record.size() == sizeof(Wire)) return torch_record<Wire>(record);
    if (record.size() != oldest_bytes && record.size() != without_allocator && record.size() != without_component)
        return std::nullopt;

    Wire raw{.total_active = -1, .stream = -1};
    const auto take = [&](std::size_t offset, std::size_t bytes) {
        record.remove_prefix(record.copy(reinterpret_cast<char*>(&raw) + offset, bytes));
    };
    const std::size_t size = record.size();
    take(0, size == oldest_bytes ? offsetof(Wire, total_active) : offsetof(Wire, device_type));
    take(offsetof(Wire, device_type), 2);
    if (size == oldest_bytes) {
        raw.action = raw.bytes > 0 ? Wire::allocate : Wire::release;
    } else {
        take(offsetof(Wire, action), size == without_allocator ? 1 : 2);
    }
    take(offsetof(Wire, thread), sizeof raw.thread + sizeof raw.process);
    return raw;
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
    if (std::filesystem::file_size(path_, absent) == 0) {  // torch_npu creates a file with its first record
        report(core::reason::file_damaged, "is empty");
        return;
    }
    file_.open(path_, std::ios::binary);
    is_open_ = file_.is_open();
    if (!is_open_) report(core::reason::file_damaged, "cannot be read: " + std::generic_category().message(errno));
}

[[gnu::noinline]] void TorchFile::report(const core::Reason& reason, std::string_view problem) {
    account_.note(reason, 1, {.detail = fmt::format("{} {}", path_, problem)});
}

[[gnu::noinline]] bool TorchFile::read_more(std::size_t bytes) {
    const std::size_t kept = unread_.size();
    if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
    buffer_.resize(std::max({buffer_.size(), bytes, std::size_t{64} << 10}));
    file_.read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
    unread_ = {buffer_.data(), kept + file_.gcount()};
    return unread_.size() >= bytes;
}

void TorchFile::report_garbage() { report(core::reason::record_corrupt, "holds garbage"); }

[[gnu::noinline]] void TorchFile::close() {
    if (file_.bad()) report(core::reason::file_damaged, "cannot be read to its end");
    if (!unread_.empty()) report(core::reason::record_cut, "ends inside a record");
    file_.close();
    is_open_ = false;
}

std::optional<std::int64_t> TorchFile::time_of(std::uint64_t stamp) {
    if (clock_.is_plausible(Ticks{stamp})) return clock_.unix_ns(Ticks{stamp});
    report_garbage();
    return std::nullopt;
}

std::optional<std::string_view> TorchFile::next_record(std::size_t bytes) {
    if (!is_open()) return std::nullopt;
    if (!fill(bytes)) {
        close();
        return std::nullopt;
    }
    const std::string_view record = unread_.substr(0, bytes);
    unread_.remove_prefix(bytes);
    return record;
}

std::optional<std::string_view> TorchFile::next_body(std::uint16_t type) {
    if (!is_open()) return std::nullopt;
    if (fill(sizeof(wire::TorchItem))) {
        const wire::TorchItem item = item_at(unread_);
        if ((item.type == type || item.type == wire::TorchItem::any_in_old_releases) && item.bytes <= max_item_bytes) {
            const std::optional<std::string_view> whole = next_record(sizeof item + item.bytes);
            if (!whole) return std::nullopt;
            if (items_++ == 0) first_item_ = *whole;
            // Only neighbours can have the same time, and so be equal.
            constexpr std::uint64_t neighbours = 8;
            // Its time tells nearly every item from the first, and sooner than a call of memcmp.
            const auto time_of = [](std::string_view bytes) {
                return torch_record<std::uint64_t>(bytes.substr(sizeof item));
            };
            const bool is_other = whole->size() != first_item_.size() ||
                                  (item.bytes >= sizeof(std::uint64_t) && time_of(*whole) != time_of(first_item_));
            if (items_ <= neighbours || is_other || *whole != first_item_) return whole->substr(sizeof item);
            report(core::reason::file_damaged, "starts over, and is not read past that");
        } else {
            report(core::reason::file_damaged, "holds garbage, and is not read past it");
        }
        unread_ = {};
    }
    close();
    return std::nullopt;
}

std::optional<TorchFile::Item> TorchFile::next_item(std::uint16_t type, std::size_t fixed_bytes) {
    while (const std::optional<std::string_view> record = next_body(type)) {
        if (Item item{record->substr(0, fixed_bytes)}; read_fields(*record, fixed_bytes, item.fields)) return item;
        report_garbage();
    }
    return std::nullopt;
}

[[gnu::flatten]] const TorchRange* TorchFile::next_range(std::string_view with) {
    while (const std::optional<std::string_view> record = next_body(wire::TorchItem::range)) {
        if (!with.empty() && record->find(with) == std::string_view::npos) continue;
        wire::TorchRange raw{};
        TorchRange& range = range_;
        if (read_range(*record, raw, range) && raw.start <= raw.end && clock_.is_plausible(Ticks{raw.start}) &&
            clock_.is_plausible(Ticks{raw.end})) {
            range.start_ns = clock_.unix_ns(Ticks{raw.start});
            range.end_ns = clock_.unix_ns(Ticks{raw.end});
            range.thread = static_cast<std::uint32_t>(raw.thread);
            range.process = static_cast<std::uint32_t>(raw.process);
            range.sequence = raw.sequence;
            range.forward_thread = raw.forward_thread;
            range.is_users = raw.scope == wire::TorchRange::user;
            return &range;
        }
        report_garbage();
    }
    return nullptr;
}

[[gnu::flatten]] std::optional<TorchMark> TorchFile::next_mark() {
    while (const std::optional<std::string_view> record = next_body(wire::TorchItem::mark)) {
        if (record->size() < sizeof(wire::TorchMark)) {
            report_garbage();
            continue;
        }
        const auto raw = torch_record<wire::TorchMark>(*record);
        const std::optional<std::int64_t> time_ns = time_of(raw.time);
        if (!time_ns) continue;
        // The name is its only field, whose number differs between releases.
        const std::string_view name = record->substr(std::min(record->size(), sizeof raw + sizeof(wire::TorchItem)));
        return TorchMark{*time_ns,
                         raw.category,
                         raw.correlation_id,
                         static_cast<std::uint32_t>(raw.thread),
                         static_cast<std::uint32_t>(raw.process),
                         name};
    }
    return std::nullopt;
}

std::optional<TorchMemoryEvent> TorchFile::next_memory() {
    using Wire = wire::TorchMemory;
    while (const std::optional<std::string_view> record = next_body(wire::TorchItem::memory)) {
        const std::optional<Wire> raw = read_memory(*record);
        if (!raw) {
            report_garbage();
        } else if (const std::optional<std::int64_t> time_ns = time_of(raw->time)) {
            return TorchMemoryEvent{.time_ns = *time_ns,
                                    .address = raw->address,
                                    .bytes = raw->bytes,
                                    .totals = {raw->total_allocated, raw->total_reserved, raw->total_active},
                                    .stream = raw->stream,
                                    .thread = static_cast<std::uint32_t>(raw->thread),
                                    .device = static_cast<std::uint8_t>(raw->device),
                                    .action = raw->action,
                                    .is_on_npu = raw->device_type == Wire::npu,
                                    .is_workspace = raw->component == Wire::workspace,
                                    .is_external = raw->allocator != Wire::inner};
        }
    }
    return std::nullopt;
}

}  // namespace npupipe::actors
