// Measures `npupipe export` against the floor: the time that only reading its input and writing its output takes.
#include <array>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

constexpr int repetitions = 5;

std::uintmax_t bytes_in(const fs::path& folder) {
    std::uintmax_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator{folder}) {
        if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
}

/// One thread reads every file and writes so many bytes, in blocks of 256 KiB.
void copy_as_much(const fs::path& input, const fs::path& output, std::uintmax_t bytes) {
    static std::array<char, 256 << 10> block;
    for (const auto& entry : fs::recursive_directory_iterator{input}) {
        if (!entry.is_regular_file()) continue;
        std::ifstream file{entry.path(), std::ios::binary};
        while (file.read(block.data(), block.size())) continue;
    }
    std::ofstream file{output, std::ios::binary};
    file.exceptions(std::ios::failbit | std::ios::badbit);
    for (std::uintmax_t done = 0; done < bytes; done += block.size()) file.write(block.data(), block.size());
}

/// The floor and the program take turns, so that both meet the same disturbances.
void print_against_floor(const Load& load, const std::string& format, std::optional<Target> target = {},
                         const std::string& analyses = "all") {
    double floor = 1e9;
    std::uintmax_t bytes = 0;
    const double seconds = best_of(repetitions, [&] {
        const TempDir scratch;
        const Cost cost = run_npupipe(
            {"export", load.path(), "-o", scratch / "out", "--strict", "--format", format, "--analyses", analyses});
        bytes = bytes_in(scratch / "out");
        fs::remove_all(scratch / "out");
        floor = std::min(floor, seconds_of([&] { copy_as_much(load.path(), scratch / "floor", bytes); }));
        return cost.seconds;
    });
    print({fmt::format("{} to `{}`{}, {} MB", load.name(), format,
                       analyses == "all" ? "" : " with `--analyses " + analyses + "`", bytes / 1'000'000),
           {seconds, "s"},
           "Its floor",
           floor,
           target});
}

void print_threads(const Load& load) {
    const auto seconds_with = [&](const char* threads) {
        return export_cost(load.path(), {"--threads", threads}, repetitions).seconds;
    };
    print({load.name() + ", two threads",
           {seconds_with("2"), "s"},
           "One thread",
           seconds_with("1"),
           at_least(1.6),
           true});
}

void print_memory(Load (*make)(int), const std::vector<std::string>& formats, double most_mib) {
    const Load small = make(1);
    const Load large = make(10);
    for (const std::string& format : formats) {
        const auto peak_of = [&](const Load& load) {
            return export_cost(load.path(), {"--format", format}, 1).peak_mib;
        };
        print_peaks(fmt::format("{} to `{}`", small.name(), format), peak_of(small), peak_of(large), most_mib);
    }
}

}  // namespace

void measure_exports() {
    const Load plain = Load::plain(1);
    print_against_floor(plain, "csv", at_most(3), "none");
    print_against_floor(plain, "csv", at_most(4));
    for (const char* format : {"csv,sqlite", "perfetto", "html"}) print_against_floor(plain, format);
    print_threads(plain);
    const Load rich = Load::rich(1);
    print_against_floor(rich, "csv", at_most(6));
    print_threads(rich);
    print_against_floor(Load::training(1), "csv", at_most(6));
    print_threads(Load::job());
}

void measure_memory() {
    print_memory(Load::plain, {"csv", "sqlite", "perfetto", "html", "chrome", "jsonl", "ge_profiling"}, 64);
    print_memory(Load::rich, {"csv", "sqlite", "perfetto", "html"}, 128);
    print_memory(Load::training, {"csv", "sqlite", "perfetto"}, 128);
}

}  // namespace npupipe::test
