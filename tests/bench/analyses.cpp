// Measures what the larger analyses add to an export, and what a task of an older chip costs.
#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

struct Export {
    const Load& load;
    std::string analyses;
};

/// The two exports take turns, so that both meet the same disturbances.
void print_pair(const std::string& work, const Export& own, const std::string& beside, const Export& other,
                double most) {
    const auto seconds_of_export = [](const Export& each) {
        return export_cost(each.load.path(), {"--analyses", each.analyses}, 1).seconds;
    };
    double other_seconds = 1e9;
    const double seconds = best_of(7, [&] {
        other_seconds = std::min(other_seconds, seconds_of_export(other));
        return seconds_of_export(own);
    });
    print({work, {seconds, "s"}, beside, other_seconds, at_most(most)});
}

}  // namespace

void measure_analyses() {
    const std::string basic =
        "device_time,idle,clock,operators,fusion,ranges,cores,collectives,collective_window,transfers,communication";
    const std::string model = basic + ",steps,memory_peaks,host_work";
    const Load plain = Load::plain(1);
    print_pair(plain.name() + " with the model, memory peaks and host work", {plain, model}, "Without them",
               {plain, basic}, 1.25);
    print_pair(plain.name() + " with all analyses", {plain, "all"}, "Without predictions, advice and findings",
               {plain, model + ",work_units,hardware_limits"}, 1.1);

    const Load older = Load::of_chip("310P");
    const Load usual = Load::of_chip("910B");
    print_pair("A million simulated tasks of a 310P", {older, "all"}, "Those of a 910B", {usual, "all"}, 1);
}

}  // namespace npupipe::test
