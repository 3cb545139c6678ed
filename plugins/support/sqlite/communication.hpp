// COMMUNICATION_OP and COMMUNICATION_TASK_INFO. Each needs facts of the other, and an operator may come before or after
// its tasks, so both wait in temporary tables until the end.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>

#include "sqlite/rows.hpp"
#include "sqlite/session.hpp"
#include "sqlite/strings.hpp"

namespace npupipe::sqlite {

class Communication {
public:
    Communication(Database& database, Strings& strings, const Session& session);

    void add_operator(Task run);
    /// Does nothing for a task that does not communicate.
    void add_task(Task task, std::int64_t global_id);
    void finish();

private:
    Database& database_;
    Strings& strings_;
    const Session& session_;
    Rows operators_;
    Rows tasks_;
    std::int64_t next_id_ = 0;
    bool has_payloads_ = false;
};

}  // namespace npupipe::sqlite
