// Measures `npupipe export` against the vendor's exporter, if MSPROF_HOME names one.
#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

struct Peer {
    std::string name;
    double seconds;
};

/// The time is the exporter's own process's, without the copy that it works on.
Peer run_vendor(const fs::path& capture, const std::string& mode) {
    const TempDir output;
    const fs::path script = folder_in("NPUPIPE_TEST_TOOLS").value() / "vendor_export.py";
    const Outcome outcome = Process{{{"/usr/bin/python3", script, capture, output.path(), mode},
                                     ".",
                                     {"MSPROF_HOME=" + folder_in("MSPROF_HOME").value().string()}}}
                                .wait();
    if (outcome.status != 0) throw std::runtime_error("the vendor's exporter failed: " + outcome.err);
    const auto field = [&](const std::string& key) {
        const std::size_t start = outcome.out.find(key + '=') + key.size() + 1;
        return outcome.out.substr(start, outcome.out.find_first_of(" \n", start) - start);
    };
    return {fmt::format("msprof's {} {}, in {} MiB", field("engine"), mode, field("rss_mib")),
            std::stod(field("wall_s"))};
}

void compare(const std::string& work, const fs::path& capture, const std::string& formats, const Peer& peer,
             std::optional<Target> target, const std::string& analyses = "all") {
    const Cost own = export_cost(capture, {"--format", formats, "--analyses", analyses}, 5);
    print({fmt::format("{} to `{}`{}", work, formats, analyses == "all" ? "" : " with `--analyses " + analyses + "`"),
           {own.seconds, "s"},
           peer.name,
           peer.seconds,
           target,
           true});
}

}  // namespace

void measure_vendor() {
    if (!folder_in("MSPROF_HOME"))
        return fmt::print(stderr, "MSPROF_HOME is not set: the vendor's rows are left out\n");
    if (!can_make_reference_load())
        throw std::runtime_error("MSPROF_HOME needs NPUPIPE_TEST_DATA and NPUPIPE_TEST_TOOLS");
    const fs::path small = reference_capture() / "raw";
    Peer best = run_vendor(small, "summary");
    best.seconds = best_of(5, [&] { return run_vendor(small, "summary").seconds; });
    compare("A real capture of 4,173 tasks", small, "csv", best, at_least(50));

    const Load load = Load::plain(1);
    const Peer tables = run_vendor(load.path(), "summary");
    compare(load.name(), load.path(), "csv", tables, at_least(300), "none");
    compare(load.name(), load.path(), "csv", tables, {});
    compare(load.name(), load.path(), "csv,sqlite", tables, at_least(60));
    compare(load.name(), load.path(), "perfetto", run_vendor(load.path(), "timeline"), at_least(150));
}

}  // namespace npupipe::test
