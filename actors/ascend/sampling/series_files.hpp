// The table of the files that hold sampled series. A new series is a row here, a parser, and a table of its samples.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "sampling/series_parser.hpp"

namespace npupipe::actors {

struct SeriesFile {
    std::string_view name;
    bool is_hosts;
    std::uint32_t platforms;  ///< a bit for each platform_version on which the vendor's exporter reads it
    MakeSeriesParser* make_parser;

    /// Within the capture, less ".slice_<k>".
    std::string path(std::uint32_t device) const;
    bool is_read_on(std::uint32_t platform) const { return platform < 32 && (platforms >> platform & 1U) != 0; }
};

constexpr std::uint32_t on_platforms(std::initializer_list<unsigned> platforms) {
    std::uint32_t bits = 0;
    for (const unsigned platform : platforms) bits |= 1U << platform;
    return bits;
}
inline constexpr std::uint32_t on_all_platforms = UINT32_MAX;

inline constexpr SeriesFile soc_samples_file{"stars_soc_profile.data", false, on_platforms({5, 7, 8, 11, 15, 16}),
                                             make_soc_parser};
/// It is searched only where there is a `soc_samples_file`, as the same switch turns on both.
inline constexpr SeriesFile soc_log_file{"stars_soc.data", false, on_platforms({5, 7, 8, 11}), make_soc_log_parser};

inline constexpr auto series_files = std::to_array<SeriesFile>({
    {"hbm.data", false, on_all_platforms, make_hbm_parser},
    {"ddr.data", false, on_platforms({1, 2, 3, 4, 7, 8, 11}), make_ddr_parser},
    {"llc.data", false, on_all_platforms, make_llc_parser},
    {"pcie.data", false, on_platforms({1, 2, 3, 4, 5, 15, 16}), make_pcie_parser},
    {"hccs.data", false, on_platforms({1, 2, 3, 4, 5}), make_hccs_parser},
    {"nic.data", false, on_platforms({1, 5, 7, 8, 11}), make_nic_parser},
    {"roce.data", false, on_platforms({1, 5}), make_roce_parser},
    {"netdev_stats.data", false, on_platforms({1, 2, 3, 4, 5, 7, 8, 11}), make_network_parser},
    {"qos.data", false, on_platforms({5}), make_qos_parser},
    soc_samples_file,
    {"host_cpu.data", true, on_all_platforms, make_host_cpu_parser},
    {"host_mem.data", true, on_all_platforms, make_host_memory_parser},
});

/// `path` is within a capture, less ".slice_<k>".
bool is_series_file(std::string_view path);

}  // namespace npupipe::actors
