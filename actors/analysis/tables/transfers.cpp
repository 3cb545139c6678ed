// The table transfers: how fast each device moved data to and from each other rank.
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "host/listings.hpp"
#include "tables/point_to_point.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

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

class Transfers final : public Listing {
public:
    explicit Transfers(const Context& context) : names_{context.names}, account_{context.account} {}

    void on_tasks(std::span<const npupipe_task> tasks) override {
        for (const npupipe_task& task : tasks) {
            // A kernel that communicates also waits for the other ranks.
            if (task.communication == nullptr ||
                (task.flags & (NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR)) != 0) {
                if ((task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) operator_ = task.communication->name;
                continue;
            }
            add(task, *task.communication);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{names_,
                                 "transfers",
                                 {"Device_id", "Group", "Remote Rank", "Link", "Size Class", "Count", "Bytes",
                                  "Time(us)", "Deviation(us)", "GB/s"}};
        const auto whole = [](double value) { return static_cast<std::int64_t>(std::min(value, 0x1p61)); };
        for (const auto& [key, totals] : rows_) {
            table.add_row({cell::integer(key.device), table.own(key.group), cell::integer(key.remote_rank),
                           table.own(key.link), cell::integer(whole(static_cast<double>(key.size_class))),
                           cell::integer(totals.count), cell::integer(whole(totals.bytes)),
                           cell::duration(whole(totals.ns)), cell::duration(whole(totals.deviation_ns())),
                           cell::real(totals.bytes / totals.ns)});
        }
        table.write_to(tables);
    }

private:
    void add(const npupipe_task& task, const npupipe_communication& facts) {
        const bool is_payload =
            facts.bytes >= least_bytes && facts.remote_rank < facts.rank_count && facts.remote_rank != facts.local_rank;
        const bool is_rdma = is_payload && core::view(facts.transport) == "RDMA";
        const Key key{task.device, core::view(facts.group), facts.remote_rank, core::view(facts.link), 0};
        const auto open = rdma_runs_.find({task.device, task.stream});
        if (open != rdma_runs_.end()) {
            RdmaRun& run = open->second;
            if (is_rdma && run.key == key) {
                run.bytes += facts.bytes;
                return;
            }
            const bool has_arrived = !is_rdma && --run.tasks_left == 0;
            if (has_arrived) count(run.key, run.bytes, task.end_ns - run.start_ns);
            if (has_arrived || is_rdma) rdma_runs_.erase(open);
        }
        if (is_rdma) {
            const int tasks_left = is_point_to_point(core::view(operator_)) ? 2 : 4;
            rdma_runs_[{task.device, task.stream}] = {key, facts.bytes, task.start_ns, tasks_left};
        } else if (is_payload) {
            count(key, facts.bytes, task.end_ns - task.start_ns);
        }
    }

    void count(Key key, std::uint64_t bytes, std::int64_t ns) {
        if (ns <= 0 || bytes == 0) return;
        key.size_class = std::bit_floor(bytes);
        if (rows_.size() == max_rows && !rows_.contains(key)) return account_.note(core::reason::link_limit);
        rows_[key].add(static_cast<double>(bytes), static_cast<double>(ns));
    }

    core::Names& names_;
    core::Account& account_;
    core::Name operator_ = nullptr;  ///< the latest. In order of start, it comes just before its tasks
    std::map<std::pair<std::uint32_t, std::uint32_t>, RdmaRun> rdma_runs_;  ///< by device and stream
    std::map<Key, Totals> rows_;
};

}  // namespace

std::unique_ptr<Listing> make_transfers(const Listing::Context& context) {
    return std::make_unique<Transfers>(context);
}

}  // namespace npupipe::actors
