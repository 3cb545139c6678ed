// Runs some analyses: it gives each the records that it needs, in the order that it needs, and collects their tables.
#pragma once

#include "host/analysis.hpp"

namespace npupipe::actors {

class AnalysisHost {
public:
    AnalysisHost(std::vector<AnalysisType> types, core::Names& names, core::Account& account);

    /// Throws std::runtime_error if the batches bring two different profiles.
    void add(const core::BatchRef& batch);
    void flush();
    /// Appends the rows that are due. The last call ends the run.
    void write(core::Batch& tables, bool is_last);

private:
    struct Hosted {
        AnalysisType type;
        std::unique_ptr<Analysis> analysis;  ///< null until it is made
    };

    void adopt_profile(const core::BatchRef& batch);
    void add_tasks(std::span<const npupipe_task> tasks);
    void add_spans(std::span<const npupipe_span> spans);
    void release(TaskOrder::Due due);

    template <class Call>
    void for_each(unsigned needs, Call call) {
        for (Hosted& hosted : hosted_) {
            if (hosted.analysis && (hosted.type.needs & needs) == needs) call(*hosted.analysis);
        }
    }

    AnalysisContext context_;
    core::BatchRef profile_;  ///< which the context points into
    TaskOrder order_;
    std::vector<Hosted> hosted_;
};

}  // namespace npupipe::actors
