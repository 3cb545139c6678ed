// TASK and STEP_TIME, and through its members every other table that is made of tasks.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>

#include "sqlite/communication.hpp"
#include "sqlite/metrics.hpp"
#include "sqlite/operators.hpp"
#include "sqlite/session.hpp"
#include "support/overlap_stretches.hpp"

namespace npupipe::sqlite {

class Tasks {
public:
    Tasks(Database& database, Strings& strings, const Session& session);

    void set_capture(Capture capture) { metrics_.set_columns(capture); }
    void add(Task task);
    /// A step that is already known stays as it is.
    void add_step(std::uint32_t number, std::int64_t start_ns, std::int64_t end_ns) {
        add_step_.run(number, start_ns, end_ns);
    }
    void flush();
    void finish();

private:
    /// Past so many, the tasks of graphs start again with new ids.
    static constexpr std::size_t max_graph_tasks = 1 << 18;

    /// Its device, stream, id and context, and its launch, which tells it from a later graph's.
    using GraphTask = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t, std::int64_t>;

    std::int64_t id_of(const npupipe_task& task);
    void add_rows(Task task);
    void add_step(const npupipe_framework& framework);

    Database& database_;
    Strings& strings_;
    const Session& session_;
    Rows rows_;
    Statement add_step_;
    Operators operators_;
    Metrics metrics_;
    Communication communication_;
    Rows copies_;
    Rows overlap_rows_;
    OverlapStretches overlap_;
    std::map<GraphTask, std::int64_t> graph_ids_;
    std::int64_t next_id_ = 0;
    std::uint32_t last_step_ = NPUPIPE_NONE;
};

}  // namespace npupipe::sqlite
