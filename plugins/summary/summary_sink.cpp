// The `summary` sink: a run's findings and totals as one small JSON file, which `diff`, `merge` and scripts read.
#include <npupipe/sink.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "output/folder.hpp"
#include "output/json_writer.hpp"
#include "output/profile_facts.hpp"
#include "support/characters.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::summary {
namespace {

using output::JsonWriter;

constexpr int format_version = 1;
constexpr auto kept_tables = std::to_array<std::string_view>(
    {"findings", "device_time", "idle_causes", "idle_followers", "clock_offsets", "operators", "steps",
     "collective_window", "communication_groups", "collective_samples", "parallel_layout", "transfers"});
/// What only `diff` reads. Such a table is left out if it never came.
struct ComparedTable {
    std::string_view name;
    std::int64_t max_rows;     ///< of each device
    std::string_view columns;  ///< their ids, with spaces around each; empty for all
};
constexpr auto compared_tables = std::to_array<ComparedTable>({
    {"operator_shapes", 4'000,
     " device_id name input_shapes count total_time_ns median_ns median_low_ns median_high_ns p25_ns p75_ns "},
    {"work_units", INT64_MAX, ""},
    {"work_parts", INT64_MAX, ""},
    {"set_apart", INT64_MAX, ""},
    {"modules", 10'000, " device_id class self_ns "},
    {"memory_peaks", 100, ""},
});
// Rows of each device. The other tables do not grow with the run.
constexpr std::int64_t max_steps = 1024;
constexpr std::int64_t max_operators = 10'000;
constexpr int significant_digits = 6;

/// The operators of a device that are past the limit. They get one row, so that sums over the rows stay true.
struct OtherOperators {
    std::int64_t names = 0;
    std::int64_t count = 0;
    std::int64_t total_ns = 0;
    std::int64_t largest_ns = 0;  ///< the total of one name

    void add(Table table, std::size_t row) {
        const std::int64_t ns = table.cell(row, "total_time_ns").value.integer;
        ++names;
        count += table.cell(row, "count").value.integer;
        total_ns = saturated_sum(total_ns, ns);
        largest_ns = std::max(largest_ns, ns);
    }

    void write(JsonWriter& json, std::int64_t device) const {
        json.open("\n    ", '{');
        json.integer(R"("device_id":)", device);
        json.string(R"("name":)", "(others)");
        json.integer(R"("names":)", names);
        json.integer(R"("count":)", count);
        json.integer(R"("total_time_ns":)", total_ns);
        json.integer(R"("largest_ns":)", largest_ns);
        json.close('}');
    }
};

std::string printable_string(std::string_view bytes) { return output::quote(text::make_printable(bytes)); }

void write_text(JsonWriter& json, std::string_view key, const npupipe_text* text) {
    if (text != nullptr) json.literal(key, printable_string(to_string_view(text)));
}

void write_events(JsonWriter& json, std::string_view key, std::span<const std::uint16_t> events) {
    while (!events.empty() && events.back() == 0) events = events.first(events.size() - 1);
    json.numbers(key, events);
}

/// A column whose key is empty is left out.
void write_row(JsonWriter& json, const std::vector<std::string>& keys, Table table, std::size_t row) {
    json.open("\n    ", '{');
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (keys[i].empty()) continue;
        const npupipe_cell& cell = table.row(row)[i];
        cell.type == NPUPIPE_CELL_TEXT ? write_text(json, keys[i], cell.value.text)
                                       : json.cell(keys[i], cell, significant_digits);
    }
    json.close('}');
}

/// Each member of the file starts a line.
std::string member(std::string_view name) { return "\n  " + output::key_of(name) + ' '; }

class SummarySink final : public Sink {
public:
    static constexpr const char* help =
        "Writes the findings and totals to summary.json, for scripts, `diff` and `merge`.";
    static constexpr const char* output_files = "summary.json";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};

    explicit SummarySink(const Options& options) : folder_{options[dir]}, file_{folder_.create("summary.json")} {}

    void on_capture(Capture capture) override {
        const npupipe_capture& raw = capture.raw();
        json_.open("", '{');
        json_.string(R"("chip":)", text::make_printable(capture.chip()));
        json_.number(R"("level":)", raw.level);
        json_.integer(R"("start_ns":)", raw.start_ns);
        json_.id(R"("rank":)", raw.rank);
        write_text(json_, R"("host":)", raw.host_name);
        json_.numbers(R"("devices":)", capture.devices());
        write_events(json_, R"("cube_events":)", raw.cube_events);
        write_events(json_, R"("vector_events":)", raw.vector_events);
        output::write_form(json_, capture, printable_string);
        json_.close('}');
        capture_ = json_.take();
        has_launches_ =
            (raw.flags & (NPUPIPE_CAPTURE_NO_LAUNCHES | NPUPIPE_CAPTURE_NO_TIMELINE | NPUPIPE_CAPTURE_NO_TASKS)) == 0;
    }

    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) {
            if (loss.is_lost()) lost_[std::string{loss.reason()}] += loss.count();
        }
    }

    void on_table(Table table) override {
        has_tables_ = true;
        for (const ComparedTable& compared : compared_tables) {
            if (compared.name == table.name()) keep_compared(table, compared);
        }
        if (std::find(kept_tables.begin(), kept_tables.end(), table.name()) == kept_tables.end()) return;
        std::vector<std::string> keys;
        keys.reserve(table.column_count());
        for (std::size_t i = 0; i < table.column_count(); ++i) keys.push_back(output::key_of(table.declared(i).id()));
        JsonWriter& rows = rows_[std::string{table.name()}];
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            const std::int64_t device = table.cell(row, "device_id").value.integer;
            if (table.name() == "steps" && ++steps_[device] > max_steps) continue;
            if (table.name() == "operators" && ++operators_[device] > max_operators) {
                others_[device].add(table, row);  // the rows come by falling time
                continue;
            }
            if (table.name() == "findings")
                is_host_bound_ |= to_string_view(table.cell(row, "kind").value.text) == "host_bound";
            write_row(rows, keys, table, row);
        }
    }

    /// A row to a line, so that a person can read it and `diff` it.
    void finish(Ending ending) override {
        if (ending == Ending::ended && !capture_.empty() && !has_tables_) {
            throw std::runtime_error("got no totals; add a 'summarize' to its inputs");
        }
        json_.open("", '{');
        json_.number(member("format"), format_version);
        const bool is_judged = capture_.empty() || (rows_.contains("findings") && has_launches_);
        json_.literal(member("host_bound"), !is_judged ? "null" : is_host_bound_ ? "true" : "false");
        if (!capture_.empty()) json_.literal(member("capture"), capture_);
        json_.open(member("lost"), '{');
        for (const auto& [reason, count] : lost_) json_.number(output::key_of(reason), count);
        json_.close('}');
        write_not_analysed();
        for (const auto& [device, others] : others_) others.write(rows_["operators"], device);
        for (const std::string_view name : kept_tables) write_table(name, rows_[std::string{name}]);
        for (auto& [name, compared] : compared_) write_table(name, compared.rows);
        json_.close('}', "\n");
        file_.append(json_.take());
        file_.append("\n");
        folder_.close();
    }

private:
    struct ComparedRows {
        JsonWriter rows;
        std::map<std::int64_t, std::int64_t> counts;  ///< by device
    };

    void keep_compared(Table table, const ComparedTable& compared) {
        std::vector<std::string> keys;
        for (std::size_t i = 0; i < table.column_count(); ++i) {
            const std::string id{table.declared(i).id()};
            const bool is_kept =
                compared.columns.empty() || compared.columns.find(' ' + id + ' ') != std::string_view::npos;
            keys.push_back(is_kept ? output::key_of(id) : "");
        }
        ComparedRows& kept = compared_[compared.name];
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            if (++kept.counts[table.cell(row, "device_id").value.integer] <= compared.max_rows)
                write_row(kept.rows, keys, table, row);
        }
    }

    void write_table(std::string_view name, JsonWriter& rows) {
        json_.open(member(name), '[');
        file_.append(json_.take());
        file_.append(rows.take());
        json_.literal("\n  ", "]");
    }

    /// Format 1 has an array for each table, so this tells those that never came from those without rows.
    void write_not_analysed() {
        if (capture_.empty() || rows_.size() == kept_tables.size()) return;
        json_.open(member("not_analysed"), '[');
        for (const std::string_view name : kept_tables) {
            if (!rows_.contains(std::string{name})) json_.string("", name);
        }
        json_.close(']');
    }

    output::Folder folder_;
    output::File& file_;
    JsonWriter json_;
    std::string capture_;  ///< as JSON
    bool has_launches_ = true;
    bool has_tables_ = false;
    bool is_host_bound_ = false;
    std::map<std::int64_t, std::int64_t> steps_;  ///< by device
    std::map<std::int64_t, std::int64_t> operators_;
    std::map<std::int64_t, OtherOperators> others_;
    std::map<std::string, std::uint64_t> lost_;
    std::map<std::string, JsonWriter> rows_;  ///< by table
    std::map<std::string_view, ComparedRows> compared_;
};

}  // namespace
}  // namespace npupipe::summary

NPUPIPE_SINK(npupipe::summary::SummarySink, "summary", npupipe::summary::SummarySink::dir)
