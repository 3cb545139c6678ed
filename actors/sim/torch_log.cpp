#include "sim/torch_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

using wire::TorchMark;
using wire::TorchRange;

constexpr std::uint32_t to_python_thread = 2000;

}  // namespace

void TorchFiles::put(wire::Feed feed, Time time, wire::Bytes fixed, Fields fields) {
    std::vector<std::byte>& bytes = pending_.emplace(time, std::pair{feed, std::vector<std::byte>{}})->second.second;
    const auto append = [&](wire::Bytes more) { bytes.insert(bytes.end(), more.begin(), more.end()); };
    const auto open_item = [&](std::uint16_t type, std::size_t size) {
        append(wire::bytes_of(wire::TorchItem{type, static_cast<std::uint32_t>(size)}));
    };
    std::size_t size = fixed.size();
    for (const auto& [number, text] : fields) size += sizeof(wire::TorchItem) + text.size();
    open_item(feed == wire::Feed::torch_marks ? wire::TorchItem::mark : wire::TorchItem::range, size);
    append(fixed);
    for (const auto& [number, text] : fields) {
        open_item(number, text.size());
        append(std::as_bytes(std::span{text}));
    }
}

void TorchFiles::write_until(Time time, Outboxes& outboxes) {
    for (; !pending_.empty() && pending_.begin()->first < time; pending_.erase(pending_.begin())) {
        const auto& [feed, bytes] = pending_.begin()->second;
        outboxes[{feed}].put(bytes);
    }
}

TorchLog::TorchLog(const Scenario& scenario, TorchFiles& files, std::uint32_t thread)
    : clock_{host_clock(scenario)},
      lead_{scenario.torch.lead},
      files_{files},
      thread_{thread},
      python_thread_{thread + to_python_thread} {}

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
    const Time begin = now - lead_;
    correlation_id_ = files_.next_correlation_id();
    name_ = inner;
    mark(TorchMark::enqueue_start, begin + 1500ns);
    mark(TorchMark::enqueue_end, begin + 2500ns);
    // The range that torch_npu opens around an enqueue has no inputs.
    range(python_thread_, begin + 1us, begin + 3us,
          {{TorchRange::name_field, inner}, {TorchRange::stack_field, stack}});
    range(python_thread_, begin + 500ns, begin + 3500ns,
          {{TorchRange::name_field, outer}, {TorchRange::shapes_field, shapes}, {TorchRange::stack_field, stack}});
    mark(TorchMark::dequeue_start, now);
}

void TorchLog::end_launch(Time now) { mark(TorchMark::dequeue_end, now); }

void TorchLog::replay(Time begin, Time end) { range(thread_, begin, end, {{TorchRange::name_field, "replay"}}); }

void TorchLog::step(std::uint64_t number, Time begin, Time end) {
    range(python_thread_, begin - lead_, end - lead_,
          {{TorchRange::name_field, fmt::format("ProfilerStep#{}", number)}});
}

void TorchLog::range(std::uint32_t thread, Time begin, Time end, TorchFiles::Fields fields) {
    const TorchRange fixed{clock_.ticks(begin), clock_.ticks(end), -1, process_id, thread, thread};
    files_.put(wire::Feed::torch_ranges, end, wire::bytes_of(fixed), fields);
}

void TorchLog::mark(TorchMark::Category category, Time time) {
    const std::uint32_t thread = category < TorchMark::dequeue_start ? python_thread_ : thread_;
    const std::uint64_t id = category == TorchMark::enqueue_start ? 0 : correlation_id_;
    const TorchMark fixed{clock_.ticks(time), category, id, thread, process_id};
    files_.put(wire::Feed::torch_marks, time, wire::bytes_of(fixed), {{TorchMark::name_field, name_}});
}

}  // namespace npupipe::sim
