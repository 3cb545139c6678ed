// A table in memory, column by column, in Arrow's layout.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loading/zeroed_buffer.hpp"

namespace npupipe::api {

/// A column's declaration that outlives its run.
struct Field {
    explicit Field(const npupipe_column& column);

    std::string id;
    std::string header;
    std::string unit;  ///< of the values here, so "ns" for every time
    std::string help;
    std::uint32_t type;  ///< an npupipe_cell_type
    std::uint32_t flags;
};

/// A cell of Arrow's type utf8_view. A short text is all in the view, from `start` on. Of a longer one, it has four
/// bytes.
struct TextView {
    static constexpr std::uint32_t most_inline = 12;

    std::uint32_t size;
    std::array<char, 4> start;
    std::uint32_t buffer;  ///< 0
    std::uint32_t offset;
};
static_assert(sizeof(TextView) == 16);

/// Some rows of one column.
struct Chunk {
    /// All of its cells are null.
    Chunk(const Field& field, std::size_t rows);

    ZeroedBuffer validity;  ///< a bit for each cell, which is 0 for null
    ZeroedBuffer values;    ///< 64-bit numbers, or TextViews
    ZeroedBuffer text;      ///< the longer texts. Cells with the same name mostly share one copy
    std::size_t valid_count = 0;
    std::size_t text_used = 0;
    std::size_t text_total = 0;  ///< the sum of the cells' sizes
};

/// Copies share their chunks.
struct Frame {
    struct Rows {
        std::size_t count;
        std::vector<std::shared_ptr<const Chunk>> chunks;  ///< one for each field
    };

    std::string name;
    std::string help;
    std::vector<Field> fields;
    std::vector<Rows> batches;

    std::size_t row_count() const;
    std::optional<std::size_t> find(std::string_view id) const;
    /// Appends the other's rows. Columns go by their ids, and are null where a side lacks them.
    /// Throws std::runtime_error if two of one id differ in type.
    void append(const Frame& other);
};

/// A chunk that has this cell in every row.
std::shared_ptr<const Chunk> repeated(const npupipe_column& column, const npupipe_cell& cell, std::size_t rows);

/// Takes rows of cells.
class FrameBuilder {
public:
    FrameBuilder(std::string name, std::string help, std::span<const npupipe_column> columns,
                 std::size_t first_batch_rows = 256);

    bool has_columns(std::span<const npupipe_column> columns) const;
    /// Throws std::runtime_error for a cell that is not of its column's type.
    void add(std::span<const npupipe_cell> row);
    Frame finish() &&;

private:
    /// The view of a text that has an id.
    struct KnownText {
        std::uint32_t id;
        TextView view;
    };

    struct Filling {
        std::shared_ptr<Chunk> chunk;
        std::uint8_t* validity = nullptr;
        void* values = nullptr;
        std::size_t valid_count = 0;
        std::size_t text_total = 0;
        std::uint32_t type = 0;
        bool is_zero_null = false;
        std::vector<KnownText> known;  ///< the latest, by the low bits of their ids
    };

    void begin_batch();
    void end_batch();
    void add_text(Filling& column, const npupipe_text& text);

    Frame frame_;
    std::vector<Filling> columns_;
    std::size_t rows_ = 0;  ///< of the open batch, like `room_`
    std::size_t room_ = 0;
    std::size_t next_room_;
};

}  // namespace npupipe::api
