#include "wire/pmu_table.hpp"

#include <algorithm>

namespace npupipe::wire {
namespace {

constexpr unsigned bit_of(Family family) { return 1U << static_cast<unsigned>(family); }
constexpr unsigned on_910b = bit_of(Family::ascend_910b);
constexpr unsigned on_310b = bit_of(Family::ascend_310b);
constexpr unsigned on_950 = bit_of(Family::ascend_950);
constexpr unsigned on_310p = bit_of(Family::ascend_310p);
constexpr unsigned on_910a = bit_of(Family::ascend_910a);
constexpr unsigned on_hwts = on_310p | on_910a;
constexpr bool blank_on_310b = true;

/// A bandwidth's weights are bytes for each event. The vendor's code for 910B and for 310B disagrees on some of them.
/// PyPTO's own names call the L0A writes reads, and on 950 are shifted in group 4.
const std::vector<PmuGroup>& all_groups() {
    using enum Form;
    using enum Cores;
    // clang-format off
    static const std::vector<PmuGroup> all{
        {"ArithmeticUtilization", on_910b | on_310b | on_910a, {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}, {
            {"mac_fp16_ratio", ratio, cube, {{0x49}}},
            {"mac_int8_ratio", ratio, cube, {{0x4a}}},
            {"vec_fp32_ratio", ratio, vector, {{0x4b}}, blank_on_310b},
            {"vec_fp16_ratio", ratio, vector, {{0x4c}, {0x4d}}, blank_on_310b},
            {"vec_int32_ratio", ratio, vector, {{0x4e}}, blank_on_310b},
            {"vec_misc_ratio", ratio, vector, {{0x4f}}, blank_on_310b},
            {"cube_fops", count, cube, {{0x49, 8192}, {0x4a, 16384}}},
            {"vector_fops", count, vector, {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 64}, {0x4f, 32}}},
        }, {"1", {},
            "cube_fp16_exec cube_int8_exec vec_fp32_exec vec_fp16_128lane_exec vec_fp16_64lane_exec vec_int32_exec "
            "vec_misc_exec"}},
        {"ArithmeticUtilization", on_310p, {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}, {
            {"mac_fp16_ratio", ratio, cube, {{0x49}}},
            {"mac_int8_ratio", ratio, cube, {{0x4a}}},
            {"vec_fp32_ratio", ratio, vector, {{0x4b}}},
            {"vec_fp16_ratio", ratio, vector, {{0x4c}, {0x4d}}},
            {"vec_int32_ratio", ratio, vector, {{0x4e}}},
            {"vec_misc_ratio", ratio, vector, {{0x4f}}},
            {"cube_fops", count, cube, {{0x49, 8192}, {0x4a, 16384}}},
            {"vector_fops", count, vector, {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 16}, {0x4f, 16}}},
        }, {"1"}},
        {"PipeUtilization", on_910b | on_310b | on_hwts, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}, {
            {"vec", pipe, vector, {{0x8}}, blank_on_310b},
            {"mac", pipe, cube, {{0xa}}},
            {"scalar", pipe, both, {{0x9}}},
            {"mte1", pipe, cube, {{0xb}}},
            {"mte2", pipe, both, {{0xc}}},
            {"mte3", pipe, both, {{0xd}}},
            {"icache_miss_rate", quotient, both, {{0x55}, {0x54}}},
        }, {"2", {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x55, 0x54},
            "vec_busy_cycles cube_busy_cycles scalar_busy_cycles mte1_busy_cycles mte2_busy_cycles mte3_busy_cycles "
            "icache_miss icache_req"}},
        {"Memory", on_910b, {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}, {
            {"ub_read_bw", bandwidth, vector, {{0x15, 128}}},
            {"ub_write_bw", bandwidth, vector, {{0x16, 128}}},
            {"l1_read_bw", bandwidth, cube, {{0x31, 512}}},
            {"l1_write_bw", bandwidth, cube, {{0x32, 128}}},
            {"main_mem_read_bw", bandwidth, both, {{0x12, 8}}},
            {"main_mem_write_bw", bandwidth, both, {{0x13, 8}}},
            {"l2_read_bw", bandwidth, both, {{0xf, 256}}},
            {"l2_write_bw", bandwidth, both, {{0x10, 256}}},
        }, {"4", {},
            "ub_read_req ub_write_req l1_read_req l1_write_req l2_read_req l2_write_req main_read_req main_write_req"}},
        {"Memory", on_310b | on_hwts, {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}, {
            {"ub_read_bw", bandwidth, vector, {{0x15, 128}}, blank_on_310b},
            {"ub_write_bw", bandwidth, vector, {{0x16, 128}}, blank_on_310b},
            {"l1_read_bw", bandwidth, cube, {{0x31, 512}}},
            {"l1_write_bw", bandwidth, cube, {{0x32, 256}}},
            {"main_mem_read_bw", bandwidth, both, {{0x12, 8}}},
            {"main_mem_write_bw", bandwidth, both, {{0x13, 8}}},
        }, {"4"}},
        {"MemoryL0", on_910b, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}, {
            {"l0a_read_bw", bandwidth, cube, {{0x1b, 512}}},
            {"l0a_write_bw", bandwidth, cube, {{0x1c, 512}}},
            {"l0b_read_bw", bandwidth, cube, {{0x21, 512}}},
            {"l0b_write_bw", bandwidth, cube, {{0x22, 256}}},
            {"l0c_read_bw", bandwidth, vector, {{0x27, 256}}},
            {"l0c_write_bw", bandwidth, vector, {{0x29, 256}}},
            {"l0c_read_bw_cube", bandwidth, cube, {{0x28, 1024}}},
            {"l0c_write_bw_cube", bandwidth, cube, {{0x2a, 1024}}},
        }, {"5", {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28},
            "l0a_read_req l0a_write_req l0b_read_req l0b_write_req l0c_read_req l0c_write_req"}},
        {"MemoryL0", on_310b | on_hwts, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}, {
            {"l0a_read_bw", bandwidth, cube, {{0x1b, 512}}},
            {"l0a_write_bw", bandwidth, cube, {{0x1c, 512}}},
            {"l0b_read_bw", bandwidth, cube, {{0x21, 256}}},
            {"l0b_write_bw", bandwidth, cube, {{0x22, 256}}},
            {"l0c_read_bw", bandwidth, vector, {{0x27, 256}}},
            {"l0c_write_bw", bandwidth, vector, {{0x29, 256}}, blank_on_310b},
            {"l0c_read_bw_cube", bandwidth, cube, {{0x28, 256}}},
            {"l0c_write_bw_cube", bandwidth, cube, {{0x2a, 256}}},
        }, {"5", {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28}}},
        {"ResourceConflictRatio", on_910b | on_310b | on_hwts, {0x64, 0x65, 0x66}, {
            {"vec_bankgroup_cflt_ratio", ratio, vector, {{0x64}}, blank_on_310b},
            {"vec_bank_cflt_ratio", ratio, vector, {{0x65}}, blank_on_310b},
            {"vec_resc_cflt_ratio", ratio, vector, {{0x66}}, blank_on_310b},
        }, {"6", {},
            "bankgroup_stall_cycles bank_stall_cycles vec_resc_conflict_cycles"}},
        {"MemoryUB", on_910b | on_hwts, {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44}, {
            {"ub_read_bw_vector", bandwidth, vector, {{0x43, 32}}},
            {"ub_write_bw_vector", bandwidth, vector, {{0x44, 32}}},
            {"ub_read_bw_scalar", bandwidth, both, {{0x37, 16}}},
            {"ub_write_bw_scalar", bandwidth, both, {{0x38, 16}}},
        }, {"7", {0x3d, 0x10, 0x13, 0x3e, 0x43, 0x44, 0x37, 0x38},
            "ub_read_bw_mte l2_write_bw main_mem_write_bw ub_write_bw_mte ub_read_bw_vector ub_write_bw_vector "
            "ub_read_bw_scalar ub_write_bw_scalar"}},
        {"MemoryUB", on_310b, {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191}, {
            {"ub_read_bw_vector", bandwidth, vector, {{0x17f, 32}, {0x180, 32}}},
            {"ub_write_bw_vector", bandwidth, vector, {{0x191, 32}}},
            {"ub_read_bw_scalar", bandwidth, both, {{0x37, 16}}},
            {"ub_write_bw_scalar", bandwidth, both, {{0x38, 16}}},
        }, {"7"}},
        {"L2Cache", on_910b | on_310b, {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a}, {
            {"write_cache_hit", count, both, {{0x500}}},
            {"write_cache_miss_allocate", count, both, {{0x502}}},
            {"r0_read_cache_hit", count, both, {{0x504}}},
            {"r0_read_cache_miss_allocate", count, both, {{0x506}}},
            {"r1_read_cache_hit", count, both, {{0x508}}},
            {"r1_read_cache_miss_allocate", count, both, {{0x50a}}},
        }, {"8", {},
            "write_cache_hit write_cache_miss_allocate r0_read_cache_hit r0_read_cache_miss_allocate "
            "r1_read_cache_hit r1_read_cache_miss_allocate"}},
        {"PipeUtilizationExct", on_910b | on_310b, {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}, {
            {"mac", pipe, both, {{0x416}, {0x417}}},
            {"scalar", pipe, both, {{0x9}}},
            {"mte1", pipe, both, {{0x302}}},
            {"mte2", pipe, both, {{0xc}}},
            {"fixpipe", pipe, both, {{0x303}}},
            {"icache_miss_rate", quotient, both, {{0x55}, {0x54}}},
        }},
        {"PipelineExecuteUtilization", on_310b, {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303}, {
            {"vec_exe", pipe, both, {{0x12c}}},
            {"mac_exe", pipe, both, {{0x49}, {0x4a}}},
            {"scalar_exe", pipe, both, {{0x9}}},
            {"mte1_exe", pipe, both, {{0x302}}},
            {"mte2_exe", pipe, both, {{0xc}}},
            {"mte3_exe", pipe, both, {{0xd}}},
            {"fixpipe_exe", pipe, both, {{0x303}}},
        }},
        {"MemoryAccess", on_910b, {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e}, {
            {"read_main_memory_datas(KB)", count, both, {{0x50d, 0.125}, {0x50e, 0.125}}},
            {"write_main_memory_datas(KB)", count, both, {{0x50c, 0.125}}},
            {"GM_to_L1_datas(KB)", count, both, {{0x32, 0.25}, {0x206, -0.25}}},
            {"L0C_to_L1_datas(KB)", count, both, {{0x206, 0.125}}},
            {"L0C_to_GM_datas(KB)", count, both, {{0x20c, 0.125}, {0x206, -0.125}}},
            {"GM_to_UB_datas(KB)", count, both, {{0x3e, 0.125}}},
            {"UB_to_GM_datas(KB)", count, both, {{0x3d, 0.125}}},
        }},
        {"ArithmeticUtilization", on_950, {0x323, 0x324}, {
            {"mac_fp16_ratio", ratio, cube, {{0x323}}},
            {"mac_int8_ratio", ratio, cube, {{0x324}}},
            {"cube_fops", count, cube, {{0x323, 8192}, {0x324, 16384}}},
        }, {"1", {},
            "cube_fp_instr_busy cube_int_instr_busy"}},
        {"PipeUtilization", on_950, {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35, 0x714}, {
            {"vec", pipe, vector, {{0x501}}},
            {"mac", pipe, cube, {{0x301}}},
            {"scalar", pipe, both, {{0x1}}},
            {"mte1", pipe, cube, {{0x701}}},
            {"mte2", pipe, both, {{0x202}}},
            {"mte3", pipe, both, {{0x203}}},
            {"fixpipe", pipe, cube, {{0x714}}},
            {"icache_miss_rate", quotient, both, {{0x35}, {0x34}}},
        }, {"2", {},
            "pmu_idc_aic_vec_busy_o cube_instr_busy scalar_instr_busy mte1_instr_busy mte2_instr_busy mte3_instr_busy"
            " icache_req icache_miss pmu_fix_instr_busy"}},
        {"Memory", on_950, {0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709}, {
            {"ub_read_bw", bandwidth, vector, {{0x56f, 128}, {0x571, 32}}},
            {"ub_write_bw", bandwidth, vector, {{0x570, 128}}},
            {"l1_read_bw", bandwidth, cube, {{0x707, 512}}},
            {"l1_write_bw", bandwidth, cube, {{0x709, 256}}},
            {"main_mem_read_bw", bandwidth, both, {{0x400, 8}}},
            {"main_mem_write_bw", bandwidth, both, {{0x401, 8}}},
        }, {"4", {0, 0, 0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709},
            "bif_sc_pmu_read_main_instr_core bif_sc_pmu_write_main_instr_core pmu_aiv_ext_rd_ub_instr "
            "ub_pmu_vec_rd_ub_acc pmu_aiv_ext_wr_ub_instr ub_pmu_vec_wr_ub_acc pmu_rd_l1_instr pmu_wr_l1_instr"}},
        {"MemoryL0", on_950, {0x304, 0x703, 0x306, 0x705, 0x712, 0x30a, 0x308}, {
            {"l0a_read_bw", bandwidth, cube, {{0x304, 512}}},
            {"l0a_write_bw", bandwidth, cube, {{0x703, 512}}},
            {"l0b_read_bw", bandwidth, cube, {{0x306, 256}}},
            {"l0b_write_bw", bandwidth, cube, {{0x705, 256}}},
            {"l0c_read_bw", bandwidth, vector, {{0x712, 256}}},
            {"l0c_read_bw_cube", bandwidth, cube, {{0x30a, 256}}},
            {"l0c_write_bw_cube", bandwidth, cube, {{0x308, 256}}},
        }, {"5", {},
            "cube_sc_pmu_read_l0a_instr pmu_wr_l0a_instr cube_sc_pmu_read_l0b_instr pmu_wr_l0b_instr "
            "fixp_rd_l0c_instr cube_sc_pmu_read_l0c_instr cube_sc_pmu_write_l0c_instr"}},
        {"ResourceConflictRatio", on_950, {0x540, 0x556, 0x502, 0x528}, {
            {"vec_bank_cflt_ratio", ratio, vector, {{0x540}, {0x556}}},
            {"vec_resc_cflt_ratio", quotient, vector, {{0x528}, {0x502}}},
        }, {"6", {0x3556, 0x3540, 0x3502, 0x3528},
            "stu_pmu_wctl_ub_cflt ldu_pmu_ib_ub_cflt pmu_idc_aic_vec_instr_vf_busy_o idu_pmu_ins_iss_cnt"}},
        {"MemoryUB", on_950, {0x3, 0x5, 0x70c, 0x206, 0x204, 0x571, 0x572}, {
            {"ub_read_bw_vector", bandwidth, vector, {{0x571, 32}}},
            {"ub_write_bw_vector", bandwidth, vector, {{0x572, 32}}},
            {"ub_read_bw_scalar", bandwidth, both, {{0x3, 16}}},
            {"ub_write_bw_scalar", bandwidth, both, {{0x5, 16}}},
            {"fixp2ub_write_bw", bandwidth, both, {{0x70c, 256}}},
        }, {"7", {},
            "pmu_rd_acc_ub_instr_p pmu_wr_acc_ub_instr_p pmu_fix_wr_ub_instr mte_sc_pmu_write_acc_ub_instr_0 "
            "mte_sc_pmu_read_acc_ub_instr_0 ub_pmu_vec_rd_ub_acc ub_pmu_vec_wr_ub_acc"}},
        {"L2Cache", on_950, {0x424, 0x425, 0x426, 0x42a, 0x42b, 0x42c}, {
            {"read_local_l2_hit", count, both, {{0x424}}},
            {"read_local_l2_miss", count, both, {{0x425}}},
            {"read_local_l2_victim", count, both, {{0x426}}},
            {"write_local_l2_hit", count, both, {{0x42a}}},
            {"write_local_l2_miss", count, both, {{0x42b}}},
            {"write_local_l2_victim", count, both, {{0x42c}}},
        }, {"8", {},
            "bif_sc_pmu_ar_close_l2_hit_core bif_sc_pmu_ar_close_l2_miss_core bif_sc_pmu_ar_close_l2_victim_core "
            "bif_sc_pmu_aw_close_l2_hit_core bif_sc_pmu_aw_close_l2_miss_core bif_sc_pmu_aw_close_l2_victim_core"}},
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

std::vector<const PmuGroup*> groups_of(Family family) {
    std::vector<const PmuGroup*> groups;
    for (const PmuGroup& group : all_groups()) {
        if ((group.families & bit_of(family)) != 0) groups.push_back(&group);
    }
    return groups;
}

const PmuGroup* find_group(Family family, std::string_view name) {
    for (const PmuGroup* group : groups_of(family)) {
        if (group->name == name) return group;
    }
    return nullptr;
}

}  // namespace npupipe::wire
