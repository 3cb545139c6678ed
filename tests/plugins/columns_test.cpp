// A table's declaration, from where it is written to what a sink reads.
#include <gmock/gmock.h>
#include <npupipe/records.hpp>

#include "table/table_builder.hpp"

namespace npupipe::core {
namespace {

constexpr std::array shared{column::duration("time_ns", "Time(us)", "How long"),
                            column::real("size_kb", "Size(KB)", "How large").in("KB").exact()};
constexpr auto copies = declare_table("copies", "A row for each copy.", column::device.when_empty("host"), shared,
                                      column::instant("end_ns", "End(us)", "When").zero_is_none());

TEST(DeclaredTable, ReachesASinkWithIdsUnitsAndTheColumnsThatWereAddedLater) {
    Names names;
    BatchPool pool;
    const npupipe_column more = column::text("note", "Note", "Anything");
    TableBuilder builder{names, copies, {&more, 1}};
    builder.add_row({{}, cell::duration(1500), cell::real(2.5), cell::instant(0), builder.own("first")});
    const BatchRef batch = pool.make<npupipe_table>();
    builder.write_to(*batch);

    const Table table{batch->records<npupipe_table>()[0]};
    EXPECT_EQ(table.name(), "copies");
    EXPECT_EQ(table.help(), "A row for each copy.");
    EXPECT_EQ(table.find_id("size_kb"), 2);
    EXPECT_EQ(table.find_column("Size(KB)"), 2);
    EXPECT_EQ(table.find_id("Size(KB)"), std::nullopt);
    EXPECT_EQ(to_string_view(table.cell(0, "note").value.text), "first");
    EXPECT_EQ(table.cell(0, "absent").type, NPUPIPE_CELL_EMPTY);

    std::vector<std::optional<double>> numbers;
    numbers.reserve(table.column_count());
    for (std::size_t i = 0; i < table.column_count(); ++i)
        numbers.push_back(table.declared(i).in_unit(table.row(0)[i]));
    EXPECT_THAT(numbers, testing::ElementsAre(std::nullopt, 1.5, 2.5, std::nullopt, std::nullopt));
}

TEST(DeclaredTable, TakesOnlyCellsOfTheirColumnsType) {
    Names names;
    const TableLayout layout{names, copies, {}};
    EXPECT_TRUE(layout.fits(std::array{npupipe_cell{}, cell::duration(1)}));
    EXPECT_FALSE(layout.fits(std::array{cell::integer(0), cell::integer(1)}));
    EXPECT_FALSE(layout.fits(std::array<npupipe_cell, 5>{}));
}

TEST(DeclaredTable, RefusesABadNameABadIdARepeatedIdAndNoHelp) {
    EXPECT_THROW(declare_table("Copies", "Help.", column::device), std::logic_error);
    EXPECT_THROW(declare_table("copies", "Help.", column::text("Name", "Name", "Help")), std::logic_error);
    EXPECT_THROW(declare_table("copies", "Help.", column::device, column::device), std::logic_error);
    EXPECT_THROW(declare_table("copies", "Help.", column::text("name", "Name", "")), std::logic_error);
}

}  // namespace
}  // namespace npupipe::core
