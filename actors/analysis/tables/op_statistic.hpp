// The vendor's op_statistic: device time by type of operator. It is empty at level 0, where operators have no type.
#pragma once

#include "record/profile.hpp"
#include "tables/task_groups.hpp"

namespace npupipe::actors {

class OpStatistic final : public Analysis {
public:
    OpStatistic(const Profile& profile, core::Names& names)
        : profile_{profile}, communication_{names.intern("COMMUNICATION")}, hccl_ai_cpu_{names.intern("HCCL_AI_CPU")} {}

    void on_tasks(std::span<const npupipe_task> tasks) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    const Profile& profile_;
    core::Name communication_;
    core::Name hccl_ai_cpu_;
    TaskGroups groups_;
};

}  // namespace npupipe::actors
