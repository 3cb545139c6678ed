// Joins one capture that is read from its start to its end.
#pragma once

#include "join/batch_join.hpp"

namespace npupipe::actors {

class CaptureJoin {
public:
    /// Takes the batch with the capture record, and passes it on.
    CaptureJoin(core::BatchRef batch, const Join::Settings& settings, core::Outlet& outlet);

    /// Throws if the batch is the record of another capture.
    void add(core::BatchRef batch);
    /// Both sides have passed this time.
    void advance(core::Watermark time) { join_.advance(time); }
    /// Until `release` has no more, no task waits for records that have not come.
    void flush() { is_flushing_ = true; }

    /// Emits one batch of the tasks that are ready. Returns whether there may be more.
    bool release();
    /// The watermark of what has been emitted. It stops short of the end of time, which must follow the last task.
    core::Watermark passed() const { return std::min(join_.held_since(), core::end_of_time - 1); }

    void finish() { join_.finish(); }

private:
    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    Join join_;
    bool is_flushing_ = false;
};

}  // namespace npupipe::actors
