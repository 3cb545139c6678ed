#include "wire/chips.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "wire/enumerations.hpp"

namespace npupipe::wire {
namespace {

constexpr Chip ascend_910b{"910B", Family::ascend_910b, 64, sqe_type_name, true, false};
constexpr Chip ascend_310b{"310B", Family::ascend_310b, 64, sqe_type_name, false, false};
constexpr Chip ascend_950{"950", Family::ascend_950, 32, sqe_type_name_950, false, true};

struct Platform {
    std::int64_t version;
    std::string_view name;
    const Chip* chip = nullptr;  ///< if it is supported
};

constexpr std::array<Platform, 12> platforms{{
    {0, "Ascend 310"},
    {1, "Ascend 910A"},
    {2, "the embedded part V3_1_0"},
    {3, "the embedded part V3_2_0"},
    {4, "Ascend 310P"},
    {5, "Ascend 910B and 910_93", &ascend_910b},
    {7, "Ascend 310B", &ascend_310b},
    {8, "V1_1_2, a relative of 310B,"},
    {9, "the embedded part V5_1_0"},
    {11, "V1_1_3, a relative of 310B,"},
    {15, "Ascend 950", &ascend_950},
    {16, "V6_2_0, a successor of 950,"},
}};

}  // namespace

const Chip& chip_of(std::int64_t platform_version) {
    std::string_view name = "an unknown chip";
    for (const Platform& platform : platforms) {
        if (platform.version != platform_version) continue;
        if (platform.chip != nullptr) return *platform.chip;
        name = platform.name;
    }
    throw std::runtime_error(
        fmt::format("{} (platform_version {}) is not supported. npupipe reads 910B, 910_93, 310B and 950 captures",
                    name, platform_version));
}

}  // namespace npupipe::wire
