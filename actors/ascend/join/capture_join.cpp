#include "join/capture_join.hpp"

#include "decode/capture_record.hpp"

namespace npupipe::actors {

CaptureJoin::CaptureJoin(core::BatchRef batch, const Join::Settings& settings, core::Outlet& outlet)
    : outlet_{outlet},
      capture_{*batch->records<CaptureRecord>().front().info},
      join_{capture_, settings, outlet.names(), outlet.account()} {
    outlet.emit(std::move(batch));
}

void CaptureJoin::add(core::BatchRef batch) {
    if (batch->holds<CaptureRecord>()) return adopt_capture(*batch, capture_);  // each source sends one
    add_batch(std::move(batch), join_, outlet_);
}

bool CaptureJoin::release() {
    core::BatchRef tasks = outlet_.pool().make<TickTask>();
    const bool has_more = join_.release(*tasks, tasks_per_batch, is_flushing_);
    outlet_.emit(std::move(tasks));
    outlet_.advance(passed());
    is_flushing_ &= has_more;
    return has_more;
}

}  // namespace npupipe::actors
