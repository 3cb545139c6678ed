// Why each device was idle. It also gives each kernel its stretch of the device's time.
#include <numeric>

#include "answers/own_work.hpp"
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto idle_causes_table = declare_table("idle_causes", "A row for each cause of idle time, over all devices.",
                                                 column::text("cause", "Cause", "Why no kernel was running"),
                                                 column::integer("count", "Count", "In how many gaps it had a part"),
                                                 column::duration("time_ns", "Time(us)", "Its time"));

constexpr auto idle_gaps_table = declare_table(
    "idle_gaps", "A row for each of a device's 100 longest gaps between kernels.", column::device,
    column::instant("start_ns", "Start(us)", "When the gap began, on the host's clock"),
    column::duration("time_ns", "Time(us)", "How long it lasted"), column::text("cause", "Cause", "Its largest cause"),
    column::text("previous", "Previous", "The kernel before it"), column::text("next", "Next", "The kernel after it"),
    column::integer("stream", "Stream", "That kernel's stream"),
    column::text("call", "Call", "The API call that the launching thread was in, if that was the cause"));

constexpr auto idle_followers_table = declare_table(
    "idle_followers", "A row for each of a device's 100 operators that follow the most idle time.", column::device,
    column::text("name", "Name", "The operator's name"), column::integer("count", "Count", "How many gaps it ended"),
    column::duration("time_ns", "Time(us)", "Their time"), column::text("cause", "Cause", "Their largest cause"));

class IdleAnalysis final : public Analysis {
public:
    explicit IdleAnalysis(AnalysisContext& context) : context_{context}, results_{context.shared<Results>()} {}

    void on_spans(std::span<const npupipe_span> spans, Selections /*selections*/) override {
        // The offset between the clocks may yet rise.
        constexpr std::int64_t margin_ns = 2'000'000;
        std::optional<std::int64_t> needed_ns;
        for (const auto& [id, device] : devices_) {
            if (const auto time_ns = device.causes.busy_until())
                needed_ns = std::min(*time_ns, needed_ns.value_or(*time_ns));
        }
        if (needed_ns) calls_.forget_before(*needed_ns - margin_ns);
        calls_.add(spans);
    }

    void on_records(core::Batch& batch) override {
        for (const npupipe_loss& loss : records_of<npupipe_loss>(batch)) {
            if (loss.severity != NPUPIPE_LOST || loss.start_ns == 0 || loss.device == NPUPIPE_NONE) continue;
            device_of(loss.device).causes.doubt(loss.start_ns, loss.end_ns);
        }
    }

    [[gnu::flatten]] void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        causes_.clear();
        causes_.reserve(tasks.size());  // the tasks point into it
        for (OrderedTask& task : tasks) {
            if (task.repeats_time) continue;
            Device& device = device_of(task.device);
            device.add(task, results_.devices.of(task.device));
            if (task.stretch.idle_ns > 0) task.idle_causes = &causes_.emplace_back(std::exchange(device.idle, {}));
        }
    }

    void finish() override {
        for (const auto& [id, device] : devices_) {
            const std::optional<Gap> gap = device.causes.finish();
            if (gap && device.latest != Selection::outside)
                results_.devices.of(id).idle.add(*gap, device.latest == Selection::kept);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::Names& names = context_.names;
        core::TableBuilder causes{names, idle_causes_table};
        core::TableBuilder gaps{names, idle_gaps_table};
        core::TableBuilder followers{names, idle_followers_table};
        ByCause times;
        ByCause counts;
        for (const auto& [id, device] : results_.devices) {
            times += device.idle.times();
            counts += device.idle.counts();
            device.idle.add_gap_rows(id, names, gaps);
            device.idle.add_follower_rows(id, names, followers);
        }

        std::array<std::size_t, cause_names.size()> order{};
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return times.values[a] > times.values[b]; });
        for (const std::size_t i : order) {
            if (counts.values[i] == 0) continue;
            causes.add_row({cell::text(names.intern(cause_names[i])), cell::integer(counts.values[i]),
                            cell::duration(times.values[i])});
        }
        for (const core::TableBuilder* table : {&causes, &gaps, &followers}) table->write_to(tables);
    }

private:
    struct Device {
        Device(const HostCalls* calls, bool lists_waits) : causes{calls, lists_waits} {}

        void add(OrderedTask& task, DeviceResults& results) {
            if (task.is_kernel() || (task.is_in_window && !causes.busy_until())) latest = task.selection;
            if (const Gap* gap = causes.add(task)) {
                if (task.gap_is_inside) results.idle.add(*gap, task.is_kept());
                if (gap->previous != nullptr) {
                    idle += gap->causes;
                    idle_ns += gap->ns;
                    late_ns += gap->causes.late();
                }
            }
            if (!task.is_kernel()) return;
            const std::int64_t start_ns = until_ns.value_or(task.start_ns - task.offset_ns);
            until_ns = std::max(start_ns, task.end_ns - task.offset_ns);
            task.stretch = {start_ns,
                            *until_ns,
                            task.cut.busy_ns,
                            std::exchange(idle_ns, 0),
                            std::exchange(late_ns, 0),
                            is_own_work(task) ? work.add(task) : 0};
            if (task.is_inside()) results.busy_ns += task.cut.busy_ns;
        }

        IdleCauses causes;
        WorkTime work;
        Selection latest = Selection::kept;    ///< of the latest kernel or, before any, of the first task
        std::optional<std::int64_t> until_ns;  ///< the end of the last stretch
        std::int64_t idle_ns = 0;              ///< since the last kernel
        std::int64_t late_ns = 0;              ///< of that
        ByCause idle;                          ///< all of that, by cause
    };

    Device& device_of(std::uint32_t id) {
        return devices_.of(id, context_.has(NPUPIPE_CAPTURE_NO_HOST_CALLS) ? nullptr : &calls_,
                           !context_.has(NPUPIPE_CAPTURE_GPU));
    }

    AnalysisContext& context_;
    Results& results_;
    HostCalls calls_;
    PerDevice<Device> devices_;
    std::vector<ByCause> causes_;  ///< of the gaps before the latest tasks
};

}  // namespace

AnalysisType idle_analysis() {
    return {.name = "idle",
            .tables = {idle_causes_table, idle_gaps_table, idle_followers_table},
            .needs = need::tasks_by_start | need::spans | need::records,
            .make = make_analysis<IdleAnalysis>,
            .stage = Stage::idle};
}

}  // namespace npupipe::actors
