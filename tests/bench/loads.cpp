#include "bench/loads.hpp"

#include "bench/table.hpp"

namespace npupipe::test {

constexpr int million = 1'000'000;

Load Load::simulated(std::string name, int tasks, const std::string& scenario) {
    Load load;
    load.name_ = std::move(name);
    run_npupipe({"sim", "-o", load.path(), "--tasks", std::to_string(tasks), "--scenario",
                 write_file(*load.dir_ / "scenario.yaml", scenario)});
    std::filesystem::remove(load.path() / "truth.csv");
    ::sync();  // or the kernel would be writing it out during the measurement
    return load;
}

Load Load::plain(int millions) {
    if (!can_make_reference_load())
        return simulated("Simulated plain load", millions * million, "{level: 0, pmu: none}");
    Load load;
    load.name_ = "Reference load";
    make_reference_load(load.path() / "PROF_1", millions * reference_tiles);
    ::sync();
    return load;
}

Load Load::rich(int millions) {
    return simulated("Rich load", millions * million, "{level: 1, extras: [communication]}");
}

Load Load::of_chip(const std::string& chip) { return simulated(chip, million, "{chip: " + chip + "}"); }

Load Load::training(int millions) {
    return simulated("Training scenario", millions * million,
                     read_file(NPUPIPE_SOURCE_DIR "/configs/scenarios/training.yaml"));
}

Load Load::job() { return simulated("Eight ranks side by side", million / 8, "{ranks: 8}"); }

Load Load::pytorch(int times) {
    return simulated("PyTorch load", times * million / 10, "{layers: 6, extras: [communication, torch]}");
}

Cost run_npupipe(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), NPUPIPE_PROGRAM);
    Outcome outcome;
    const double seconds = seconds_of([&] { outcome = Process{{arguments}}.wait(); });
    if (outcome.status != 0) throw std::runtime_error(arguments[1] + " failed: " + outcome.err);
    return {seconds, static_cast<double>(outcome.peak_kib) / 1024};
}

Cost export_cost(const std::filesystem::path& input, const std::vector<std::string>& flags, int times) {
    double peak_mib = 0;
    const double seconds = best_of(times, [&] {
        const TempDir output;
        std::vector<std::string> arguments{"export", input, "-o", output.path()};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        const Cost cost = run_npupipe(arguments);
        peak_mib = std::max(peak_mib, cost.peak_mib);
        return cost.seconds;
    });
    return {seconds, peak_mib};
}

}  // namespace npupipe::test
