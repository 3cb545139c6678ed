#include "forms/form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "database/database.hpp"
#include "support/parsing.hpp"
#include "tables/kernel_columns.hpp"

namespace npupipe::imports {
namespace {

constexpr std::string_view msprof_op =
    "a part of the output of `msprof op`. Give the folder that has its OpBasicInfo.csv and its other tables";
constexpr std::string_view cluster_analysis = "a result of msprof-analyze for a whole cluster";

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

FileForm without_tasks(std::string_view what) {
    return {Form::unread, fmt::format("{}. It holds no tasks: give the kernel_details.csv, op_summary.csv, trace or "
                                      "database of the same run",
                                      what)};
}

/// A table that is not read, by two keys of its header.
struct OtherTable {
    std::array<std::string_view, 2> keys;
    std::string_view what;
};
constexpr std::array<OtherTable, 12> other_tables{{
    {{"optype", "totaltimeus"}, "a table of totals for each type of operator, as op_statistic.csv is"},
    {{"apiname", "level"}, "a table of totals for each API call, as api_statistic.csv is"},
    {{"hostselfdurationus", "name"}, "a table of PyTorch's operators, as operator_details.csv is"},
    {{"kernelname", "tasktimeus"}, "task_time.csv, which does not say which tasks are operators"},
    {{"hitrate", "victimrate"}, "a table of L2 cache rates, as l2_cache.csv is"},
    {{"readmbs", "writembs"}, "a table of sampled memory bandwidth, as hbm.csv is"},
    {{"hitrate", "throughputmbs"}, "a table of sampled cache rates, as llc_read_write.csv is"},
    {{"iterationid", "iterationtimeus"}, "a table of iterations, as step_trace.csv is"},
    {{"node", "computetimeus"}, "a table of AI CPU times, as aicpu.csv is"},
    {{"fusionop", "originalops"}, "a table of fused operators, as fusion_op.csv is"},
    {{"eventtype", "message"}, "a table of marks, as msprof_tx.csv is"},
    {{"name", "totaltimeus"}, "a table of totals for each operator"},
}};

FileForm form_of_table(const CsvHeader& header) {
    if (header.has("subblockid") || (header.has("opname") && header.has("currentfreq"))) {
        return {Form::unread, std::string{msprof_op}};
    }
    if (header.has("computing") && header.has("free") && header.has("communication")) {
        // Its rows are those of many ranks and stages, which "Index" numbers.
        return header.has("type") && header.has("index") ? without_tasks(cluster_analysis)
                                                         : FileForm{Form::step_totals};
    }
    const bool is_timed = header.has("timestampus");
    if ((header.has("allocationtimeus") && header.has("name")) || (is_timed && header.has("hbmkb")) ||
        (is_timed && header.has("component") &&
         header.find({"totalreservedmb", "totalreservedkb"}) != CsvHeader::absent)) {
        return {Form::memory};
    }
    const KernelColumns columns{header};
    const bool has_name = columns.name != CsvHeader::absent;
    if (has_name && columns.duration.index != CsvHeader::absent) return {Form::kernels};
    for (const OtherTable& table : other_tables) {
        if (header.has(table.keys[0]) && header.has(table.keys[1])) return without_tasks(table.what);
    }
    if (columns.known_count() < 4) return {};
    return {Form::unread, fmt::format("a table of kernels that lacks the column {}, without which it cannot be read",
                                      has_name ? "Duration(us) or Task Duration(us)" : "Name or Op Name")};
}

std::optional<CsvHeader> known_header(std::string_view head) {
    return find_header(head, [](const CsvHeader& header) { return form_of_table(header).form != Form::unknown; });
}

FileForm form_of_json(std::string_view head) {
    if (holds_any(head, {"\"schemaVersion\"", "\"traceEvents\"", "\"ph\""})) {
        if (holds_any(head, {R"("ts":")", R"("ts": ")", "\"Ascend Hardware\"", "\"CANN\"", "\"connection_id\"",
                             "\"Task Type\"", "\"cpu_op\"", "\"python_function\"", "\"deviceProperties\"",
                             "\"distributedInfo\"", "\"correlation\"", "\"External id\"", "\"baseTimeNanoseconds\""})) {
            return {Form::trace};
        }
        if (holds_any(head, {"\"ph\"", "\"traceEvents\""})) {
            return {Form::unread, "a trace in Chrome's format that neither msprof nor PyTorch's profiler wrote"};
        }
    }
    if (holds_any(head, {"\"rocprofiler-sdk-tool\""}))
        return {Form::unread, "the output of rocprof. Of GPU profiles, npupipe reads those of PyTorch's profiler"};
    if (holds_any(head, {"\"Communication Time Info\""})) return {Form::communication};
    if (holds_any(head, {"\"Transport Type\""})) return without_tasks("communication_matrix.json");
    if (holds_any(head, {"\"common_config\"", "\"experimental_config\""}) || head.starts_with("{\"rank_id\""))
        return {Form::info};
    if (holds_any(head, {"\"ENV_VARIABLES\"", "\"distributed_args\"", "\"parallel_group_info\""}))
        return {Form::metadata};
    return {};
}

FileForm form_of_database(const std::filesystem::path& file) {
    Database database{file};
    const bool has_rows = database.has("TASK") || database.has("CANN_API") || database.has("PYTORCH_API");
    if (has_rows && database.has("STRING_IDS")) return {Form::database};
    if (database.has("StepTraceTime") || database.has("CommAnalyzerTime")) return {Form::analysis};
    return {Form::unread, "an SQLite database, but not ascend_pytorch_profiler.db, msprof_*.db or analysis.db"};
}

FileForm form_of_content(const std::filesystem::path& path) {
    InputFile file{path};
    const std::string bytes = file.read(CsvHeader::max_offset);
    const std::string_view head = text::without_bom(bytes);
    if (file.is_broken() && head.empty()) return {Form::unread, "a gzipped file that is damaged or cut short"};
    if (head.starts_with("SQLite format 3")) return file.is_compressed() ? FileForm{} : form_of_database(path);
    if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
        return {Form::unread, "text in UTF-16. Save it as UTF-8, which Excel calls \"CSV UTF-8\""};
    }
    if (head.starts_with("\xD0\xCF\x11\xE0") ||
        (head.starts_with("PK") && holds_any(head, {"xl/workbook", "xl/_rels"}))) {
        return {Form::unread, "an Excel workbook. Give the CSV file that it was made from, or save its sheet as CSV"};
    }
    if (head.starts_with("Rar!\x1A\x07") || head.starts_with("7z\xBC\xAF\x27\x1C"))
        return {Form::unread, "a RAR or 7-Zip archive. Unpack it, and give the folder"};
    if (head.empty() && (path.extension() == ".csv" || path.extension() == ".json" || path.extension() == ".db"))
        return {Form::unread, "empty"};
    // A file that was cut short by a crash can end in zeros. In a binary file, such as a tar archive whose first
    // member is a table, other bytes follow them.
    const std::string_view start = head.substr(0, 512);
    if (start.find_first_not_of('\0', start.find('\0')) != std::string_view::npos) return {};

    const std::size_t first = head.find_first_not_of(" \t\r\n");
    if (first != std::string_view::npos && (head[first] == '[' || head[first] == '{')) {
        if (FileForm json = form_of_json(head); json.form != Form::unknown) return json;
    }
    const std::optional<CsvHeader> header = known_header(bytes);
    return header ? form_of_table(*header) : FileForm{};
}

}  // namespace

FileForm form_of(const std::filesystem::path& file) try {
    const std::string name = file.filename();
    if (name.starts_with("OpBasicInfo") || name == "visualize_data.bin") return {Form::unread, std::string{msprof_op}};
    if (name.starts_with("cluster_communication") || name == "cluster_analysis.db")
        return without_tasks(cluster_analysis);
    return form_of_content(file);
} catch (const std::runtime_error& error) {
    const std::string_view message = error.what();
    const std::string_view cause = message.substr(std::min(file.native().size() + 2, message.size()));
    return {Form::unread, fmt::format("a file that cannot be read: {}", cause)};
}

CsvHeader header_of(const std::filesystem::path& file) {
    std::optional<CsvHeader> header = known_header(InputFile{file}.read(CsvHeader::max_offset));
    if (!header) refuse(file, "the table has no header that is known");
    return std::move(*header);
}

}  // namespace npupipe::imports
