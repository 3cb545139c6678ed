#include "loading/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "support/characters.hpp"

namespace npupipe::api {
namespace {

constexpr std::size_t most_batch_rows = std::size_t{1} << 18U;
constexpr std::size_t known_text_slots = 512;
/// A batch ends after the row that takes a column's texts past this, well before 32-bit offsets would overflow.
constexpr std::size_t most_batch_text = std::size_t{1} << 29U;

/// Arrow's texts must be UTF-8. Any other byte is spelt \xNN, as in the CSV files.
[[gnu::noinline]] std::string as_valid_utf8(std::string_view bytes) {
    std::string valid;
    while (!bytes.empty()) {
        const text::Character next = text::take_character(bytes);
        valid += next.valid ? std::string{next.bytes} : text::make_printable(next.bytes);
    }
    return valid;
}

bool is_ascii(std::string_view bytes) {
    std::uint64_t bits = 0;
    std::size_t at = 0;
    for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
        std::memcpy(&word, bytes.data() + at, sizeof word);
        bits |= word;
    }
    for (; at < bytes.size(); ++at) bits |= static_cast<unsigned char>(bytes[at]);
    return (bits & 0x8080808080808080) == 0;
}

[[gnu::noinline]] void grow_text(Chunk& chunk, std::size_t more) {
    if (more > most_batch_text) throw std::runtime_error("a text is longer than 512 MiB");
    ZeroedBuffer larger{2 * (chunk.text_used + more)};
    std::memcpy(larger.as<char>(), chunk.text.as<char>(), chunk.text_used);
    chunk.text = std::move(larger);
}

/// The view must be all zero.
void store_text(std::string_view text, TextView& view, Chunk& chunk) {
    view.size = static_cast<std::uint32_t>(text.size());
    if (text.size() <= TextView::most_inline) {
        std::memcpy(reinterpret_cast<char*>(&view) + offsetof(TextView, start), text.data(), text.size());
        return;
    }
    if (text.size() > chunk.text.size() - chunk.text_used) grow_text(chunk, text.size());
    std::memcpy(view.start.data(), text.data(), view.start.size());
    view.offset = static_cast<std::uint32_t>(chunk.text_used);
    std::memcpy(chunk.text.as<char>() + chunk.text_used, text.data(), text.size());
    chunk.text_used += text.size();
}

[[noreturn, gnu::noinline]] void refuse_types(const Frame& frame, std::size_t field) {
    throw std::runtime_error(
        fmt::format("the column {} of {} has values of two types", frame.fields[field].id, frame.name));
}

}  // namespace

Field::Field(const npupipe_column& column)
    : id{column.id},
      header{as_valid_utf8(column.header)},
      unit{column.type == NPUPIPE_CELL_DURATION || column.type == NPUPIPE_CELL_INSTANT ? "ns"
                                                                                       : as_valid_utf8(column.unit)},
      help{column.help},
      type{column.type},
      flags{column.flags} {}

Chunk::Chunk(const Field& field, std::size_t rows)
    : validity{(rows + 63) / 64 * 8},
      values{rows * (field.type == NPUPIPE_CELL_TEXT ? sizeof(TextView) : sizeof(std::int64_t))},
      text{0} {}

std::size_t Frame::row_count() const {
    std::size_t count = 0;
    for (const Rows& rows : batches) count += rows.count;
    return count;
}

std::optional<std::size_t> Frame::find(std::string_view id) const {
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (fields[i].id == id) return i;
    }
    return std::nullopt;
}

void Frame::append(const Frame& other) {
    for (const Field& field : other.fields) {
        if (const std::optional<std::size_t> own = find(field.id)) {
            if (fields[*own].type != field.type) refuse_types(*this, *own);
            continue;
        }
        fields.push_back(field);
        for (Rows& rows : batches) rows.chunks.push_back(std::make_shared<Chunk>(field, rows.count));
    }
    for (const Rows& theirs : other.batches) {
        Rows& rows = batches.emplace_back(Rows{theirs.count, {}});
        for (const Field& field : fields) {
            const std::optional<std::size_t> place = other.find(field.id);
            rows.chunks.push_back(place ? theirs.chunks[*place] : std::make_shared<const Chunk>(field, rows.count));
        }
    }
}

std::shared_ptr<const Chunk> repeated(const npupipe_column& column, const npupipe_cell& cell, std::size_t rows) {
    FrameBuilder builder{"", "", {&column, 1}, rows};
    for (std::size_t i = 0; i < rows; ++i) builder.add({&cell, 1});
    return std::move(builder).finish().batches.front().chunks.front();
}

FrameBuilder::FrameBuilder(std::string name, std::string help, std::span<const npupipe_column> columns,
                           std::size_t first_batch_rows)
    : frame_{std::move(name), std::move(help), std::vector<Field>(columns.begin(), columns.end()), {}},
      columns_(columns.size()),
      next_room_{first_batch_rows} {}

bool FrameBuilder::has_columns(std::span<const npupipe_column> columns) const {
    return std::equal(columns.begin(), columns.end(), frame_.fields.begin(), frame_.fields.end(),
                      [](const npupipe_column& column, const Field& field) {
                          return column.id == field.id && column.type == field.type;
                      });
}

[[gnu::flatten]] void FrameBuilder::add(std::span<const npupipe_cell> row) {
    if (rows_ == room_) begin_batch();
    const std::size_t at = rows_;
    const auto bit = static_cast<std::uint8_t>(1U << at % 8);
    Filling* const columns = columns_.data();
    for (std::size_t i = 0; i < row.size(); ++i) {
        const npupipe_cell& cell = row[i];
        if (cell.type == NPUPIPE_CELL_EMPTY) continue;
        Filling& column = columns[i];
        if (cell.type != column.type) refuse_types(frame_, i);
        if (cell.type == NPUPIPE_CELL_TEXT) {
            if (cell.value.text == nullptr) continue;
            add_text(column, *cell.value.text);
        } else if (cell.type == NPUPIPE_CELL_REAL) {
            if (!std::isfinite(cell.value.real)) continue;
            static_cast<double*>(column.values)[at] = cell.value.real;
        } else {
            if (column.is_zero_null && cell.value.integer == 0) continue;
            static_cast<std::int64_t*>(column.values)[at] = cell.value.integer;
        }
        column.validity[at / 8] |= bit;
        ++column.valid_count;
    }
    ++rows_;
}

Frame FrameBuilder::finish() && {
    end_batch();
    columns_.clear();
    return std::move(frame_);
}

/// Batches grow, so that a small table takes little memory.
[[gnu::noinline]] void FrameBuilder::begin_batch() {
    const std::size_t earlier_rows = std::max<std::size_t>(rows_, 1);
    end_batch();
    room_ = next_room_;
    next_room_ = std::min(next_room_ * 32, most_batch_rows);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const Field& field = frame_.fields[i];
        const auto chunk = std::make_shared<Chunk>(field, room_);
        const std::size_t expected_text = columns_[i].chunk ? columns_[i].chunk->text_used * room_ / earlier_rows : 0;
        chunk->text = ZeroedBuffer{std::min(expected_text + expected_text / 2, most_batch_text)};
        columns_[i] = {.chunk = chunk,
                       .validity = chunk->validity.as<std::uint8_t>(),
                       .values = chunk->values.as<void>(),
                       .type = field.type,
                       .is_zero_null = (field.flags & NPUPIPE_COLUMN_ZERO_IS_NONE) != 0};
    }
}

void FrameBuilder::end_batch() {
    if (rows_ == 0) return;
    Frame::Rows& rows = frame_.batches.emplace_back(Frame::Rows{rows_, {}});
    for (Filling& column : columns_) {
        column.chunk->text_total = column.text_total;
        column.chunk->valid_count = column.valid_count;
        rows.chunks.push_back(column.chunk);
    }
    rows_ = 0;
}

void FrameBuilder::add_text(Filling& column, const npupipe_text& text) {
    TextView& view = static_cast<TextView*>(column.values)[rows_];
    if (text.id != 0 && column.known.empty()) column.known.resize(known_text_slots);
    KnownText* const known = text.id == 0 ? nullptr : &column.known[text.id % known_text_slots];
    if (known != nullptr && known->id == text.id) {
        view = known->view;
    } else {
        const std::string_view bytes{text.data, text.size};
        is_ascii(bytes) ? store_text(bytes, view, *column.chunk)
                        : store_text(as_valid_utf8(bytes), view, *column.chunk);
        if (known != nullptr) *known = {text.id, view};
    }
    column.text_total += view.size;
    if (column.text_total >= most_batch_text) room_ = rows_ + 1;
}

}  // namespace npupipe::api
