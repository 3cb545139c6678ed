#include "join/capture_join.hpp"

#include <stdexcept>

#include "decode/capture_record.hpp"

namespace npupipe::actors {

CaptureJoin::CaptureJoin(core::BatchRef batch, const Join::Settings& settings, bool has_torch_rows,
                         core::Outlet& outlet)
    : outlet_{outlet},
      capture_{*batch->records<CaptureRecord>().front().info},
      join_{capture_, settings, outlet.names(), outlet.account()} {
    if (!capture_->torch_folder.empty()) torch_.emplace(*capture_, has_torch_rows, outlet);
    if (torch_ && torch_->flags() != 0) {
        batch = outlet.own(std::move(batch));
        batch->records<CaptureRecord>().front().capture.flags |= torch_->flags();
    }
    outlet.emit(std::move(batch));
}

void CaptureJoin::add(core::BatchRef batch) {
    if (batch->holds<CaptureRecord>()) return adopt_capture(*batch, capture_);  // each source sends one
    if (torch_) torch_->add(records_of<TickSpan>(*batch));
    add_batch(std::move(batch), join_, outlet_);
}

void CaptureJoin::advance(core::Watermark time) {
    join_.advance(time);
    has_ended_ = time == core::end_of_time;
}

bool CaptureJoin::release() {
    if (!unlinked_) {
        unlinked_ = outlet_.pool().make<TickTask>();
        has_more_tasks_ = join_.release(*unlinked_, tasks_per_batch, is_flushing_);
    }
    if (torch_ && !torch_->link(*unlinked_)) return true;
    outlet_.emit(std::exchange(unlinked_, nullptr));
    outlet_.advance(passed());  // first, so that `clock` lets the last tasks go before their operators
    const bool has_more = has_more_tasks_ || (torch_ && has_ended_ && !torch_->drain());
    is_flushing_ &= has_more;
    return has_more;
}

void CaptureJoin::finish(npupipe_ending ending) {
    join_.finish();
    const bool is_empty = outlet_.account().out.get() == 0;
    if (torch_) torch_->finish();
    if (ending == NPUPIPE_ENDED && !capture_->folder.empty() && is_empty) {
        throw std::runtime_error(capture_->folder + ": holds no usable task or API call; the warnings say why");
    }
}

}  // namespace npupipe::actors
