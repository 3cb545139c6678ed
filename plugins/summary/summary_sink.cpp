// The `summary` sink: a run's findings and totals as one small JSON file, which `diff`, `merge` and scripts read.
#include <fmt/format.h>
#include <npupipe/sink.hpp>

#include <algorithm>
#include <array>
#include <boost/json.hpp>
#include <cctype>
#include <cmath>
#include <map>
#include <string>

#include "output/folder.hpp"
#include "support/characters.hpp"

namespace npupipe::summary {
namespace {

namespace json = boost::json;

constexpr int format_version = 1;
constexpr auto kept_tables = std::to_array<std::string_view>(
    {"findings", "device_time", "idle_causes", "idle_followers", "clock_offsets", "operators", "steps",
     "collective_window", "communication_groups", "collective_samples", "transfers"});
/// Of each device. The other tables do not grow with the run.
constexpr std::int64_t max_steps = 1024;

/// "Total Time(us)" gives "total_time_ns", and "GB/s" gives "gb_per_s".
std::string key_of(std::string_view column) {
    std::string key;
    const bool is_time = column.ends_with("(us)");
    for (const char each : column.substr(0, column.size() - (is_time ? 4 : 0))) {
        if (each == '/' || each == '%') {
            key += each == '/' ? "_per_" : "percent";
        } else if (each != ')') {
            const auto byte = static_cast<unsigned char>(each);
            key += std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
        }
    }
    return is_time ? key + "_ns" : key;
}

/// Empty if the cell is.
std::string json_of(const npupipe_cell& cell) {
    switch (cell.type) {
        case NPUPIPE_CELL_TEXT:
            return json::serialize(json::string{text::make_printable(to_string_view(cell.value.text))});
        case NPUPIPE_CELL_REAL:
            return std::isfinite(cell.value.real) ? fmt::format("{:.6g}", cell.value.real) : "";
        case NPUPIPE_CELL_INTEGER:
        case NPUPIPE_CELL_DURATION:
        case NPUPIPE_CELL_INSTANT:
            return std::to_string(cell.value.integer);
        default:
            return "";
    }
}

json::array events_of(std::span<const std::uint16_t> events) {
    while (!events.empty() && events.back() == 0) events = events.first(events.size() - 1);
    json::array listed(events.begin(), events.end());
    return listed;
}

class SummarySink final : public Sink {
public:
    static constexpr const char* help =
        "Writes the findings and totals to summary.json, for scripts, `diff` and `merge`.";
    static constexpr const char* output_files = "summary.json";
    static constexpr Option dir{"dir", required<std::string_view>, "The folder to write to; it is created if need be"};

    explicit SummarySink(const Options& options) : folder_{options[dir]}, file_{folder_.create("summary.json")} {}

    void on_capture(Capture capture) override {
        const npupipe_capture& raw = capture.raw();
        capture_ = {{"chip", capture.chip()}, {"level", capture.level()}, {"start_ns", raw.start_ns}};
        if (capture.rank()) capture_["rank"] = *capture.rank();
        if (raw.host_name != nullptr) capture_["host"] = text::make_printable(to_string_view(raw.host_name));
        capture_["devices"] = json::array(capture.devices().begin(), capture.devices().end());
        capture_["cube_events"] = events_of(raw.cube_events);
        capture_["vector_events"] = events_of(raw.vector_events);
    }

    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) {
            if (loss.is_lost()) lost_[std::string{loss.reason()}] += loss.count();
        }
    }

    void on_table(Table table) override {
        if (std::find(kept_tables.begin(), kept_tables.end(), table.name()) == kept_tables.end()) return;
        std::vector<std::string> keys;
        keys.reserve(table.column_count());
        for (std::size_t i = 0; i < table.column_count(); ++i) keys.push_back(key_of(table.column(i)));
        std::string& rows = rows_[std::string{table.name()}];
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            if (table.name() == "steps" && ++steps_[table.row(row)[0].value.integer] > max_steps) continue;
            std::vector<std::string> members;
            for (std::size_t i = 0; i < keys.size(); ++i) {
                const std::string value = json_of(table.row(row)[i]);
                if (!value.empty()) members.push_back(fmt::format(R"("{}":{})", keys[i], value));
                is_host_bound_ |= keys[i] == "kind" && value == R"("host_bound")";
            }
            rows += fmt::format("{}\n    {{{}}}", rows.empty() ? "" : ",", fmt::join(members, ","));
        }
    }

    /// A row to a line, so that a person can read it and `diff` it.
    void finish(Ending ending) override {
        if (ending == Ending::ended && !capture_.empty() && rows_.empty()) {
            throw std::runtime_error("got no totals; add a 'summarize' to its inputs");
        }
        file_.append("{\n  \"format\": " + std::to_string(format_version));
        add_member("host_bound", is_host_bound_ ? "true" : "false");
        if (!capture_.empty()) add_member("capture", json::serialize(capture_));
        add_member("lost", json::serialize(json::value_from(lost_)));
        for (const std::string_view name : kept_tables) add_member(name, '[' + rows_[std::string{name}] + "\n  ]");
        file_.append("\n}\n");
        folder_.close();
    }

private:
    void add_member(std::string_view key, std::string_view value) {
        file_.append(",\n  \"" + std::string{key} + "\": ");
        file_.append(value);
    }

    output::Folder folder_;
    output::File& file_;
    json::object capture_;
    bool is_host_bound_ = false;
    std::map<std::int64_t, std::int64_t> steps_;  ///< by device
    std::map<std::string, std::uint64_t> lost_;
    std::map<std::string, std::string> rows_;  ///< as JSON, by table
};

}  // namespace
}  // namespace npupipe::summary

NPUPIPE_SINK(npupipe::summary::SummarySink, "summary", npupipe::summary::SummarySink::dir)
