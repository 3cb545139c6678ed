#include "sqlite/bulk_table.hpp"

#include <endian.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "output/digits.hpp"

namespace npupipe::sqlite {
namespace {

constexpr std::size_t pages_at_once = 16;
constexpr std::size_t max_cell_bytes = 16 + BulkTable::max_columns * (1 + output::max_integer);
constexpr std::size_t leaf_header_bytes = 8;
constexpr std::size_t interior_header_bytes = 12;
/// Each takes a pointer of 2 bytes, a page number of 4 and a key of at most 9.
constexpr std::size_t max_children = (page_bytes - interior_header_bytes) / 15;

void put_big_endian(char* out, std::uint64_t value, std::size_t bytes) {
    for (; bytes > 0; value >>= 8U) out[--bytes] = static_cast<char>(value);
}

/// For a value below 2^56.
char* put_varint(char* out, std::uint64_t value) {
    for (int shift = (static_cast<int>(std::bit_width(value | 1U)) - 1) / 7 * 7; shift > 0; shift -= 7)
        *out++ = static_cast<char>(value >> shift | 0x80U);
    *out++ = static_cast<char>(value & 0x7FU);
    return out;
}

/// Writes a column's value, and returns its serial type.
char put_value(char*& out, Number number) {
    if (number.type == Number::Type::null) return 0;
    if (number.type == Number::Type::real) {
        const auto real = std::bit_cast<double>(number.bits);
        if (std::isnan(real)) return 0;
        if (std::abs(real) >= 0x1p53 || static_cast<double>(static_cast<std::int64_t>(real)) != real) {
            const std::uint64_t stored = htobe64(static_cast<std::uint64_t>(number.bits));
            std::memcpy(std::exchange(out, out + sizeof stored), &stored, sizeof stored);
            return 7;
        }
        number = static_cast<std::int64_t>(real);
    }
    const auto bits = static_cast<std::uint64_t>(number.bits);
    if (bits <= 1) return static_cast<char>(8 + bits);
    // By the bytes that the value needs, less one: the type that holds it, and that type's size.
    static constexpr std::array<char, 8> types{1, 2, 3, 4, 5, 5, 6, 6};
    static constexpr std::array<std::uint8_t, 8> sizes{1, 2, 3, 4, 6, 6, 8, 8};
    const auto needed = static_cast<std::size_t>(std::bit_width(number.bits < 0 ? ~bits : bits)) / 8;
    const std::uint64_t stored = htobe64(bits << (64U - 8U * sizes[needed]));
    std::memcpy(out, &stored, sizeof stored);
    out += sizes[needed];
    return types[needed];
}

char put_text(char*& out, Number number) {
    if (number.type != Number::Type::integer) return 0;
    const char* const start = std::exchange(out, output::write_signed(out, number.bits));
    return static_cast<char>(13 + 2 * (out - start));
}

void put_page_header(char* page, char type, std::size_t cells, std::size_t content_start) {
    page[0] = type;
    put_big_endian(page + 3, cells, 2);
    put_big_endian(page + 5, content_start, 2);
}

}  // namespace

/// A database's file, while its connection holds no lock. Its pages count from 1.
class BulkTable::UnlockedFile {
public:
    explicit UnlockedFile(const std::filesystem::path& path)
        : path_{path}, descriptor_{::open(path.c_str(), O_RDWR | O_CLOEXEC)} {
        check(descriptor_ >= 0);
    }
    UnlockedFile(const UnlockedFile&) = delete;
    UnlockedFile& operator=(const UnlockedFile&) = delete;
    ~UnlockedFile() { ::close(descriptor_); }

    void read_header() {
        check(::pread(descriptor_, header_.data(), header_.size(), 0) == std::ssize(header_));
        if (field(16, 2) != page_bytes || header_[20] != 0)
            throw std::runtime_error("cannot write " + path_.string() +
                                     ": this build of SQLite lays pages out otherwise");
        pages_ = field(page_count_at, 4);
    }

    /// A new count of changes makes the connection forget the pages that it has cached.
    void write_header() {
        const std::uint32_t changes = field(changes_at, 4) + 1;
        for (const std::size_t at : {changes_at, valid_for_at}) put_big_endian(&header_[at], changes, 4);
        put_big_endian(&header_[page_count_at], pages_, 4);
        write_at(0, header_.data(), header_.size());
    }

    /// Returns the number of the first of some new pages, and lowers `count` to how many follow it without a gap.
    std::uint32_t allocate(std::size_t& count) {
        constexpr std::uint32_t page_of_locks = (1U << 30U) / page_bytes + 1;  // SQLite never uses it
        if (pages_ + 1 == page_of_locks) ++pages_;
        if (pages_ < page_of_locks) count = std::min<std::size_t>(count, page_of_locks - 1 - pages_);
        return std::exchange(pages_, pages_ + static_cast<std::uint32_t>(count)) + 1;
    }

    std::uint32_t append(const char* page) {
        std::size_t count = 1;
        const std::uint32_t number = allocate(count);
        write(number, page);
        return number;
    }

    /// The kernel copies them, which spares a pass through this process.
    void copy(std::uint32_t number, const SpillFile& from, std::size_t first, std::size_t count) {
        check(::lseek(descriptor_, off_t{number - 1} * off_t{page_bytes}, SEEK_SET) >= 0);
        auto at = static_cast<off_t>(first * page_bytes);
        for (const off_t end = at + static_cast<off_t>(count * page_bytes); at < end;) {
            const ssize_t sent = ::sendfile(descriptor_, from.descriptor(), &at, static_cast<std::size_t>(end - at));
            check(sent > 0 || (sent < 0 && errno == EINTR));
        }
    }

    void write(std::uint32_t number, const char* page) {
        write_at(off_t{number - 1} * off_t{page_bytes}, page, page_bytes);
    }

private:
    static constexpr std::size_t changes_at = 24;
    static constexpr std::size_t page_count_at = 28;
    static constexpr std::size_t valid_for_at = 92;

    std::uint32_t field(std::size_t at, std::size_t bytes) const {
        std::uint32_t value = 0;
        for (const char byte : std::span{header_}.subspan(at, bytes))
            value = value << 8U | static_cast<unsigned char>(byte);
        return value;
    }

    void write_at(off_t at, const char* bytes, std::size_t size) {
        while (size > 0) {
            const ssize_t written = ::pwrite(descriptor_, bytes, size, at);
            check(written > 0 || errno == EINTR);
            if (written < 0) continue;
            at += written;
            bytes += written;
            size -= static_cast<std::size_t>(written);
        }
    }

    void check(bool is_good) const {
        const int cause = errno;
        if (!is_good) throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
    }

    std::filesystem::path path_;
    int descriptor_;
    std::array<char, 100> header_{};
    std::uint32_t pages_ = 0;
};

BulkTable::BulkTable(Database& database, std::string table, BulkColumns columns)
    : database_{database},
      table_{std::move(table)},
      columns_{columns},
      leaves_{database.path().parent_path()},
      cells_(page_bytes + max_cell_bytes) {}

// A cell is its record's size, its row's number and the record. A record is its header's size, a type for each column,
// and then the values. It is always small enough to need no overflow page.
[[gnu::flatten]] bool BulkTable::add(std::span<const Number> row) {
    assert(row.size() <= max_columns);
    const auto [texts, key] = columns_;
    const bool has_key = key < row.size() && row[key].type == Number::Type::integer;
    const std::int64_t row_id = has_key ? row[key].bits : std::max<std::int64_t>(last_row_, 0) + 1;
    if (row_id <= last_row_ || row_id >= std::int64_t{1} << 56) return false;

    char* const cell = &cells_[used_];
    char* const record = put_varint(cell + 1, row_id);
    char* end = record + 1 + row.size();
    record[0] = static_cast<char>(1 + row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
        // The row's number stands for its key.
        record[1 + i] = i == key ? char{0} : i < texts ? put_text(end, row[i]) : put_value(end, row[i]);
    }
    const auto record_bytes = static_cast<std::size_t>(end - record);
    if (record_bytes >= 0x80) std::memmove(cell + 2, cell + 1, end++ - (cell + 1));  // its size takes a byte more
    put_varint(cell, record_bytes);

    const auto cell_bytes = static_cast<std::size_t>(end - cell);
    if (leaf_header_bytes + 2 * (starts_.size() + 1) + used_ + cell_bytes > page_bytes) {
        end_leaf();
        std::memmove(cells_.data(), cell, cell_bytes);
    }
    starts_.push_back(static_cast<std::uint16_t>(used_));
    used_ += cell_bytes;
    last_row_ = row_id;
    return true;
}

/// The cells go to the end of the page, and their places to its start.
[[gnu::noinline]] void BulkTable::end_leaf() {
    if (pages_.size() == pages_at_once * page_bytes) {
        leaves_.append(pages_.data(), pages_.size());
        pages_.clear();
    }
    pages_.resize(pages_.size() + page_bytes);
    char* const page = &pages_[pages_.size() - page_bytes];
    const std::size_t content_start = page_bytes - used_;
    put_page_header(page, 0x0D, starts_.size(), content_start);
    for (std::size_t i = 0; i < starts_.size(); ++i)
        put_big_endian(page + leaf_header_bytes + 2 * i, content_start + starts_[i], 2);
    std::copy_n(cells_.data(), used_, page + content_start);
    last_rows_.push_back(last_row_);
    starts_.clear();
    used_ = 0;
}

std::vector<BulkTable::Child> BulkTable::write_leaves(UnlockedFile& file) {
    leaves_.append(pages_.data(), pages_.size());
    std::vector<Child> children;
    while (children.size() < last_rows_.size()) {
        std::size_t count = last_rows_.size() - children.size();
        const std::uint32_t first = file.allocate(count);
        file.copy(first, leaves_, children.size(), count);
        for (std::uint32_t i = 0; i < count; ++i) children.push_back({first + i, last_rows_[children.size()]});
    }
    return children;
}

/// The tree grows upwards, level by level. It leaves its top, which may be its only leaf, at the start of `pages_`.
void BulkTable::write_tree(UnlockedFile& file) {
    if (last_rows_.size() == 1) return;
    for (std::vector<Child> children = write_leaves(file); !children.empty();) {
        const std::size_t count = (children.size() + max_children - 1) / max_children;
        std::vector<Child> parents;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t first = i * children.size() / count;
            const std::size_t last = (i + 1) * children.size() / count - 1;
            char* const parent = pages_.data();
            std::fill_n(parent, page_bytes, 0);
            std::size_t start = page_bytes;
            for (std::size_t child = first; child < last; ++child) {
                std::array<char, 16> cell{};
                put_big_endian(cell.data(), children[child].page, 4);
                char* const end = put_varint(&cell[4], children[child].last_row);
                start -= static_cast<std::size_t>(end - cell.data());
                std::copy(cell.data(), end, parent + start);
                put_big_endian(parent + interior_header_bytes + 2 * (child - first), start, 2);
            }
            put_page_header(parent, 0x05, last - first, start);
            put_big_endian(parent + leaf_header_bytes, children[last].page, 4);
            if (count > 1) parents.push_back({file.append(parent), children[last].last_row});
        }
        children = std::move(parents);
    }
}

// The top of the tree takes the place of the empty root that SQLite made. It comes last, so that the file is sound
// wherever a kill stops this.
void BulkTable::append_to_database() {
    if (starts_.empty()) return;
    end_leaf();
    const auto root = Statement{database_, "SELECT rootpage FROM sqlite_master WHERE name = ?"}.run(table_).value();
    database_.between_transactions([&] {
        UnlockedFile file{database_.path()};
        file.read_header();
        write_tree(file);
        file.write_header();
        file.write(static_cast<std::uint32_t>(root), pages_.data());
    });
}

}  // namespace npupipe::sqlite
