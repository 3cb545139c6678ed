// The `torch_trace` sink: torch_npu's trace_view.json, with the processes, threads and arrows that its clients look
// for.
#include <npupipe/sink.hpp>

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>

#include "support/overlap_stretches.hpp"
#include "torch_trace/cann_events.hpp"
#include "torch_trace/communication_events.hpp"
#include "torch_trace/python_events.hpp"
#include "torch_trace/sample_events.hpp"
#include "torch_trace/table_events.hpp"

namespace npupipe::torch_trace {
namespace {

class TorchTraceSink final : public Sink {
public:
    static constexpr const char* help = "Writes trace_view.json, the timeline of torch_npu's parser.";
    static constexpr const char* output_files = "trace_view.json";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};
    static constexpr Option calls{"calls", true, "Draw the calls of CANN, which torch_npu leaves out at level 0"};
    static constexpr Option waits{"wait_arrows", true, "Draw arrows to the waits for events, as CANN does from 9.0 on"};
    static constexpr Option program{"program", "N/A", "The name of the process that shows the application's marks"};

    explicit TorchTraceSink(const Options& options)
        : events_{std::filesystem::absolute(options[dir]) / output_files},
          cann_{events_, options[calls], options[waits]},
          tables_{events_, std::string{options[program]}} {}

    void on_capture(Capture capture) override {
        const npupipe_capture& raw = capture.raw();
        python_process_ = raw.process;
        has_task_queue_ = capture.has(NPUPIPE_CAPTURE_TASK_QUEUE);
        shows_copy_engine_ = !capture.has(NPUPIPE_CAPTURE_NO_CONTEXTS);
        events_.set_process(raw.process);
        python_.set_capture(capture);
        cann_.set_capture(capture);
        communication_.set_capture(capture);
        for (const npupipe_frequency& frequency : std::span{raw.frequencies, raw.frequency_count}) {
            const Track track{events_.process(Layer::frequency, frequency.device, "AI Core Freq"), 0};
            Event& event = events_.begin().raw(R"("AI Core Freq","ph":"C")").on(track);
            event.instant(R"(,"ts":)", frequency.time_ns).number(R"(,"args":{"MHz":)", frequency.mhz).end("}");
        }
    }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_XPU)) continue;
            overlap_.add(task);
            if (task.has(NPUPIPE_TASK_COLLECTIVE) && task.raw().communication != nullptr) {
                link(task, communication_.add_operator(task));
            } else if (task.context() || task.has(NPUPIPE_TASK_PRIMARY)) {  // a task with sub-tasks shows only those
                add_task(task);
                if (task.raw().communication != nullptr) communication_.add_task(task);
            }
        }
    }

    void on_spans(Batch<Span> spans) override {
        for (const Span span : spans) cann_.add(span);
    }

    void on_framework_spans(Batch<Span> spans) override {
        for (const Span span : spans) python_.add(span);
    }

    void on_table(Table table) override {
        tables_.add(table);
        samples_.add(table);
    }

    void finish(Ending ending) override {
        if (ending == Ending::cut_short) return;
        overlap_.finish();
        communication_.finish();
        python_.finish();
        samples_.finish();
        events_.finish();
    }

private:
    /// The ids of a stream's tasks wrap, and the vendor numbers the batches between the wraps.
    struct Stream {
        std::uint32_t last_task = 0;
        std::uint32_t batch = 0;
    };

    std::uint32_t batch_of(const npupipe_task& task) {
        if (task.replay != 0) return 0;
        constexpr std::uint32_t least_wrap = 1 << 14;
        Stream& stream = streams_[{task.device, task.stream}];
        if (std::exchange(stream.last_task, task.task_id) > task.task_id + least_wrap) ++stream.batch;
        return stream.batch;
    }

    void add_task(Task task) {
        const npupipe_task& raw = task.raw();
        const std::string_view host_type = to_string_view(raw.host_type);
        const bool is_copy = host_type == "MEMCPY_ASYNC";
        const npupipe_text* type = host_type.empty() || host_type == "FFTS_PLUS" ? raw.device_type : raw.host_type;
        const npupipe_text* name = raw.op_name != nullptr ? raw.op_name : type;
        if (raw.core_type != nullptr) type = raw.core_type;
        if (is_copy && shows_copy_engine_) type = raw.device_type;

        const std::uint64_t process = events_.process(Layer::hardware, raw.device, "Ascend Hardware");
        const Track track = events_.track(process, raw.stream, "Stream ");
        Event& event =
            events_.begin(name, type, raw.copy_direction).text("", name).slice(track, raw.start_ns, raw.end_ns);
        event.number(R"(,"args":{"Model Id":)", raw.model).text(R"(,"Task Type":)", type);
        event.number(R"(,"Physic Stream Id":)", raw.stream).number(R"(,"Task Id":)", raw.task_id);
        event.number(R"(,"Batch Id":)", batch_of(raw)).number(R"(,"Subtask Id":)", raw.context);
        if (raw.copy_direction != nullptr) {
            const auto ns = static_cast<double>(task.duration().count());
            event.number(R"x(,"size(B)":)x", raw.copy_bytes).text(R"(,"operation":)", raw.copy_direction);
            event.real(R"x(,"bandwidth(GB/s)":)x", ns > 0 ? static_cast<double>(raw.copy_bytes) / ns : 0);
        }
        // The vendor ties a task that the AI CPU launched to no call.
        const bool has_call = raw.correlation_id != 0 && (raw.communication == nullptr || raw.host_type != nullptr);
        event.number(R"(,"connection_id":)", has_call ? raw.correlation_id : UINT64_MAX).end("}");

        if (!has_call) return;
        if (is_copy) cann_.link_copy(raw.correlation_id);
        if (is_copy || raw.op_name != nullptr || cann_.is_linked_event(task)) link(task, track);
    }

    /// Draws the arrows to a task: from its call, and from PyTorch's operator.
    void link(Task task, const Track& track) {
        const npupipe_task& raw = task.raw();
        if (raw.correlation_id != 0) host_to_device(events_, false, raw.correlation_id, track, raw.start_ns);
        const npupipe_framework* framework = raw.framework;
        if (framework == nullptr || framework->op_id == 0) return;
        if (has_task_queue_ && framework->call_thread == raw.thread) return;
        const bool is_part_of_collective = raw.communication != nullptr && !task.has(NPUPIPE_TASK_COLLECTIVE);
        if (is_part_of_collective) return;
        // torch_npu's id is the task's start. But two tasks may start together, and a viewer needs unique ids.
        last_arrow_ = std::max(last_arrow_ + 1, raw.start_ns);
        events_.flow("torch_to_npu", "async_npu", true, last_arrow_, {python_process_, framework->call_thread},
                     framework->op_start_ns);
        events_.flow("torch_to_npu", "async_npu", false, last_arrow_, track, raw.start_ns);
    }

    void add_stretch(std::uint32_t device, OverlapStretches::Type type, std::int64_t start_ns, std::int64_t end_ns) {
        // By the vendor's numbers of the threads.
        constexpr auto names =
            std::to_array<std::string_view>({"Communication", "Communication(Not Overlapped)", "Computing", "Free"});
        constexpr std::array threads{2, 0, 1, 3};
        const std::uint64_t process = events_.process(Layer::overlap, device, "Overlap Analysis");
        if (named_overlaps_.insert(device).second) {
            for (const int thread : threads) events_.name({process, thread}, std::string{names[thread]});
        }
        const int thread = threads[static_cast<std::size_t>(type)];
        events_.begin()
            .raw("\"")
            .raw(names[thread])
            .raw("\"")
            .slice({process, thread}, start_ns, end_ns)
            .end(R"(,"args":{})");
    }

    Events events_;
    CannEvents cann_;
    PythonEvents python_{events_};
    CommunicationEvents communication_{events_};
    TableEvents tables_;
    SampleEvents samples_{events_};
    OverlapStretches overlap_{std::bind_front(&TorchTraceSink::add_stretch, this)};
    boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, Stream> streams_;  ///< by device and stream
    boost::unordered_flat_set<std::uint32_t> named_overlaps_;
    std::int64_t last_arrow_ = 0;
    std::uint32_t python_process_ = 0;
    bool has_task_queue_ = false;
    bool shows_copy_engine_ = true;  ///< as a copy's type. The vendor does not on 310P and 910A
};

}  // namespace
}  // namespace npupipe::torch_trace

using npupipe::torch_trace::TorchTraceSink;
NPUPIPE_SINK(TorchTraceSink, "torch_trace", TorchTraceSink::dir, TorchTraceSink::calls, TorchTraceSink::waits,
             TorchTraceSink::program)
