// The table transfers: how fast each device moved data to and from each other rank.
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "advice/transfer_signs.hpp"
#include "answers/point_to_point.hpp"
#include "host/analysis.hpp"
#include "record/listed_run.hpp"

namespace npupipe::actors {
namespace {

constexpr auto transfers_table = declare_table(
    "transfers",
    "A row for each device, remote rank, kind of link and size of transfer. It counts transfers of 64 KiB or more.",
    column::device, column::text("group", "Group", "The communication group"),
    column::integer("remote_rank", "Remote Rank",
                    "The other rank's place in that group. It is empty in a row from communication.json, which counts "
                    "whole operators"),
    column::text("link", "Link", "The kind of link, such as HCCS or ROCE"),
    column::integer("size_class", "Size Class", "The power of two that the sizes are at or above").in("bytes"),
    column::integer("count", "Count", "How many transfers there were"),
    column::integer("bytes", "Bytes", "The sum of their sizes").in("bytes"),
    column::duration("time_ns", "Time(us)", "The sum of their times"),
    column::duration("deviation_ns", "Deviation(us)",
                     "The standard deviation of a transfer's time from a constant bandwidth"),
    column::real("gb_per_s", "GB/s", "Their bandwidth").in("GB/s"));

/// The time of a smaller transfer is latency, and says nothing of the link.
constexpr std::uint64_t least_bytes = 64 << 10;
constexpr std::size_t max_rows = 1024;

struct Key {
    std::uint32_t device;
    std::string_view group;
    std::uint32_t remote_rank;
    std::string_view link;
    std::uint64_t size_class;  ///< a power of two

    auto operator<=>(const Key&) const = default;
};

struct Totals {
    std::int64_t count = 0;
    double bytes = 0;
    double ns = 0;
    // Of the products of those two, for the deviation from a constant bandwidth.
    double bytes_bytes = 0;
    double bytes_ns = 0;
    double ns_ns = 0;

    void add(double more_bytes, double more_ns) {
        ++count;
        bytes += more_bytes;
        ns += more_ns;
        bytes_bytes += more_bytes * more_bytes;
        bytes_ns += more_bytes * more_ns;
        ns_ns += more_ns * more_ns;
    }

    double deviation_ns() const {
        const double pace = ns / bytes;
        return std::sqrt(std::max(ns_ns - 2 * pace * bytes_ns + pace * pace * bytes_bytes, 0.0) /
                         static_cast<double>(std::max<std::int64_t>(count - 1, 1)));
    }
};

/// A task that sends by RDMA only rings a doorbell. By the vendor's rule, a run of them has arrived when the fourth
/// task after it ends, or the second in an operator between two ranks.
struct RdmaRun {
    Key key;
    std::uint64_t bytes;
    std::int64_t start_ns;
    int tasks_left;
};

class Transfers final : public Analysis {
public:
    explicit Transfers(AnalysisContext& context)
        : names_{context.names}, account_{context.account}, costs_{context.shared<RuleCosts>()} {}

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (task.role == Role::communicating) operator_ = task.name;
            if (task.is_kernel()) signs_.of(task.device).add_kernel(task);
            // A kernel that communicates is left out, since it also waits for the other ranks.
            if (task.communication.is_transfer) add(task, task.communication);
            if (task.is_inside()) inside_.of(task.device) = true;
        }
    }

    void finish() override {
        for (auto& [device, signs] : signs_) signs.finish(device, costs_);
    }

    void on_records(core::Batch& batch) override {
        for (const ListedRun& run : records_of<ListedRun>(batch)) {
            inside_.of(run.at.device) |= !run.at.is_hidden;
            for (const ListedRun::Traffic& traffic : run.traffic) {
                const auto bytes = static_cast<std::uint64_t>(traffic.bytes);
                const Key key{run.at.device, core::view(run.group), NPUPIPE_NONE, core::view(traffic.link), 0};
                if (bytes >= least_bytes) count(listed_rows_, key, bytes, traffic.ns);
            }
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{names_, transfers_table};
        const auto whole = [](double value) { return static_cast<std::int64_t>(std::min(value, 0x1p61)); };
        for (const auto& [key, totals] : rows_.empty() ? listed_rows_ : rows_) {
            if (!inside_.of(key.device)) continue;
            table.add_row({cell::integer(key.device), table.own(key.group),
                           key.remote_rank == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(key.remote_rank),
                           table.own(key.link), cell::integer(whole(static_cast<double>(key.size_class))),
                           cell::integer(totals.count), cell::integer(whole(totals.bytes)),
                           cell::duration(whole(totals.ns)), cell::duration(whole(totals.deviation_ns())),
                           cell::real(totals.bytes / totals.ns)});
        }
        table.write_to(tables);
    }

private:
    void add(const TaskFacts& task, const TaskFacts::Communication& facts) {
        const bool is_payload = facts.bytes >= least_bytes && facts.remote_rank != NPUPIPE_NONE;
        const bool is_rdma = is_payload && facts.uses_rdma;
        const Key key{task.device, core::view(facts.group), facts.remote_rank, core::view(facts.link), 0};
        if (facts.bytes > 0 && facts.remote_rank != NPUPIPE_NONE && !facts.uses_rdma && task.is_inside())
            signs_.of(task.device).add({task.start_ns, task.end_ns, facts.bytes, operator_, key.link, false});
        const auto open = rdma_runs_.find({task.device, task.stream});
        if (open != rdma_runs_.end()) {
            RdmaRun& run = open->second;
            if (is_rdma && run.key == key) {
                run.bytes += facts.bytes;
                return;
            }
            const bool has_arrived = !is_rdma && --run.tasks_left == 0;
            if (has_arrived) count(rows_, run.key, run.bytes, task.end_ns - run.start_ns);
            if (has_arrived && task.is_inside())
                signs_.of(task.device).add({run.start_ns, task.end_ns, run.bytes, operator_, run.key.link, true});
            if (has_arrived || is_rdma) rdma_runs_.erase(open);
        }
        if (is_rdma) {
            const int tasks_left = is_point_to_point(core::view(operator_)) ? 2 : 4;
            rdma_runs_[{task.device, task.stream}] = {key, facts.bytes, task.start_ns, tasks_left};
        } else if (is_payload) {
            count(rows_, key, facts.bytes, task.end_ns - task.start_ns);
        }
    }

    void count(std::map<Key, Totals>& rows, Key key, std::uint64_t bytes, std::int64_t ns) {
        if (ns <= 0 || bytes == 0) return;
        key.size_class = std::bit_floor(bytes);
        if (rows.size() == max_rows && !rows.contains(key)) return account_.note(core::reason::link_limit);
        rows[key].add(static_cast<double>(bytes), static_cast<double>(ns));
    }

    core::Names& names_;
    core::Account& account_;
    RuleCosts& costs_;
    PerDevice<TransferSigns> signs_;
    core::Name operator_ = nullptr;  ///< the latest. In order of start, it comes just before its tasks
    std::map<std::pair<std::uint32_t, std::uint32_t>, RdmaRun> rdma_runs_;  ///< by device and stream
    std::map<Key, Totals> rows_;
    std::map<Key, Totals> listed_rows_;  ///< they stand in for a profile without the tasks that transfer
    PerDevice<bool> inside_;  ///< a filter only chooses devices here, so that it changes no verdict on a link
};

}  // namespace

AnalysisType transfers_analysis() {
    return {.name = "transfers",
            .tables = {transfers_table},
            .needs = need::tasks_by_start | need::records,
            .make = make_analysis<Transfers>};
}

}  // namespace npupipe::actors
