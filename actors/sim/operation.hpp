// What a task does: the part that all its launches share.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/agenda.hpp"
#include "sim/names.hpp"

namespace npupipe::sim {

enum class Kind : std::uint8_t {
    // Kernels.
    cube,
    vector,
    mixed_cube,
    mixed_vector,
    ffts_plus,
    ai_cpu,
    xpu,
    // Waits. They begin at once, and end when what they wait for has happened.
    event_wait,
    notify_wait,
    model_wait,
    // The rest.
    copy,
    event_record,
    notify_record,
    ffts_transfers,
    mark,
    model_execute,
    stream_active,
    end_graph,
    profiling_enable,
    profiling_disable,
    flip,
};

/// The vendor's "operator task type".
struct CoreType {
    std::uint32_t number = 0;
    std::string_view name;
};

struct Operation {
    Kind kind;
    Type task_type;
    unsigned sqe_type;
    Type runtime_api;  ///< level 0 if no such call launches it
    Type acl_api;      ///< level 0 if no such call launches it
    Time duration;
    std::uint32_t entries = 1;  ///< in the submission ring

    // Of a kernel.
    CoreType core;
    Name op_name;
    Name op_type;
    Name kernel_name;  ///< empty if the chip's launch records have none
    std::uint16_t blocks = 0;
    std::uint16_t mix_ratio = 0;  ///< blocks on the other kind of core, for each of `blocks`
    std::uint16_t contexts = 0;   ///< sub-tasks that the device logs
    std::uint8_t subtask_type = 0;
    std::vector<wire::Tensor> tensors;

    bool is_kernel() const { return kind <= Kind::xpu; }
    bool is_wait() const { return kind >= Kind::event_wait && kind <= Kind::model_wait; }
    bool on_ai_cores() const { return kind <= Kind::ffts_plus; }
    bool mainly_vector() const { return kind == Kind::vector || kind == Kind::mixed_vector; }
};

}  // namespace npupipe::sim
