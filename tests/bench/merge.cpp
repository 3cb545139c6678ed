// Measures how the merge grows with the ranks. A simulated job's summaries are renumbered into larger jobs.
#include <algorithm>
#include <boost/json.hpp>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int simulated_ranks = 16;

/// Each copy of the job keeps its links, and all meet in the same groups.
std::string renumbered(json::value summary, std::int64_t first, std::int64_t ranks) {
    const auto shift = [&](json::value& number) { number = number.as_int64() + first; };
    for (json::value& group : summary.at("communication_groups").as_array()) {
        shift(group.at("rank"));
        group.at("ranks") = ranks;
    }
    for (json::value& transfer : summary.at("transfers").as_array()) shift(transfer.at("remote_rank"));
    summary.at("capture").as_object()["rank"] = summary.at("communication_groups").at(0).at("rank");
    return json::serialize(summary);
}

}  // namespace

void measure_merge() {
    const TempDir dir;
    run_npupipe({"sim", "-o", dir / "job", "--ranks", std::to_string(simulated_ranks), "--tasks", "100000"});
    run_npupipe({"export", dir / "job", "-o", dir / "job-out", "--format", "summary"});
    std::vector<std::string> summaries;
    for (const fs::path& folder : fs::directory_iterator{dir / "job-out"}) {
        if (fs::is_directory(folder)) summaries.push_back(read_file(folder / "summary.json"));
    }
    for (const std::int64_t ranks : {1024, 4096}) {
        for (std::int64_t rank = 0; rank < ranks; ++rank) {
            const std::int64_t own = rank % simulated_ranks;
            write_file(dir / fmt::format("{}/{}/summary.json", ranks, rank),
                       renumbered(json::parse(summaries.at(own)), rank - own, ranks));
        }
    }
    const auto merge = [&](const std::string& job) {
        return run_npupipe({"merge", dir / job, "-o", dir / (job + "-out"), "--strict"});
    };
    // The sizes take turns, so that a busy spell of the host slows both.
    Cost quarter = merge("1024");
    Cost whole = merge("4096");
    for (int turn = 1; turn < 5; ++turn) {
        quarter = std::ranges::min(quarter, merge("1024"), {}, &Cost::seconds);
        whole = std::ranges::min(whole, merge("4096"), {}, &Cost::seconds);
    }
    const std::string work = fmt::format("Merge of 4,096 summaries of {} kB", summaries.front().size() / 1000);
    print({work, {whole.seconds, "s"}, "Four times that of 1,024", 4 * quarter.seconds, at_most(1.2)});
    print({"Its peak memory", {whole.peak_mib, "MiB"}, "Four times that of 1,024", 4 * quarter.peak_mib, at_most(1.2)});
}

}  // namespace npupipe::test
