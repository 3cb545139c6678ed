// Runs some analyses: it gives each the records that it needs, in the order that it needs, and collects their tables.
#pragma once

#include "host/analysis.hpp"

namespace npupipe::actors {

class AnalysisHost {
public:
    AnalysisHost(std::vector<AnalysisType> types, core::Names& names, core::Account& account,
                 SharedValues settings = {});

    /// Throws std::runtime_error if the batches bring two different profiles.
    void add(const core::BatchRef& batch);
    void flush();
    /// Whether any analysis has this `need`.
    bool needs(unsigned need) const;
    /// Appends the rows that are due.
    void write(core::Batch& tables);
    /// Ends the run, and appends the next part of the tables. Returns whether there are more parts.
    bool write_rest(core::Batch& tables);

private:
    struct Hosted {
        AnalysisType type;
        std::unique_ptr<Analysis> analysis;  ///< null until it is made
    };

    void adopt_profile(const core::BatchRef& batch);
    void add_timed(core::Batch& batch, Selections selections);
    void add_tasks(std::span<const npupipe_task> tasks, Selections selections);
    void add_spans(std::span<const npupipe_span> spans, Selections selections);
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
    KeptBatches kept_;
    std::vector<Hosted> hosted_;
    bool has_finished_ = false;
    std::size_t written_ = 0;  ///< how many analyses have written their last rows
    // The API calls among the latest spans.
    std::vector<npupipe_span> calls_;
    std::vector<Selection> call_selections_;
    std::vector<npupipe_span> framework_spans_;  ///< the rest of them
};

}  // namespace npupipe::actors
