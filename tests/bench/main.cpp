// Runs the sections that its arguments name, or all.
#include <map>
#include <set>
#include <vector>

#include "bench/sections.hpp"
#include "bench/table.hpp"

int main(int argc, char** argv) try {
    using namespace npupipe::test;
    // Those that measure a child's memory come first, since a child's peak starts at its parent's size.
    const std::vector<std::pair<std::string, void (*)()>> sections{
        {"exports", measure_exports},   {"imports", measure_imports},  {"vendor", measure_vendor},
        {"analyse", measure_analyse},   {"memory", measure_memory},    {"merge", measure_merge},
        {"sampling", measure_sampling}, {"hop", measure_hop},          {"actors", measure_actors},
        {"cores", measure_cores},       {"analyses", measure_analyses}};
    const std::set<std::string> wanted{argv + 1, argv + argc};
    for (const std::string& name : wanted) {
        if (!std::map(sections.begin(), sections.end()).contains(name))
            throw std::runtime_error("no section is called " + name);
    }
    print_header();
    for (const auto& [name, measure] : sections) {
        if (wanted.empty() || wanted.contains(name)) measure();
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
