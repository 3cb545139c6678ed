#include "transforms/filter.hpp"

#include <fmt/core.h>
#include <npupipe/records.hpp>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "engine/outlet.hpp"
#include "filter/selector.hpp"
#include "record/profile.hpp"
#include "support/fifo.hpp"
#include "support/parsing.hpp"
#include "table/operator_details.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

constexpr Option steps{
    "steps", Choices{""},
    "Step numbers and ranges, such as [1, 4-6] or \"1,4-6\". They are those of the table steps, marked or inferred"};
constexpr auto from =
    Option{"from", 0s, "The start of a window of time, counted from the capture's start"}.between(0s, 87600h);
constexpr auto until =
    Option{"until", 0s, "The end of the window of time, or 0s for no end. A task matches if it overlaps the window"}
        .between(0s, 87600h);
constexpr Option devices{"devices", Choices{""}, "Device numbers and ranges, such as [0, 2-3]"};
constexpr Option streams{"streams", Choices{""}, "Stream numbers and ranges, such as [2, 4-6]"};
constexpr Option names{
    "names", Choices{""},
    "Shell patterns, such as [MatMul*, hcom_*] or \"MatMul*,hcom_*\", for an operator's name or type, a "
    "kernel's name or a PyTorch operator's"};
constexpr auto matches =
    Option{"matches", "keep", "Whether to keep or to drop the tasks that meet all of the given conditions"}.among(
        "keep|drop");

/// An item of a list may itself be several, with commas between.
std::string with_commas(Choices list) {
    std::string text = list.joined();
    std::replace(text.begin(), text.end(), '|', ',');
    return text;
}

Conditions conditions_of(const Options& options) {
    Conditions wanted{.steps = {"steps", with_commas(options[steps])},
                      .devices = {"devices", with_commas(options[devices])},
                      .streams = {"streams", with_commas(options[streams])},
                      .from_ns = options[from].count(),
                      .until_ns = options[until] == 0s ? INT64_MAX : options[until].count(),
                      .keeps = options[matches] == "keep"};
    const std::string listed = with_commas(options[names]);
    for (std::string_view rest = listed; !rest.empty();)
        wanted.patterns.emplace_back(text::trimmed(text::cut(rest, ',')));
    if (wanted.until_ns <= wanted.from_ns) throw std::invalid_argument("until must be later than from");
    if (!wanted.has_window() && wanted.devices.empty() && wanted.steps.empty() && !wanted.picks_tasks()) {
        throw std::invalid_argument("it has no condition; give steps, from, until, devices, streams or names");
    }
    return wanted;
}

/// Sinks get only the tasks and spans that are kept. `summarize` also gets each batch as it was, and other records are
/// only marked, because a figure of what is kept can depend on what is not.
class Filter final : public core::Actor {
public:
    /// How many records may wait until it is known which step they are in.
    static constexpr std::size_t max_held = 1 << 18;

    Filter(const Options& options, core::Outlet& outlet) : outlet_{outlet}, selector_{conditions_of(options)} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) return on_capture(outlet_.own(std::move(batch)));
        if (selector_.conditions().steps.empty()) return pass(std::move(batch));
        const std::int64_t until_ns = learn_steps(*batch);
        held_records_ += batch->size();
        held_.push_back({std::move(batch), until_ns, received_});
        release(max_held);
    }

    core::Watermark on_watermark(core::Watermark time) override {
        received_ = time;
        release(max_held);
        return std::min(held_.empty() ? time : held_.front().watermark, core::end_of_time - 1);
    }

    void on_flush() override { release(0); }

    void finish(npupipe_ending ending) override {
        release(0);
        const std::string why = selector_.why_it_matched_nothing();
        if (why.empty() || ending == NPUPIPE_CUT_SHORT) return;
        // A run that cannot be repeated must not lose its result only because there was nothing to leave out.
        if (!is_on_disk_ && selector_.has_kept_any() && !selector_.conditions().keeps) return;
        outlet_.account().note(core::reason::nothing_kept);
        Conditions wanted = selector_.conditions();
        const bool was_dropping = !std::exchange(wanted.keeps, true);
        throw std::runtime_error(was_dropping && !selector_.has_kept_any()
                                     ? fmt::format("nothing is left without {}", wanted.text())
                                     : fmt::format("nothing matches {}: {}", wanted.text(), why));
    }

private:
    struct Held {
        core::BatchRef batch;
        std::int64_t until_ns;      ///< the latest moment whose step it needs
        core::Watermark watermark;  ///< that came before it
    };

    void on_capture(core::BatchRef batch) {
        const Conditions& wanted = selector_.conditions();
        CaptureRecord& record = batch->records<CaptureRecord>().front();
        npupipe_capture& capture = record.capture;
        selector_.adopt(capture);
        is_on_disk_ = record.profile.origin != nullptr;
        const bool leaves_holes =
            wanted.keeps ? wanted.steps.ranges().size() > 1 : !wanted.steps.empty() || wanted.has_window();
        if (leaves_holes || wanted.picks_tasks()) capture.flags |= NPUPIPE_CAPTURE_THINNED;
        record.profile.is_cut_by_time |= wanted.has_window();
        const std::string earlier = capture.filter == nullptr ? "" : fmt::format("{}; ", core::view(capture.filter));
        capture.filter = outlet_.names().intern(earlier + wanted.text());
        outlet_.emit(std::move(batch));
    }

    /// Returns the latest moment whose step the batch needs.
    std::int64_t learn_steps(core::Batch& given) {
        core::Batch& batch = given.holds<WholeBatch>() ? *given.records<WholeBatch>().front().batch : given;
        std::int64_t until_ns = INT64_MIN;
        // After another filter, the tasks and spans that it kept come a second time.
        if (given.holds<WholeBatch>()) learnt_.expect(given.records<WholeBatch>().front());
        if ((given.holds<npupipe_task>() || given.holds<npupipe_span>()) && learnt_.is_expected(given)) return until_ns;
        selector_.steps().learn(records_of<npupipe_task>(batch));
        for (const npupipe_task& task : records_of<npupipe_task>(batch)) {
            if (selector_.steps().infers()) until_ns = std::max(until_ns, task.start_ns);
        }
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) selector_.steps().learn(mark);
        for (const npupipe_span& span : spans_of(batch)) until_ns = std::max(until_ns, span.start_ns);
        for (const RowSubject& row : records_of<RowSubject>(batch)) until_ns = std::max(until_ns, row.start_ns);
        if (is_table_record(batch.kind()))
            batch.for_each_head<Stamp>([&](const Stamp& at) { until_ns = std::max(until_ns, at.time_ns); });
        return until_ns;
    }

    /// Batches keep their order, so that the analyses see them as they would without a filter.
    void release(std::size_t most_held) {
        StepFinder& finder = selector_.steps();
        if (most_held == 0) finder.settle(INT64_MAX);
        while (!held_.empty() &&
               (held_records_ > most_held || held_.front().until_ns <= std::min(received_, finder.known_until_ns()))) {
            if (most_held > 0) finder.settle(held_.front().until_ns);
            Held first = held_.pop_front();
            held_records_ -= first.batch->size();
            outlet_.advance(std::min(first.watermark, core::end_of_time - 1));
            pass(std::move(first.batch));
        }
    }

    void pass(core::BatchRef batch) {
        if (batch->holds<WholeBatch>()) {  // of an earlier filter
            const WholeBatch& whole = batch->records<WholeBatch>().front();
            kept_earlier_.expect(whole);
            emit_whole(whole.batch, whole.selections);
        } else if (batch->holds<npupipe_task>() || batch->holds<npupipe_span>()) {
            sift(std::move(batch));
        } else if (batch->holds<FrameworkSpan>()) {
            sift_framework(outlet_.own(std::move(batch)));
        } else if (batch->holds<RowSubject>()) {
            subjects_ = std::move(batch);
        } else if (batch->holds<npupipe_table>()) {
            sift_rows(outlet_.own(std::move(batch)));
        } else if (is_table_record(batch->kind())) {
            batch = outlet_.own(std::move(batch));
            selector_.hide_records(*batch);
            outlet_.emit(std::move(batch));
        } else {
            outlet_.emit(std::move(batch));
        }
    }

    /// It leaves in `is_kept_` an answer for each record that reaches this filter.
    void emit_whole(const core::BatchRef& whole, Selections earlier) {
        core::BatchRef batch = outlet_.pool().make<WholeBatch>();
        const std::span<Selection> selections = batch->arena().allocate<Selection>(whole->size());
        is_kept_.clear();
        for (std::size_t i = 0; i < selections.size(); ++i) {
            const Selection own = whole->holds<npupipe_task>() ? selector_.select(whole->records<npupipe_task>()[i])
                                                               : selector_.select(whole->records<npupipe_span>()[i]);
            selections[i] = std::max(own, earlier[i]);
            if (earlier[i] == Selection::kept) is_kept_.push_back(own == Selection::kept);
        }
        batch->keep(std::make_shared<core::BatchRef>(whole));
        batch->append(WholeBatch{whole.get(), Selections{selections}});
        outlet_.emit(std::move(batch));
    }

    void sift(core::BatchRef batch) {
        if (!kept_earlier_.is_expected(*batch)) emit_whole(batch, {});
        batch = outlet_.own(std::move(batch));
        if (batch->holds<npupipe_task>()) link_rows(batch->records<npupipe_task>());
        std::size_t next = 0;
        outlet_.account().drop(core::reason::filtered,
                               batch->keep_if<std::byte>([&](std::byte) { return is_kept_[next++]; }));
        outlet_.emit(std::move(batch));
    }

    /// No analysis reads these, so none needs the whole batch.
    void sift_framework(core::BatchRef batch) {
        const auto is_kept = [&](const npupipe_span& span) { return selector_.select(span) == Selection::kept; };
        outlet_.account().drop(core::reason::filtered, batch->keep_if<npupipe_span>(is_kept));
        outlet_.emit(std::move(batch));
    }

    /// A row's wait is the time since the row before it, which may be left out.
    void link_rows(std::span<npupipe_task> tasks) {
        for (npupipe_task& task : tasks) {
            if ((task.flags & NPUPIPE_TASK_OPERATOR) == 0) continue;
            std::int64_t& end_ns = latest_ends_ns_[{task.device, (task.flags & NPUPIPE_TASK_XPU) != 0}];
            if (task.previous_end_ns == 0) task.previous_end_ns = end_ns;
            end_ns = task.end_ns;
        }
    }

    /// Of the tables that are made ahead of a filter, it chooses among the rows of those that come with subjects.
    void sift_rows(core::BatchRef batch) {
        const core::BatchRef given = std::exchange(subjects_, nullptr);
        const std::span<const RowSubject> subjects =
            given ? records_of<RowSubject>(*given) : std::span<const RowSubject>{};
        core::BatchRef kept_subjects = outlet_.pool().make<RowSubject>();
        for (npupipe_table& raw : batch->records<npupipe_table>()) {
            const Table table{raw};
            const bool has_operators = table.name() == operator_details_table.name || table.name() == "kernel_blocks";
            if (!has_operators && subjects.empty()) continue;
            std::vector<npupipe_cell> cells;
            for (std::size_t row = 0; row < table.row_count(); ++row) {
                const RowSubject subject = row < subjects.size() ? subjects[row] : RowSubject{};
                const npupipe_cell name = table.cell(row, "name");
                const core::Name text = name.type == NPUPIPE_CELL_TEXT ? name.value.text : nullptr;
                if (!selector_.keeps(subject, has_operators ? std::optional{text} : std::nullopt)) continue;
                cells.insert(cells.end(), table.row(row).begin(), table.row(row).end());
                kept_subjects->append(subject);
            }
            raw.cells = batch->arena().copy<npupipe_cell>(cells);
            raw.row_count = static_cast<std::uint32_t>(cells.size() / raw.column_count);
        }
        outlet_.emit(std::move(kept_subjects));
        outlet_.emit(std::move(batch));
    }

    core::Outlet& outlet_;
    Selector selector_;
    bool is_on_disk_ = false;
    Fifo<Held> held_;
    std::size_t held_records_ = 0;
    core::Watermark received_ = core::start_of_time;
    KeptBatches learnt_;
    KeptBatches kept_earlier_;
    std::vector<bool> is_kept_;
    core::BatchRef subjects_;                                                ///< of the next table
    std::map<std::pair<std::uint32_t, bool>, std::int64_t> latest_ends_ns_;  ///< by device, and whether it is an XPU
};

std::string check(const Options& options) try {
    conditions_of(options);
    return "";
} catch (const std::invalid_argument& error) {
    return error.what();
}

}  // namespace

core::ComponentType filter_type() {
    return {
        .name = "filter",
        .help = "Keeps, or leaves out, the tasks of some steps, times, devices, streams or names.",
        .options = {steps.raw(), from.raw(), until.raw(), devices.raw(), streams.raw(), names.raw(), matches.raw()},
        .accepts = core::timed_records | core::tables,
        .check = check,
        .make = core::make_actor<Filter>,
    };
}

}  // namespace npupipe::actors
