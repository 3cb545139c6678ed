// The pages that npupipe lays out itself, against SQLite's own for the same rows.
#include <gtest/gtest.h>

#include <random>

#include "sqlite/reader.hpp"
#include "sqlite/rows.hpp"

namespace npupipe::test {
namespace {

struct Shape {
    std::string sql = "(a TEXT, b INTEGER, c NUMERIC)";
    std::size_t width = 3;
    sqlite::BulkColumns columns{.texts = 1};
};

class BulkTableTest : public testing::Test {
protected:
    /// `fill` gives the rows of the table `bulk`. It may give those of `plain` too.
    /// With `pages`, the file is first lengthened to so many, by a hole.
    template <class Fill>
    Reader write(const Fill& fill, std::uint32_t pages = 0, const Shape& shape = {}) {
        write_file(dir / "a.db", "");
        sqlite::Database{dir / "a.db"}.execute("PRAGMA page_size = " + std::to_string(sqlite::page_bytes) +
                                               "; CREATE TABLE bulk " + shape.sql + "; CREATE TABLE plain " +
                                               shape.sql);
        if (pages != 0) {
            std::string bytes = read_file(dir / "a.db");
            for (unsigned i = 0; i < 4; ++i) bytes[31 - i] = static_cast<char>(pages >> 8 * i);  // the header's count
            write_file(dir / "a.db", bytes);
            std::filesystem::resize_file(dir / "a.db", pages * sqlite::page_bytes);
        }
        {
            sqlite::Database database{dir / "a.db"};
            database.execute(
                "PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "SELECT * FROM bulk");  // so that SQLite has the empty root in its cache
            sqlite::Rows bulk{database, "bulk", shape.width, shape.columns};
            sqlite::Rows plain{database, "plain", shape.width};
            fill(bulk, plain);
            plain.flush();
            bulk.flush();
            database.execute("COMMIT");
        }
        return Reader{dir / "a.db"};
    }

    TempDir dir;
};

TEST_F(BulkTableTest, HoldsWhatSqliteWouldForNumbersOfEverySize) {
    for (const int count : {1, 300, 20'000}) {
        const Reader database = write([&](sqlite::Rows& bulk, sqlite::Rows& plain) {
            std::mt19937_64 random{7};
            const auto integer = [&] {
                const std::uint64_t shift = random() % 66;
                return shift > 63 ? sqlite::Number{} : sqlite::Number{static_cast<std::int64_t>(random()) >> shift};
            };
            for (int i = 0; i < count; ++i) {
                const double real = static_cast<double>(static_cast<std::int32_t>(random()) >> random() % 32) / 4;
                const std::array<sqlite::Number, 3> row{integer(), integer(), real};
                bulk.add(row);
                plain.add(row);
            }
        });
        EXPECT_EQ(database.one("PRAGMA integrity_check"), "ok");
        const std::string columns = "SELECT rowid, quote(a), quote(b), quote(c) FROM ";
        EXPECT_EQ(database.rows(columns + "bulk"), database.rows(columns + "plain"));
        EXPECT_EQ(database.one("SELECT count(*) FROM bulk"), std::to_string(count));
    }
}

TEST_F(BulkTableTest, FindsEachRowOfATreeOfThreeLevels) {
    constexpr std::int64_t count = 450'000;  // about 1,200 leaves
    const Reader database = write([](sqlite::Rows& bulk, sqlite::Rows& /*plain*/) {
        for (std::int64_t i = 1; i <= count; ++i) bulk.add({INT64_MIN, INT64_MAX - i, 0.5});
    });
    EXPECT_GT(std::stoi(database.one("PRAGMA page_count")), 1150);
    EXPECT_EQ(database.one("PRAGMA integrity_check"), "ok");
    for (const std::int64_t row : {std::int64_t{1}, count / 2, count})
        EXPECT_EQ(database.one("SELECT b FROM bulk WHERE rowid = " + std::to_string(row)),
                  std::to_string(INT64_MAX - row));
}

TEST_F(BulkTableTest, PassesOverThePageAtOneGibibyteThatSqliteKeepsForLocks) {
    const auto fill = [](sqlite::Rows& bulk, sqlite::Rows& /*plain*/) {
        for (int i = 1; i <= 4000; ++i) bulk.add({{}, i, 0.5});
    };
    // Its five leaves end before that page, lie around it, and begin after it.
    for (const std::uint32_t pages : {65'531U, 65'534U, 65'536U})
        EXPECT_EQ(write(fill, pages).one("SELECT count(*), sum(b) FROM bulk"), "4000|8002000") << pages;
}

TEST_F(BulkTableTest, TakesKeysInAnyOrderAndRowsAfterAFlush) {
    for (const std::int64_t count : {10, 30'000}) {
        const auto fill = [&](sqlite::Rows& bulk, sqlite::Rows& plain) {
            const auto add = [&](std::int64_t key) {
                for (sqlite::Rows* rows : {&bulk, &plain}) rows->add({key % 7, rows->key(key)});
            };
            for (const std::int64_t odd : {std::int64_t{-5}, std::int64_t{1} << 60, (std::int64_t{1} << 60) + 1})
                add(odd);
            for (std::int64_t i = 0; i < count; ++i) add(i % 10 < 2 ? i ^ 1 : i);
            bulk.flush();
            for (std::int64_t i = count; i < 2 * count; ++i) add(i);
        };
        const Reader database = write(fill, 0, {"(a INTEGER, id INTEGER PRIMARY KEY)", 2, {.key = 1}});
        EXPECT_EQ(database.one("PRAGMA integrity_check"), "ok");
        EXPECT_EQ(database.one("SELECT count(*) FROM bulk"), std::to_string(2 * count + 3));
        EXPECT_EQ(database.rows("SELECT * FROM bulk"), database.rows("SELECT * FROM plain"));
    }
}

TEST_F(BulkTableTest, HoldsRecordsWhoseSizeTakesTwoBytes) {
    const auto fill = [](sqlite::Rows& bulk, sqlite::Rows& plain) {
        std::array<sqlite::Number, 16> row;
        for (std::size_t i = 0; i < 2000; ++i) {
            for (std::size_t k = 0; k < row.size(); ++k) row[k] = k <= i % 16 ? INT64_MAX - i : k;
            for (sqlite::Rows* rows : {&bulk, &plain}) rows->add(row);
        }
    };
    const Reader database = write(fill, 0, {"(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)", 16, {}});
    EXPECT_EQ(database.one("PRAGMA integrity_check"), "ok");
    EXPECT_EQ(database.rows("SELECT * FROM bulk"), database.rows("SELECT * FROM plain"));
}

}  // namespace
}  // namespace npupipe::test
