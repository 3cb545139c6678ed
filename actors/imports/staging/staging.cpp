#include "staging/staging.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/parsing.hpp"

namespace npupipe::imports {
namespace {

constexpr std::size_t max_steps = 1 << 20;
constexpr std::size_t max_frequencies = 1 << 16;
/// Longer shapes and call stacks are cut.
constexpr std::size_t max_text_bytes = 64 << 10;

}  // namespace

TaskRef ref_of(const StagedTask& task) {
    const bool counts = (task.flags & (NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_COLLECTIVE)) != 0;
    return {task.start_ns,
            task.serial,
            task.end_ns - task.start_ns,
            counts,
            core::view(task.core_type) == "AI_CORE",
            task.model != NPUPIPE_NONE,
            (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0,
            task.owner};
}

TaskRef Staging::add_task(const npupipe_task& task) {
    note_task(task);
    const StagedTask staged = task_store.store(task, facts.metrics.size());
    tasks.add(staged);
    TaskRef ref = ref_of(staged);
    ref.communicates = task.communication != nullptr;
    // The time of a collective's tasks is in the collective's own.
    if (task.communication != nullptr && (task.flags & NPUPIPE_TASK_COLLECTIVE) == 0) ref.is_device_time = false;
    if (task.host_type == graph_start_) {
        facts.has_graph_starts = true;
        ref.is_device_time = false;
    }
    return ref;
}

void Staging::note_task(const npupipe_task& task) {
    facts.task_owners.insert(task.device);
    facts.first_ns = std::min(facts.first_ns, task.start_ns);
    facts.first_task_ns = std::min(facts.first_task_ns, task.start_ns);
    facts.last_task_ns = std::max(facts.last_task_ns, task.end_ns);
    facts.has_kernels |= (task.flags & NPUPIPE_TASK_PRIMARY) != 0;
    facts.has_shapes |= task.tensor_count > 0;
    facts.has_types |= task.op_type != nullptr && task.communication == nullptr;
    facts.has_task_steps |= task.framework != nullptr && task.framework->step != NPUPIPE_NONE;
}

void Staging::add_span(const HostRange& range, Name level, Name name, Name item, std::uint64_t correlation_id) {
    facts.first_ns = std::min(facts.first_ns, range.start_ns);
    spans.add({range.start_ns, range.end_ns, correlation_id != 0 ? correlation_id : next_span_id_++, name, level, item,
               range.thread, NPUPIPE_NONE});
}

void Staging::add_call(const HostRange& range, Name level, Name name, Name item, std::uint64_t correlation_id) {
    facts.has_calls = true;
    add_span(range, level, name, item, correlation_id);
}

void Staging::add_operator(const HostRange& range, std::string_view name, std::string_view shapes,
                           std::string_view stack, bool is_user_range) {
    facts.first_operator_ns = std::min(facts.first_operator_ns, range.start_ns);
    constexpr std::string_view prefix = "ProfilerStep#";
    if (name.starts_with(prefix)) {
        if (const auto number = text::number<std::uint32_t>(name.substr(prefix.size())))
            return add_step(range, *number);
    }
    const Name interned = names(name);
    const std::uint64_t span_id = next_span_id_++;
    add_span(range, torch_level_, interned, is_user_range ? names("record_function") : nullptr, span_id);
    operators.add({range.start_ns, range.end_ns, interned, texts.add_repeated(shapes.substr(0, max_text_bytes)),
                   texts.add_repeated(stack.substr(0, max_text_bytes)), range.thread, span_id});
}

void Staging::add_step(const HostRange& range, std::uint32_t number) {
    if (facts.steps.size() == max_steps) throw std::length_error(fmt::format("it has more than {} steps", max_steps));
    facts.steps.push_back({number, range.start_ns, range.end_ns});
    add_span(range, step_level_, names(fmt::format("ProfilerStep#{}", number)));
}

void Staging::add_queue_event(const HostRange& range, std::string_view name, std::optional<std::int64_t> id) {
    add_span(range, queue_level_, names(name));
    if (id) queue_events.add({*id, range.start_ns, range.end_ns, range.thread, name.starts_with("Dequeue")});
}

void Staging::add_python_frame(const HostRange& range, std::string_view name) {
    add_span(range, python_level_, names(name));
}

void Staging::add_message(const HostRange& range, std::string_view text, std::string_view domain,
                          std::uint32_t event_type) {
    actors::TxMessage message{.at = {range.start_ns},
                              .end_ns = range.end_ns,
                              .mark = next_message_id_++,
                              .domain = names(domain.empty() ? "default" : domain),
                              .process = facts.capture.process,
                              .thread = range.thread,
                              .event_type = event_type};
    text = text.substr(0, NameCache::max_name_bytes);
    do {
        message.text = {};
        text.remove_prefix(text.copy(message.text.data(), message.text.size() - 1));
        messages.add(message);
        ++message.segment;
    } while (!text.empty());
}

void Staging::add_frequency(const npupipe_frequency& frequency) {
    if (facts.frequencies.size() < max_frequencies) facts.frequencies.push_back(frequency);
}

}  // namespace npupipe::imports
