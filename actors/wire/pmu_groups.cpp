#include "wire/pmu_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <stdexcept>

namespace npupipe::wire {
namespace {

struct Group {
    std::string_view number;  ///< empty if PyPTO has none for it
    std::string_view name;
    std::vector<std::uint16_t> events;
    std::vector<std::uint16_t> numbered_events;  ///< where PyPTO's differ
};

std::vector<Group> groups_of(Family family) {
    // clang-format off
    if (family == Family::ascend_950) return {
        {"1", "ArithmeticUtilization", {0x323, 0x324}},
        {"2", "PipeUtilization", {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35, 0x714}},
        {"4", "Memory", {0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709},
                  {0, 0, 0x400, 0x401, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709}},
        {"5", "MemoryL0", {0x304, 0x703, 0x306, 0x705, 0x712, 0x30a, 0x308}},
        {"6", "ResourceConflictRatio", {0x540, 0x556, 0x502, 0x528}, {0x3556, 0x3540, 0x3502, 0x3528}},
        {"7", "MemoryUB", {0x3, 0x5, 0x70c, 0x206, 0x204, 0x571, 0x572}},
        {"8", "L2Cache", {0x424, 0x425, 0x426, 0x42a, 0x42b, 0x42c}},
    };
    const bool is_310b = family == Family::ascend_310b;
    return {
        {"1", "ArithmeticUtilization", {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}},
        {"2", "PipeUtilization", {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x55, 0x54}},
        {"4", "Memory", {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}},
        {"5", "MemoryL0", {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28}},
        {"6", "ResourceConflictRatio", {0x64, 0x65, 0x66}},
        is_310b ? Group{"7", "MemoryUB", {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191}}
                : Group{"7", "MemoryUB", {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44},
                                         {0x3d, 0x10, 0x13, 0x3e, 0x43, 0x44, 0x37, 0x38}},
        {"8", "L2Cache", {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a}},
        is_310b ? Group{"", "PipelineExecuteUtilization", {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303}}
                : Group{"", "MemoryAccess", {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e}},
    };
    // clang-format on
}

/// Empty unless the text is a list such as "0x49,0x8".
std::vector<std::uint16_t> read_events(std::string_view list) {
    std::vector<std::uint16_t> events;
    for (const char* at = list.begin(); std::string_view{at, list.end()}.starts_with("0x"); ++at) {
        const auto [end, error] = std::from_chars(at + 2, list.end(), events.emplace_back(), 16);
        at = end;
        if (error == std::errc{} && at == list.end()) return events;
        if (error != std::errc{} || *at != ',') break;
    }
    return {};
}

/// By the group's number. PyPTO's own table calls the L0A writes reads, and on 950 shifts the names of group 4.
std::map<std::string_view, std::string_view> counter_names_of(Family family) {
    if (family == Family::ascend_950) {
        return {
            {"1", "cube_fp_instr_busy cube_int_instr_busy"},
            {"2",
             "pmu_idc_aic_vec_busy_o cube_instr_busy scalar_instr_busy mte1_instr_busy mte2_instr_busy mte3_instr_busy "
             "icache_req icache_miss pmu_fix_instr_busy"},
            {"4",
             "bif_sc_pmu_read_main_instr_core bif_sc_pmu_write_main_instr_core pmu_aiv_ext_rd_ub_instr "
             "ub_pmu_vec_rd_ub_acc pmu_aiv_ext_wr_ub_instr ub_pmu_vec_wr_ub_acc pmu_rd_l1_instr pmu_wr_l1_instr"},
            {"5",
             "cube_sc_pmu_read_l0a_instr pmu_wr_l0a_instr cube_sc_pmu_read_l0b_instr pmu_wr_l0b_instr "
             "fixp_rd_l0c_instr cube_sc_pmu_read_l0c_instr cube_sc_pmu_write_l0c_instr"},
            {"6", "stu_pmu_wctl_ub_cflt ldu_pmu_ib_ub_cflt pmu_idc_aic_vec_instr_vf_busy_o idu_pmu_ins_iss_cnt"},
            {"7",
             "pmu_rd_acc_ub_instr_p pmu_wr_acc_ub_instr_p pmu_fix_wr_ub_instr mte_sc_pmu_write_acc_ub_instr_0 "
             "mte_sc_pmu_read_acc_ub_instr_0 ub_pmu_vec_rd_ub_acc ub_pmu_vec_wr_ub_acc"},
            {"8",
             "bif_sc_pmu_ar_close_l2_hit_core bif_sc_pmu_ar_close_l2_miss_core bif_sc_pmu_ar_close_l2_victim_core "
             "bif_sc_pmu_aw_close_l2_hit_core bif_sc_pmu_aw_close_l2_miss_core bif_sc_pmu_aw_close_l2_victim_core"},
        };
    }
    return {
        {"1",
         "cube_fp16_exec cube_int8_exec vec_fp32_exec vec_fp16_128lane_exec vec_fp16_64lane_exec vec_int32_exec "
         "vec_misc_exec"},
        {"2",
         "vec_busy_cycles cube_busy_cycles scalar_busy_cycles mte1_busy_cycles mte2_busy_cycles mte3_busy_cycles "
         "icache_miss icache_req"},
        {"4",
         "ub_read_req ub_write_req l1_read_req l1_write_req l2_read_req l2_write_req main_read_req main_write_req"},
        {"5", "l0a_read_req l0a_write_req l0b_read_req l0b_write_req l0c_read_req l0c_write_req"},
        {"6", "bankgroup_stall_cycles bank_stall_cycles vec_resc_conflict_cycles"},
        {"7",
         "ub_read_bw_mte l2_write_bw main_mem_write_bw ub_write_bw_mte ub_read_bw_vector ub_write_bw_vector "
         "ub_read_bw_scalar ub_write_bw_scalar"},
        {"8",
         "write_cache_hit write_cache_miss_allocate r0_read_cache_hit r0_read_cache_miss_allocate r1_read_cache_hit "
         "r1_read_cache_miss_allocate"},
    };
}

/// The variable that is set, and its value.
std::pair<const char*, const char*> pmu_variable() {
    for (const char* name : {"PYPTO_PROF_PMU_EVENT_TYPE", "PROF_PMU_EVENT_TYPE"}) {
        const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one
        if (value != nullptr && *value != '\0') return {name, value};
    }
    return {"", ""};
}

}  // namespace

std::size_t counters_of(Family family) { return family == Family::ascend_950 ? 10 : 8; }

std::optional<PmuSetup> find_pmu(Family family, std::string_view choice) {
    if (constexpr std::string_view custom = "Custom:"; choice.starts_with(custom)) {
        const PmuSide side{std::string{choice}, read_events(choice.substr(custom.size()))};
        if (!side.events.empty() && side.events.size() <= counters_of(family)) return PmuSetup{side, side};
    }
    for (const Group& group : groups_of(family)) {
        const bool by_number = !choice.empty() && choice == group.number;
        if (!by_number && choice != group.name) continue;
        const bool differs = by_number && !group.numbered_events.empty();
        const PmuSide side{std::string{group.name}, differs ? group.numbered_events : group.events};
        if (family != Family::ascend_910b || choice != "PipeUtilization") return PmuSetup{side, side};
        return PmuSetup{{"PipeUtilizationExct", {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}}, side};
    }
    return std::nullopt;
}

PmuSetup choose_pmu(Family family, std::string_view choice) {
    if (std::optional<PmuSetup> found = find_pmu(family, choice)) return *std::move(found);
    std::vector<std::string> valid;
    for (const Group& group : groups_of(family)) {
        valid.push_back(group.number.empty() ? std::string{group.name}
                                             : fmt::format("{} ({})", group.name, group.number));
    }
    throw std::invalid_argument(
        fmt::format("'{}' is no PMU group of {}; give the name or the number of {}, or up to {} events as in "
                    "Custom:0x49,0x8",
                    choice,
                    family == Family::ascend_950    ? "950"
                    : family == Family::ascend_310b ? "310B"
                                                    : "910B",
                    fmt::join(valid, ", "), counters_of(family)));
}

CoreGroup choose_core_group(Family family, std::string_view choice) {
    std::vector<std::string> valid;
    for (const Group& group : groups_of(family)) {
        if (group.number.empty()) continue;
        if (choice == group.number || choice == group.name) {
            return {find_pmu(family, group.number)->cube, counter_names_of(family).at(group.number)};
        }
        valid.push_back(fmt::format("{} ({})", group.name, group.number));
    }
    throw std::invalid_argument(fmt::format("'{}' is no PMU group of PyPTO's; give the name or the number of {}",
                                            choice, fmt::join(valid, ", ")));
}

std::string pmu_choice_of_environment() { return pmu_variable().second; }

std::optional<PmuSetup> pmu_of_environment(Family family) {
    const auto [name, value] = pmu_variable();
    if (*value == '\0') return std::nullopt;
    try {
        return choose_pmu(family, value);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("in the environment's {}, {}", name, error.what()));
    }
}

}  // namespace npupipe::wire
