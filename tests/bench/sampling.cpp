// Measures how the memory and the time of an export grow with the number of samples.
#include <fmt/core.h>

#include <fstream>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"
#include "support/files.hpp"
#include "wire/sample_records.hpp"

namespace npupipe::test {
namespace {

/// A sample is the reading and the writing of one HBM stack.
void write_hbm_capture(const std::filesystem::path& folder, std::uint64_t samples) {
    run_npupipe({"sim", "-o", folder, "--tasks", "1000"});
    std::ofstream file{folder / "PROF_000001_20260101000000000_SIMULATEDCAPTURE/device_0/data/hbm.data.0.slice_0"};
    for (std::uint64_t i = 0; i < 2 * samples; ++i) {
        const wire::EventCount count{100 * (i / 8 + 1), i % 1000, static_cast<std::uint32_t>(i / 4 % 2),
                                     static_cast<std::uint32_t>(i % 4)};
        file.write(reinterpret_cast<const char*>(&count), sizeof count);
    }
}

}  // namespace

void measure_sampling() {
    const TempDir dir;
    write_hbm_capture(dir / "small", 1'000'000);
    write_hbm_capture(dir / "large", 10'000'000);
    for (const std::string format : {"csv", "sqlite", "perfetto"}) {
        const Cost small = export_cost(dir / "small", {"--format", format}, 1);
        const Cost large = export_cost(dir / "large", {"--format", format}, 1);
        print({fmt::format("Peak memory for ten million samples, as {}", format),
               {large.peak_mib, "MiB"},
               "For one million",
               small.peak_mib,
               at_most(1.1)});
        print({fmt::format("Time for ten million samples, as {}", format),
               {large.seconds, "s"},
               "For one million",
               small.seconds});
    }
}

}  // namespace npupipe::test
