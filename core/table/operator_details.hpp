// torch_npu's table of PyTorch operators. Raw captures and exported profiles both give it.
#pragma once

#include "support/columns.hpp"

namespace npupipe {

inline constexpr auto operator_details_table = declare_table(
    "operator_details", "A row for each call of a PyTorch operator.", column::text("name", "Name", "The operator"),
    column::text("input_shapes", "Input Shapes", "The shapes of its inputs, if record_shapes was on"),
    column::text("call_stack", "Call Stack", "Where it was called from, if with_stack was on"),
    column::duration("host_self_duration_ns", "Host Self Duration(us)",
                     "Its time on the host, less that of the operators inside it"),
    column::duration("host_total_duration_ns", "Host Total Duration(us)", "Its time on the host"),
    column::duration("device_self_duration_ns", "Device Self Duration(us)",
                     "The time of the tasks that it launched itself"),
    column::duration("device_total_duration_ns", "Device Total Duration(us)",
                     "The time of the tasks that it and the operators inside it launched"),
    column::duration("device_self_duration_with_aicore_ns", "Device Self Duration With AICore(us)",
                     "The part of its device self duration that is in tasks of type AI_CORE"),
    column::duration("device_total_duration_with_aicore_ns", "Device Total Duration With AICore(us)",
                     "The part of its device total duration that is in tasks of type AI_CORE"));

}  // namespace npupipe
