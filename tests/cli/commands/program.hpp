// A scratch folder in which a test runs the program.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "support/process.hpp"

namespace npupipe::test {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

inline const fs::path source_dir = NPUPIPE_SOURCE_DIR;

class Program : public testing::Test {
protected:
    Launch launch(Arguments arguments, std::function<void()> prepare = {}) const {
        arguments.insert(arguments.begin(), NPUPIPE_PROGRAM);
        return {std::move(arguments), dir.path(), variables, std::move(prepare)};
    }

    Outcome npupipe(Arguments arguments, std::function<void()> prepare = {}) const {
        return Process{launch(std::move(arguments), std::move(prepare))}.wait();
    }

    /// Returns its standard output.
    std::string succeed(const Arguments& arguments) const {
        const Outcome outcome = npupipe(arguments);
        EXPECT_EQ(outcome.status, 0) << testing::PrintToString(arguments);
        EXPECT_EQ(outcome.err, "");
        return outcome.out;
    }

    /// Gives each capture of a simulated job a name of its own, as real captures have.
    void name_captures_apart(const std::string& job) const {
        for (const fs::directory_entry& entry : fs::directory_iterator{dir / job}) {
            const fs::path& rank = entry.path();
            const fs::path made = rank / "PROF_000001_20260101000000000_SIMULATEDCAPTURE";
            if (exists(made)) rename(made, rank / ("PROF_of_" + rank.filename().string()));
        }
    }

    /// Puts a simulated capture at `folder`. Returns its truth.csv.
    std::string capture(const fs::path& folder, int tasks = 500, int seed = 1) const {
        const TempDir made;
        succeed({"sim", "-o", made.path(), "--tasks", std::to_string(tasks), "--seed", std::to_string(seed)});
        std::string truth = read_file(made / "truth.csv");
        fs::remove(made / "truth.csv");
        fs::create_directories((dir / folder).parent_path());
        fs::rename(
            fs::directory_iterator { made.path() } -> path(), dir / folder);
        return truth;
    }

    std::set<std::string> names_in(const fs::path& folder) const {
        std::set<std::string> names;
        for (const fs::path& entry : fs::directory_iterator{dir / folder}) names.insert(entry.filename());
        return names;
    }

    std::string read(const fs::path& file) const { return read_file(dir / file); }

    TempDir dir;
    std::vector<std::string> variables;
};

inline std::ptrdiff_t lines_in(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

}  // namespace npupipe::test
