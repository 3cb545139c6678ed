// Measures `npupipe export` against the floor: the time that only reading its input and writing its output takes.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/reference_load.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

constexpr int repetitions = 5;

template <class Work>
double seconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Outcome succeed(const std::vector<std::string>& command) {
    Outcome outcome = Process{{command}}.wait();
    if (outcome.status != 0) throw std::runtime_error(command.front() + " failed: " + outcome.err);
    return outcome;
}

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

struct Figures {
    double floor = 1e9;
    double seconds = 1e9;
    double peak_mib = 0;
    double megabytes = 0;
};

/// The floor and the program take turns, so that both meet the same disturbances.
Figures measure(const fs::path& capture, const std::vector<std::string>& flags, int times) {
    Figures best;
    for (int i = 0; i < times; ++i) {
        const TempDir scratch;
        std::vector<std::string> command{NPUPIPE_PROGRAM, "export", capture, "-o", scratch / "out", "--strict"};
        command.insert(command.end(), flags.begin(), flags.end());
        Outcome outcome;
        best.seconds = std::min(best.seconds, seconds_of([&] { outcome = succeed(command); }));
        best.peak_mib = std::max(best.peak_mib, static_cast<double>(outcome.peak_kib) / 1024);
        const std::uintmax_t bytes = bytes_in(scratch / "out");
        best.megabytes = static_cast<double>(bytes) / 1e6;
        fs::remove_all(scratch / "out");
        best.floor = std::min(best.floor, seconds_of([&] { copy_as_much(capture, scratch / "floor", bytes); }));
    }
    return best;
}

void print_row(const std::string& work, const Figures& figures) {
    fmt::print("| {:<50} | {:>7.3f} s | {:>7.3f} s | {:>8.1f} | {:>7.1f} MiB | {:>7.1f} MB |\n", work, figures.seconds,
               figures.floor, figures.seconds / figures.floor, figures.peak_mib, figures.megabytes);
    std::fflush(stdout);
}

/// Writes a capture of so many million tasks.
using Maker = std::function<void(const fs::path&, int)>;

Maker simulating(const std::vector<std::string>& flags) {
    return [flags](const fs::path& to, int millions) {
        std::vector<std::string> command{NPUPIPE_PROGRAM,          "sim",     "-o",
                                         to.parent_path() / "sim", "--tasks", fmt::format("{}000000", millions)};
        command.insert(command.end(), flags.begin(), flags.end());
        succeed(command);
    };
}

struct Load {
    std::string name;
    Maker make;
    int larger;  ///< millions of tasks
    std::vector<std::string> other_formats;
};

void measure_load(const Load& load) {
    for (const int millions : {1, load.larger}) {
        const TempDir dir;
        load.make(dir / "PROF_1", millions);
        ::sync();  // or the kernel would be writing the input out meanwhile
        const std::string work = fmt::format("{}, {} million tasks", load.name, millions);
        print_row(work, measure(dir.path(), {}, millions == 1 ? repetitions : 2));
        if (millions > 1) continue;
        print_row(work + ", one thread", measure(dir.path(), {"--threads", "1"}, repetitions));
        for (const std::string& format : load.other_formats) {
            print_row(fmt::format("{}, to {}", work, format), measure(dir.path(), {"--format", format}, 2));
        }
    }
}

/// Of the loads whose names start so.
void run(std::string_view wanted) {
    fmt::print("| {:<50} | {:>9} | {:>9} | {:>8} | {:>11} | {:>10} |\n|---|--:|--:|--:|--:|--:|\n",
               "Export, to CSV unless it says", "Time", "Floor", "x floor", "Peak memory", "Output");
    std::vector<Load> loads{
        {"Simulator", simulating({}), 4},
        {"Training scenario", simulating({"--scenario", NPUPIPE_SOURCE_DIR "/configs/scenarios/training.yaml"}), 10}};
    if (can_make_reference_load()) {
        const auto tile = [](const fs::path& to, int millions) { make_reference_load(to, millions * reference_tiles); };
        loads.insert(loads.begin(), {"Reference load", tile, 10, {"html", "perfetto", "chrome", "csv,sqlite"}});
    }
    for (const Load& load : loads) {
        if (load.name.starts_with(wanted)) measure_load(load);
    }
}

}  // namespace
}  // namespace npupipe::test

int main(int argc, char** argv) try {
    npupipe::test::run(argc > 1 ? argv[1] : "");
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
