// step_trace: a row for each step, and for each iteration of a model, that the device marked.
#include <algorithm>

#include "host/listings.hpp"
#include "tables/iterations.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

class StepTrace final : public Listing {
public:
    explicit StepTrace(const Context& context) : context_{context} {}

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
        for (const Ended& ended : waiting_) rows_->add(row_of(ended.iteration, ended.previous_end_ns));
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
        std::vector<std::string_view> columns{"Device_id",         "Iteration ID",          "FP Start(us)",
                                              "BP End(us)",        "Iteration End(us)",     "Iteration Time(us)",
                                              "FP to BP Time(us)", "Iteration Refresh(us)", "Data Aug Bound(us)",
                                              "Model ID"};
        for (const Ended& ended : waiting_) reduces_ = std::max(reduces_, ended.iteration.reduces.size());
        for (std::size_t i = 0; i < reduces_; ++i)
            columns.insert(columns.end(), {"Reduce Start(us)", "Reduce Duration(us)"});
        rows_.emplace(context_.names, "step_trace", columns);
    }

    Row row_of(const Iteration& iteration, std::int64_t previous_end_ns) const {
        const npupipe_cell absent =
            context_.profile.rules.leaves_absent_times_empty ? npupipe_cell{} : cell::duration(0);
        const auto at = [&](std::int64_t ns) { return ns == 0 ? absent : cell::instant(ns); };
        const auto between = [&](std::int64_t from_ns, std::int64_t to_ns) {
            return from_ns == 0 || to_ns == 0 ? absent : cell::duration(to_ns - from_ns);
        };
        Row row{iteration.end_ns, iteration.device};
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
        return row;
    }

    Context context_;
    std::map<std::uint32_t, Device> devices_;
    std::vector<Ended> waiting_;
    std::size_t reduces_ = 0;  ///< pairs of columns
    std::optional<RowWindow> rows_;
};

}  // namespace

std::unique_ptr<Listing> make_step_trace(const Listing::Context& context) {
    return std::make_unique<StepTrace>(context);
}

}  // namespace npupipe::actors
