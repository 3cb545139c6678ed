// Joins one capture that is read from its start to its end, and ties its tasks to PyTorch's files if it has them.
#pragma once

#include <optional>

#include "join/batch_join.hpp"
#include "torch/torch_links.hpp"

namespace npupipe::actors {

class CaptureJoin {
public:
    /// Takes the batch with the capture record, and passes it on. `has_torch_rows` asks for operator_details.
    CaptureJoin(core::BatchRef batch, const Join::Settings& settings, bool has_torch_rows, core::Outlet& outlet);

    /// Throws if the batch is the record of another capture.
    void add(core::BatchRef batch);
    /// Both sides have passed this time.
    void advance(core::Watermark time);
    /// Until `release` has no more, no task waits for records that have not come.
    void flush() { is_flushing_ = true; }

    /// Emits one batch of the tasks that are ready. Returns whether there may be more.
    bool release();
    /// The watermark of what has been emitted. It stops short of the end of time, which must follow the last task.
    core::Watermark passed() const { return std::min(join_.held_since(), core::end_of_time - 1); }

    /// Throws if a capture on disk was read to its end and gave nothing.
    void finish(npupipe_ending ending);

private:
    core::Outlet& outlet_;
    std::shared_ptr<const CaptureInfo> capture_;
    Join join_;
    std::optional<TorchLinks> torch_;
    core::BatchRef unlinked_;  ///< tasks at which `torch_` has paused
    bool has_more_tasks_ = false;
    bool is_flushing_ = false;
    bool has_ended_ = false;
};

}  // namespace npupipe::actors
