// The sink behind every timeline format: it turns records into slices, and hands those to a writer.
#pragma once

#include <npupipe/sink.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "support/overlap_stretches.hpp"
#include "timeline/arguments.hpp"
#include "timeline/device_clocks.hpp"
#include "timeline/framework_spans.hpp"
#include "timeline/host_spans.hpp"
#include "timeline/note_spool.hpp"
#include "timeline/swimlanes.hpp"
#include "timeline/tracks.hpp"
#include "timeline/writer.hpp"

namespace npupipe::timeline {

/// Tables and losses come by other inputs than tasks, at moments that differ from run to run. They are drawn last,
/// which makes the file the same in every run.
class TimelineSink : public Sink {
public:
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};

    TimelineSink(std::unique_ptr<Writer> writer, const Options& options);

    void on_capture(Capture capture) override;
    void on_tasks(Batch<Task> tasks) override;
    void on_spans(Batch<Span> spans) override;
    void on_framework_spans(Batch<Span> spans) override;
    void on_core_tasks(Batch<CoreTask> tasks) override;
    void on_losses(Batch<Loss> losses) override;
    void on_table(Table table) override;
    void flush() override;
    void finish(Ending ending) override;

private:
    /// Notes are put in order of time so many at once.
    static constexpr std::size_t max_sorted_notes = 1 << 12;
    static constexpr std::size_t max_sorted_bytes = 4 << 20;

    void draw(Task task);
    std::uint64_t start_arrow(Task task, Interval time);
    void draw_overlap(std::uint32_t device, OverlapStretches::Type type, Interval time);
    void sample_frequency(std::uint32_t device, std::int64_t time_ns, std::uint32_t mhz);
    void draw_held();
    void draw_tables();
    void draw_losses();
    void draw(const Note& note);

    std::unique_ptr<Writer> writer_;
    Tracks tracks_{*writer_};
    HostSpans spans_{tracks_, *writer_};
    FrameworkSpans framework_{tracks_, *writer_};
    std::optional<OverlapStretches> overlap_;  ///< of a profile that has all the tasks of its time
    TaskArguments arguments_;
    DeviceClocks clocks_;
    Swimlanes swimlanes_{tracks_, *writer_, clocks_};
    NoteSpool tables_;
    std::vector<Note> losses_;
    std::map<std::uint32_t, std::uint32_t> frequencies_mhz_;  ///< the last of each device
    bool has_frequencies_ = false;                            ///< the capture lists them, so the counters need not tell
    bool has_timeline_ = true;
    Interval plausible_{0, INT64_MAX};
    std::int64_t earliest_ns_ = INT64_MAX;
    std::uint64_t backward_arrows_ = 0;
    Interval backward_time_{};
};

}  // namespace npupipe::timeline
