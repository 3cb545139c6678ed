#include "sim/torch_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "sim/metadata.hpp"
#include "wire/enumerations.hpp"

namespace npupipe::sim {
namespace {

using wire::TorchFrameEvent;
using wire::TorchMark;
using wire::TorchRange;

constexpr std::uint32_t to_python_thread = 2000;
constexpr std::uint32_t to_autograd_thread = 3000;
constexpr std::string_view return_name = "__torch_npu_profiler_python_tracer_exit";

std::string_view scalar_type_of(std::uint32_t data_type) {
    const std::string name = wire::data_type_name(data_type);
    if (name == "FLOAT16") return "c10::Half";
    if (name == "DT_BF16") return "c10::BFloat16";
    if (name == "INT64") return "long int";
    return name == "INT32" ? "int" : "float";
}

std::string module_call(std::string_view type, std::uint64_t address) {
    return fmt::format("{}{}{}", type, wire::TorchFrameName::module_separator, address);
}

}  // namespace

TorchLog::TorchLog(const Scenario& scenario, TorchFiles& files, std::uint32_t device, std::uint32_t thread)
    : clock_{host_clock(scenario)},
      lead_{scenario.torch.lead},
      files_{files},
      thread_{thread},
      python_thread_{thread + to_python_thread},
      has_stacks_{scenario.torch.has("stacks")},
      has_collections_{scenario.torch.has("gc") && thread == process_id},
      has_ranges_{scenario.torch.has("ranges")},
      first_backward_layer_{scenario.torch.has("backward") ? static_cast<std::uint64_t>(scenario.layers + 1) / 2 + 1
                                                           : UINT64_MAX},
      next_sequence_{std::int64_t{thread - process_id} << 32U} {
    if (scenario.torch.has("memory")) allocator_.emplace(clock_, files, device, thread);
    // The frames that are open when profiling begins are written last. The profiler's own returns at once.
    Time time = -lead_ - 1us;
    for (const char* name :
         {"train.py(60): <module>", "train.py(31): main", "torch_npu/profiler/profiler.py(271): start"})
        frame_event(TorchFrameEvent::python_call, name, time += 100ns, TorchFiles::at_stop);
    leave_frame(time + 100ns);
}

void TorchLog::begin_launch(const Operation& operation, Time now) {
    const std::string_view type = operation.is_kernel() ? operation.op_type.text : operation.task_type.name;
    Operator op{.name = fmt::format("aten::{}", type), .inner = operation.acl_api.name};
    for (const wire::Tensor& tensor : operation.tensors) {
        const auto* last = std::find(tensor.shape.begin(), tensor.shape.end(), 0);
        if (tensor.direction != 0) {
            op.output_bytes += std::accumulate(tensor.shape.begin(), last, std::int64_t{2}, std::multiplies{}) + 512;
            continue;
        }
        const std::string_view separator = op.types.empty() ? "" : ";";
        op.shapes += fmt::format("{}{}", separator, fmt::join(tensor.shape.begin(), last, ","));
        op.types += fmt::format("{}{}", separator, scalar_type_of(tensor.data_type));
    }
    op.is_differentiable = operation.is_kernel() && layer_ != 0 && first_backward_layer_ != UINT64_MAX;
    call(op, now);
    if (allocator_ && operation.kind == Kind::cube) workspace_taken_ = now + 100ns;
}

void TorchLog::begin_collective(std::string_view name, Time now) { call({"c10d::collective", name}, now); }

void TorchLog::call(const Operator& op, Time now) {
    constexpr std::string_view stack = "model.py(42): forward;train.py(17): step";
    const Time begin = now - lead_;
    const std::uint32_t caller = is_backward_ ? thread_ + to_autograd_thread : python_thread_;
    correlation_id_ = files_.next_correlation_id();
    name_ = op.inner;

    if (allocator_ && op.output_bytes != 0) {
        range({caller, begin + 600ns, begin + 900ns}, {{TorchRange::name_field, "empty_tensor"}});
        allocator_->allocate_output({begin + 750ns, caller}, op.output_bytes);
        allocator_->release_old_output({begin + 3200ns, caller});
    }
    mark(TorchMark::enqueue_start, begin + 1500ns, caller);
    mark(TorchMark::enqueue_end, begin + 2500ns, caller);
    // The range that torch_npu opens around an enqueue has no inputs.
    range({caller, begin + 1us, begin + 3us}, {{TorchRange::name_field, op.inner}, {TorchRange::stack_field, stack}});
    Range outer{caller, begin + 500ns, begin + 3500ns};
    if (op.is_differentiable && !is_backward_) outer.sequence = sequences_.emplace_back(next_sequence_++);
    range(outer, {{TorchRange::name_field, op.name},
                  {TorchRange::types_field, op.types},
                  {TorchRange::shapes_field, op.shapes},
                  {TorchRange::stack_field, stack}});
    mark(TorchMark::dequeue_start, now - moment, thread_);

    if (is_backward_) return call_from_autograd(op, begin);
    if (!has_stacks_) return;
    const std::string_view method = std::string_view{op.name}.substr(op.name.rfind(':') + 1);
    const bool is_linear = method.starts_with("MatMul");
    if (is_linear)
        enter_frame(module_call("Linear", 0x7F10'0000'0000 + wire::profapi::hash_of(op.shapes) % 4096 * 64),
                    begin + 100ns);
    frame_event(TorchFrameEvent::c_call, fmt::format("<built-in function {}>", method), begin + 300ns, begin + 300ns);
    frame_event(TorchFrameEvent::c_return, return_name, begin + 3700ns, begin + 3700ns);
    if (is_linear) leave_frame(begin + 3900ns);
}

void TorchLog::call_from_autograd(const Operator& op, Time begin) {
    if (!op.is_differentiable || sequences_.empty()) return;
    const std::string node = op.name.substr(op.name.rfind(':') + 1) + "Backward0";
    const std::uint32_t thread = thread_ + to_autograd_thread;
    constexpr std::uint64_t forward_thread = 1;
    range({thread, begin + 300ns, begin + 3700ns, TorchRange::backward_function, sequences_.back(), forward_thread},
          {{TorchRange::name_field, node}});
    range({thread, begin + 100ns, begin + 3900ns, TorchRange::function, sequences_.back(), forward_thread},
          {{TorchRange::name_field, "autograd::engine::evaluate_function: " + node}});
    sequences_.pop_back();
}

void TorchLog::end_launch(Time now) {
    if (allocator_ && workspace_taken_) allocator_->use_workspace(*workspace_taken_, now - 100ns, thread_);
    workspace_taken_.reset();
    mark(TorchMark::dequeue_end, now + moment, thread_);
}

void TorchLog::replay(Time begin, Time end) {
    range({thread_, begin, end, TorchRange::user}, {{TorchRange::name_field, "replay"}});
}

void TorchLog::begin_layer(std::uint64_t layer, Time now) {
    layer_ = layer;
    layer_began_ = now - lead_;
    is_backward_ = layer >= first_backward_layer_;
    if (!has_stacks_) return;
    enter_frame(
        is_backward_ ? "torch/_tensor.py(570): backward" : module_call("DecoderLayer", 0x7F20'0000'0000 + 64 * layer),
        layer_began_ + 100ns);
    enter_frame(is_backward_ ? "torch/autograd/graph.py(816): _engine_run_backward" : "model.py(42): forward",
                layer_began_ + 200ns);
}

void TorchLog::end_layer(Time now) {
    const Time end = now - lead_;
    leave_frame(end - 200ns);
    leave_frame(end - 100ns);
    if (has_ranges_) {
        range({python_thread_, layer_began_, end, TorchRange::user},
              {{TorchRange::name_field, fmt::format("layer_{}", layer_)}});
    }
    layer_ = 0;
    is_backward_ = false;
}

void TorchLog::end_step(Time now) {
    const Time end = now - lead_;
    sequences_.clear();
    if (allocator_) allocator_->end_step({end + 1us, python_thread_});
    if (!has_collections_) return;
    const wire::TorchCollection record{process_id, clock_.ticks(end + 20us), clock_.ticks(end + 90us)};
    files_.put(wire::Feed::torch_collections, end + 90us, wire::bytes_of(record));
}

void TorchLog::step(std::uint64_t number, Time begin, Time end) {
    range({python_thread_, begin - lead_, end - lead_, TorchRange::user},
          {{TorchRange::name_field, fmt::format("ProfilerStep#{}", number)}});
}

void TorchLog::range(const Range& range, TorchFiles::Fields fields) {
    const TorchRange fixed{.start = clock_.ticks(range.begin),
                           .end = clock_.ticks(range.end),
                           .sequence = range.sequence,
                           .process = process_id,
                           .thread = range.thread,
                           .end_thread = range.thread,
                           .forward_thread = range.forward_thread,
                           .scope = range.scope};
    files_.put_item(wire::Feed::torch_ranges, wire::TorchItem::range, range.end, wire::bytes_of(fixed), fields);
}

void TorchLog::mark(TorchMark::Category category, Time time, std::uint32_t thread) {
    const std::uint64_t id = category == TorchMark::enqueue_start ? 0 : correlation_id_;
    const TorchMark fixed{clock_.ticks(time), category, id, thread, process_id};
    files_.put_item(wire::Feed::torch_marks, wire::TorchItem::mark, time, wire::bytes_of(fixed),
                    {{TorchMark::name_field, name_}});
}

void TorchLog::frame_event(TorchFrameEvent::Tag tag, std::string_view name, Time time, Time written) {
    if (!has_stacks_) return;
    const TorchFrameEvent record{clock_.ticks(time), python_thread_, process_id, files_.key_of(name), tag};
    files_.put(wire::Feed::torch_frame_events, written, wire::bytes_of(record));
}

void TorchLog::enter_frame(std::string_view name, Time time) {
    frame_event(TorchFrameEvent::python_call, name, time, time);
}

void TorchLog::leave_frame(Time time) { frame_event(TorchFrameEvent::python_return, return_name, time, time); }

}  // namespace npupipe::sim
