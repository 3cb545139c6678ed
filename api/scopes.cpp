// The instrumented threads' side of the scope profiler.
#include <npupipe/scope_reports.hpp>
#include <npupipe/scopes.hpp>

#include <array>
#include <charconv>

#include "scopes/recording.hpp"
#include "scopes/row_writer.hpp"

namespace npupipe::scopes {
namespace {

namespace tables = actors::scope_tables;
using actors::EntryKind;
using actors::Recording;
using actors::RowWriter;
using actors::scope_clock;
using actors::ScopeLevel;
using actors::SpanEntry;
using actors::ThreadBuffer;
using namespace std::string_view_literals;

SpanEntry span_entry(ScopeLevel level, Name name, Name item) {
    return {{sizeof(SpanEntry), EntryKind::span, level, NPUPIPE_NONE}, 0, 0, name.raw(), {item.raw()}};
}

SpanEntry numbered_entry(ScopeLevel level, Name name, std::uint64_t number, std::uint32_t model) {
    return {{sizeof(SpanEntry), EntryKind::numbered_span, level, model}, 0, 0, name.raw(), {.number = number}};
}

/// The span ends now, which keeps a thread's spans in order of end.
void write_span(SpanEntry entry, Time start = {}) {
    ThreadBuffer* buffer = Recording::buffer();
    if (buffer == nullptr) return;
    entry.end = scope_clock();
    entry.start = start == Time{} ? entry.end : static_cast<std::int64_t>(start);
    if (entry.start < 0 || entry.start > entry.end) {
        buffer->reports_refused += 1;
    } else if (!buffer->push(&entry, sizeof entry)) {
        buffer->reports_dropped += 1;
    }
}

ScopeLevel level_of(Level level) {
    switch (level) {
        case Level::node:
            return ScopeLevel::node;
        case Level::communication:
            return ScopeLevel::communication;
        case Level::runtime:
            return ScopeLevel::runtime;
        default:
            return ScopeLevel::acl;
    }
}

std::string_view name_of(Step point) {
    switch (point) {
        case Step::begin:
            return "step_begin";
        case Step::forward_begin:
            return "forward_begin";
        case Step::backward_end:
            return "backward_end";
        default:
            return "step_end";
    }
}

std::int64_t flag(bool is_set) { return is_set ? 1 : 0; }

}  // namespace

void enable(Feature features) noexcept { Recording::set_enabled(features, true); }

void disable(Feature features) noexcept { Recording::set_enabled(features, false); }

void end_recording() noexcept { Recording::end_current(); }

Time now() noexcept { return Time{scope_clock()}; }

Name::Name(std::string_view text) noexcept : text_{actors::register_scope_text(text)} {}

std::string_view Name::text() const noexcept { return text_ == nullptr ? "" : text_->text; }

namespace detail {

std::int64_t open() noexcept {
    ThreadBuffer* buffer = Recording::buffer();
    if (buffer == nullptr) return 0;
    buffer->scopes_opened += 1;
    return scope_clock();
}

void close(std::int64_t start, Type type, Name name) noexcept {
    const std::int64_t end = scope_clock();
    ThreadBuffer* buffer = Recording::buffer();
    // If its own recording has ended, that one has counted it as open.
    if (buffer == nullptr || start < buffer->since) return;
    SpanEntry entry = span_entry(type.is_launching() ? ScopeLevel::launch : ScopeLevel::scope, type.name(), name);
    entry.start = start;
    entry.end = end;
    if (!buffer->push(&entry, sizeof entry)) buffer->scopes_dropped += 1;
}

void instant(Type type, Name name) noexcept { write_span(span_entry(ScopeLevel::instant, type.name(), name)); }

void mark_step(Step point, std::uint64_t step, std::uint32_t model) noexcept {
    write_span(numbered_entry(ScopeLevel::step, Name{name_of(point)}, step, model));
}

void write(const ApiSpan& call) noexcept {
    write_span(span_entry(level_of(call.level), Name{call.name}, Name{call.item}), call.start);
}

void write(const ModelEvent& event) noexcept {
    SpanEntry entry = event.step == 0 ? span_entry(ScopeLevel::model, Name{event.name}, {})
                                      : numbered_entry(ScopeLevel::model, Name{event.name}, event.step, event.model);
    entry.head.model = event.model;
    write_span(entry, event.start);
}

void write(const OperatorInfo& info) noexcept {
    RowWriter::write<tables::operators>(info.name, info.type, info.core_type, info.block_count, info.mix_block_count,
                                        flag(info.is_dynamic), flag(info.is_hf32));
}

void write(const TensorInfo& info) noexcept {
    RowWriter::write<tables::tensors>(info.op_name, info.is_output ? "output"sv : "input"sv, info.index, info.data_type,
                                      info.format, info.shape);
}

void write(const ContextInfo& info) noexcept { RowWriter::write<tables::contexts>(info.op_name, info.contexts); }

void write(const FusionInfo& info) noexcept {
    RowWriter::write<tables::fusions>(info.op_name, info.original_ops, info.model, info.input_bytes, info.output_bytes,
                                      info.weight_bytes, info.workspace_bytes);
}

void write(const GraphInfo& info) noexcept {
    RowWriter::write<tables::graphs>(info.graph, info.model, info.model_name);
}

void write(const StreamInfo& info) noexcept {
    RowWriter::write<tables::streams>(info.model, info.logical_stream, info.physical_streams);
}

void write(const TaskMemory& memory) noexcept {
    std::array<char, 18> text{'0', 'x'};
    const std::string_view address{text.data(), std::to_chars(&text[2], text.end(), memory.address, 16).ptr};
    RowWriter::write<tables::task_memory>(memory.op_name, memory.device, address, memory.bytes,
                                          memory.total_allocated_bytes, memory.total_reserved_bytes);
}

void write(const StaticMemory& memory) noexcept {
    RowWriter::write<tables::static_memory>(memory.op_name, memory.graph, memory.bytes, memory.first_node,
                                            memory.last_node, memory.total_allocated_bytes);
}

}  // namespace detail
}  // namespace npupipe::scopes
