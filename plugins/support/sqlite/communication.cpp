#include "sqlite/communication.hpp"

#include "sqlite/enumerations.hpp"
#include "support/overlap_stretches.hpp"

namespace npupipe::sqlite {
namespace {

constexpr const char* operators_table =
    "operators (id INTEGER PRIMARY KEY, device, call, replay, name, start, stop, team, data_type, algorithm, elements, "
    "type, relay, retry)";
constexpr const char* tasks_table =
    "transfers (id, device, call, replay, name, plane, team, source, target, ranks, transport, "
    "bytes, data_type, link, is_master, bandwidth, notify, rdma_type, start, stop)";

// A run of an operator shares its device, its call and its replay with its tasks. Should one have gone out in pieces,
// its tasks belong to the first. Without a call they cannot be matched.
// -1 and 65534 are what the vendor writes for a number that it does not know.
constexpr const char* count_ranks = R"(
    CREATE TEMP TABLE rank_counts (device, call, replay, ranks, PRIMARY KEY (device, call, replay)) WITHOUT ROWID;
    INSERT OR IGNORE INTO rank_counts SELECT device, call, replay, ranks FROM transfers 
        WHERE ranks != 4294967295 AND call != 0)";
constexpr const char* fill_operators = R"(
    INSERT INTO COMMUNICATION_OP
    SELECT name, start, stop, iif(call = 0, -1, call), team, id, relay, retry, data_type, algorithm, elements, type,
        device)";
constexpr const char* with_ranks =
    ", ifnull(ranks, 0) FROM operators LEFT JOIN rank_counts USING (device, call, replay)";
// A task that sends by RDMA only rings a doorbell. A run of such payloads has arrived when the fourth task after it on
// its plane has ended, or the second in a send or a receive. The tasks that precede a run number it.
constexpr const char* share_bandwidth = R"(
    CREATE TEMP TABLE payloads AS
    SELECT * FROM (
        SELECT rowid AS task, device, call, replay, plane, start, bytes, rdma_type,
            sum(rdma_type != 1) OVER in_order AS run,
            lead(stop, 2) OVER in_order AS second_stop, lead(stop, 4) OVER in_order AS fourth_stop
        FROM transfers WHERE call != 0
        WINDOW in_order AS (PARTITION BY device, call, replay, plane ORDER BY start, rowid))
    WHERE rdma_type = 1;

    UPDATE transfers SET bandwidth = shared.bandwidth FROM (
        SELECT task, 1e9 * sum(bytes) OVER whole_run / (last_value(iif((
                SELECT value LIKE '%send%' OR value LIKE '%receive%'
                FROM operators o JOIN STRING_IDS ON STRING_IDS.id = o.name
                WHERE (o.device, o.call, o.replay) = (p.device, p.call, p.replay)),
            second_stop, fourth_stop)) OVER whole_run - min(start) OVER whole_run) AS bandwidth
        FROM payloads p
        WINDOW whole_run AS (PARTITION BY device, call, replay, plane, run ORDER BY start, task
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) shared
    WHERE transfers.rowid = shared.task AND shared.bandwidth IS NOT NULL)";
constexpr const char* fill_tasks = R"(
    INSERT INTO COMMUNICATION_TASK_INFO
    SELECT ifnull(o.name, string_id('N/A')), t.id, t.name, t.plane,
        iif(t.team = string_id('N/A'), ifnull(o.team, t.team), t.team), t.notify, t.rdma_type, t.source, t.target,
        t.transport, t.bytes, t.data_type, t.link, ifnull(o.id, -1), t.is_master, t.bandwidth
    FROM transfers t LEFT JOIN operators o
        ON t.call != 0
        AND o.id = (SELECT min(id) FROM operators WHERE device = t.device AND call = t.call AND replay = t.replay))";

}  // namespace

Communication::Communication(Database& database, Strings& strings, const Session& session)
    : database_{database},
      strings_{strings},
      session_{session},
      operators_{database.with_temporary(operators_table), "operators", 14},
      tasks_{database.with_temporary(tasks_table), "transfers", 20} {}

void Communication::add_operator(Task run) {
    const npupipe_task& raw = run.raw();
    const npupipe_communication facts = raw.communication != nullptr ? *raw.communication : npupipe_communication{};
    const std::uint64_t elements = facts.data_type != nullptr ? facts.elements : UINT64_MAX;
    // Neither level 0 nor an exported profile says whether it relayed or retried.
    const bool has_flags = facts.data_type != nullptr && !session_.has(NPUPIPE_CAPTURE_IMPORTED);
    operators_.add({next_id_++, raw.device, raw.correlation_id, raw.replay, strings_.id_of_rare(raw.op_name),
                    raw.start_ns, raw.end_ns, strings_.id_of(facts.group), hccl_data_types.id_of(facts.data_type),
                    strings_.id_of(facts.algorithm), elements, strings_.id_of(raw.op_type),
                    has_flags ? std::int64_t{facts.relay} : -1, has_flags ? std::int64_t{facts.retry} : -1});
}

void Communication::add_task(Task task, std::int64_t global_id) {
    const npupipe_task& raw = task.raw();
    if (raw.communication == nullptr || is_outer(task)) return;
    const npupipe_communication& facts = *raw.communication;
    const bool is_described = facts.transport != nullptr || facts.bytes != 0;
    const bool has_sizes = is_described || session_.is_strict();
    const std::int64_t bytes = is_described ? static_cast<std::int64_t>(facts.bytes) : -1;
    const auto ns = static_cast<double>(task.duration().count());
    const double bytes_per_second = ns > 0 ? static_cast<double>(bytes) / ns * 1e9 : 0;
    const std::int64_t name = strings_.id_of(is_described || !session_.is_strict() ? facts.name : nullptr);
    tasks_.add({global_id,
                raw.device,
                raw.correlation_id,
                raw.replay,
                name,
                facts.plane,
                strings_.id_of(facts.group),
                facts.local_rank,
                facts.remote_rank,
                facts.rank_count,
                transport_types.id_of(facts.transport),
                has_sizes ? bytes : Number{},
                hccl_data_types.id_of(facts.data_type),
                link_types.id_of(facts.link),
                facts.is_master,
                has_sizes ? bytes_per_second : Number{},
                facts.rdma_type != nullptr ? facts.notify_id : UINT64_MAX,
                rdma_types.id_of(facts.rdma_type),
                raw.start_ns,
                raw.end_ns});
    has_payloads_ |= to_string_view(facts.rdma_type) == "RDMA_SEND_PAYLOAD";
}

void Communication::finish() {
    operators_.flush();
    tasks_.flush();
    const bool has_ranks = session_.release() == Release::latest;
    if (has_ranks) database_.execute(count_ranks);
    database_.execute(std::string{fill_operators} + (has_ranks ? with_ranks : " FROM operators"));
    database_.execute("CREATE INDEX temp.operators_by_run ON operators (device, call, replay)");
    if (has_payloads_ && session_.is_strict()) database_.execute(share_bandwidth);
    database_.execute(fill_tasks);
}

}  // namespace npupipe::sqlite
