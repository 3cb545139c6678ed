// Gathers the records that are made of torch_npu's files into batches.
#pragma once

#include <array>
#include <string_view>

#include "engine/outlet.hpp"
#include "record/framework_span.hpp"
#include "torch/shared_texts.hpp"

namespace npupipe::actors {

class TorchOutput {
public:
    static constexpr std::size_t batch_records = 1024;
    static constexpr std::size_t batch_text_bytes = 512 << 10;

    TorchOutput(core::Outlet& outlet, bool wants_rows)
        : outlet_{outlet},
          wants_rows_{wants_rows},
          wants_details_{outlet.is_wanted(NPUPIPE_KIND_FRAMEWORK_SPAN)},
          wants_spans_{wants_details_ || outlet.are_framework_spans_analysed()} {}

    core::Outlet& outlet() { return outlet_; }
    /// Of operator_details.
    bool wants_rows() const { return wants_rows_; }
    bool wants_spans() const { return wants_spans_; }
    /// Of operators' spans, and the spans of the task queue. Only sinks use those.
    bool wants_details() const { return wants_details_; }

    /// For a name from the files. Past the limit on names, one stands in for all.
    core::Name name_of(std::string_view text);

    template <class Record>
    void add(const Record& record) {
        room_for<Record>().append(record);
    }

    /// A span without a correlation id gets one.
    npupipe_span& add_bare_span(const npupipe_span& span);
    /// What `copy` makes for its detail must be made before the next is added.
    npupipe_framework_detail& add_span(const npupipe_span& span, std::uint32_t process);
    const npupipe_text* copy(SharedTexts::Text text);
    std::span<std::uint64_t> room_for_ids(std::size_t count) { return spans_->arena().allocate<std::uint64_t>(count); }

    /// Emits a batch that was made elsewhere.
    void emit(core::BatchRef batch);
    /// Whether a batch has gone out since the last `resume`. The actor should then return, and let its readers catch
    /// up.
    bool should_pause() const { return has_emitted_; }
    void resume() { has_emitted_ = false; }
    /// Emits what `add` was given, so that it keeps pace with the tasks.
    void flush_records();
    /// Emits the spans too.
    void flush();

private:
    template <class Record>
    core::Batch& room_for() {
        auto* batch = std::find_if(batches_.begin(), batches_.end(),
                                   [](const core::BatchRef& each) { return each && each->holds<Record>(); });
        if (batch == batches_.end()) batch = std::find(batches_.begin(), batches_.end(), nullptr);
        if (*batch && (*batch)->size() >= batch_records) emit(std::exchange(*batch, nullptr));
        if (!*batch) *batch = outlet_.pool().make<Record>();
        return **batch;
    }

    core::Outlet& outlet_;
    bool wants_rows_;
    bool wants_details_;
    bool wants_spans_;
    bool has_emitted_ = false;
    std::array<core::BatchRef, 3> batches_;  ///< one for each kind that `add` is given
    core::BatchRef spans_;
    std::size_t text_bytes_ = 0;  ///< in `spans_`
    std::uint64_t next_id_ = other_framework_span_ids;
};

}  // namespace npupipe::actors
