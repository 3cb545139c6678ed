// Pins what programs are written against. The files in tests/cli/surface list it, and may only gain lines.
#include <fmt/core.h>
#include <boost/json.hpp>

#include <regex>

#include "cli/commands/program.hpp"

namespace npupipe::test {
namespace {

using Lines = std::set<std::string>;

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

/// The first group of each line that matches.
Lines matches(const std::string& text, const std::string& pattern) {
    const std::regex expression{pattern};
    Lines found;
    for (const std::string& line : lines_of(text)) {
        if (std::smatch match; std::regex_search(line, match, expression)) found.insert(match[1]);
    }
    return found;
}

// NOLINTNEXTLINE(misc-no-recursion): as JSON is
void add_keys(const boost::json::value& value, const std::string& path, Lines& keys) {
    if (value.is_array()) {
        for (const boost::json::value& item : value.get_array()) add_keys(item, path + "[]", keys);
    } else if (value.is_object()) {
        // These are keyed by names from the run.
        const bool is_map = std::ranges::any_of(std::array{".components", ".lost", ".dropped", ".noted", ".metrics"},
                                                [&](const char* end) { return path.ends_with(end); });
        for (const auto& member : value.get_object())
            add_keys(member.value(), path + '.' + (is_map ? "*" : std::string{member.key()}), keys);
    } else {
        keys.insert(path);
    }
}

class Surface : public Program {
protected:
    static void expect_pinned(const std::string& name, const Lines& offered) {
        const fs::path file = source_dir / "tests/cli/surface" / (name + ".txt");
        const std::vector<std::string> listed = lines_of(read_file(file));
        Lines pinned{listed.begin(), listed.end()};
        for (const std::string& line : pinned) EXPECT_TRUE(offered.contains(line)) << "a release offered " << line;
        std::string added;
        for (const std::string& line : offered) added += pinned.contains(line) ? "" : line + '\n';
        EXPECT_TRUE(added.empty()) << "If these are meant to be public, add them to " << file << ":\n" << added;
    }

    /// Into a folder for each kind of run.
    void export_everything() const {
        const fs::path training = source_dir / "configs/scenarios/training.yaml";
        write_file(dir / "faulty.yaml", read_file(training) + "xpu: true\nfaults: {drop: 0.001, overflow: 0.01}\n");
        succeed({"sim", "-o", "in/training", "--scenario", "faulty.yaml", "--tasks", "3000"});
        succeed({"sim", "-o", "in/cores", "--pypto", "--pmu", "2", "--tasks", "600"});
        succeed({"sim", "-o", "in/ranks", "--ranks", "3", "--slow-rank", "1", "--tasks", "2000"});
        npupipe({"export", "in/training", "-o", "training", "--format", "csv,jsonl"});
        npupipe({"export", "in/cores", "-o", "cores", "--format", "csv,jsonl", "--pmu", "2"});
        succeed({"sim", "-o", "in/syncs", "--pypto", "--chip", "950", "--tasks", "200"});
        npupipe({"export", "in/syncs", "-o", "syncs", "--format", "jsonl"});
        succeed({"export", "in/ranks", "-o", "ranks"});
        succeed({"export", "in/ranks/rank_0", "-o", "rank", "--format", "jsonl"});
        npupipe({"export", "in/ranks/rank_0", "-o", "failed", "--pmu", "Memory"});
    }
};

TEST_F(Surface, TheCommandLineKeepsItsCommandsAndFlags) {
    Lines offered;
    for (const std::string& command : matches(succeed({"--help"}), "^  ([a-z]+) ")) {
        for (const std::string& word : matches(succeed({command, "--help"}), R"(^  (\S+( [A-Z=]{1,8}(?= |$))*))"))
            offered.insert(fmt::format("{} {}", command, word));
    }
    expect_pinned("command_line", offered);
}

TEST_F(Surface, PipelinesKeepTheirTypesAndOptions) {
    Lines offered;
    for (const std::string& type : matches(succeed({"list"}), "^  ([a-z_]+) ")) {
        offered.insert(type);
        const std::string options = succeed({"list", type, "--markdown"});
        for (const std::string& option : matches(options, R"(^\| (`[^|]+ \| [^|]+ \| [^|]*) \|)")) {
            // Bounds may widen, and choices grow.
            offered.insert(fmt::format("{} {}", type,
                                       std::regex_replace(option, std::regex{R"((, \S+ to \S+| of [^|]+) \|)"}, " |")));
            for (std::string choices : matches(option, R"( of ([^|]+) \|)")) {
                std::erase(choices, ' ');
                std::istringstream list{choices};
                for (std::string choice; std::getline(list, choice, ',');)
                    offered.insert(fmt::format("{} {} = {}", type, option.substr(0, option.find(' ')), choice));
            }
        }
    }
    expect_pinned("components", offered);
}

TEST_F(Surface, JsonKeepsItsKeysAndTablesTheirColumns) {
    export_everything();
    Lines keys;
    for (const fs::path file :
         {"training/stats.json", "failed/stats.json", "training/summary.json", "rank/summary.json"})
        add_keys(boost::json::parse(read(file)), file.filename(), keys);
    add_keys(boost::json::parse(npupipe({"diff", "training", "training", "--json"}).out), "diff", keys);
    Lines columns;
    for (const fs::path folder : {"training", "cores", "ranks"}) {
        for (const fs::path& file : fs::directory_iterator{dir / folder}) {
            if (file.extension() != ".csv") continue;
            std::istringstream header{lines_of(read_file(file)).at(0)};
            for (std::string column; std::getline(header, column, ',');)
                columns.insert(fmt::format("{} {}", file.filename().string(), column));
        }
    }
    for (const fs::path folder : {"training", "cores", "syncs", "rank"}) {
        for (const std::string& line : lines_of(read(folder / "records.jsonl"))) {
            boost::json::value record = boost::json::parse(line);
            record.as_object().erase("row");  // its keys are the table's columns
            add_keys(record, "records.jsonl " + std::string{record.at("kind").as_string()}, keys);
        }
    }
    expect_pinned("json_keys", keys);
    expect_pinned("columns", columns);
}

/// No run meets them all, so they are read where they are declared.
TEST_F(Surface, TheAccountKeepsItsReasons) {
    const std::string declarations = read_file(source_dir / "core/ledger/reasons.hpp");
    const std::regex reason{R"re(Reason \w+\{\s*"(\w+)",\s*NPUPIPE_(\w+))re"};
    Lines offered;
    for (std::sregex_iterator match{declarations.begin(), declarations.end(), reason}, end; match != end; ++match)
        offered.insert(match->format("$1 $2"));
    expect_pinned("reasons", offered);
}

TEST_F(Surface, StoredSummariesStillOpen) {
    for (const fs::path& format : fs::directory_iterator{source_dir / "tests/cli/stored"}) {
        EXPECT_THAT(succeed({"merge", format, "-o", "out", "--strict"}),
                    HasSubstr("Rank 1 (simulator-1, device 0) holds"));
        EXPECT_EQ(npupipe({"diff", format / "0", format / "1", "--fail-over", "10"}).status, 4);
    }
}

TEST_F(Surface, TheLibraryKeepsItsFunctions) {
    const Outcome symbols = Process{{{NPUPIPE_NM, "--dynamic", "--demangle", NPUPIPE_LIBRARY}}}.wait();
    expect_pinned("symbols", matches(symbols.out, " T (npupipe::[^(\\[<]*)"));
}

}  // namespace
}  // namespace npupipe::test
