// aicpu and l2_cache: tables whose records come ahead of their task, and wait for its operator's name.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "host/analysis.hpp"
#include "support/long_queue.hpp"

namespace npupipe::actors {
namespace {

constexpr auto aicpu_table =
    declare_table("aicpu", "A row for each task of the AI CPU.", column::device,
                  column::instant("timestamp_ns", "Timestamp(us)", "When it started"),
                  column::text("node", "Node", "Its operator's name"),
                  column::duration("compute_time_ns", "Compute_time(us)", "Its time in computing"),
                  column::duration("memcpy_time_ns", "Memcpy_time(us)", "Its time in copying"),
                  column::duration("task_time_ns", "Task_time(us)", "The time from its start to its end"),
                  column::duration("dispatch_time_ns", "Dispatch_time(us)", "Its time in dispatch"),
                  column::duration("total_time_ns", "Total_time(us)", "The time from its submission to its return"),
                  column::integer("stream_id", "Stream ID", "Its stream"),
                  column::integer("task_id", "Task ID", "Its id on that stream"));

constexpr auto l2_cache_table = declare_table(
    "l2_cache", "A row for each kernel whose use of the L2 cache was counted.", column::device,
    column::integer("stream_id", "Stream Id", "Its stream"),
    column::integer("task_id", "Task Id", "Its id on that stream"),
    column::real("hit_rate", "Hit Rate", "The fraction of its requests that the cache held").exact(),
    column::real("victim_rate", "Victim Rate", "The fraction of its requests that pushed other data out").exact(),
    column::text("op_name", "Op Name", "Its operator's name"));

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
        Entry* next = nullptr;  ///< of those with its key that have no name
    };

    explicit Unnamed(const TableRules& rules) : has_streams_{!rules.has_process_wide_ids} {}

    bool empty() const { return entries_.empty(); }

    void add(const Record& record) {
        Entry& entry = entries_.push_back({record, record.task.stream, record.task.id});
        Chain& chain = by_key_[key_of(record)];
        (chain.last == nullptr ? chain.first : chain.last->next) = &entry;
        chain.last = &entry;
    }

    void name(const npupipe_task& task, bool is_kept) {
        now_ns_ = task.start_ns;
        const auto chain = by_key_.find(key_of(task.device, task.stream, task.task_id));
        if (chain == by_key_.end()) return;
        for (Entry *before = nullptr, *entry = chain->second.first; entry != nullptr;
             before = std::exchange(entry, entry->next)) {
            const Record& record = entry->record;
            if (record.at.time_ns < task.start_ns && record.task.is_timed) continue;
            if (record.at.time_ns > task.end_ns + slack_ns) continue;
            entry->op_name = task.op_name;
            entry->record.at.is_hidden = !is_kept;
            entry->stream = task.stream;
            entry->task_id = task.task_id;
            return unchain(chain, before, *entry);
        }
    }

    /// Removes the entries that are named or given up, in their order. One that a filter hid is used only if its task
    /// came.
    template <class Use>
    void take(bool all, Use use) {
        for (; !entries_.empty(); entries_.pop_front()) {
            const Entry& entry = entries_.front();
            if (entry.op_name == nullptr) {
                if (!all && entries_.size() <= max_waiting && entry.record.at.time_ns + patience_ns > now_ns_) return;
                unchain(by_key_.find(key_of(entry.record)), nullptr, entry);
            }
            if (!entry.record.at.is_hidden) use(entry);
        }
    }

private:
    /// The entries of one key that have no name, in their order.
    struct Chain {
        Entry* first = nullptr;
        Entry* last = nullptr;
    };
    using Chains = boost::unordered_flat_map<std::uint64_t, Chain>;

    /// Device, stream, and the low half of the id, which is all that some records have.
    std::uint64_t key_of(std::uint32_t device, std::uint32_t stream, std::uint32_t id) const {
        return std::uint64_t{device} << 32U | (has_streams_ ? stream << 16U : 0) | (id & 0xFFFFU);
    }
    std::uint64_t key_of(const Record& record) const {
        return key_of(record.at.device, record.task.stream, record.task.id);
    }

    void unchain(typename Chains::iterator place, Entry* before, const Entry& entry) {
        Chain& chain = place->second;
        (before == nullptr ? chain.first : before->next) = entry.next;
        if (entry.next == nullptr) chain.last = before;
        if (chain.first == nullptr) by_key_.erase(place);
    }

    bool has_streams_;
    LongQueue<Entry> entries_;
    Chains by_key_;
    std::int64_t now_ns_ = 0;
};

/// Empty unless the profile counted all that both formulas need.
npupipe_cell l2_rate(const L2Counters& counters, const L2Formula& part, const L2Formula& whole) {
    if (!part || !whole) return {};
    double count = 0;
    double requests = 0;
    for (std::size_t i = 0; i < counters.values.size(); ++i) {
        count += (*part)[i] * static_cast<double>(counters.values[i]);
        requests += (*whole)[i] * static_cast<double>(counters.values[i]);
    }
    return cell::real(requests == 0 ? 0 : std::nearbyint(count / requests * 1e6) / 1e6);
}

class TaskCounters final : public Analysis {
public:
    explicit TaskCounters(AnalysisContext& context)
        : rules_{context.profile.rules},
          ai_cpu_{rules_},
          l2_{rules_},
          ai_cpu_rows_{context.names, aicpu_table},
          l2_rows_{context.names, l2_cache_table} {}

    void on_records(core::Batch& batch) override {
        for (const AiCpuRun& run : records_of<AiCpuRun>(batch)) ai_cpu_.add(run);
        for (const L2Counters& counters : records_of<L2Counters>(batch)) l2_.add(counters);
    }

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts) override {
        if (ai_cpu_.empty() && l2_.empty()) return;
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            const npupipe_task& task = tasks[i];
            if (task.op_name == nullptr || (task.flags & (NPUPIPE_TASK_XPU | NPUPIPE_TASK_COLLECTIVE)) != 0) continue;
            ai_cpu_.name(task, facts[i].is_kept());
            l2_.name(task, facts[i].is_kept());
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        ai_cpu_.take(is_last, [this](const Unnamed<AiCpuRun>::Entry& entry) {
            const AiCpuRun& run = entry.record;
            Row& row = ai_cpu_rows_.add(run.at.time_ns, run.at.device);
            row << cell::integer(run.at.device) << cell::instant(run.at.time_ns) << cell::text(entry.op_name);
            for (const std::int64_t ns : {run.compute_ns, run.copy_ns, run.task_ns, run.dispatch_ns, run.total_ns}) {
                row << cell::duration(ns);
            }
            row << cell::integer(entry.stream) << cell::integer(entry.task_id);
        });
        l2_.take(is_last, [this](const Unnamed<L2Counters>::Entry& entry) {
            const L2Counters& counters = entry.record;
            l2_rows_.add(counters.at.time_ns, counters.at.device)
                << cell::integer(counters.at.device) << cell::integer(entry.stream) << cell::integer(entry.task_id)
                << l2_rate(counters, rules_.l2_hits, rules_.l2_requests)
                << l2_rate(counters, rules_.l2_victims, rules_.l2_requests) << cell::text(entry.op_name);
        });
        ai_cpu_rows_.write(tables, is_last);
        l2_rows_.write(tables, is_last);
    }

private:
    const TableRules& rules_;
    Unnamed<AiCpuRun> ai_cpu_;
    Unnamed<L2Counters> l2_;
    RowWindow ai_cpu_rows_;
    RowWindow l2_rows_;
};

}  // namespace

AnalysisType task_counters_analysis() {
    return {.name = "task_counters",
            .tables = {aicpu_table, l2_cache_table},
            .needs = need::tasks | need::records,
            .make = make_analysis<TaskCounters>,
            .stage = Stage::model,
            .is_vendors = true};
}

}  // namespace npupipe::actors
