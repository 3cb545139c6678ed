#include "transforms/summarize.hpp"

#include <fmt/core.h>

#include "answers/answers.hpp"
#include "answers/ranges.hpp"
#include "host/listings.hpp"
#include "leaf_tasks/core_tables.hpp"
#include "record/profile.hpp"
#include "record/scope_levels.hpp"
#include "record/table_records.hpp"
#include "tables/api_statistic.hpp"
#include "tables/communication_statistic.hpp"
#include "tables/device_time.hpp"
#include "tables/op_statistic.hpp"
#include "tables/scope_summary.hpp"

namespace npupipe::actors {
namespace {

std::vector<std::unique_ptr<Analysis>> make_analyses(const CaptureRecord& record, core::Names& names) {
    const Profile& profile = record.profile;
    std::vector<std::unique_ptr<Analysis>> analyses;
    analyses.push_back(std::make_unique<OpStatistic>(profile, names));
    analyses.push_back(std::make_unique<ApiStatistic>(
        profile.rules.lists_calls_before_start ? INT64_MIN : record.capture.start_ns, names));
    analyses.push_back(std::make_unique<DeviceTime>(names));
    analyses.push_back(std::make_unique<CommunicationStatistic>());
    return analyses;
}

void require_same(const CaptureRecord& known, const CaptureRecord& given) {
    const auto identity = [](const CaptureRecord& record) {
        return std::tuple{record.capture.start_ns, record.capture.process, record.capture.device_count};
    };
    if (identity(known) == identity(given)) return;
    throw std::runtime_error(fmt::format("works on one capture, but its inputs bring two: '{}' and '{}'",
                                         core::view(known.profile.origin), core::view(given.profile.origin)));
}

class Summarize final : public core::Actor {
public:
    Summarize(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) {
            const CaptureRecord& record = batch->records<CaptureRecord>().front();
            if (capture_) return require_same(capture_->records<CaptureRecord>().front(), record);
            capture_ = batch;
            analyses_ = make_analyses(record, outlet_.names());
            const Listing::Context context{record.profile, outlet_.names(), outlet_.account()};
            for (const auto make : listing_makers) listings_.push_back(make(context));
            listings_.push_back(make_answers(context, batch->records<CaptureRecord>().front().capture, ranges_));
        } else if (batch->holds<npupipe_task>()) {
            for (const auto& analysis : analyses_) analysis->on_tasks(batch->records<npupipe_task>());
            for (const auto& listing : listings_) listing->on_tasks(batch->records<npupipe_task>());
            outlet_.account().consumed += batch->size();
        } else if (batch->holds<npupipe_span>()) {
            on_spans(batch->records<npupipe_span>());
            outlet_.account().consumed += batch->size();
        } else if (batch->holds<CoreRound>()) {
            cores_.on_round(batch->records<CoreRound>().front());
            outlet_.account().consumed += batch->size();
        } else if (batch->holds<npupipe_core_task>()) {
            cores_.on_tasks(batch->records<npupipe_core_task>());
            outlet_.account().consumed += batch->size();
        } else if (batch->kind() >= first_table_record_kind) {
            for (const auto& listing : listings_) listing->on_records(*batch);
            outlet_.account().consumed += batch->size();
        } else if (batch->holds<npupipe_loss>()) {
            for (const auto& listing : listings_) listing->on_losses(batch->records<npupipe_loss>());
        } else {
            outlet_.account().drop(core::reason::not_wanted, batch->size());
        }
        write(outlet_.pool().make<npupipe_table>(), false);
    }

    void on_flush() override {
        for (const auto& listing : listings_) listing->flush();
        write(outlet_.pool().make<npupipe_table>(), false);
    }

    void finish(npupipe_ending /*ending*/) override {
        core::BatchRef tables = outlet_.pool().make<npupipe_table>();
        for (const auto& analysis : analyses_) analysis->table(outlet_.names()).write_to(*tables);
        scopes_.table(outlet_.names()).write_to(*tables);
        write(std::move(tables), true);
    }

private:
    void write(core::BatchRef tables, bool is_last) {
        for (const auto& listing : listings_) listing->write(*tables, is_last);
        cores_.write(*tables, is_last);
        outlet_.account().created += tables->size();
        outlet_.emit(std::move(tables));
    }

    /// A batch has one source. Scopes need no capture, and stay out of its tables.
    void on_spans(std::span<const npupipe_span> spans) {
        if (is_from_scope_profiler(spans.front())) {
            ranges_.add_scopes(spans);
            return scopes_.on_spans(spans);
        }
        for (const auto& analysis : analyses_) analysis->on_spans(spans);
        for (const auto& listing : listings_) listing->on_spans(spans);
    }

    core::Outlet& outlet_;
    core::BatchRef capture_;
    Ranges ranges_{outlet_.names(), outlet_.account()};
    std::vector<std::unique_ptr<Analysis>> analyses_;
    std::vector<std::unique_ptr<Listing>> listings_;
    CoreTables cores_{outlet_.names()};
    ScopeSummary scopes_{outlet_.names(), outlet_.account()};
};

}  // namespace

core::ComponentType summarize_type() {
    return {
        .name = "summarize",
        .help =
            "Makes the findings, and the tables of totals, idle time, steps, ranges, memory and cores. It passes on "
            "nothing else.",
        .accepts = core::timed_records | core::tables,
        .consumes = core::timed_records | core::tables,
        .produces = core::tables,
        .make = core::make_actor<Summarize>,
    };
}

}  // namespace npupipe::actors
