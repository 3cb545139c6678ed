#include "torch_db/framework_rows.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "output/torch_lists.hpp"

namespace npupipe::torch_db {
namespace {

constexpr const char* framework_schema =
    R"(
    CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid INTEGER, connectionId INTEGER, name INTEGER, )"
    R"(sequenceNumber INTEGER, fwdThreadId INTEGER, inputDtypes INTEGER, inputShapes INTEGER, callchainId INTEGER, )"
    R"(type INTEGER);
    CREATE TABLE CONNECTION_IDS (id INTEGER, connectionId INTEGER);
    CREATE TABLE PYTORCH_CALLCHAINS (id INTEGER, stack INTEGER, stackDepth INTEGER);
    CREATE TABLE GC_RECORD (startNs INTEGER, endNs INTEGER, globalTid INTEGER);
    INSERT INTO ENUM_API_TYPE VALUES (50001, 'op'), (50002, 'queue'), (50003, 'trace'), (50004, 'mstx');

    CREATE TEMP TABLE mark_operators (start, stop, thread, name, sequence, forward, types, shapes, chain);
    CREATE TEMP TABLE mark_queue_events (is_dequeue, id, thread, start, stop))";

// As in ENUM_API_TYPE.
constexpr int operator_type = 50001;
constexpr int queue_type = 50002;
constexpr int frame_type = 50003;

// In CONNECTION_IDS, the ids of CANN's calls come first, and those of marks start at four billion.
constexpr std::uint64_t first_queue_id = 5U << 28U;
constexpr std::uint64_t first_pair_id = 1ULL << 40U;

// A mark is made inside a dequeue, whose enqueue lies in an operator of torch_npu's such as mstx_mark_op.
constexpr const char* find_mark_links = R"(
    CREATE INDEX temp.mark_events_by_time ON mark_queue_events (is_dequeue, thread, start);
    CREATE INDEX temp.mark_events_by_id ON mark_queue_events (is_dequeue, id);
    CREATE INDEX temp.mark_operators_by_time ON mark_operators (thread, start);
    CREATE TEMP TABLE mark_links AS
    SELECT owner.rowid AS owner, mark.connectionId AS mark
    FROM MSTX_EVENTS mark
    CROSS JOIN mark_queue_events dequeue ON dequeue.stop > mark.endNs AND dequeue.rowid = (
        SELECT rowid FROM mark_queue_events WHERE is_dequeue = 1 AND thread = +mark.globalTid AND start < +mark.startNs
        ORDER BY start DESC LIMIT 1)
    CROSS JOIN mark_queue_events enqueue ON enqueue.is_dequeue = 0 AND enqueue.id = dequeue.id
    CROSS JOIN mark_operators owner ON owner.stop > enqueue.stop AND owner.rowid = (
        SELECT rowid FROM mark_operators WHERE thread = enqueue.thread AND start < enqueue.start
        ORDER BY start DESC LIMIT 1);
    CREATE INDEX temp.mark_links_by_owner ON mark_links (owner))";

sqlite::Database& with_framework_tables(sqlite::Database& database) {
    database.execute(framework_schema);
    return database;
}

}  // namespace

FrameworkRows::FrameworkRows(sqlite::Database& database, sqlite::Strings& strings)
    : database_{with_framework_tables(database)},
      strings_{strings},
      spans_{database, "PYTORCH_API", 11, {.texts = 2}},
      connections_{database, "CONNECTION_IDS", 2, {}},
      call_chains_{database, "PYTORCH_CALLCHAINS", 3, {}},
      collections_{database, "GC_RECORD", 3},
      mark_operators_{database, "mark_operators", 9},
      mark_queue_events_{database, "mark_queue_events", 5} {}

void FrameworkRows::add(Span span) {
    const npupipe_span& raw = span.raw();
    if (raw.detail == nullptr) return;
    const std::uint64_t thread = std::uint64_t{raw.detail->process} << 32U | raw.thread;
    const std::string_view level = span.level();
    if (level == "queue") return add_queue_event(span, thread);
    if (level == "python")
        return spans_.add({raw.start_ns, raw.end_ns, thread, {}, name_of(span), {}, {}, {}, {}, {}, frame_type});
    if (level == "gc") return collections_.add({raw.start_ns, raw.end_ns, thread});
    add_operator(span, thread);
}

void FrameworkRows::add_queue_event(Span span, std::uint64_t thread) {
    const npupipe_span& raw = span.raw();
    std::int64_t connection = none;
    connect(connection, first_queue_id + raw.detail->id);
    spans_.add({raw.start_ns, raw.end_ns, thread, connection, name_of(span), {}, {}, {}, {}, {}, queue_type});
    const bool is_dequeue = span.name().starts_with("Dequeue@mstx_");
    if (is_dequeue || span.name().starts_with("Enqueue@mstx_"))
        mark_queue_events_.add({is_dequeue, raw.detail->id, thread, raw.start_ns, raw.end_ns});
}

void FrameworkRows::add_operator(Span span, std::uint64_t thread) {
    const npupipe_span& raw = span.raw();
    const npupipe_framework_detail& detail = *raw.detail;
    Operator row{raw.start_ns,
                 raw.end_ns,
                 thread,
                 none,
                 name_of(span),
                 detail.sequence,
                 detail.forward_thread,
                 list_of(detail.input_types),
                 list_of(detail.input_shapes),
                 call_chain_of(to_string_view(detail.call_stack))};
    if (span.name().starts_with("mstx_")) {
        return mark_operators_.add({row.start_ns, row.end_ns, thread, row.name, row.sequence, row.forward_thread,
                                    row.input_types, row.input_shapes, row.call_chain});
    }

    first_start_ns_ = std::min(first_start_ns_, raw.start_ns);
    for (const std::uint64_t launch : std::span{detail.launches, detail.launch_count}) connect(row.connection, launch);
    row.sequence < 0 ? write(row) : hold(row);
}

void FrameworkRows::hold(const Operator& row) {
    Pair& pair = waiting_[row.sequence];
    const bool was_whole = pair[0] && pair[1];
    if (const auto earlier = std::exchange(pair[row.forward_thread == 0 ? 0 : 1], row)) write(*earlier);
    if (!was_whole && pair[0] && pair[1]) paired_.push_back(row.sequence);

    if (paired_.size() > max_waiting_pairs) {
        release(paired_.front());
        paired_.pop_front();
    }
    if (waiting_.size() > max_waiting_sequences) release(waiting_.begin()->first);
}

void FrameworkRows::release(std::int64_t sequence) {
    auto node = waiting_.extract(sequence);
    if (!node) return;
    Pair& pair = node.mapped();
    const bool is_whole = pair[0] && pair[1];
    for (std::optional<Operator>& row : pair) {
        if (is_whole) connect(row->connection, first_pair_id + next_pair_);
        if (row) write(*row);
    }
    if (is_whole) ++next_pair_;
}

void FrameworkRows::write(const Operator& row) {
    const auto known = [](std::int64_t id) { return id == none ? sqlite::Number{} : sqlite::Number{id}; };
    spans_.add({row.start_ns, row.end_ns, row.thread, known(row.connection), row.name, row.sequence, row.forward_thread,
                known(row.input_types), known(row.input_shapes), known(row.call_chain), operator_type});
}

void FrameworkRows::connect(std::int64_t& connection, std::uint64_t to) {
    if (connection == none) connection = next_connection_++;
    connections_.add({connection, to});
}

std::int64_t FrameworkRows::name_of(Span span) {
    return span.name().empty() ? std::int64_t{UINT32_MAX} : strings_.id_of(span.raw().name);
}

/// torch_npu ends a line after each item.
std::int64_t FrameworkRows::list_of(const npupipe_text* text) {
    if (to_string_view(text).empty()) return none;
    const auto look_up = [&] { return strings_.id_of(output::as_lines(to_string_view(text), "\r\n")); };
    return text->id != 0 ? lists_.get(text->id, look_up) : look_up();
}

std::int64_t FrameworkRows::call_chain_of(std::string_view stack) {
    if (stack.empty()) return none;
    for (std::size_t depth = 0, start = 0; start <= stack.size(); ++depth) {
        const std::string_view frame = stack.substr(start, stack.find(';', start) - start);
        call_chains_.add({next_call_chain_, frame.empty() ? std::int64_t{UINT32_MAX} : strings_.id_of(frame), depth});
        start += frame.size() + 1;
    }
    return next_call_chain_++;
}

void FrameworkRows::link_marks() {
    database_.execute(find_mark_links);
    sqlite::Statement links{database_, "SELECT mark FROM mark_links WHERE owner = ?"};
    sqlite::Statement held{database_, "SELECT rowid, * FROM mark_operators"};
    while (held.next()) {
        const auto id = [&](int column) { return static_cast<std::uint64_t>(held.integer(column)); };
        Operator row{held.integer(1), held.integer(2), id(3),          none, held.integer(4), held.integer(5), id(6),
                     held.integer(7), held.integer(8), held.integer(9)};
        for (links.with(held.integer(0)); links.next();)
            connect(row.connection, static_cast<std::uint64_t>(links.integer(0)));
        write(row);
    }
}

void FrameworkRows::finish() {
    while (!waiting_.empty()) release(waiting_.begin()->first);
    for (sqlite::Rows* rows : {&collections_, &mark_operators_, &mark_queue_events_}) rows->flush();
    link_marks();
    for (sqlite::Rows* rows : {&spans_, &connections_, &call_chains_}) rows->flush();
    for (const char* table : {"PYTORCH_API", "CONNECTION_IDS", "PYTORCH_CALLCHAINS", "GC_RECORD"})
        database_.drop_if_empty(table);
}

}  // namespace npupipe::torch_db
