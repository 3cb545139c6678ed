#include "torch/torch_output.hpp"

namespace npupipe::actors {

core::Name TorchOutput::name_of(std::string_view text) {
    if (const core::Name name = outlet_.names().try_intern(text.empty() ? "" : text)) return name;
    outlet_.account().note(core::reason::name_limit);
    return outlet_.names().intern("(too many names)");
}

npupipe_framework_detail& TorchOutput::add_span(npupipe_span span, std::uint32_t process) {
    if (spans_ && (spans_->size() >= batch_records || text_bytes_ >= batch_text_bytes))
        emit(std::exchange(spans_, nullptr));
    if (!spans_) {
        spans_ = outlet_.pool().make<FrameworkSpan>();
        text_bytes_ = 0;
    }
    npupipe_framework_detail& detail = spans_->arena().allocate<npupipe_framework_detail>(1).front();
    detail = {.process = process, .module = NPUPIPE_NONE};
    if (span.correlation_id == 0) span.correlation_id = next_id_++;
    span.model = NPUPIPE_NONE;
    span.detail = &detail;
    spans_->append(FrameworkSpan{span});
    return detail;
}

const npupipe_text* TorchOutput::copy(std::string_view text) {
    if (text.data() == nullptr) return nullptr;
    text_bytes_ += text.size();
    return spans_->arena().text(text);
}

void TorchOutput::emit(core::BatchRef batch) {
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
