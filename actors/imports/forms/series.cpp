#include "forms/series.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <tuple>

#include "database/database.hpp"
#include "forms/find.hpp"
#include "support/parsing.hpp"
#include "tables/kernel_rows.hpp"

namespace npupipe::imports {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t time_digits = 14;

/// A name such as "op_summary_slice_2_20260101120000.csv".
struct SliceName {
    std::string before;
    std::optional<std::uint32_t> number;
    std::string after;
};

SliceName slice_name_of(const std::filesystem::path& file) {
    constexpr std::string_view word = "_slice_";
    const std::string name = file.filename();
    const std::size_t at = name.find(word);
    if (at == std::string::npos) return {name};
    const std::size_t end = std::min(name.find_first_not_of(decimal_digits, at + word.size()), name.size());
    const auto number = text::number<std::uint32_t>(name.substr(at + word.size(), end - at - word.size()));
    return number ? SliceName{name.substr(0, at), number, name.substr(end)} : SliceName{name};
}

struct FirstTask {
    std::string name;
    std::int64_t start_ns;
    std::int64_t duration_ns;
};

std::optional<FirstTask> first_task_of(const std::filesystem::path& table) try {
    KernelRows rows{{table}, DecimalMark::none, nullptr};
    if (!rows.next()) return std::nullopt;
    const auto time_of = [&](const TimeColumn& column) {
        return std::max<std::int64_t>(rows.row().integer(column.index, column.power), 0);
    };
    return FirstTask{std::string{rows.row()[rows.columns().name]}, time_of(rows.columns().start),
                     time_of(rows.columns().duration)};
} catch (const std::runtime_error&) {
    return std::nullopt;  // reading the table will say what is wrong with it
}

}  // namespace

std::vector<Series> series_of(const std::vector<KnownFile>& files) {
    // The slices of an export are written one after another, each with the time of its writing in its name. So in the
    // order of those times, a slice belongs to the first export that still lacks its number.
    using Key = std::tuple<std::filesystem::path, std::string, Form, std::string, std::optional<std::uint32_t>>;
    std::map<Key, std::filesystem::path> ordered;
    for (const KnownFile& file : files) {
        const SliceName name = slice_name_of(file.path);
        ordered[{file.path.parent_path(), name.before, file.form, name.after, name.number}] = file.path;
    }

    std::vector<std::pair<Key, std::map<std::uint32_t, std::filesystem::path>>> exports;
    for (const auto& [key, path] : ordered) {
        const auto& [folder, before, form, after, number] = key;
        const bool continues = number && !exports.empty() && std::get<0>(exports.back().first) == folder &&
                               std::get<1>(exports.back().first) == before &&
                               std::get<2>(exports.back().first) == form && !exports.back().second.contains(*number);
        if (!continues) exports.push_back({key, {}});
        exports.back().second[number.value_or(0)] = path;
    }

    std::vector<Series> all;
    for (const auto& [key, slices] : exports) {
        Series& series = all.emplace_back(Series{std::get<2>(key)});
        for (const auto& [number, path] : slices) series.files.push_back(path);
    }
    return all;
}

std::string label_of(const std::filesystem::path& file) {
    constexpr std::array<std::string_view, 14> words{
        "kernel_details",    "op_summary",     "trace_view", "ascend_pytorch_profiler",
        "step_trace_time",   "communication",  "analysis",   "memory_record",
        "operator_memory",   "npu_module_mem", "npu_mem",    "profiler_info",
        "profiler_metadata", "msprof"};
    const SliceName slice = slice_name_of(file);
    std::string label = slice.before + slice.after;
    if (label.ends_with(".gz")) label.resize(label.size() - 3);
    label.resize(std::min(label.rfind('.'), label.size()));
    for (const std::string_view word : words) {
        const std::size_t at = label.find(word);
        if (at == std::string::npos) continue;
        label.erase(at, word.size());
        const std::size_t time = label.find_last_not_of(decimal_digits) + 1;
        if (label.size() - time >= time_digits) label.resize(time);
        break;
    }
    std::erase_if(label, [](char letter) { return letter == '_' || letter == '-' || letter == '.' || letter == ' '; });
    return label;
}

std::string export_time_of(const std::filesystem::path& file) {
    const std::string name = file.filename();
    const std::string stem = name.substr(0, name.find('.'));
    const std::string digits = stem.substr(stem.find_last_not_of(decimal_digits) + 1);
    return digits.size() >= time_digits ? digits : "";
}

std::vector<std::uint32_t> missing_slices(const std::vector<std::filesystem::path>& slices) {
    constexpr std::size_t most_listed = 1000;
    std::vector<std::uint32_t> missing;
    std::uint32_t expected = 0;
    for (const std::filesystem::path& slice : slices) {
        const std::uint32_t number = slice_name_of(slice).number.value_or(0);
        for (; expected < number && missing.size() < most_listed; ++expected) missing.push_back(expected);
        expected = number + 1;
    }
    return missing;
}

std::optional<std::int64_t> first_start_of(const FoundProfile& profile) try {
    const ProfileFiles& files = profile.parts;
    std::int64_t start_ns = 0;
    if (!files.database.empty()) {
        const Database database{files.database};
        if (Query task = database.select("TASK", {"startNs"}); task.next()) start_ns = task.integer(0);
    } else if (!files.kernels.empty()) {
        start_ns = first_task_of(files.kernels.front()).value_or(FirstTask{}).start_ns;
    } else if (!files.trace.empty()) {
        const std::string head = InputFile{files.trace.front()}.read(CsvHeader::max_offset);
        const std::size_t first = std::min(head.find_first_of(decimal_digits, head.find("\"ts\"")), head.size());
        const std::string digits = head.substr(first, head.find_first_not_of(decimal_digits, first) - first);
        start_ns = read_decimal(digits).value_or(Decimal{}).scaled(3).value_or(0);
    }
    return start_ns > 0 ? std::optional{start_ns} : std::nullopt;
} catch (const std::runtime_error&) {
    return std::nullopt;  // reading the profile will say what is wrong with it
}

bool is_same_run(const Series& a, const Series& b) {
    // Releases of the exporter differ by tens of microseconds in a start, and by a few nanoseconds in a duration.
    const std::optional<FirstTask> one = first_task_of(a.first());
    const std::optional<FirstTask> other = first_task_of(b.first());
    return one && other && one->name == other->name && one->start_ns != 0 &&
           std::abs(one->start_ns - other->start_ns) < 100'000 && std::abs(one->duration_ns - other->duration_ns) <= 5;
}

}  // namespace npupipe::imports
