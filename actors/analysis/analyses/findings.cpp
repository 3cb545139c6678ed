// Puts the results of the other analyses into words.
#include "answers/findings.hpp"

#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

class FindingsAnalysis final : public Analysis {
public:
    explicit FindingsAnalysis(AnalysisContext& context) : context_{context} {}

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        auto& results = context_.shared<Results>();
        const PipeCounters counters{context_.capture, context_.profile};
        std::vector<Finding> findings;
        for (const auto& [id, device] : results.devices) {
            const std::vector<Finding> more = findings_of({id, device, results.operators.of_device(id),
                                                           results.operator_types.of_device(id), counters, context_});
            findings.insert(findings.end(), more.begin(), more.end());
        }
        for (Finding& remark : remarks_on_profile(context_)) findings.push_back(std::move(remark));
        list_findings(std::move(findings), context_.profile.devices.size() > 1, context_.names).write_to(tables);
    }

private:
    AnalysisContext& context_;
};

}  // namespace

AnalysisType findings_analysis() {
    return {.name = "findings",
            .tables = {findings_table},
            .needs = 0,
            .make = make_analysis<FindingsAnalysis>,
            .uses = {"device_time", "idle", "clock", "operators", "fusion", "steps", "cores", "what_if", "rules",
                     "memory_peaks", "hardware_limits"}};
}

}  // namespace npupipe::actors
