// Device time by the name of the operator. It works at every level.
#pragma once

#include "analyses/task_groups.hpp"

namespace npupipe::actors {

class Operators final : public Analysis {
public:
    void on_tasks(std::span<const npupipe_task> tasks) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    TaskGroups groups_;
};

}  // namespace npupipe::actors
