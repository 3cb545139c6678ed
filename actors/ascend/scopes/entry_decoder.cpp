#include "scopes/entry_decoder.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

namespace npupipe::actors {
namespace {

template <class Value>
Value take(const std::byte*& bytes) {
    Value value{};
    std::memcpy(&value, bytes, sizeof value);
    bytes += sizeof value;
    return value;
}

}  // namespace

EntryDecoder::EntryDecoder(core::Outlet& outlet, std::int64_t offset_ns)
    : outlet_{outlet},
      offset_ns_{offset_ns},
      empty_{outlet.names().intern("")},
      refused_{outlet.names().intern(refused_scope_text.text)},
      spans_{outlet.pool().make<npupipe_span>()},
      tables_{outlet.pool().make<npupipe_table>()} {
    for (std::size_t i = 0; i < levels_.size(); ++i) levels_[i] = outlet.names().intern(scope_level_names[i]);
}

void EntryDecoder::add(const EntryHead& head, const std::byte* entry, std::uint32_t thread) {
    if (head.kind == EntryKind::row) {
        add_row(entry, thread);
    } else {
        add_span(take<SpanEntry>(entry), thread);
    }
}

core::Name EntryDecoder::name_of_text(const ScopeText* text) {
    if (text == nullptr) return nullptr;
    if (text->index >= names_.size()) names_.resize(text->index + 1);
    core::Name& name = names_[text->index];
    if (name == nullptr && text != &refused_scope_text) name = outlet_.names().try_intern(text->text);
    if (name != nullptr) return name;
    outlet_.account().note(core::reason::scope_name_limit);
    return refused_;
}

void EntryDecoder::add_span(const SpanEntry& entry, std::uint32_t thread) {
    const ScopeLevel level = entry.head.level;
    if (level == ScopeLevel::scope || level == ScopeLevel::launch) ++scope_count_;
    core::Name item = nullptr;
    if (entry.head.kind == EntryKind::numbered_span) {
        const fmt::format_int digits{entry.number};
        item = spans_->arena().text({digits.data(), digits.size()});
    } else {
        item = name_of_text(entry.item);
    }
    spans_->append(npupipe_span{
        .start_ns = unix_ns(entry.start),
        .end_ns = unix_ns(entry.end),
        .correlation_id = ++last_id_,
        .name = entry.name == nullptr ? empty_ : name_of_text(entry.name),
        .level = levels_[static_cast<std::size_t>(level)],
        .item = item,
        .thread = thread,
        .model = entry.head.model,
    });
}

core::TableBuilder& EntryDecoder::rows_of(const TableType& table) {
    for (auto& [type, rows] : rows_) {
        if (type == &table) return rows;
    }
    return rows_.emplace_back(&table, core::TableBuilder{outlet_.names(), table}).second;
}

void EntryDecoder::add_row(const std::byte* bytes, std::uint32_t thread) {
    const auto entry = take<RowEntry>(bytes);
    core::TableBuilder& rows = rows_of(*entry.table);
    cells_ = {core::cell::instant(unix_ns(entry.time)), core::cell::integer(thread)};
    while (cells_.size() < entry.table->columns.size()) {
        const auto cell = take<RowCell>(bytes);
        if (cell.type == NPUPIPE_CELL_INTEGER) {
            cells_.push_back(core::cell::integer(take<std::int64_t>(bytes)));
            continue;
        }
        const std::string_view text{reinterpret_cast<const char*>(bytes), cell.bytes};
        cells_.push_back(text.empty() ? core::cell::text(nullptr) : rows.own(text));
        bytes += cell.bytes;
    }
    rows.add_row(cells_);
}

void EntryDecoder::emit() {
    for (auto& [type, rows] : rows_) rows.move_to(*tables_, false);
    outlet_.account().created += spans_->size() + tables_->size();
    if (spans_->size() > 0) outlet_.emit(std::exchange(spans_, outlet_.pool().make<npupipe_span>()));
    if (tables_->size() > 0) outlet_.emit(std::exchange(tables_, outlet_.pool().make<npupipe_table>()));
}

}  // namespace npupipe::actors
