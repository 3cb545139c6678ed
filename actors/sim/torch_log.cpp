#include "sim/torch_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

using wire::TorchMark;
using wire::TorchRange;

/// How far the Python thread is ahead of the one that launches.
constexpr Time lead = 8us;
constexpr std::uint32_t to_python_thread = 2000;

}  // namespace

TorchLog::TorchLog(const Scenario& scenario, Outboxes& outboxes, std::uint32_t thread, std::uint64_t& launches)
    : clock_{host_clock(scenario)},
      ranges_{outboxes[{wire::Feed::torch_ranges}]},
      marks_{outboxes[{wire::Feed::torch_marks}]},
      thread_{thread},
      launches_{launches} {}

void TorchLog::begin_launch(const Operation& operation, Time now) {
    std::vector<std::string> shapes;
    for (const wire::Tensor& tensor : operation.tensors) {
        const auto* last = std::find(tensor.shape.begin(), tensor.shape.end(), 0);
        if (tensor.direction == 0) shapes.push_back(fmt::to_string(fmt::join(tensor.shape.begin(), last, ",")));
    }
    const std::string_view type = operation.is_kernel() ? operation.op_type.text : operation.task_type.name;
    begin_launch(fmt::format("aten::{}", type), operation.acl_api.name, fmt::to_string(fmt::join(shapes, ";")), now);
}

void TorchLog::begin_launch(std::string_view outer, std::string_view inner, std::string_view shapes, Time now) {
    constexpr std::string_view stack = "model.py(42): forward;train.py(17): step";
    const Time begin = now - lead;
    launch_ = ++launches_;
    mark(TorchMark::enqueue_start, begin + 1500ns);
    mark(TorchMark::enqueue_end, begin + 2500ns);
    range(begin + 1us, begin + 3us,
          {{TorchRange::name_field, inner}, {TorchRange::shapes_field, shapes}, {TorchRange::stack_field, stack}});
    range(begin + 500ns, begin + 3500ns,
          {{TorchRange::name_field, outer}, {TorchRange::shapes_field, shapes}, {TorchRange::stack_field, stack}});
    mark(TorchMark::dequeue_start, now);
}

void TorchLog::end_launch(Time now) { mark(TorchMark::dequeue_end, now); }

void TorchLog::step(std::uint64_t number, Time begin, Time end) {
    range(begin - lead, end - lead, {{TorchRange::name_field, fmt::format("ProfilerStep#{}", number)}});
}

void TorchLog::range(Time begin, Time end, Fields fields) {
    const std::uint32_t thread = thread_ + to_python_thread;
    const TorchRange fixed{clock_.ticks(begin), clock_.ticks(end), -1, process_id, thread, thread};
    put(ranges_, wire::TorchItem::range, wire::bytes_of(fixed), fields);
}

void TorchLog::mark(TorchMark::Category category, Time time) {
    const std::uint32_t thread = category < TorchMark::dequeue_start ? thread_ + to_python_thread : thread_;
    const TorchMark fixed{clock_.ticks(time), category, launch_, thread, process_id};
    put(marks_, wire::TorchItem::mark, wire::bytes_of(fixed), {{TorchMark::name_field, "launch"}});
}

void TorchLog::put(Outbox& outbox, std::uint16_t type, wire::Bytes fixed, Fields fields) {
    std::size_t size = fixed.size();
    for (const auto& [number, text] : fields) size += sizeof(wire::TorchItem) + text.size();
    outbox.put(wire::bytes_of(wire::TorchItem{type, static_cast<std::uint32_t>(size)}));
    outbox.put(fixed);
    for (const auto& [number, text] : fields) {
        outbox.put(wire::bytes_of(wire::TorchItem{number, static_cast<std::uint32_t>(text.size())}));
        outbox.put(std::as_bytes(std::span{text}));
    }
}

}  // namespace npupipe::sim
