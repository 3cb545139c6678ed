#include "runtime.hpp"

#include <algorithm>
#include <sstream>
#include <thread>
#include <utility>

#include "contexts.hpp"
#include "process/live_protocol.hpp"
#include "profapi.hpp"
#include "sim/catalog.hpp"
#include "sim/device_log.hpp"
#include "sim/host_log.hpp"
#include "sim/simulator.hpp"
#include "wire/host_kinds.hpp"

namespace npupipe::test {
namespace {

namespace bits = wire::profapi::report;
using profapi::Release;
using wire::Feed;
using wire::live::now_ns;

constexpr std::uint32_t runtime_module = 7;

template <class Record>
Record read(const std::string& bytes) {
    return wire::read<Record>(reinterpret_cast<const std::byte*>(bytes.data()));
}

bool is_compact(Feed feed) {
    return std::any_of(wire::host_kinds.begin(), wire::host_kinds.end(),
                       [&](const wire::HostKind& kind) { return kind.feed == feed && kind.is_compact; });
}

std::size_t size_of_first(Feed feed, wire::Bytes bytes) {
    if (feed == Feed::api) return sizeof(wire::Api);
    if (feed == Feed::variable_capture_op_info)
        return sizeof(wire::Header) + wire::read<wire::Header>(bytes.data()).payload_bytes;
    return is_compact(feed) ? wire::profapi::compact_bytes : wire::profapi::additional_bytes;
}

/// The switches that a record needs, all of them.
std::uint64_t switches_for(Feed feed, std::uint16_t level) {
    if (feed == Feed::api && level == wire::level::acl) return bits::acl_calls;
    if (feed == Feed::api && level == wire::level::runtime) return bits::runtime_calls;
    if (feed == Feed::node_basic_info || feed == Feed::tensor_info) return bits::details;
    return level == wire::level::communication ? bits::communication : bits::tasks;
}

template <class Use>
void for_each_entry(const std::string& dictionary, const Use& use) {
    std::istringstream lines{dictionary};
    for (std::string key, name; std::getline(lines, key, ':') && std::getline(lines, name);) use(key, name);
}

/// Moves the truth from the simulator's epoch to the real clock.
struct ShiftedTruth final : sim::TruthSink {
    void on_task(const sim::TrueTask& task) override {
        sim::TrueTask shifted = task;
        for (std::int64_t* time : {&shifted.start_ns, &shifted.end_ns, &shifted.launch_ns}) *time += by_ns;
        sink->on_task(shifted);
    }

    sim::TruthSink* sink = nullptr;
    std::int64_t by_ns = 0;
};

std::int64_t unix_less_monotonic_ns() {
    std::pair<std::int64_t, std::int64_t> best{INT64_MAX, 0};
    for (int attempt = 0; attempt < 16; ++attempt) {
        const std::int64_t before = now_ns();
        const std::int64_t unix_ns = now_ns(CLOCK_REALTIME);
        const std::int64_t width = now_ns() - before;
        best = std::min(best, {width, unix_ns - before - width / 2});
    }
    return best.second;
}

}  // namespace

SimulatedRuntime& SimulatedRuntime::get() {
    static auto* const made = new SimulatedRuntime;  // a tool may send its stop while the process exits
    return *made;
}

SimulatedRuntime::SimulatedRuntime() {
    MsprofRegisterCallback(runtime_module, [](std::uint32_t /*kind*/, void* command, std::uint32_t /*size*/) {
        get().obey(*static_cast<const wire::profapi::Command*>(command));
        return 0;
    });
}

void SimulatedRuntime::prepare(const sim::Scenario& scenario, hal::Behaviour behaviour, const Quirks& quirks) {
    const std::scoped_lock lock{mutex_};
    scenario_ = scenario;
    quirks_ = quirks;
    behaviour.chip = scenario.chip;
    behaviour.drift_ppm = scenario.clock.drift_ppm;
    hal::behave(behaviour);
    profapi::set_host_counter(sim::chip_named(scenario.chip).host_hz, !quirks.stamps_ns);
    scenario_.clock.host_ticks = MsprofHostFreqIsEnable();
    MsprofSysCycleTime();
    if (quirks.hides_names) return;
    for_each_entry(sim::Catalog{scenario}.hash_dictionary(), [](const std::string& key, const std::string& text) {
        const std::uint64_t hash = MsprofGetHashId(text.data(), text.size());
        if (hash != 0 && hash != std::stoull(key)) throw std::runtime_error("the tool gave a wrong hash for " + text);
    });
}

/// The runtime announces a device before its context is ready, and again after that. It announces a reset afterwards.
void SimulatedRuntime::set_devices(bool is_set) {
    for (const std::uint32_t device : scenario_.device_ids()) {
        hal::set_device(device, is_set);
        if (is_set) {
            contexts::set_state(device, contexts::State::being_made);
            MsprofNotifySetDevice(0, device, true);
        }
        contexts::set_state(device, is_set ? contexts::State::ready : contexts::State::absent);
        MsprofNotifySetDevice(0, device, is_set);
    }
}

void SimulatedRuntime::obey(const wire::profapi::Command& command) {
    const std::scoped_lock lock{mutex_};
    const std::uint32_t device = command.devices.front();
    if (command.verb == wire::profapi::Command::stop) {
        reporting_.erase(device);
        for (auto& [key, graph] : graphs_) graph.is_reported &= !reporting_.empty() || !contexts::is_current(key.first);
    }
    if (command.verb != wire::profapi::Command::start) return;
    reporting_.insert(device);
    switches_ = command.switches;

    constexpr std::uint32_t reporter_init = 1;
    const bool has_reporter = MsprofReportData(runtime_module, reporter_init, nullptr, 0) == 0;
    for_each_entry(has_reporter ? sim::Catalog{scenario_}.type_dictionary() : "", [](const std::string& key,
                                                                                     const std::string& name) {
        MsprofRegTypeInfo(static_cast<std::uint16_t>(std::stoul(key)),
                          static_cast<std::uint32_t>(std::stoul(key.substr(key.find('_') + 1))), name.c_str());
    });
    if (id_encoding(scenario_) == wire::IdEncoding::expanded && !quirks_.hides_encoding) {
        sim::Outboxes unused{scenario_};
        wire::ExpandStreamSpec spec = sim::HostLog{scenario_, unused, 0}.expand_stream_spec();
        spec.header.time = MsprofSysCycleTime();
        MsprofReportCompactInfo(0, &spec, sizeof spec);
    }
    has_just_started_ = profapi::release() == Release::v9_1;
    for (const auto& [key, graph] : graphs_) {
        if (key.first != device || (graph.is_captured && has_just_started_)) continue;
        for (const HostRecord& record : graph.records) {
            if (record.channel.feed == Feed::task_track || contexts::is_current(device)) report(record);
        }
    }
}

/// From 9.1.0 on, a captured graph reports itself when it next runs. It does so once, until a stop command resets that.
void SimulatedRuntime::report_captured_graphs() {
    for (auto& [key, graph] : graphs_) {
        if (!graph.is_captured || !reporting_.contains(key.first) || std::exchange(graph.is_reported, true)) continue;
        for (const HostRecord& record : graph.records) report(record);
    }
}

void SimulatedRuntime::run(sim::TruthSink* truth) {
    sim::Scenario scenario = scenario_;
    const std::int64_t origin_ns = scenario.clock.origin_ns = now_ns() + 2'000'000;
    ShiftedTruth shifted;
    shifted.sink = truth;
    shifted.by_ns = origin_ns + unix_less_monotonic_ns() - sim::anchor_unix_ns - sim::anchor_lead.count();
    sim::Simulator simulator{scenario, *this, truth == nullptr ? nullptr : &shifted};
    for (bool goes_on = true; goes_on || !waiting_.empty() || !waiting_bytes_.empty();) {
        if (is_stopping) simulator.wind_down();
        goes_on = simulator.advance();
        const std::int64_t ahead_ns = origin_ns + simulator.elapsed().count() - now_ns();
        std::this_thread::sleep_for(
            std::chrono::nanoseconds{goes_on ? ahead_ns : std::max<std::int64_t>(ahead_ns, 0) + 1'000'000});
        deliver(now_ns());
    }
}

void SimulatedRuntime::on_data(const wire::Channel& channel, wire::Bytes bytes) {
    if (wire::is_device_feed(channel.feed)) {
        fresh_bytes_.push_back({channel, {bytes.begin(), bytes.end()}});
        return;
    }
    const bool is_own = channel.feed == Feed::hash_dictionary || channel.feed == Feed::type_dictionary ||
                        channel.feed == Feed::expand_stream_spec || wire::is_torch_feed(channel.feed);
    while (!is_own && !bytes.empty()) {
        std::string record{reinterpret_cast<const char*>(bytes.data()), size_of_first(channel.feed, bytes)};
        bytes = bytes.subspan(record.size());
        std::uint64_t time = read<wire::Header>(record).time;  // a span's begin
        if (const auto api = read<wire::Api>(record); channel.feed == Feed::api && api.end != api.event_mark)
            time = api.end;
        fresh_.push_back({channel, std::move(record), time});
    }
}

/// The host's records go in the order in which threads would report them, and before the devices'.
void SimulatedRuntime::deliver(std::int64_t now_ns) {
    std::stable_sort(fresh_.begin(), fresh_.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
    for (HostRecord& record : fresh_) {
        record.due_ns = now_ns + quirks_.tracks_late_ms * 1'000'000;
        waiting_.push_back(std::move(record));
    }
    fresh_.clear();
    // A device logs a task's counters before its end.
    for (; !fresh_bytes_.empty(); fresh_bytes_.pop_back()) {
        fresh_bytes_.back().due_ns = now_ns + quirks_.log_late_ms * 1'000'000;
        waiting_bytes_.push_back(std::move(fresh_bytes_.back()));
    }

    const std::scoped_lock lock{mutex_};
    if (std::exchange(has_just_started_, false)) report_captured_graphs();
    for (; !waiting_.empty() && waiting_.front().due_ns <= now_ns; waiting_.pop_front()) {
        remember(waiting_.front());
        if (!reporting_.empty()) report(waiting_.front());
    }
    for (; !waiting_bytes_.empty() && waiting_bytes_.front().due_ns <= now_ns; waiting_bytes_.pop_front()) {
        hal::write(waiting_bytes_.front().channel, waiting_bytes_.front().bytes);
    }
}

/// A graph's tasks are kept until their stream ends, for a tool that starts later.
void SimulatedRuntime::remember(const HostRecord& record) {
    const Feed feed = record.channel.feed;
    if (feed == Feed::task_track) {
        const auto track = read<wire::TaskTrack>(record.bytes);
        if (track.id == wire::TaskTrack::stream_destroyed) {
            graphs_.erase({track.device, track.stream});
        } else if (!record.channel.aging && (track.device & wire::xpu_device) == 0) {
            graphs_[{track.device, track.stream}].records.push_back(record);
        }
    } else if (feed == Feed::capture_op_info || feed == Feed::variable_capture_op_info) {
        const auto info = read<wire::CaptureOpInfo>(record.bytes);
        graphs_[{info.device, info.stream}].records.push_back(record);
    } else if (feed == Feed::capture_stream_info) {
        const auto info = read<wire::CaptureStreamInfo>(record.bytes);
        if (info.destroyed != 0) return;
        Graph& graph = graphs_[{info.device, info.graph_stream}];
        graph.records.push_back(record);
        graph.is_captured = true;
        graph.is_reported = !reporting_.empty();
    }
}

/// A launch fails if its track is refused, as an XPU's does.
void SimulatedRuntime::report(const HostRecord& record) const {
    const Feed feed = record.channel.feed;
    const std::uint64_t needed = switches_for(feed, read<wire::Header>(record.bytes).level);
    if ((switches_ & needed) != needed) return;
    const std::uint32_t aging = record.channel.aging ? 1 : 0;
    const void* bytes = record.bytes.data();
    const auto size = static_cast<std::uint32_t>(record.bytes.size());
    if (feed == Feed::api) {
        const bool is_event = read<wire::Api>(record.bytes).end == wire::Api::event_mark;
        is_event ? MsprofReportEvent(aging, bytes) : MsprofReportApi(aging, bytes);
    } else if (!is_compact(feed)) {
        MsprofReportAdditionalInfo(aging, bytes, size);
    } else if (const std::int32_t status = MsprofReportCompactInfo(aging, bytes, size); status != 0 && status != 6) {
        std::fprintf(stderr, "a launch has failed: its report gave %d\n", status);
    }
}

}  // namespace npupipe::test
