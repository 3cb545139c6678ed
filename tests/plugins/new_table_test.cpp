// A table that no sink has heard of appears everywhere, from its declaration alone.
#include "driver.hpp"
#include "support/files.hpp"
#include "table/reference_page.hpp"

namespace npupipe::test {
namespace {

constexpr auto stalls = declare_table("stalls", "A row for each stall.", column::device.when_empty("host"),
                                      column::duration("time_ns", "Time(us)", "How long it took"),
                                      column::real("rate", "Rate", "How often").exact(),
                                      column::instant("end_ns", "End(us)", "When it ended").zero_is_none());

std::string stalls_in(const std::string& type, const std::string& file) {
    const TempDir dir;
    Driver sink{type, dir.path()};
    sink.send_table(stalls, {{}, duration(1500), real(0.00025), instant(0)});
    sink.finish();
    return read_file(dir / file);
}

TEST(NewTable, AppearsInCsv) {
    EXPECT_EQ(stalls_in("csv", "stalls.csv"), "Device_id,Time(us),Rate,End(us)\nhost,1.5,0.00025,0\n");
}

TEST(NewTable, AppearsInJsonLines) {
    EXPECT_EQ(
        stalls_in("jsonl", "records.jsonl"),
        R"x({"kind":"table","table":"stalls","row":{"Device_id":"host","Time(ns)":1500,"Rate":0.00025,"End(ns)":0}})x"
        "\n");
}

TEST(NewTable, AppearsInTheReport) {
    EXPECT_THAT(stalls_in("html", "report.html"),
                testing::HasSubstr(
                    R"("ids":["device_id","time_ns","rate","end_ns"],"units":["","us","","us"],"types":[2,4,3,5],)"
                    R"("help":"A row for each stall.",)"));
}

TEST(NewTable, AppearsInTheReferencePage) {
    const std::string page = core::tables_page(std::array<TableType, 2>{stalls, stalls});
    EXPECT_THAT(page, testing::EndsWith("| `Time(us)` | `time_ns` | duration | us | How long it took |\n"
                                        "| `Rate` | `rate` | real |  | How often |\n"
                                        "| `End(us)` | `end_ns` | instant | us | When it ended |\n"));
    EXPECT_EQ(page.find("## `stalls`"), page.rfind("## `stalls`"));
}

}  // namespace
}  // namespace npupipe::test
