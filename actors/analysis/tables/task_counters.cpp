// aicpu and l2_cache: tables whose records come ahead of their task, and wait for its operator's name.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <tuple>

#include "decode/table_records.hpp"
#include "host/listings.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

template <class Record>
class Unnamed {
public:
    static constexpr std::size_t max_waiting = 1 << 17;
    /// A record is given up when tasks start this much later.
    static constexpr std::int64_t patience_ns = 2'000'000'000;
    /// A mixed kernel's row ends a little before its task does.
    static constexpr std::int64_t slack_ns = 100'000;

    struct Entry {
        Record record;
        std::uint32_t stream;
        std::uint32_t task_id;
        Name op_name = nullptr;
    };

    bool empty() const { return entries_.empty(); }

    void add(const Record& record) {
        by_key_.emplace(key_of(record),
                        &entries_.emplace_back(Entry{record, record.task.key.stream, record.task.key.id}));
    }

    /// `stream` is as the device's records have it.
    void name(const npupipe_task& task, std::uint16_t stream) {
        now_ns_ = task.start_ns;
        const auto [first, last] = by_key_.equal_range({task.device, stream, static_cast<std::uint16_t>(task.task_id)});
        const auto found = std::find_if(first, last, [&](const auto& waiting) {
            const Record& record = waiting.second->record;
            return (record.at.time_ns >= task.start_ns || !record.task.is_timed) &&
                   record.at.time_ns <= task.end_ns + slack_ns;
        });
        if (found == last) return;
        found->second->op_name = task.op_name;
        found->second->stream = task.stream;
        found->second->task_id = task.task_id;
        by_key_.erase(found);
    }

    /// Removes the entries that are named or given up, in their order. One that a filter hid is used only if its task
    /// came.
    template <class Use>
    void take(bool all, Use use) {
        for (; !entries_.empty(); entries_.pop_front()) {
            const Entry& entry = entries_.front();
            if (entry.op_name == nullptr) {
                if (!all && entries_.size() <= max_waiting && entry.record.at.time_ns + patience_ns > now_ns_) return;
                by_key_.erase(by_key_.lower_bound(key_of(entry.record)));
            }
            if (entry.op_name != nullptr || !entry.record.at.is_hidden) use(entry);
        }
    }

private:
    /// Device, stream, and the low half of the id, which is all that some records have.
    using Key = std::tuple<std::uint32_t, std::uint16_t, std::uint16_t>;

    static Key key_of(const Record& record) {
        return {record.at.device, record.task.key.stream, static_cast<std::uint16_t>(record.task.key.id)};
    }

    std::deque<Entry> entries_;
    std::multimap<Key, Entry*> by_key_;  ///< those without a name
    std::int64_t now_ns_ = 0;
};

/// The rates of the L2 cache, from the events that a capture counted.
class L2Rates {
public:
    explicit L2Rates(const CaptureInfo& capture)
        : events_{capture.l2_events}, is_950_{capture.chip->family == wire::Family::ascend_950} {}

    npupipe_cell hits(const L2Counters& counters) const {
        if (!is_950_) return rate(counters, sum(counters, {0x90, 0x91}));
        return rate(counters, sum(counters, {0x00}) - sum(counters, {0x81, 0x82, 0x83, 0x74, 0x75}));
    }
    npupipe_cell victims(const L2Counters& counters) const {
        return rate(counters, is_950_ ? sum(counters, {0x74, 0x75}) : sum(counters, {0x9c}));
    }

private:
    /// NaN if one of them was not counted.
    double sum(const L2Counters& counters, std::initializer_list<std::uint16_t> events) const {
        double total = 0;
        for (const std::uint16_t event : events) {
            const std::size_t index = std::find(events_.begin(), events_.end(), event) - events_.begin();
            if (index >= std::min(events_.size(), counters.values.size())) return std::nan("");
            total += static_cast<double>(counters.values[index]);
        }
        return total;
    }

    npupipe_cell rate(const L2Counters& counters, double count) const {
        const double requests = is_950_ ? sum(counters, {0x00}) : sum(counters, {0xfb, 0xfc});
        if (std::isnan(count + requests)) return {};
        return cell::real(requests == 0 ? 0 : std::nearbyint(count / requests * 1e6) / 1e6);
    }

    const std::vector<std::uint16_t>& events_;
    bool is_950_;
};

class TaskCounters final : public Listing {
public:
    explicit TaskCounters(const Context& context)
        : has_streams_{!context.capture.chip->has_process_wide_ids},
          rates_{context.capture},
          ai_cpu_rows_{context.names,
                       "aicpu",
                       {"Device_id", "Timestamp(us)", "Node", "Compute_time(us)", "Memcpy_time(us)", "Task_time(us)",
                        "Dispatch_time(us)", "Total_time(us)", "Stream ID", "Task ID"}},
          l2_rows_{
              context.names, "l2_cache", {"Device_id", "Stream Id", "Task Id", "Hit Rate", "Victim Rate", "Op Name"}} {}

    void on_records(core::Batch& batch) override {
        for (const AiCpuRun& run : records_of<AiCpuRun>(batch)) ai_cpu_.add(run);
        for (const L2Counters& counters : records_of<L2Counters>(batch)) l2_.add(counters);
    }

    void on_tasks(std::span<const npupipe_task> tasks) override {
        if (ai_cpu_.empty() && l2_.empty()) return;
        for (const npupipe_task& task : tasks) {
            if (task.op_name == nullptr || (task.flags & (NPUPIPE_TASK_XPU | NPUPIPE_TASK_COLLECTIVE)) != 0) continue;
            const auto stream = has_streams_ ? static_cast<std::uint16_t>(task.stream) : wire::unknown_stream;
            ai_cpu_.name(task, stream);
            l2_.name(task, stream);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        ai_cpu_.take(is_last, [this](const Unnamed<AiCpuRun>::Entry& entry) {
            const AiCpuRun& run = entry.record;
            Row row{run.at.time_ns, run.at.device};
            row << cell::integer(run.at.device) << cell::instant(run.at.time_ns) << cell::text(entry.op_name);
            for (const std::int64_t ns : {run.compute_ns, run.copy_ns, run.task_ns, run.dispatch_ns, run.total_ns}) {
                row << cell::duration(ns);
            }
            ai_cpu_rows_.add(std::move(row << cell::integer(entry.stream) << cell::integer(entry.task_id)));
        });
        l2_.take(is_last, [this](const Unnamed<L2Counters>::Entry& entry) {
            const L2Counters& counters = entry.record;
            Row row{counters.at.time_ns, counters.at.device};
            l2_rows_.add(std::move(row << cell::integer(counters.at.device) << cell::integer(entry.stream)
                                       << cell::integer(entry.task_id) << rates_.hits(counters)
                                       << rates_.victims(counters) << cell::text(entry.op_name)));
        });
        ai_cpu_rows_.write(tables, is_last);
        l2_rows_.write(tables, is_last);
    }

private:
    bool has_streams_;
    L2Rates rates_;
    Unnamed<AiCpuRun> ai_cpu_;
    Unnamed<L2Counters> l2_;
    RowWindow ai_cpu_rows_;
    RowWindow l2_rows_;
};

}  // namespace

std::unique_ptr<Listing> make_task_counters(const Listing::Context& context) {
    return std::make_unique<TaskCounters>(context);
}

}  // namespace npupipe::actors
