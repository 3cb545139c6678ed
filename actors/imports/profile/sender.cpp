#include "profile/sender.hpp"

#include <algorithm>
#include <type_traits>

#include "profile/counters_table.hpp"
#include "record/selection.hpp"
#include "table/collective_times.hpp"
#include "table/operator_details.hpp"

namespace npupipe::imports {
namespace {

namespace cell = core::cell;

constexpr std::size_t batch_records = 4096;
/// The host's records go out this far ahead of the tasks, since a call can end after its task has started.
constexpr std::int64_t host_lead_ns = 5'000'000;

std::uint32_t flags_of(const Facts& facts) {
    std::uint32_t flags = facts.capture.flags | NPUPIPE_CAPTURE_IMPORTED;
    if (facts.has_task_steps || !facts.steps.empty()) flags |= NPUPIPE_CAPTURE_STEPS;
    if (!facts.has_launches) flags |= NPUPIPE_CAPTURE_NO_LAUNCHES;
    if (!facts.has_calls) flags |= NPUPIPE_CAPTURE_NO_HOST_CALLS;
    if (!facts.has_timeline) flags |= NPUPIPE_CAPTURE_NO_TIMELINE;
    if (!facts.has_shapes) flags |= NPUPIPE_CAPTURE_NO_SHAPES;
    if (facts.metrics.empty()) flags |= NPUPIPE_CAPTURE_NO_COUNTERS;
    if (!facts.has_kernels) flags |= NPUPIPE_CAPTURE_NO_TASKS;
    return flags;
}

std::vector<actors::ProfiledDevice> devices_of(const Facts& facts) {
    std::set<std::uint32_t> ids;
    for (const std::uint32_t owner : facts.task_owners) ids.insert(facts.device_of(owner));
    for (const actors::StepTotals& totals : facts.step_totals) ids.insert(totals.at.device);
    std::vector<actors::ProfiledDevice> devices;
    devices.reserve(ids.size());
    for (const std::uint32_t id : ids) devices.push_back({id});
    return devices;
}

std::vector<npupipe_frequency> frequencies_of(const Facts& facts) {
    std::vector<npupipe_frequency> all;
    for (const npupipe_frequency& each : facts.frequencies) {
        const std::uint32_t device = facts.device_of(each.device);
        if (device != NPUPIPE_NONE) all.push_back({each.time_ns + facts.base_ns, device, each.mhz});
    }
    std::stable_sort(all.begin(), all.end(), [](const npupipe_frequency& a, const npupipe_frequency& b) {
        return std::pair{a.device, a.time_ns} < std::pair{b.device, b.time_ns};
    });
    return all;
}

}  // namespace

Sender::Sender(const FoundProfile& profile, std::unique_ptr<TaskStream> tasks, Staging& staging, core::Outlet& outlet)
    : staging_{staging},
      facts_{staging.facts},
      outlet_{outlet},
      tasks_{std::move(tasks), staging, outlet.pool()},
      spans_{staging.spans.read()},
      messages_{staging.messages.read()},
      marks_{staging.marks.read()},
      counters_{staging.counters.read()},
      memory_use_{staging.memory_use.read()},
      operator_memory_{staging.operator_memory.read()},
      module_memory_{staging.module_memory.read()},
      device_memory_{staging.device_memory.read()},
      operator_rows_{staging.operator_rows.read()},
      listed_times_{staging.listed_times.read()},
      counters_table_{outlet.names(), counters_table},
      operators_table_{outlet.names(), operator_details_table} {
    send_profile(profile);
    send_step_totals();
    publish_notes();
}

void Sender::send_profile(const FoundProfile& profile) {
    const std::vector<actors::ProfiledDevice> devices = devices_of(facts_);
    const auto frequencies = std::make_shared<const std::vector<npupipe_frequency>>(frequencies_of(facts_));
    actors::CaptureRecord record{facts_.capture};
    npupipe_capture& capture = record.capture;
    if (facts_.first_ns != INT64_MAX) {
        const std::int64_t first_ns = facts_.first_ns + facts_.base_ns;
        capture.start_ns = capture.start_ns == 0 ? first_ns : std::min(capture.start_ns, first_ns);
    }
    capture.level = facts_.has_types || facts_.has_shapes ? 1 : 0;
    capture.flags = flags_of(facts_);
    capture.metrics = facts_.metrics.data();
    capture.metric_count = static_cast<std::uint32_t>(facts_.metrics.size());
    capture.frequencies = frequencies->data();
    capture.frequency_count = static_cast<std::uint32_t>(frequencies->size());
    capture.form = staging_.names(profile.description);
    record.profile.origin = staging_.names(profile.path.native());
    record.profile.devices = devices;
    record.profile.settings = facts_.settings;
    actors::emit_profile(record, outlet_, frequencies);
}

void Sender::send_step_totals() {
    core::BatchRef batch = outlet_.pool().make<actors::StepTotals>();
    for (const actors::StepTotals& totals : facts_.step_totals) batch->append(totals);
    send(std::move(batch));
}

bool Sender::send() {
    if (!waiting_) waiting_ = tasks_.next();
    const std::span<const npupipe_task> tasks = waiting_->records<npupipe_task>();
    const bool is_at_end = tasks.empty();
    const std::int64_t last_start_ns = is_at_end ? 0 : tasks.back().start_ns;
    bool has_more = send_host(is_at_end ? INT64_MAX : last_start_ns - facts_.base_ns + host_lead_ns);
    if (is_at_end) {
        has_more |= send_operator_rows();
        has_more |= send_listed_times();
    } else if (!has_more) {
        outlet_.account().tasks += tasks_.primary_count() - std::exchange(counted_tasks_, tasks_.primary_count());
        send(std::exchange(waiting_, nullptr));
        outlet_.advance(last_start_ns);
    }
    publish_notes();
    return has_more || !is_at_end;
}

bool Sender::send_host(std::int64_t until_ns) {
    bool has_more = send_spans(until_ns);
    has_more |= send_stamped(messages_, until_ns);
    has_more |= send_stamped(marks_, until_ns);
    has_more |= send_stamped(memory_use_, until_ns);
    has_more |= send_stamped(operator_memory_, until_ns);
    has_more |= send_stamped(module_memory_, until_ns);
    has_more |= send_stamped(device_memory_, until_ns);
    has_more |= send_counters(until_ns);
    return has_more;
}

template <class Cursor>
bool Sender::send_stamped(Cursor& cursor, std::int64_t until_ns) {
    using Record = std::remove_cvref_t<decltype(*cursor)>;
    constexpr bool is_message = std::is_same_v<Record, actors::TxMessage>;
    const auto is_due = [&] {
        if constexpr (is_message) return cursor && cursor->end_ns <= until_ns;
        return cursor && cursor->at.time_ns <= until_ns;
    };
    if (!is_due()) return false;
    core::BatchRef batch = outlet_.pool().make<Record>();
    for (; is_due() && batch->size() < batch_records; cursor.pop()) {
        Record& record = batch->append(*cursor);
        record.at.time_ns += facts_.base_ns;
        if constexpr (is_message) record.end_ns += facts_.base_ns;
        if constexpr (std::is_same_v<Record, actors::DeviceMark>) place_mark(record);
    }
    send(std::move(batch));
    return is_due();
}

void Sender::place_mark(actors::DeviceMark& mark) const {
    mark.at.device = facts_.device_of(mark.at.device);
    const auto model = facts_.model_of_thread.find(mark.model);
    mark.model = model == facts_.model_of_thread.end() ? NPUPIPE_NONE : model->second;
    if (mark.model != NPUPIPE_NONE) return;
    if (mark.what == actors::Mark::model_start) mark.what = actors::Mark::step_start;
    if (mark.what == actors::Mark::model_end) mark.what = actors::Mark::step_end;
}

bool Sender::send_spans(std::int64_t until_ns) {
    const auto is_due = [&] { return spans_ && spans_->end_ns <= until_ns; };
    if (!is_due()) return false;
    core::BatchRef batch = outlet_.pool().make<npupipe_span>();
    for (; is_due() && batch->size() < batch_records; spans_.pop()) {
        npupipe_span& span = batch->append(*spans_);
        span.start_ns += facts_.base_ns;
        span.end_ns += facts_.base_ns;
    }
    send(std::move(batch));
    return is_due();
}

bool Sender::send_counters(std::int64_t until_ns) {
    const auto is_due = [&] { return counters_ && counters_->at.time_ns <= until_ns; };
    if (!is_due()) return false;
    core::BatchRef subjects = outlet_.pool().make<actors::RowSubject>();
    for (; is_due() && counters_table_.row_count() < batch_records; counters_.pop()) {
        const CounterSample& sample = *counters_;
        const std::int64_t time_ns = sample.at.time_ns + facts_.base_ns;
        const std::uint32_t device = facts_.device_of(sample.at.device);
        const auto process = facts_.process_names.find(sample.at.device);
        const Name group = process != facts_.process_names.end() ? process->second : sample.group;
        counters_table_.add_row({device == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(device), cell::text(group),
                                 cell::text(sample.name), cell::text(sample.unit), cell::instant(time_ns),
                                 cell::real(sample.value)});
        const std::uint64_t devices = device == NPUPIPE_NONE ? 0 : std::uint64_t{1} << device % 64;
        subjects->append(actors::RowSubject{time_ns, time_ns, devices});
    }
    send_table(counters_table_, std::move(subjects));
    return is_due();
}

bool Sender::send_operator_rows() {
    constexpr std::size_t max_text_bytes = 512 << 10;
    std::size_t text_bytes = 0;
    const auto text = [&](Blob blob) {
        text_bytes += blob.size;
        return operators_table_.own(staging_.texts.read(blob));
    };
    core::BatchRef subjects = outlet_.pool().make<actors::RowSubject>();
    for (; operator_rows_ && operators_table_.row_count() < batch_records / 2 && text_bytes < max_text_bytes;
         operator_rows_.pop()) {
        const OperatorRow& row = *operator_rows_;
        operators_table_.add_row({cell::text(row.op.name), text(row.op.input_shapes), text(row.op.call_stack),
                                  cell::duration(row.own.host_ns), cell::duration(row.total.host_ns),
                                  cell::duration(row.own.device_ns), cell::duration(row.total.device_ns),
                                  cell::duration(row.own.ai_core_ns), cell::duration(row.total.ai_core_ns)});
        subjects->append(
            actors::RowSubject{row.op.start_ns + facts_.base_ns, row.op.end_ns + facts_.base_ns, row.devices});
    }
    send_table(operators_table_, std::move(subjects));
    return static_cast<bool>(operator_rows_);
}

bool Sender::send_listed_times() {
    if (!listed_times_) return false;
    const std::vector<actors::ProfiledDevice> devices = devices_of(facts_);
    const std::uint32_t device = devices.empty() ? facts_.usual_device : devices.front().id;
    core::TableBuilder table{outlet_.names(), collective_times_table};
    core::BatchRef subjects = outlet_.pool().make<actors::RowSubject>();
    core::BatchRef runs = outlet_.pool().make<actors::ListedRun>();
    for (; listed_times_ && table.row_count() < batch_records; listed_times_.pop()) {
        const ListedTimes& row = *listed_times_;
        actors::ListedRun& run = runs->append(row.run);
        run.at.device = device;
        table.add_row({cell::integer(device), run.step == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(run.step),
                       cell::text(outlet_.names().intern(run.is_p2p ? "p2p" : "collective")), cell::text(run.group),
                       cell::text(run.group), table.own(staging_.texts.read(row.name)), cell::instant(run.at.time_ns),
                       cell::duration(run.time_ns), cell::duration(row.transit_ns), cell::duration(row.wait_ns),
                       cell::duration(row.synchronization_ns),
                       cell::duration(run.time_ns - row.transit_ns - row.wait_ns)});
        subjects->append(
            actors::RowSubject{run.at.time_ns, run.at.time_ns + run.time_ns, std::uint64_t{1} << device % 64});
    }
    send(std::move(runs));
    send_table(table, std::move(subjects));
    return static_cast<bool>(listed_times_);
}

void Sender::send_table(core::TableBuilder& table, core::BatchRef subjects) {
    if (table.row_count() == 0) return;
    outlet_.emit(std::move(subjects));
    core::BatchRef batch = outlet_.pool().make<npupipe_table>();
    table.move_to(*batch, false);
    send(std::move(batch));
}

void Sender::send(core::BatchRef batch) {
    outlet_.account().created += batch->size();
    outlet_.emit(std::move(batch));
}

/// The readers keep an account of their own, because they do not run on the actor's thread.
void Sender::publish_notes() {
    if (staging_.account.is_settled()) return;
    for (const core::Account::Entry& entry : staging_.account.settle()) {
        std::uint64_t left = entry.noted;
        for (std::size_t i = 0; i + 1 < entry.details.size() && left > 1; ++i, --left) {
            outlet_.account().note(*entry.reason, 1, {entry.device, entry.first_ns, entry.details[i]});
        }
        const std::string_view last = entry.details.empty() ? "" : std::string_view{entry.details.back()};
        outlet_.account().note(*entry.reason, left, {entry.device, entry.first_ns, last});
    }
}

}  // namespace npupipe::imports
