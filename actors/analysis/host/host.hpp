// Runs some analyses: it gives each the records that it needs, in the order that it needs, and collects their tables.
#pragma once

#include "host/analysis.hpp"
#include "host/delivery.hpp"

namespace npupipe::actors {

/// It turns each batch into a batch with one Delivery, which must then be given to `run` for each stage, in order.
/// Each stage may have a thread of its own. The functions that make deliveries belong to the first.
class AnalysisHost {
public:
    /// The accounts of the first and the last stage.
    struct Accounts {
        core::Account& first;
        core::Account& last;
    };

    AnalysisHost(std::vector<AnalysisType> types, core::Names& names, core::BatchPool& pool, Accounts accounts,
                 const SharedValues& settings = {});

    /// Whether any analysis has this `need`.
    bool needs(unsigned need) const;

    /// Null if the analyses have no use for it. Throws std::runtime_error if the batches bring two different profiles.
    core::BatchRef deliver(const core::BatchRef& batch);
    /// For a flush or the end: delivers some of the tasks that are held or, when none is left, that event.
    core::BatchRef deliver_rest(Delivery::Event event);

    /// Appends the rows that are then due.
    void run(Stage stage, const Delivery& delivery, core::Batch& tables);
    /// After the last stage has run the end: appends the next part of the tables. Returns whether there are more parts.
    bool write_rest(core::Batch& tables);

private:
    struct Hosted {
        AnalysisType type;
        std::unique_ptr<Analysis> analysis;  ///< null until it is made
    };
    struct Member {
        Analysis* analysis;
        unsigned needs;
    };
    using Members = std::vector<Member>;

    /// Returns whether it is the first.
    bool adopt_profile(const core::BatchRef& batch);
    void enlist(Stage stage);
    void describe_timed(core::Batch& batch, Selections selections, Delivery& delivery, core::Arena& arena);
    void describe_spans(std::span<const npupipe_span> spans, Selections selections, Delivery& delivery,
                        core::Arena& arena) const;

    core::BatchPool& pool_;
    core::Account& account_;  ///< of the first stage
    AnalysisContext context_;
    /// Of the analyses that run without a profile. It learns of one only when that reaches the last stage.
    AnalysisContext early_context_;
    core::BatchRef profile_;  ///< which the contexts point into
    TaskOrder order_;
    KeptBatches kept_;
    std::vector<Hosted> hosted_;
    std::array<Members, stage_names.size()> stages_;  ///< the analyses that each stage knows to be made
    bool has_finished_ = false;
    std::size_t written_ = 0;  ///< how many analyses have written their last rows
};

}  // namespace npupipe::actors
