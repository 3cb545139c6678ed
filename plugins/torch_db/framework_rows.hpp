// PYTORCH_API, CONNECTION_IDS, PYTORCH_CALLCHAINS and GC_RECORD: what PyTorch did on the host.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "sqlite/rows.hpp"
#include "sqlite/strings.hpp"
#include "support/memo.hpp"

namespace npupipe::torch_db {

class FrameworkRows {
public:
    /// A forward operator waits so long for its backward one.
    static constexpr std::size_t max_waiting_sequences = 1 << 17;
    /// A pair waits for so many more, since the last backward operator of its sequence number is the one to link.
    static constexpr std::size_t max_waiting_pairs = 1 << 10;

    FrameworkRows(sqlite::Database& database, sqlite::Strings& strings);

    void add(Span span);
    /// Call it when MSTX_EVENTS has its rows.
    void finish();

    /// When the first operator started, or 0.
    std::int64_t first_start_ns() const { return first_start_ns_ == INT64_MAX ? 0 : first_start_ns_; }

private:
    static constexpr std::int64_t none = -1;

    /// A row of PYTORCH_API. An id can be `none`.
    struct Operator {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::uint64_t thread;
        std::int64_t connection;
        std::int64_t name;
        std::int64_t sequence;
        std::uint64_t forward_thread;
        std::int64_t input_types;
        std::int64_t input_shapes;
        std::int64_t call_chain;
    };
    /// The latest forward and backward operators of one sequence number.
    using Pair = std::array<std::optional<Operator>, 2>;

    void add_operator(Span span, std::uint64_t thread);
    void add_queue_event(Span span, std::uint64_t thread);
    void hold(const Operator& row);
    void release(std::int64_t sequence);
    void write(const Operator& row);
    void connect(std::int64_t& connection, std::uint64_t to);
    void link_marks();

    std::int64_t name_of(Span span);
    std::int64_t list_of(const npupipe_text* text);
    std::int64_t call_chain_of(std::string_view stack);

    sqlite::Database& database_;
    sqlite::Strings& strings_;
    sqlite::Rows spans_;
    sqlite::Rows connections_;
    sqlite::Rows call_chains_;
    sqlite::Rows collections_;
    sqlite::Rows mark_operators_;
    sqlite::Rows mark_queue_events_;

    std::map<std::int64_t, Pair> waiting_;  ///< by sequence number
    std::deque<std::int64_t> paired_;
    std::int64_t next_connection_ = 0;
    std::int64_t next_call_chain_ = 0;
    std::uint64_t next_pair_ = 0;
    std::int64_t first_start_ns_ = INT64_MAX;
    Memo<std::int64_t> lists_;  ///< by the id of the text
};

}  // namespace npupipe::torch_db
