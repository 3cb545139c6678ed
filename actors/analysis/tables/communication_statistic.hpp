// The vendor's totals of communication operators, by type.
#pragma once

#include "tables/task_groups.hpp"

namespace npupipe::actors {

class CommunicationStatistic final : public Analysis {
public:
    void on_tasks(std::span<const npupipe_task> tasks) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    TaskGroups groups_;
    bool has_types_ = false;  ///< there are none at level 0, and then no rows
};

}  // namespace npupipe::actors
