// Keeps stretches of a run in temporary files, until it is known which steps are worth replaying.
#pragma once

#include <optional>
#include <vector>

#include "host/task_order.hpp"
#include "replay/recording.hpp"
#include "support/fifo.hpp"
#include "support/spool.hpp"

namespace npupipe::actors::replay {

/// The kernels of a device from one ordinal to another, both included. model/results.hpp says what an ordinal is.
struct KernelRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;

    std::uint64_t size() const { return last - first + 1; }
};

/// Keeps one device's first `stretch_tasks` tasks, and as many again each time that the run has grown fourfold.
class TaskRecorder {
public:
    static constexpr std::uint64_t stretch_tasks = 1 << 18;
    static constexpr std::uint64_t max_step_tasks = 1 << 17;
    static constexpr std::size_t max_lead_in = 1 << 10;

    /// Takes tasks in order of start.
    void add(const TaskFacts& task) {
        if (task.is_inside() && inside_tasks_++ == next_stretch_) begin_stretch();
        if (room_ > 0 || !task.is_inside()) {
            keep(task);
        } else {
            is_broken_ = true;
        }
        if (!task.is_kernel()) return;
        if (task.is_inside()) note_inside(task);
        ++kernels_;
    }

    /// The host's calls come before their tasks, so they are wanted some time before a stretch too.
    bool is_near_stretch() const { return room_ > 0 || next_stretch_ - inside_tasks_ < stretch_tasks / 2; }

    /// The kernels in the part of the run that a filter chose, and the time from the first to the last.
    const std::optional<KernelRange>& inside() const { return inside_; }
    std::int64_t inside_ns() const { return inside_end_ns_ - inside_start_ns_; }
    bool has_kept() const { return has_kept_; }

    bool holds(const KernelRange& kernels) const;
    struct Window {
        std::vector<LabelledTask> tasks;  ///< without labels
        std::uint64_t first_kernel = 0;   ///< the ordinal of the first one among them
    };
    /// Their tasks, after up to `lead_in` earlier ones. It has none if there are too many. It must hold the kernels.
    Window read(const KernelRange& kernels, std::size_t lead_in) const;

private:
    /// A place in the spool. There is one at the start of each stretch, and then every so many tasks.
    struct Mark {
        std::uint64_t index;
        std::uint64_t kernels;  ///< that the device had run before
        std::uint64_t stretch;  ///< the index of its stretch's first task
    };
    struct Stretch {
        std::uint64_t first_kernel;
        std::uint64_t end_kernel;
    };

    void begin_stretch();
    void keep(const TaskFacts& facts);
    void store(const Task& task, std::uint64_t kernels_before);
    void note_inside(const TaskFacts& kernel) {
        if (!inside_) inside_start_ns_ = kernel.start_ns - kernel.offset_ns;
        inside_ = KernelRange{inside_ ? inside_->first : kernels_, kernels_};
        inside_end_ns_ = std::max(inside_end_ns_, kernel.end_ns - kernel.offset_ns);
        has_kept_ |= kernel.is_kept();
    }

    Spool<Task> spool_;
    std::vector<Mark> marks_;
    std::vector<Stretch> stretches_;
    Fifo<Task> outside_;  ///< the latest tasks that a filter left out, which may lead up to one that it chose
    std::uint64_t outside_kernels_ = 0;
    bool is_broken_ = true;  ///< a task was left out since the last one that was stored
    std::uint64_t room_ = 0;
    std::uint64_t next_stretch_ = 0;
    std::uint64_t inside_tasks_ = 0;
    std::uint64_t kernels_ = 0;
    std::optional<KernelRange> inside_;
    std::int64_t inside_start_ns_ = 0;
    std::int64_t inside_end_ns_ = INT64_MIN;
    bool has_kept_ = false;
};

/// Picks the calls that wait for a device from among the API calls.
class CallRecorder {
public:
    /// On a GPU, a copy can wait for its stream too.
    explicit CallRecorder(bool copies_block) : copies_block_{copies_block} {}

    void add(std::span<const npupipe_span> spans);
    std::vector<BlockingCall> between(std::int64_t start_ns, std::int64_t end_ns) const;

private:
    static constexpr std::size_t calls_in_piece = 1 << 12;
    enum class Kind : std::uint8_t { unknown, other, synchronises, copies };

    Kind classify(core::Name name);

    bool copies_block_;
    std::vector<Kind> by_name_id_;
    Spool<BlockingCall> spool_;
    std::vector<std::pair<std::int64_t, std::int64_t>> pieces_;  ///< the time that each piece of the spool covers
};

}  // namespace npupipe::actors::replay
