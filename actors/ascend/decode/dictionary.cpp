#include "decode/dictionary.hpp"

#include <array>

#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// Keys can outnumber names, so they need a cap of their own.
constexpr std::size_t max_entries = 1 << 22;

std::optional<std::uint64_t> parse_key(std::string_view text) {
    if (text.find('_') == std::string_view::npos) return text::number<std::uint64_t>(text);
    const std::optional<std::uint32_t> level = text::number<std::uint32_t>(text::cut(text, '_'));
    const std::optional<std::uint32_t> type = text::number<std::uint32_t>(text);
    if (!level || !type) return std::nullopt;
    return Dictionary::type_key(*level, *type);
}

}  // namespace

bool Dictionary::update() {
    bool grew = false;
    for (File& file : files_) grew |= !file.has_ended && read(file);
    return grew;
}

bool Dictionary::read(File& file) {
    using Next = ByteSource::Next;
    std::array<char, 16 << 10> chunk;
    bool grew = false;
    for (Next next = Next::data; next == Next::data || next == Next::gap;) {
        const ByteSource::Read read = file.source->read(std::as_writable_bytes(std::span{chunk}));
        next = read.next;
        for (std::string_view text{chunk.data(), read.bytes}; !text.empty();) {
            const bool ends_line = text.find('\n') != std::string_view::npos;
            const std::string_view part = text::cut(text, '\n');
            if (file.line.size() <= max_line_bytes) file.line += part;
            if (ends_line) add_line(file);
            grew |= ends_line;
        }
        // Half a name could pass for another one.
        if ((next == Next::gap || next == Next::end) && !file.line.empty()) {
            account_.note(core::reason::record_cut, 1, {.detail = file.source->name() + " ends inside a line"});
            file.line.clear();
        }
        file.has_ended = next == Next::end;
    }
    return grew;
}

void Dictionary::add_line(File& file) {
    std::string_view text = text::without_bom(file.line);
    if (text.ends_with('\r')) text.remove_suffix(1);
    const bool has_key = text.find(':') != std::string_view::npos;
    if (const std::optional<std::uint64_t> key = has_key ? parse_key(text::cut(text, ':')) : std::nullopt) {
        const bool fits = file.line.size() <= max_line_bytes && entries_.size() < max_entries;
        if (const core::Name name = fits ? names_.try_intern(text) : nullptr) {
            entries_[*key] = name;
        } else {
            account_.note(core::reason::name_limit, 1, {.detail = file.source->name()});
        }
    } else if (!text.empty()) {
        account_.note(core::reason::record_corrupt, 1,
                      {.detail = file.source->name() + " holds garbage, or the rest of a name with a line break"});
    }
    file.line.clear();
}

core::Name Dictionary::name_by_number(std::uint64_t key, std::uint64_t number) {
    const core::Name name = entries_.size() < max_entries ? names_.try_intern(std::to_string(number)) : nullptr;
    if (name == nullptr) return names_.intern("(too many names)");
    return entries_[key] = name;
}

}  // namespace npupipe::actors
