#include "torch/torch_output.hpp"

namespace npupipe::actors {

[[gnu::noinline]] core::Name TorchOutput::name_of(std::string_view text) {
    if (const core::Name name = outlet_.names().try_intern(text.empty() ? "" : text)) return name;
    outlet_.account().note(core::reason::name_limit);
    return outlet_.names().intern("(too many names)");
}

npupipe_span& TorchOutput::add_bare_span(const npupipe_span& span) {
    if (spans_ && (spans_->size() >= batch_records || text_bytes_ >= batch_text_bytes))
        emit(std::exchange(spans_, nullptr));
    if (!spans_) {
        spans_ = outlet_.pool().make<FrameworkSpan>();
        text_bytes_ = 0;
    }
    npupipe_span& added = spans_->append(FrameworkSpan{span}).span;
    if (added.correlation_id == 0) added.correlation_id = next_id_++;
    added.model = NPUPIPE_NONE;
    return added;
}

npupipe_framework_detail& TorchOutput::add_span(const npupipe_span& span, std::uint32_t process) {
    npupipe_span& added = add_bare_span(span);
    npupipe_framework_detail& detail = spans_->arena().allocate<npupipe_framework_detail>(1).front();
    added.detail = &detail;
    return detail = {.process = process, .module = NPUPIPE_NONE};
}

const npupipe_text* TorchOutput::copy(SharedTexts::Text text) {
    const npupipe_text* const copied = SharedTexts::in(spans_->arena(), text);
    if (copied != nullptr && copied->id == 0) text_bytes_ += copied->size;
    return copied;
}

[[gnu::noinline]] void TorchOutput::emit(core::BatchRef batch) {
    if (batch->size() == 0) return;
    outlet_.account().created += batch->size();
    outlet_.emit(std::move(batch));
    has_emitted_ = true;
}

void TorchOutput::flush_records() {
    for (core::BatchRef& batch : batches_) {
        if (batch) emit(std::exchange(batch, nullptr));
    }
}

void TorchOutput::flush() {
    flush_records();
    if (spans_) emit(std::exchange(spans_, nullptr));
}

}  // namespace npupipe::actors
