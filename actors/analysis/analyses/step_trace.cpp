// step_trace: a row for each step, and for each iteration of a model, that the device marked.
#include <algorithm>

#include "host/analysis.hpp"
#include "marks/iterations.hpp"

namespace npupipe::actors {
namespace {

constexpr auto step_trace_table = declare_table(
    "step_trace",
    "A row for each step, and each iteration of a model, that the device marked. Each all-reduce adds the two columns "
    "Reduce Start(us) and Reduce Duration(us).",
    column::device, column::integer("iteration_id", "Iteration ID", "The number of the step or iteration"),
    column::instant("fp_start_ns", "FP Start(us)", "When its forward pass began").zero_is_none(),
    column::instant("bp_end_ns", "BP End(us)", "When its backward pass ended").zero_is_none(),
    column::instant("iteration_end_ns", "Iteration End(us)", "When it ended").zero_is_none(),
    column::duration("iteration_time_ns", "Iteration Time(us)", "How long it took"),
    column::duration("fp_to_bp_time_ns", "FP to BP Time(us)",
                     "The time from the start of the forward pass to the end of the backward pass"),
    column::duration("iteration_refresh_ns", "Iteration Refresh(us)",
                     "The time from the end of the backward pass to the end of the iteration"),
    column::duration("data_aug_bound_ns", "Data Aug Bound(us)",
                     "The time from the end of the previous iteration to the start of the forward pass"),
    column::integer("model_id", "Model ID", "The model's number"));

class StepTrace final : public Analysis {
public:
    explicit StepTrace(AnalysisContext& context) : context_{context} {}

    void on_records(core::Batch& batch) override {
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) {
            Device& device = devices_[mark.at.device];
            std::optional<Iteration> ended = device.iterations.add(mark);
            if (!ended) continue;
            const auto later = std::lower_bound(device.ends.begin(), device.ends.end(), ended->forward_ns);
            const std::int64_t previous_end_ns = later == device.ends.begin() ? 0 : *std::prev(later);
            device.ends.push_back(ended->end_ns);
            if (device.ends.size() > 2 * Iterations::max_open) device.ends.pop_front();
            if (mark.at.is_hidden || ended->end_ns < context_.profile.device(mark.at.device).start_ns) continue;
            waiting_.push_back({std::move(*ended), previous_end_ns});
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!rows_ && !is_last && waiting_.size() < RowWindow::max_rows) return;
        if (!rows_) choose_columns();
        for (const Ended& ended : waiting_) add_row(ended.iteration, ended.previous_end_ns);
        waiting_.clear();
        rows_->write(tables, is_last);
        if (!is_last) return;
        for (const auto& [id, device] : devices_) {
            context_.account.note(core::reason::mark_unpaired, device.iterations.unpaired(), {id});
        }
    }

private:
    struct Device {
        Iterations iterations;
        std::deque<std::int64_t> ends;  ///< of the latest rows
    };
    struct Ended {
        Iteration iteration;
        std::int64_t previous_end_ns;  ///< of the last row before its forward pass
    };

    void choose_columns() {
        for (const Ended& ended : waiting_) reduces_ = std::max(reduces_, ended.iteration.reduces.size());
        std::vector<npupipe_column> columns;
        for (std::size_t i = 1; i <= reduces_; ++i) {
            const auto id = [&](const char* part) {
                return context_.names.intern("reduce_" + std::to_string(i) + part)->data;
            };
            columns.push_back(
                column::instant(id("_start_ns"), "Reduce Start(us)", "When an all-reduce began").zero_is_none());
            columns.push_back(column::duration(id("_duration_ns"), "Reduce Duration(us)", "How long it took"));
        }
        rows_.emplace(context_.names, step_trace_table, columns);
    }

    void add_row(const Iteration& iteration, std::int64_t previous_end_ns) {
        const bool has_zeros = !context_.profile.rules.leaves_absent_times_empty;
        const auto at = [&](std::int64_t ns) { return ns != 0 || has_zeros ? cell::instant(ns) : npupipe_cell{}; };
        const auto between = [&](std::int64_t from_ns, std::int64_t to_ns) {
            if (from_ns != 0 && to_ns != 0) return cell::duration(to_ns - from_ns);
            return has_zeros ? cell::duration(0) : npupipe_cell{};
        };
        Row& row = rows_->add(iteration.end_ns, iteration.device);
        row << cell::integer(iteration.device) << cell::integer(static_cast<std::int64_t>(iteration.number))
            << at(iteration.forward_ns) << at(iteration.backward_ns) << at(iteration.end_ns)
            << between(iteration.start_ns, iteration.end_ns) << between(iteration.forward_ns, iteration.backward_ns)
            << between(iteration.backward_ns, iteration.end_ns) << between(previous_end_ns, iteration.forward_ns)
            << cell::integer(static_cast<std::int64_t>(iteration.model));
        const std::span shown = std::span{iteration.reduces}.first(std::min(reduces_, iteration.reduces.size()));
        for (const Iteration::Reduce& reduce : shown)
            row << at(reduce.start_ns) << between(reduce.start_ns, reduce.end_ns);
        context_.account.note(core::reason::reduce_limit, iteration.reduces.size() - shown.size(),
                              {iteration.device, iteration.end_ns});
    }

    AnalysisContext& context_;
    std::map<std::uint32_t, Device> devices_;
    std::vector<Ended> waiting_;
    std::size_t reduces_ = 0;  ///< pairs of columns
    std::optional<RowWindow> rows_;
};

}  // namespace

AnalysisType step_trace_analysis() {
    return {.name = "step_trace",
            .tables = {step_trace_table},
            .needs = need::records,
            .make = make_analysis<StepTrace>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
