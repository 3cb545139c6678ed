// The reference load, a million tasks and 15 id wraps, against the vendor's tables for the capture that it repeats.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "standard_run.hpp"
#include "support/reference_load.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;
using Cells = std::vector<std::string>;

/// No cell of these tables holds a comma. The vendor's script ends its lines with CRLF, and quotes some cells.
bool read_row(std::istream& file, Cells& cells) {
    std::string line;
    if (!std::getline(file, line)) return false;
    cells.assign(1, "");
    for (const char c : line) {
        if (c == ',') {
            cells.emplace_back();
        } else if (c != '\r' && c != '\t' && c != '"') {
            cells.back() += c;
        }
    }
    return true;
}

std::int64_t ns_of(const std::string& us) {
    const std::size_t point = std::min(us.find('.'), us.size());
    return std::stoll(us.substr(0, point)) * 1000 + std::llround(std::stod("0" + us.substr(point)) * 1000);
}

struct Columns {
    std::string table;
    std::string stream;
    std::string id;
    std::vector<std::string> instants;
};

class Tiles {
public:
    Tiles(const Columns& columns, std::int64_t period_ns) : columns_{columns}, period_ns_{period_ns} {
        std::ifstream file{reference_capture() / "expected" / columns.table};
        read_row(file, header_);
        for (Cells row; read_row(file, row);) {
            const std::int64_t id = std::stoll(row[at(columns.id)]);
            auto& [first, last] = ids_.try_emplace(row[at(columns.stream)], id, id).first->second;
            first = std::min(first, id);
            last = std::max(last, id);
            expected_.push_back(row);
        }
    }

    void check(const fs::path& folder, std::size_t tiles) const {
        std::ifstream file{folder / columns_.table};
        Cells row;
        read_row(file, row);
        ASSERT_EQ(row, header_);
        std::size_t count = 0;
        for (; read_row(file, row); ++count) {
            ASSERT_EQ(row.size(), header_.size());
            for (std::size_t column = 0; column < row.size(); ++column) {
                ASSERT_TRUE(agrees(row[column], count, column)) << header_[column] << " of row " << count;
            }
        }
        EXPECT_EQ(count, tiles * expected_.size());
    }

    /// Ids go on from tile to tile by a stream's whole range, which only the table of all tasks shows.
    void take_id_ranges_from(const Tiles& all) { ids_ = all.ids_; }

private:
    std::size_t at(const std::string& name) const {
        return std::find(header_.begin(), header_.end(), name) - header_.begin();
    }

    bool agrees(const std::string& cell, std::size_t row, std::size_t column) const {
        constexpr std::int64_t shift_ns = 41;      // the enlarger moves the tasks after a wrap by two ticks
        constexpr std::int64_t rounding_ns = 256;  // the vendor's waits pass through doubles
        const auto tile = static_cast<std::int64_t>(row / expected_.size());
        const Cells& original = expected_[row % expected_.size()];
        const std::string& name = header_[column];
        if (name == columns_.id) {
            const auto [first, last] = ids_.at(original[at(columns_.stream)]);
            const std::int64_t serial = std::stoll(original[column]) + tile * (last - first + 1);
            return std::stoll(cell) == (serial == 0 ? 0 : (serial - 1) % 65534 + 1);
        }
        if (std::find(columns_.instants.begin(), columns_.instants.end(), name) != columns_.instants.end()) {
            return std::abs(ns_of(cell) - tile * period_ns_ - ns_of(original[column])) <= shift_ns;
        }
        if (cell == original[column]) return true;
        if (name == "Task Wait Time(us)") {
            return row % expected_.size() == 0 ||
                   std::abs(ns_of(cell) - ns_of(original[column])) <= shift_ns + rounding_ns;
        }
        return name.ends_with("(us)") && std::abs(ns_of(cell) - ns_of(original[column])) <= 1;
    }

    Columns columns_;
    std::int64_t period_ns_;
    Cells header_;
    std::vector<Cells> expected_;
    std::map<std::string, std::pair<std::int64_t, std::int64_t>> ids_;  ///< the first and last of each stream
};

TEST(ReferenceLoad, GivesTheVendorsRowsInEveryTileShiftedInTimeAndId) {
    if (!can_make_reference_load()) GTEST_SKIP() << "NPUPIPE_TEST_DATA or NPUPIPE_TEST_TOOLS is not set";
    const TempDir dir;
    const std::int64_t period_ns = make_reference_load(dir / "PROF_1", reference_tiles) * 1000;
    Pipeline pipeline{reading(dir / "PROF_1").add_sink("tables", "csv", {"ops"}, {{"dir", dir / "out"}})};
    pipeline.start();
    const Report report = pipeline.wait();
    EXPECT_TRUE(report.complete()) << report.to_json();

    const Tiles tasks{{"task_time.csv", "stream_id", "task_id", {"task_start(us)", "task_stop(us)"}}, period_ns};
    tasks.check(dir / "out", reference_tiles);
    Tiles operators{{"op_summary.csv", "Stream ID", "Task ID", {"Task Start Time(us)"}}, period_ns};
    operators.take_id_ranges_from(tasks);
    operators.check(dir / "out", reference_tiles);
}

}  // namespace
}  // namespace npupipe::test
