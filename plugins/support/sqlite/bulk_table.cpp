#include "sqlite/bulk_table.hpp"

#include <endian.h>
#include <sys/sendfile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "output/digits.hpp"

namespace npupipe::sqlite {
namespace {

constexpr std::size_t pages_at_once = 16;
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
    constexpr std::array<char, 8> types{1, 2, 3, 4, 5, 5, 6, 6};
    constexpr std::array<std::size_t, 8> sizes{1, 2, 3, 4, 6, 6, 8, 8};
    const auto needed = static_cast<std::size_t>(std::bit_width(number.bits < 0 ? ~bits : bits)) / 8;
    const std::uint64_t stored = htobe64(bits << (64 - 8 * sizes[needed]));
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

/// A database that no connection has open. Its pages count from 1.
class BulkTable::ClosedFile {
public:
    explicit ClosedFile(const std::filesystem::path& path) : path_{path}, file_{std::fopen(path.c_str(), "r+e")} {
        check(file_ != nullptr);
        std::setvbuf(file_.get(), nullptr, _IONBF, 0);
        std::array<unsigned char, 32> header{};
        check(std::fread(header.data(), header.size(), 1, file_.get()) == 1);
        if (std::size_t{header[16]} * 256 != page_bytes || header[20] != 0)
            throw std::runtime_error("cannot write " + path.string() +
                                     ": this build of SQLite lays pages out otherwise");
        for (std::size_t i = page_count_at; i < header.size(); ++i) pages_ = pages_ << 8U | header[i];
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
    void copy(std::uint32_t number, const scratch::File& from, std::size_t first, std::size_t count) {
        const int to = ::fileno(file_.get());
        check(::lseek(to, off_t{number - 1} * off_t{page_bytes}, SEEK_SET) >= 0);
        auto at = static_cast<off_t>(first * page_bytes);
        for (const off_t end = at + static_cast<off_t>(count * page_bytes); at < end;) {
            const ssize_t sent = ::sendfile(to, from.descriptor(), &at, static_cast<std::size_t>(end - at));
            check(sent > 0 || (sent < 0 && errno == EINTR));
        }
    }

    void write(std::uint32_t number, const char* page) {
        write_at(off_t{number - 1} * off_t{page_bytes}, page, page_bytes);
    }

    void close() {
        std::array<char, 4> count{};
        put_big_endian(count.data(), pages_, count.size());
        write_at(page_count_at, count.data(), count.size());
        check(std::fclose(file_.release()) == 0);
    }

private:
    static constexpr std::size_t page_count_at = 28;

    void write_at(off_t at, const char* bytes, std::size_t size) {
        while (size > 0) {
            const ssize_t written = ::pwrite(::fileno(file_.get()), bytes, size, at);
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
    std::unique_ptr<std::FILE, scratch::CloseFile> file_;
    std::uint32_t pages_ = 0;
};

BulkTable::BulkTable(Database& database, std::string table, BulkColumns columns)
    : path_{database.path()},
      table_{std::move(table)},
      columns_{columns},
      leaves_{path_.parent_path()},
      pages_(pages_at_once * page_bytes) {
    database.keep(table_);
}

// A cell is its record's size, its row's number and the record. A record is its header's size, a type for each column,
// and then the values. It is always small enough to need no overflow page.
void BulkTable::add(std::span<const Number> row) {
    assert(row.size() <= max_columns);
    std::array<char, 1 + max_columns*(1 + output::max_integer)> record;
    record[0] = static_cast<char>(1 + row.size());
    char* end = &record[1 + row.size()];
    std::uint64_t row_id = last_row_ + 1;
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (i == columns_.key) {
            record[1 + i] = 0;  // the row's number stands for it
            if (row[i].type == Number::Type::integer) row_id = static_cast<std::uint64_t>(row[i].bits);
        } else {
            record[1 + i] = i < columns_.texts ? put_text(end, row[i]) : put_value(end, row[i]);
        }
    }
    assert(!has_rows_ || row_id > last_row_);
    const auto record_bytes = static_cast<std::size_t>(end - record.data());

    std::array<char, 16> head;
    const auto head_bytes =
        static_cast<std::size_t>(put_varint(put_varint(head.data(), record_bytes), row_id) - head.data());
    if (leaf_header_bytes + 2 * (cells_ + 1) + head_bytes + record_bytes > content_start_) end_leaf();
    content_start_ -= head_bytes + record_bytes;
    std::copy_n(record.data(), record_bytes, std::copy_n(head.data(), head_bytes, page() + content_start_));
    put_big_endian(page() + leaf_header_bytes + 2 * cells_++, content_start_, 2);
    last_row_ = row_id;
    has_rows_ = true;
}

void BulkTable::end_leaf() {
    put_page_header(page(), 0x0D, cells_, content_start_);
    std::fill(page() + leaf_header_bytes + 2 * cells_, page() + content_start_, 0);
    last_rows_.push_back(last_row_);
    cells_ = 0;
    content_start_ = page_bytes;
    if (++full_pages_ < pages_at_once) return;
    leaves_.append({pages_.data(), pages_.size()});
    full_pages_ = 0;
}

void BulkTable::close(Database& database) {
    if (!has_rows_) return database.execute("DROP TABLE " + table_);
    Statement find_root{database, "SELECT rootpage FROM sqlite_master WHERE name = ?"};
    root_ = static_cast<std::uint32_t>(find_root.run(table_).value());
    end_leaf();
    leaves_.append({pages_.data(), full_pages_ * page_bytes});
}

/// Returns none if the only leaf is the root.
std::vector<BulkTable::Child> BulkTable::write_leaves(ClosedFile& file) {
    std::vector<Child> children;
    if (last_rows_.size() == 1) {
        file.copy(root_, leaves_, 0, 1);
        return children;
    }
    while (children.size() < last_rows_.size()) {
        std::size_t count = last_rows_.size() - children.size();
        const std::uint32_t first = file.allocate(count);
        file.copy(first, leaves_, children.size(), count);
        for (std::uint32_t i = 0; i < count; ++i) children.push_back({first + i, last_rows_[children.size()]});
    }
    return children;
}

// The tree grows upwards, level by level. Its top takes the place of the empty root that SQLite made.
void BulkTable::append_to_file() {
    if (!has_rows_) return;
    ClosedFile file{path_};
    std::vector<Child> children = write_leaves(file);
    while (!children.empty()) {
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
            count == 1 ? file.write(root_, parent) : parents.push_back({file.append(parent), children[last].last_row});
        }
        children = std::move(parents);
    }
    file.close();
}

}  // namespace npupipe::sqlite
