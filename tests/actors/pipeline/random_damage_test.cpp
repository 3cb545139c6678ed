// Seeded damages to the real captures. None may change a table without a reported loss, but for the kinds that
// docs/accounting.md lists under "What cannot be seen". NPUPIPE_TEST_DAMAGES asks for another number of them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <regex>
#include <set>

#include "standard_run.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

/// The bytes of each file in a folder, by its path within that.
using Files = std::map<std::string, std::string>;

Files files_in(const fs::path& folder) {
    Files files;
    for (const fs::path& file : fs::recursive_directory_iterator{folder}) {
        if (fs::is_regular_file(file) && file.extension() != ".complete")
            files[file.lexically_relative(folder)] = read_file(file);
    }
    return files;
}

bool has(const std::string& file, const char* pattern) { return std::regex_search(file, std::regex{pattern}); }

/// From the vendor's formats. 1 for a file without records.
std::size_t record_size_of(const std::string& file) {
    const std::initializer_list<std::pair<const char*, std::size_t>> sizes{{"done$|_dic", 1},
                                                                           {"api_event|ts_track", 40},
                                                                           {"compact|stars_soc", 64},
                                                                           {"l2_cache", 72},
                                                                           {"ffts", 128},
                                                                           {"additional", 256},
                                                                           {"lpm", 888}};
    for (const auto& [kind, size] : sizes) {
        if (has(file, kind)) return size;
    }
    return 1;
}

/// One damage, done to the files as it is constructed.
class RandomDamage {
public:
    RandomDamage(Files& files, const Files& other_run, std::uint32_t seed) : files_{files}, random_{seed} {
        file_ = any_file(below(8) == 0 ? "done$" : below(3) == 0 ? "^[^/]*/[^/]*[^e]$" : R"(slice_\d+$)");
        with_marker_ = below(2) == 0 && files.contains(file_ + ".done");
        switch (below(6)) {
            case 0:
                cut();
                break;
            case 1:
                zero();
                break;
            case 2:
                swap();
                break;
            case 3:
                repeat();
                break;
            case 4:
                replace(other_run);
                break;
            default:
                remove();
        }
        description = fmt::format("{} {}{}", file_, description, with_marker_ ? ", and its marker too" : "");
    }

    std::string description;
    /// The kind that the documentation lists, if it is of one.
    std::string invisible_kind;

private:
    std::size_t below(std::size_t limit) { return limit == 0 ? 0 : random_() % limit; }

    std::string any_file(const std::string& pattern) {
        const std::regex wanted{pattern};
        std::vector<std::string> names;
        for (const auto& [name, bytes] : files_) {
            if (std::regex_search(name, wanted)) names.push_back(name);
        }
        return names.empty() ? files_.begin()->first : names[below(names.size())];
    }

    std::string stem() const { return file_.substr(0, file_.rfind(".slice_")); }
    std::string next_slice() const {
        int number = 0;
        while (files_.contains(fmt::format("{}.slice_{}", stem(), number))) ++number;
        return fmt::format("{}.slice_{}", stem(), number);
    }
    void copy(const Files& from, const std::string& source, const std::string& target) {
        files_[target] = from.at(source);
        if (with_marker_ && from.contains(source + ".done")) files_[target + ".done"] = from.at(source + ".done");
    }

    void cut() {
        std::string& bytes = files_[file_];
        const std::size_t unit = below(2) == 0 ? record_size_of(file_) : 1;
        bytes.resize(below(bytes.size() / unit) * unit);
        description = fmt::format("cut to {} bytes", bytes.size());
        if (with_marker_) files_.erase(file_ + ".done");
    }

    void zero() {
        std::string& bytes = files_[file_];
        const std::size_t from = below(4) == 0 ? 0 : below(bytes.size());
        const std::size_t count = std::min(bytes.size() - from, std::size_t{8} << (3 * below(6)));
        bytes.replace(from, count, count, '\0');
        with_marker_ = false;
        description = fmt::format("zeroed from {} for {} bytes", from, count);
        const std::size_t size = record_size_of(file_);
        const std::size_t next_record = (from + size - 1) / size * size;
        const std::size_t telling_bytes = has(file_, "l2_cache|lpm") ? size : 4;
        if (size > 1 && next_record + telling_bytes > from + count) invisible_kind = "zeros inside a record";
        // The time of a call or a launch lies within the first 32 bytes.
        if (has(file_, "api_event|task_track") && from % size <= 16 && from % size + count >= 32) invisible_kind = "";
    }

    void swap() {
        const std::string name = fs::path{stem()}.filename();
        const std::string other =
            any_file(below(2) == 0 ? "/" + name.substr(0, name.find(".0")) + R"((.*\d)?$)" : "[^e]$");
        const Files before = files_;
        with_marker_ &= files_.contains(other + ".done");
        copy(before, other, file_);
        copy(before, file_, other);
        description = "swapped with " + other;
        if (has(file_ + ' ' + other, "(start|end)_info.* .*\\1_info"))
            invisible_kind = "the two start_info or end_info files swapped";
    }

    void repeat() {
        const bool is_slice = has(file_, R"(slice_\d+$)");
        const std::size_t how = is_slice ? below(3) : 0;
        if (how == 0) {
            files_[file_] += std::string{files_[file_]};
            with_marker_ = false;
            description = "written twice";
            return;
        }
        const std::string target = how == 1 ? next_slice() : any_file(stem() + R"(.slice_\d+$)");
        const bool replaces = files_.contains(target);
        copy(Files{files_}, file_, target);
        description = "copied to " + target;
        if (replaces && with_marker_ && has(file_, "type_info_dic")) invisible_kind = "names of types";
    }

    void replace(const Files& other_run) {
        if (!other_run.contains(file_)) return remove();
        copy(other_run, file_, file_);
        description = "replaced by that of another run";
        if (with_marker_ && has(file_, "type_info_dic")) invisible_kind = "names of types";
        if (has(file_, "lpm|end_info")) invisible_kind = "an optional file";
    }

    void remove() {
        files_.erase(file_);
        description = "removed";
        if (!with_marker_) return;
        files_.erase(file_ + ".done");
        if (has(file_, "tensor_info|ts_track|lpm")) invisible_kind = "an optional file";
        if (has(file_, "type_info_dic")) invisible_kind = "names of types";
    }

    Files& files_;
    std::mt19937 random_;
    std::string file_;
    bool with_marker_ = false;
};

struct Export {
    bool has_failed = false;
    Reasons lost;
    Files tables;
};

Export export_of(const Files& files) {
    const TempDir dir;
    for (const auto& [name, bytes] : files) write_file(dir / "PROF_1" / name, bytes);
    try {
        Config config = reading(dir / "PROF_1");
        config.add_transform("totals", "summarize", {"ops"})
            .add_sink("tables", "csv", {"ops", "totals"}, {{"dir", dir / "out"}});
        Pipeline pipeline{config, 1};
        pipeline.start();
        const Report report = pipeline.wait();
        Export result{!report.errors.empty(), report.lost};
        if (!result.has_failed) result.tables = files_in(dir / "out");
        std::erase_if(result.tables, [](const auto& file) { return !file.first.ends_with(".csv"); });
        return result;
    } catch (const StartError&) {
        return {true};
    }
}

TEST(RandomDamages, ChangeNoTableWithoutAReportedLoss) {
    const std::optional<fs::path> folder = real_captures();
    if (!folder) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    struct Capture {
        std::string name;
        Files files;
        Export clean;
    };
    std::vector<Capture> captures;
    for (const fs::path& entry : std::set<fs::path>{fs::directory_iterator{*folder}, {}}) {
        if (!fs::is_directory(entry / "raw")) continue;
        Files files = files_in(fs::directory_iterator { entry / "raw" } -> path());
        const Export clean = export_of(files);
        // These two runs lost records by themselves.
        const bool is_whole = !has(entry, "aborted$|no-kernel$");
        EXPECT_EQ(clean.lost.empty() && !clean.has_failed, is_whole) << entry;
        if (is_whole) captures.push_back({entry.filename(), std::move(files), clean});
    }

    const auto count = static_cast<std::uint32_t>(std::stoul(folder_in("NPUPIPE_TEST_DAMAGES").value_or("120")));
    std::map<std::string, int> outcomes;
    for (std::uint32_t seed = 0; seed < count; ++seed) {
        const Capture& capture = captures[seed % captures.size()];
        Files files = capture.files;
        const std::size_t other = (seed + 1 + seed / captures.size() % (captures.size() - 1)) % captures.size();
        const RandomDamage damage{files, captures[other].files, seed};
        const Export result = export_of(files);
        if (result.has_failed || !result.lost.empty()) {
            ++outcomes["reported"];
        } else if (result.tables == capture.clean.tables) {
            ++outcomes["no table changed"];
        } else {
            ++outcomes["not seen: " + damage.invisible_kind];
            EXPECT_NE(damage.invisible_kind, "")
                << "seed " << seed << ", " << capture.name << ": " << damage.description;
        }
    }
    for (const auto& [outcome, times] : outcomes) fmt::print("{:5} {}\n", times, outcome);
}

}  // namespace
}  // namespace npupipe::test
