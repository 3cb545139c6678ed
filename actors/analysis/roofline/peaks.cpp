#include "roofline/peaks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <vector>

#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

/// Each cycle, a cube core multiplies two FP16 matrices of 16 by 16.
constexpr double flops_per_cycle = 2 * 16 * 16 * 16;

struct ChipRates {
    std::string_view name;  ///< an 'x' stands for any character
    std::uint32_t cube_cores;
    std::uint32_t mhz;
    double gb_per_s;  ///< 0 if unknown

    double core_mhz() const { return static_cast<double>(cube_cores) * mhz; }
};

/// docs/roofline.md names the sources. A 910_93 has two dies, and each is a device.
constexpr auto chip_rates = std::to_array<ChipRates>({
    {"310B1", 1, 1224, 0},          {"310B4", 1, 500, 0},
    {"310P1", 10, 1060, 200},       {"310P3", 8, 1060, 200},
    {"910A", 32, 1000, 1200},       {"910ProA", 32, 1100, 1200},
    {"910ProB", 30, 1150, 1200},    {"910PremiumA", 32, 1220, 1200},
    {"910B1", 24, 1850, 1800},      {"910B2", 24, 1800, 1750},
    {"910B2C", 24, 1800, 1750},     {"910B3", 20, 1800, 1750},
    {"910B4", 20, 1650, 800},       {"910_9362", 20, 1500, 1600},
    {"910_9372", 20, 1800, 1600},   {"910_9381", 24, 1800, 1600},
    {"910_9382", 24, 1800, 1600},   {"910_9391", 24, 1850, 1600},
    {"910_9392", 24, 1850, 1600},   {"950PR_957x", 28, 1650, 1400},
    {"950PR_958x", 32, 1650, 1600}, {"950PR_959x", 36, 1800, 1600},
    {"950DT_957x", 28, 1650, 4000}, {"950DT_958x", 32, 1650, 4000},
    {"950DT_959x", 36, 1800, 4000},
});

bool is_spelling_of(std::string_view given, std::string_view name) {
    return std::equal(given.begin(), given.end(), name.begin(), name.end(),
                      [](unsigned char a, unsigned char b) { return b == 'x' || std::tolower(a) == std::tolower(b); });
}

/// It also takes the name that torch_npu.npu.get_device_name() returns, such as Ascend910B3.
const ChipRates* chip_named(std::string_view name) {
    constexpr std::string_view brand = "Ascend";
    if (is_spelling_of(name.substr(0, brand.size()), brand)) name.remove_prefix(brand.size());
    if (name.starts_with(' ')) name.remove_prefix(1);
    const auto* const found = std::find_if(chip_rates.begin(), chip_rates.end(),
                                           [&](const ChipRates& chip) { return is_spelling_of(name, chip.name); });
    return found == chip_rates.end() ? nullptr : &*found;
}

/// Of chips that a profile cannot tell apart, the one with the fastest memory gives the bandwidth.
template <class Fits>
Peak peak_of_chips(Fits fits) {
    Peak peak;
    for (const ChipRates& chip : chip_rates) {
        if (!fits(chip)) continue;
        peak.chips += fmt::format("{}{}", peak.chips.empty() ? "" : " or ", chip.name);
        peak.flops_per_ns = chip.core_mhz() * flops_per_cycle / 1000;
        if (chip.gb_per_s > peak.bytes_per_ns.value_or(0)) peak.bytes_per_ns = chip.gb_per_s;
    }
    return peak;
}

bool is_near(double value, double listed, double tolerance) { return std::abs(value - listed) <= tolerance * listed; }

Peak peak_of_profile(const CoreCapacity& capacity, double counted_core_mhz) {
    if (capacity.cube_cores > 0 && capacity.rated_mhz > 0) {
        // Captures of a 310B1 have 1250 MHz, and those of a 310P have 1080.
        Peak peak = peak_of_chips([&](const ChipRates& chip) {
            return chip.cube_cores == capacity.cube_cores && is_near(capacity.rated_mhz, chip.mhz, 0.025);
        });
        peak.flops_per_ns = static_cast<double>(capacity.cube_cores) * capacity.rated_mhz * flops_per_cycle / 1000;
        peak.source = fmt::format("the capture's {} at {} MHz", text::spell_count(capacity.cube_cores, "cube core"),
                                  capacity.rated_mhz);
        if (peak.bytes_per_ns) peak.source += ", which fit a " + peak.chips;
        return peak;
    }
    Peak peak = peak_of_chips([&](const ChipRates& chip) { return is_near(counted_core_mhz, chip.core_mhz(), 0.002); });
    if (peak.flops_per_ns) peak.source = "the profile's cycle counts, which fit a " + peak.chips;
    return peak;
}

}  // namespace

std::string check_chip(std::string_view name) {
    if (name.empty() || chip_named(name) != nullptr) return {};
    std::vector<std::string_view> names;
    names.reserve(chip_rates.size());
    for (const ChipRates& chip : chip_rates) names.push_back(chip.name);
    return fmt::format(
        "the peak rates of '{}' are not known. Choose from {}, or give the rates with --peak-tflops and "
        "--peak-gb-per-s",
        text::spell_name(name), fmt::join(names, ", "));
}

Peak peak_of(const PeakSettings& settings, const CoreCapacity& capacity, double counted_core_mhz) {
    Peak peak = peak_of_profile(capacity, counted_core_mhz);
    if (const ChipRates* const named = chip_named(settings.chip)) {
        peak = peak_of_chips([&](const ChipRates& chip) { return &chip == named; });
        peak.source = "--chip " + peak.chips;
    }
    std::vector<std::string> sources;
    if (settings.tflop_per_s > 0) {
        peak.flops_per_ns = 1000 * settings.tflop_per_s;
        sources.emplace_back("--peak-tflops");
    }
    if (settings.gb_per_s > 0) {
        peak.bytes_per_ns = settings.gb_per_s;
        sources.emplace_back("--peak-gb-per-s");
    }
    if (sources.size() < 2 && !peak.source.empty()) sources.push_back(peak.source);
    peak.source = fmt::format("{}", fmt::join(sources, " and "));
    return peak;
}

}  // namespace npupipe::actors
