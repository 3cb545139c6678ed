#include "transforms/pmu/groups.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

constexpr unsigned bit_of(wire::Family family) { return 1U << static_cast<unsigned>(family); }
constexpr unsigned on_910b = bit_of(wire::Family::ascend_910b);
constexpr unsigned on_310b = bit_of(wire::Family::ascend_310b);
constexpr unsigned on_950 = bit_of(wire::Family::ascend_950);
constexpr bool blank_on_310b = true;

struct Group {
    std::string_view name;
    unsigned families;
    std::vector<GroupColumn> columns;
};

/// A bandwidth's weights are bytes for each event. The vendor's code for 910B and for 310B disagrees on some of them.
const std::vector<Group>& groups() {
    using enum Form;
    using enum Cores;
    // clang-format off
    static const std::vector<Group> all{
        {"PipeUtilization", on_910b | on_310b, {
            {"vec", pipe, vector, {{0x8}}, blank_on_310b},
            {"mac", pipe, cube, {{0xa}}},
            {"scalar", pipe, both, {{0x9}}},
            {"mte1", pipe, cube, {{0xb}}},
            {"mte2", pipe, both, {{0xc}}},
            {"mte3", pipe, both, {{0xd}}},
            {"icache_miss_rate", quotient, both, {{0x55}, {0x54}}},
        }},
        {"PipeUtilizationExct", on_910b | on_310b, {
            {"mac", pipe, both, {{0x416}, {0x417}}},
            {"scalar", pipe, both, {{0x9}}},
            {"mte1", pipe, both, {{0x302}}},
            {"mte2", pipe, both, {{0xc}}},
            {"fixpipe", pipe, both, {{0x303}}},
            {"icache_miss_rate", quotient, both, {{0x55}, {0x54}}},
        }},
        {"PipelineExecuteUtilization", on_310b, {
            {"vec_exe", pipe, both, {{0x12c}}},
            {"mac_exe", pipe, both, {{0x49}, {0x4a}}},
            {"scalar_exe", pipe, both, {{0x9}}},
            {"mte1_exe", pipe, both, {{0x302}}},
            {"mte2_exe", pipe, both, {{0xc}}},
            {"mte3_exe", pipe, both, {{0xd}}},
            {"fixpipe_exe", pipe, both, {{0x303}}},
        }},
        {"ArithmeticUtilization", on_910b | on_310b, {
            {"mac_fp16_ratio", ratio, cube, {{0x49}}},
            {"mac_int8_ratio", ratio, cube, {{0x4a}}},
            {"vec_fp32_ratio", ratio, vector, {{0x4b}}, blank_on_310b},
            {"vec_fp16_ratio", ratio, vector, {{0x4c}, {0x4d}}, blank_on_310b},
            {"vec_int32_ratio", ratio, vector, {{0x4e}}, blank_on_310b},
            {"vec_misc_ratio", ratio, vector, {{0x4f}}, blank_on_310b},
            {"cube_fops", count, cube, {{0x49, 8192}, {0x4a, 16384}}},
            {"vector_fops", count, vector, {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 64}, {0x4f, 32}}},
        }},
        {"Memory", on_910b, {
            {"ub_read_bw", bandwidth, vector, {{0x15, 128}}},
            {"ub_write_bw", bandwidth, vector, {{0x16, 128}}},
            {"l1_read_bw", bandwidth, cube, {{0x31, 512}}},
            {"l1_write_bw", bandwidth, cube, {{0x32, 128}}},
            {"main_mem_read_bw", bandwidth, both, {{0x12, 8}}},
            {"main_mem_write_bw", bandwidth, both, {{0x13, 8}}},
            {"l2_read_bw", bandwidth, both, {{0xf, 256}}},
            {"l2_write_bw", bandwidth, both, {{0x10, 256}}},
        }},
        {"Memory", on_310b, {
            {"ub_read_bw", bandwidth, vector, {{0x15, 128}}, blank_on_310b},
            {"ub_write_bw", bandwidth, vector, {{0x16, 128}}, blank_on_310b},
            {"l1_read_bw", bandwidth, cube, {{0x31, 512}}},
            {"l1_write_bw", bandwidth, cube, {{0x32, 256}}},
            {"main_mem_read_bw", bandwidth, both, {{0x12, 8}}},
            {"main_mem_write_bw", bandwidth, both, {{0x13, 8}}},
        }},
        {"MemoryL0", on_910b, {
            {"l0a_read_bw", bandwidth, cube, {{0x1b, 512}}},
            {"l0a_write_bw", bandwidth, cube, {{0x1c, 512}}},
            {"l0b_read_bw", bandwidth, cube, {{0x21, 512}}},
            {"l0b_write_bw", bandwidth, cube, {{0x22, 256}}},
            {"l0c_read_bw", bandwidth, vector, {{0x27, 256}}},
            {"l0c_write_bw", bandwidth, vector, {{0x29, 256}}},
            {"l0c_read_bw_cube", bandwidth, cube, {{0x28, 1024}}},
            {"l0c_write_bw_cube", bandwidth, cube, {{0x2a, 1024}}},
        }},
        {"MemoryL0", on_310b, {
            {"l0a_read_bw", bandwidth, cube, {{0x1b, 512}}},
            {"l0a_write_bw", bandwidth, cube, {{0x1c, 512}}},
            {"l0b_read_bw", bandwidth, cube, {{0x21, 256}}},
            {"l0b_write_bw", bandwidth, cube, {{0x22, 256}}},
            {"l0c_read_bw", bandwidth, vector, {{0x27, 256}}},
            {"l0c_write_bw", bandwidth, vector, {{0x29, 256}}, blank_on_310b},
            {"l0c_read_bw_cube", bandwidth, cube, {{0x28, 256}}},
            {"l0c_write_bw_cube", bandwidth, cube, {{0x2a, 256}}},
        }},
        {"MemoryUB", on_910b, {
            {"ub_read_bw_vector", bandwidth, vector, {{0x43, 32}}},
            {"ub_write_bw_vector", bandwidth, vector, {{0x44, 32}}},
            {"ub_read_bw_scalar", bandwidth, both, {{0x37, 16}}},
            {"ub_write_bw_scalar", bandwidth, both, {{0x38, 16}}},
        }},
        {"MemoryUB", on_310b, {
            {"ub_read_bw_vector", bandwidth, vector, {{0x17f, 32}, {0x180, 32}}},
            {"ub_write_bw_vector", bandwidth, vector, {{0x191, 32}}},
            {"ub_read_bw_scalar", bandwidth, both, {{0x37, 16}}},
            {"ub_write_bw_scalar", bandwidth, both, {{0x38, 16}}},
        }},
        {"ResourceConflictRatio", on_910b | on_310b, {
            {"vec_bankgroup_cflt_ratio", ratio, vector, {{0x64}}, blank_on_310b},
            {"vec_bank_cflt_ratio", ratio, vector, {{0x65}}, blank_on_310b},
            {"vec_resc_cflt_ratio", ratio, vector, {{0x66}}, blank_on_310b},
        }},
        {"L2Cache", on_910b | on_310b, {
            {"write_cache_hit", count, both, {{0x500}}},
            {"write_cache_miss_allocate", count, both, {{0x502}}},
            {"r0_read_cache_hit", count, both, {{0x504}}},
            {"r0_read_cache_miss_allocate", count, both, {{0x506}}},
            {"r1_read_cache_hit", count, both, {{0x508}}},
            {"r1_read_cache_miss_allocate", count, both, {{0x50a}}},
        }},
        {"MemoryAccess", on_910b, {
            {"read_main_memory_datas(KB)", count, both, {{0x50d, 0.125}, {0x50e, 0.125}}},
            {"write_main_memory_datas(KB)", count, both, {{0x50c, 0.125}}},
            {"GM_to_L1_datas(KB)", count, both, {{0x32, 0.25}, {0x206, -0.25}}},
            {"L0C_to_L1_datas(KB)", count, both, {{0x206, 0.125}}},
            {"L0C_to_GM_datas(KB)", count, both, {{0x20c, 0.125}, {0x206, -0.125}}},
            {"GM_to_UB_datas(KB)", count, both, {{0x3e, 0.125}}},
            {"UB_to_GM_datas(KB)", count, both, {{0x3d, 0.125}}},
        }},
        {"PipeUtilization", on_950, {
            {"vec", pipe, vector, {{0x501}}},
            {"mac", pipe, cube, {{0x301}}},
            {"scalar", pipe, both, {{0x1}}},
            {"mte1", pipe, cube, {{0x701}}},
            {"mte2", pipe, both, {{0x202}}},
            {"mte3", pipe, both, {{0x203}}},
            {"fixpipe", pipe, cube, {{0x714}}},
            {"icache_miss_rate", quotient, both, {{0x35}, {0x34}}},
        }},
        {"ArithmeticUtilization", on_950, {
            {"mac_fp16_ratio", ratio, cube, {{0x323}}},
            {"mac_int8_ratio", ratio, cube, {{0x324}}},
            {"cube_fops", count, cube, {{0x323, 8192}, {0x324, 16384}}},
        }},
        {"Memory", on_950, {
            {"ub_read_bw", bandwidth, vector, {{0x56f, 128}, {0x571, 32}}},
            {"ub_write_bw", bandwidth, vector, {{0x570, 128}}},
            {"l1_read_bw", bandwidth, cube, {{0x707, 512}}},
            {"l1_write_bw", bandwidth, cube, {{0x709, 256}}},
            {"main_mem_read_bw", bandwidth, both, {{0x400, 8}}},
            {"main_mem_write_bw", bandwidth, both, {{0x401, 8}}},
        }},
        {"MemoryL0", on_950, {
            {"l0a_read_bw", bandwidth, cube, {{0x304, 512}}},
            {"l0a_write_bw", bandwidth, cube, {{0x703, 512}}},
            {"l0b_read_bw", bandwidth, cube, {{0x306, 256}}},
            {"l0b_write_bw", bandwidth, cube, {{0x705, 256}}},
            {"l0c_read_bw", bandwidth, vector, {{0x712, 256}}},
            {"l0c_read_bw_cube", bandwidth, cube, {{0x30a, 256}}},
            {"l0c_write_bw_cube", bandwidth, cube, {{0x308, 256}}},
        }},
        {"MemoryUB", on_950, {
            {"ub_read_bw_vector", bandwidth, vector, {{0x571, 32}}},
            {"ub_write_bw_vector", bandwidth, vector, {{0x572, 32}}},
            {"ub_read_bw_scalar", bandwidth, both, {{0x3, 16}}},
            {"ub_write_bw_scalar", bandwidth, both, {{0x5, 16}}},
            {"fixp2ub_write_bw", bandwidth, both, {{0x70c, 256}}},
        }},
        {"ResourceConflictRatio", on_950, {
            {"vec_bank_cflt_ratio", ratio, vector, {{0x540}, {0x556}}},
            {"vec_resc_cflt_ratio", quotient, vector, {{0x528}, {0x502}}},
        }},
        {"L2Cache", on_950, {
            {"read_local_l2_hit", count, both, {{0x424}}},
            {"read_local_l2_miss", count, both, {{0x425}}},
            {"read_local_l2_victim", count, both, {{0x426}}},
            {"write_local_l2_hit", count, both, {{0x42a}}},
            {"write_local_l2_miss", count, both, {{0x42b}}},
            {"write_local_l2_victim", count, both, {{0x42c}}},
        }},
    };
    // clang-format on
    return all;
}

}  // namespace

std::optional<std::size_t> counter_of(std::span<const std::uint16_t> events, std::uint16_t event) {
    // PyPTO asks for some of 950's events by their number plus 0x3000.
    const auto is_it = [&](std::uint16_t counted) { return counted == event || counted == event + 0x3000; };
    const auto found = std::find_if(events.begin(), events.end(), is_it);
    if (found == events.end()) return std::nullopt;
    return found - events.begin();
}

const std::vector<GroupColumn>* find_group(wire::Family family, std::string_view name) {
    for (const Group& group : groups()) {
        if (group.name == name && (group.families & bit_of(family)) != 0) return &group.columns;
    }
    return nullptr;
}

}  // namespace npupipe::actors
