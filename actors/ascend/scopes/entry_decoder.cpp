#include "scopes/entry_decoder.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "table/table_builder.hpp"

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

EntryDecoder::Rows& EntryDecoder::rows_of(const RowTable& table) {
    for (Rows& rows : rows_) {
        if (rows.table == &table) return rows;
    }
    core::Names& names = outlet_.names();
    Rows rows{&table, {names.intern("time(us)"), names.intern("thread")}};
    for (const std::string_view column : table.columns) rows.columns.push_back(names.intern(column));
    return rows_.emplace_back(std::move(rows));
}

void EntryDecoder::add_row(const std::byte* bytes, std::uint32_t thread) {
    const auto entry = take<RowEntry>(bytes);
    std::vector<npupipe_cell>& cells = rows_of(*entry.table).cells;
    cells.push_back({NPUPIPE_CELL_INSTANT, {.integer = unix_ns(entry.time)}});
    cells.push_back(core::cell::integer(thread));
    for (std::size_t i = 0; i < entry.table->columns.size(); ++i) {
        const auto cell = take<RowCell>(bytes);
        if (cell.type == NPUPIPE_CELL_INTEGER) {
            cells.push_back(core::cell::integer(take<std::int64_t>(bytes)));
            continue;
        }
        const std::string_view text{reinterpret_cast<const char*>(bytes), cell.bytes};
        cells.push_back(core::cell::text(text.empty() ? nullptr : tables_->arena().text(text)));
        bytes += cell.bytes;
    }
}

void EntryDecoder::emit() {
    for (Rows& rows : rows_) {
        if (rows.cells.empty()) continue;
        tables_->append(npupipe_table{
            .name = outlet_.names().intern(rows.table->name),
            .columns = tables_->arena().copy<core::Name>(rows.columns),
            .cells = tables_->arena().copy<npupipe_cell>(rows.cells),
            .column_count = static_cast<std::uint32_t>(rows.columns.size()),
            .row_count = static_cast<std::uint32_t>(rows.cells.size() / rows.columns.size()),
        });
        rows.cells.clear();
    }
    outlet_.account().created += spans_->size() + tables_->size();
    if (spans_->size() > 0) outlet_.emit(std::exchange(spans_, outlet_.pool().make<npupipe_span>()));
    if (tables_->size() > 0) outlet_.emit(std::exchange(tables_, outlet_.pool().make<npupipe_table>()));
}

}  // namespace npupipe::actors
