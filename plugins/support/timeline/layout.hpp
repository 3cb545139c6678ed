// Every kind of group and track. Where the vendor's timeline has the same, the name is the vendor's.
#pragma once

#include <cstdint>
#include <string_view>

#include "timeline/nesting.hpp"

namespace npupipe::timeline {

struct GroupKind {
    std::string_view name;
    std::string_view place;  ///< the device's number follows it, if there is one
    std::int32_t order;
    std::string_view name_on_gpu;  ///< empty if it is the same
};

/// A track is called by its prefix, its number or label, and its suffix.
struct TrackKind {
    const GroupKind* group;
    std::string_view prefix;
    std::string_view suffix;
    std::string_view unit;    ///< of a counter
    std::uint32_t depth = 1;  ///< of slices that come in order of start
    bool is_main = false;     ///< its number stands for it in the group. At most one kind in a group is
};

namespace groups {

inline constexpr GroupKind losses{"Losses", "", 0};
inline constexpr GroupKind marks{"Marks", "CPU", 1};
inline constexpr GroupKind scopes{"Scopes", "CPU", 2};
inline constexpr GroupKind framework{"PyTorch", "CPU", 2};
inline constexpr GroupKind cann{"CANN", "CPU", 3, "Runtime"};
inline constexpr GroupKind overview{"Overview", "NPU", 4};
inline constexpr GroupKind hardware{"Ascend Hardware", "NPU", 5, "Kernels"};
inline constexpr GroupKind parts{"Mixed and FFTS+", "NPU", 6};
inline constexpr GroupKind communication{"Communication", "NPU", 7};
inline constexpr GroupKind overlap{"Overlap Analysis", "NPU", 8};
inline constexpr GroupKind cores{"Machine View", "NPU", 8};
inline constexpr GroupKind dependencies{"Dependencies", "NPU", 9};
inline constexpr GroupKind stages{"AICPU View", "NPU", 10};
inline constexpr GroupKind frequency{"AI Core Freq", "NPU", 11};
inline constexpr GroupKind memory{"NPU MEM", "NPU", 12, "Memory"};
inline constexpr GroupKind counters{"Counters", "", 12};
inline constexpr GroupKind xpu{"XPU Tasks", "XPU", 13};
inline constexpr GroupKind dumped_device{"Device Events", "", 14};
inline constexpr GroupKind overflow{"Too Many Tracks", "", 15};

}  // namespace groups

namespace kinds {

inline constexpr TrackKind api_thread{.group = &groups::cann, .prefix = "Thread ", .is_main = true};
inline constexpr TrackKind scope_thread{.group = &groups::scopes, .prefix = "Thread ", .is_main = true};
inline constexpr TrackKind framework_thread{.group = &groups::framework, .prefix = "Thread ", .is_main = true};
inline constexpr TrackKind python_thread{.group = &groups::framework, .prefix = "Python frames of thread "};
inline constexpr TrackKind collections{.group = &groups::framework, .prefix = "Python GC"};
inline constexpr TrackKind dumped_device{.group = &groups::dumped_device, .prefix = "Thread ", .is_main = true};
inline constexpr TrackKind host_marks{
    .group = &groups::marks, .prefix = "Thread ", .depth = max_depth, .is_main = true};

inline constexpr TrackKind stream{.group = &groups::hardware, .prefix = "Stream ", .is_main = true};
inline constexpr TrackKind xpu_stream{.group = &groups::xpu, .prefix = "XPU Stream ", .is_main = true};
inline constexpr TrackKind outer_tasks{.group = &groups::parts, .prefix = "Outer tasks of stream "};
inline constexpr TrackKind subtasks{.group = &groups::parts, .prefix = "Sub-tasks of stream "};
inline constexpr TrackKind collectives{.group = &groups::communication, .prefix = "Group ", .suffix = " Communication"};
inline constexpr TrackKind overlap{.group = &groups::overlap};

inline constexpr TrackKind steps{.group = &groups::overview, .prefix = "Steps"};
inline constexpr TrackKind layers{.group = &groups::overview, .prefix = "Layers"};
inline constexpr TrackKind idle_gaps{.group = &groups::overview, .prefix = "Longest idle gaps"};
inline constexpr TrackKind device_marks{.group = &groups::overview, .prefix = "Marks", .depth = max_depth};
inline constexpr TrackKind iterations{
    .group = &groups::overview, .prefix = "Step Trace(Model ID:", .suffix = ")", .depth = max_depth};

inline constexpr TrackKind cube_core{.group = &groups::cores, .prefix = "AIC "};
inline constexpr TrackKind vector_core{.group = &groups::cores, .prefix = "AIV "};
inline constexpr TrackKind ai_cpu_core{.group = &groups::cores, .prefix = "AI-CPU "};
inline constexpr TrackKind critical_path{.group = &groups::dependencies, .prefix = "Critical path"};
inline constexpr TrackKind hubs{.group = &groups::dependencies, .prefix = "Hubs"};
inline constexpr TrackKind untimed{.group = &groups::dependencies, .prefix = "Tasks without times"};
inline constexpr TrackKind ready_cube{.group = &groups::dependencies, .prefix = "ReadyCount_AIC", .unit = "tasks"};
inline constexpr TrackKind ready_vector{.group = &groups::dependencies, .prefix = "ReadyCount_AIV", .unit = "tasks"};
inline constexpr TrackKind ready_total{.group = &groups::dependencies, .prefix = "ReadyCount_Total", .unit = "tasks"};
inline constexpr TrackKind stages{.group = &groups::stages, .depth = max_depth};

inline constexpr TrackKind frequency{.group = &groups::frequency, .prefix = "AI Core Freq", .unit = "MHz"};
inline constexpr TrackKind ddr{.group = &groups::memory, .suffix = "/DDR", .unit = "KB"};
inline constexpr TrackKind hbm{.group = &groups::memory, .suffix = "/HBM", .unit = "KB"};
inline constexpr TrackKind memory{.group = &groups::memory, .suffix = "/Memory", .unit = "KB"};
inline constexpr TrackKind allocated{.group = &groups::memory, .suffix = "/Operators Allocated", .unit = "KB"};
inline constexpr TrackKind reserved{.group = &groups::memory, .suffix = "/Operators Reserved", .unit = "KB"};
inline constexpr TrackKind module_reserved{.group = &groups::memory, .suffix = "/Reserved", .unit = "KB"};
inline constexpr TrackKind scope_allocated{.group = &groups::memory, .prefix = "Scopes/Allocated", .unit = "bytes"};
inline constexpr TrackKind scope_reserved{.group = &groups::memory, .prefix = "Scopes/Reserved", .unit = "bytes"};
inline constexpr TrackKind counter{.group = &groups::counters, .unit = "value"};

inline constexpr TrackKind lost{.group = &groups::losses, .prefix = "Lost"};
inline constexpr TrackKind doubted{.group = &groups::losses, .prefix = "Doubted"};

}  // namespace kinds
}  // namespace npupipe::timeline
