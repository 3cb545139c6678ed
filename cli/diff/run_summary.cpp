#include "diff/run_summary.hpp"

#include <fmt/core.h>
#include <npupipe/npupipe.hpp>

#include <boost/json.hpp>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "export.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr std::int64_t newest_format = 1;
constexpr std::uintmax_t max_bytes = 1 << 30;

/// Gives an object's members, and names the one that is missing or wrong.
class Members {
public:
    explicit Members(const json::value& value) : object_{value.if_object()} {
        if (object_ == nullptr) throw std::runtime_error("an object is missing");
    }

    const json::object& all() const { return *object_; }
    bool has(std::string_view key) const { return object_->contains(key); }
    const json::value& operator[](std::string_view key) const { return *check(key, object_->if_contains(key)); }
    const json::array& array(std::string_view key) const { return *check(key, (*this)[key].if_array()); }
    std::string text(std::string_view key) const { return std::string{*check(key, (*this)[key].if_string())}; }
    double number(std::string_view key, double least = 0) const {
        const json::value& value = (*this)[key];
        const bool is_valid =
            value.is_number() && value.to_number<double>() >= least && value.to_number<double>() <= 0x1p63;
        return check(key, is_valid ? &value : nullptr)->to_number<double>();
    }

private:
    template <class T>
    static const T* check(std::string_view key, const T* found) {
        if (found == nullptr) throw std::runtime_error(fmt::format("'{}' is missing or not valid", key));
        return found;
    }

    const json::object* object_;
};

void add_operator(const Members& row, OperatorFigures& sum) {
    const double count = row.number("count", 1);
    const bool is_first = sum.count == 0;
    const double weight = count / (sum.count += count);
    const auto blend = [&](double& mean, std::string_view key) { mean += weight * (row.number(key) - mean); };
    sum.total += row.number("total_time_ns");
    blend(sum.median, "median_ns");
    blend(sum.median_low, "median_low_ns");
    blend(sum.median_high, "median_high_ns");
    blend(sum.lower_quartile, "p25_ns");
    blend(sum.upper_quartile, "p75_ns");
    if (row.has("cycles")) blend(sum.cycles, "cycles");
    if (is_first && row.has("verdict")) sum.verdict = row.text("verdict");
    for (const auto& member : row.all()) {
        if (member.key().ends_with("_ratio")) blend(sum.pipes[member.key()], member.key());
    }
}

std::string spell_events(const Members& capture) {
    std::string text;
    for (const char* side : {"cube_events", "vector_events"}) {
        for (const json::value& event : capture.array(side)) {
            text += fmt::format("{}{:#x}", text.empty() ? "" : ",", event.is_int64() ? event.get_int64() : 0);
        }
    }
    return text.empty() ? "none" : text;
}

RunSummary summary_of(const Members& top) {
    if (top.number("format", 1) > newest_format) {
        throw std::runtime_error(fmt::format("its format is {}, and this release reads up to {}; upgrade npupipe",
                                             top.number("format"), newest_format));
    }
    RunSummary run{.is_complete = Members{top["lost"]}.all().empty(), .is_host_bound = top["host_bound"] == true};
    if (top.has("capture")) {
        const Members capture{top["capture"]};
        run.settings = {{"chip", capture.text("chip")},
                        {"profiling level", json::serialize(capture["level"])},
                        {"number of devices", std::to_string(capture.array("devices").size())},
                        {"PMU events", spell_events(capture)}};
    }
    run.settings["filter"] = "none";
    for (const json::value& finding : top.array("findings")) {
        if (Members{finding}["kind"] == "filtered") run.settings["filter"] = "on";
    }
    for (const json::value& device : top.array("device_time")) {
        run.busy += Members{device}.number("busy_ns");
        run.idle += Members{device}.number("idle_ns");
    }
    for (const json::value& row : top.array("operators")) {
        const std::string name = Members{row}.text("name");
        add_operator(Members{row}, run.operators.try_emplace(name, OperatorFigures{name}).first->second);
    }
    return run;
}

RunSummary read_summary(const fs::path& file) {
    std::ifstream stream{file, std::ios::binary};
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
    try {
        if (fs::file_size(file) > max_bytes) throw std::runtime_error("it is larger than 1 GiB");
        const std::string text{std::istreambuf_iterator<char>{stream}, {}};
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        json::error_code error;
        const json::value top =
            json::parse(std::string_view{text}.substr(text.starts_with(byte_order_mark) ? 3 : 0), error);
        if (error) throw std::runtime_error("it is not JSON in UTF-8: " + error.message());
        return summary_of(Members{top});
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(
            fmt::format("{} is no summary that npupipe can read: {}", file.string(), error.what()));
    }
}

class ScratchFolder {
public:
    ScratchFolder() {
        if (::mkdtemp(path_.data()) == nullptr)
            throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path path() const { return path_; }

private:
    std::string path_ = fs::temp_directory_path() / "npupipe-diff-XXXXXX";
};

/// Says so if the folder has only the tables of a run that failed, or the vendor's.
std::vector<fs::path> captures_in(const fs::path& folder) try {
    return find_captures(folder);
} catch (const StartError&) {
    for (const fs::path& inner : fs::directory_iterator{folder}) {
        if (!fs::exists(inner / "summary.json")) continue;
        throw UsageError{
            fmt::format("{} has its exports in subfolders; give one, such as {}", folder.string(), inner.string())};
    }
    if (!fs::exists(folder / "stats.json") && !fs::exists(folder / "op_summary.csv")) throw;
    throw std::runtime_error(
        fmt::format("{} holds tables but no summary.json; give the capture, or export it again", folder.string()));
}

RunSummary summarize(const fs::path& folder) {
    const std::vector<fs::path> captures = captures_in(folder);
    if (captures.size() > 1) {
        throw UsageError{fmt::format("{} holds {} captures; give one, such as {}", folder.string(), captures.size(),
                                     captures.front().string())};
    }
    const ScratchFolder scratch;
    Config config = decoding({}, captures.front());
    config.add_transform("totals", "summarize", {"ops"})
        .add_sink("summary", "summary", {"ops", "totals"}, {{"dir", scratch.path()}});
    if (run(config, {}) != Status::done) throw std::runtime_error(folder.string() + " could not be read to its end");
    return read_summary(scratch.path() / "summary.json");
}

}  // namespace

RunSummary load_summary(const fs::path& path) {
    const fs::path file = fs::is_directory(path) ? path / "summary.json" : path;
    RunSummary run = file == path || fs::exists(file) ? read_summary(file) : summarize(path);
    run.path = path;
    return run;
}

}  // namespace npupipe::cli
