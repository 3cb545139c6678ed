// The `prometheus` sink: serves busy time, histograms of kernels and launches, and the ledger, for scraping.
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <npupipe/sink.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "support/characters.hpp"
#include "support/interval_union.hpp"

namespace npupipe::metrics {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;

constexpr std::size_t max_label_bytes = 200;
constexpr std::string_view other_kernels = "(other)";

double seconds_of(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

Histogram::BucketBoundaries buckets() { return {3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1}; }

/// The exposition format takes only valid UTF-8.
std::string label_of(std::string_view name) { return text::make_printable(name.substr(0, max_label_bytes)); }

prometheus::Exposer listen_on(const std::string& address) try {
    // The web server would take a bare port, also one in a list, for that port of every interface.
    if (address.find(':') == std::string::npos || address.find(',') != std::string::npos)
        throw std::runtime_error{address};
    return prometheus::Exposer{address};
} catch (const std::runtime_error&) {
    throw std::runtime_error("cannot listen on '" + address +
                             "': the port is in use, or that is no ADDRESS:PORT of this host");
}

template <class Builder>
auto& family(prometheus::Registry& registry, Builder builder, const std::string& name, const std::string& help) {
    return builder.Name("npupipe_" + name).Help(help).Register(registry);
}

class PrometheusSink final : public Sink {
public:
    static constexpr const char* help = "Serves busy time, kernel durations, launch latency and losses at /metrics.";
    static constexpr Option listen{"listen", "127.0.0.1:9464", "The address and the port. It has no authentication"};
    static constexpr auto kernels =
        Option{"kernels", 200,
               "How many types of kernel get a label of their own. Types that appear later are labelled (other)"}
            .between(0, 10'000);

    explicit PrometheusSink(const Options& options)
        : max_kernels_{static_cast<std::size_t>(options[kernels])}, exposer_{listen_on(std::string{options[listen]})} {
        complete_.Set(1);
        exposer_.RegisterCollectable(registry_);
    }

    void on_capture(Capture capture) override {
        has_timeline_ = !capture.has(NPUPIPE_CAPTURE_NO_TIMELINE) && !capture.has(NPUPIPE_CAPTURE_NO_TASKS);
    }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_XPU)) continue;
            Device& device = device_of(task.device());
            if (task.has(NPUPIPE_TASK_PRIMARY)) device.tasks.Increment();
            if (!task.has(NPUPIPE_TASK_OPERATOR)) continue;
            durations_of(task, device).Observe(seconds_of(task.duration()));
            if (device.busy_seconds == nullptr) continue;
            const std::int64_t before_ns = device.busy.length();
            device.busy.add(task.raw().start_ns, task.raw().end_ns);
            device.busy_seconds->Increment(seconds_of(Duration{device.busy.length() - before_ns}));
            // A graph's kernel was launched when the graph was built.
            if (!task.launch() || task.raw().replay != 0) continue;
            device.latency.Observe(seconds_of(std::max(task.host_start() - *task.launch(), Duration{0})));
        }
    }

    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) {
            losses_.Add({{"reason", label_of(loss.reason())}, {"severity", loss.is_lost() ? "lost" : "doubted"}})
                .Increment(static_cast<double>(loss.count()));
            if (loss.is_lost()) complete_.Set(0);
        }
    }

    void on_table(Table table) override {
        if (table.name() != "clock_fits") return;
        for (std::size_t i = 0; i < table.row_count(); ++i) {
            clock_error_.Add({{"device", std::to_string(table.cell(i, "device_id").value.integer)}})
                .Set(seconds_of(Duration{table.cell(i, "error_bound_ns").value.integer}));
        }
    }

private:
    struct Device {
        std::string label;
        Counter& tasks;
        Counter* busy_seconds;  ///< null without a timeline
        Histogram& latency;
        IntervalUnion busy;
        std::map<std::string_view, Histogram*> durations;  ///< by label
    };

    Device& device_of(std::uint32_t id) {
        if (const auto known = devices_.find(id); known != devices_.end()) return known->second;
        const prometheus::Labels labels{{"device", std::to_string(id)}};
        Device device{std::to_string(id), tasks_.Add(labels), has_timeline_ ? &busy_.Add(labels) : nullptr,
                      latency_.Add(labels, buckets())};
        return devices_.emplace(id, std::move(device)).first->second;
    }

    /// By its operator's type, of which a model has few. Each run of a collective has a name of its own.
    Histogram& durations_of(Task task, Device& device) {
        std::string_view name = task.op_type();
        if (name.empty()) name = task.has(NPUPIPE_TASK_COLLECTIVE) ? task.type() : task.name();
        auto known = kernels_.find(name);
        if (known == kernels_.end() && kernels_.size() < max_kernels_) known = kernels_.emplace(name).first;
        name = known == kernels_.end() ? other_kernels : *known;
        Histogram*& histogram = device.durations[name];
        if (histogram == nullptr)
            histogram = &durations_.Add({{"device", device.label}, {"kernel", label_of(name)}}, buckets());
        return *histogram;
    }

    std::size_t max_kernels_;
    bool has_timeline_ = true;
    std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
    Family<Counter>& tasks_ = family(*registry_, prometheus::BuildCounter(), "tasks_total", "Tasks that have ended");
    Family<Counter>& busy_ = family(*registry_, prometheus::BuildCounter(), "device_busy_seconds_total",
                                    "Time in which the device computed or communicated");
    Family<Histogram>& durations_ =
        family(*registry_, prometheus::BuildHistogram(), "kernel_duration_seconds", "How long kernels ran");
    Family<Histogram>& latency_ = family(*registry_, prometheus::BuildHistogram(), "launch_latency_seconds",
                                         "From a kernel's launch to its start, outside graphs");
    Family<Counter>& losses_ = family(*registry_, prometheus::BuildCounter(), "ledger_records_total",
                                      "Records that were lost or are in doubt");
    Gauge& complete_ =
        family(*registry_, prometheus::BuildGauge(), "complete", "1 while nothing has been lost").Add({});
    Family<Gauge>& clock_error_ = family(*registry_, prometheus::BuildGauge(), "clock_error_seconds",
                                         "The bound on the error of a live device's times");
    std::set<std::string, std::less<>> kernels_;
    std::map<std::uint32_t, Device> devices_;
    prometheus::Exposer exposer_;  ///< last, so that its threads end first
};

}  // namespace
}  // namespace npupipe::metrics

NPUPIPE_SINK(npupipe::metrics::PrometheusSink, "prometheus", npupipe::metrics::PrometheusSink::listen,
             npupipe::metrics::PrometheusSink::kernels)
