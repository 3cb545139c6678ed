// Sends a profile that has been read, in the order in which a raw capture gives its records.
#pragma once

#include <memory>
#include <string_view>

#include "engine/outlet.hpp"
#include "forms/find.hpp"
#include "staging/task_batches.hpp"
#include "table/table_builder.hpp"

namespace npupipe::imports {

class Sender {
public:
    /// It sends the record that opens the run. The staging and the outlet must outlive it.
    Sender(const FoundProfile& profile, std::unique_ptr<TaskStream> tasks, Staging& staging, core::Outlet& outlet);

    /// Sends a few batches. Returns false once all has been sent.
    bool send();

private:
    void send_profile(const FoundProfile& profile);
    void send_step_totals();
    /// These send at most a batch of each kind. They return whether records from before the time are left.
    bool send_host(std::int64_t until_ns);
    template <class Cursor>
    bool send_stamped(Cursor& cursor, std::int64_t until_ns);
    void place_mark(actors::DeviceMark& mark) const;
    bool send_spans(std::int64_t until_ns);
    bool send_counters(std::int64_t until_ns);
    bool send_operator_rows();
    bool send_listed_times();
    /// `subjects` tells a filter what each row is about.
    void send_table(core::TableBuilder& table, core::BatchRef subjects);
    void send(core::BatchRef batch);
    void publish_notes();

    Staging& staging_;
    const Facts& facts_;
    core::Outlet& outlet_;
    TaskBatches tasks_;
    core::BatchRef waiting_;  ///< tasks that wait until the host's records have caught up with them
    std::uint64_t counted_tasks_ = 0;

    decltype(Staging::spans)::Cursor spans_;
    decltype(Staging::messages)::Cursor messages_;
    decltype(Staging::marks)::Cursor marks_;
    decltype(Staging::counters)::Cursor counters_;
    decltype(Staging::memory_use)::Cursor memory_use_;
    decltype(Staging::operator_memory)::Cursor operator_memory_;
    decltype(Staging::module_memory)::Cursor module_memory_;
    decltype(Staging::device_memory)::Cursor device_memory_;
    decltype(Staging::operator_rows)::Cursor operator_rows_;
    decltype(Staging::listed_times)::Cursor listed_times_;
    core::TableBuilder counters_table_;
    core::TableBuilder operators_table_;
};

}  // namespace npupipe::imports
