// Findings on time that the hardware's limits explain: cores below their rated frequency, and a link that is full.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "answers/findings.hpp"
#include "host/analysis.hpp"
#include "host/per_device.hpp"
#include "record/sample.hpp"
#include "sampling/full_link.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

/// Sweeps over one device's computing, and adds up what its cores' frequency cost.
class Throttling {
public:
    Throttling(const AnalysisContext& context, std::uint32_t device)
        : usual_mhz_{context.profile.device(device).capacity.rated_mhz} {
        std::uint32_t highest_mhz = 0;
        for (const npupipe_frequency& change :
             std::span{context.capture.frequencies, context.capture.frequency_count}) {
            if (change.device != device || change.mhz == 0) continue;
            changes_.push_back(change);
            highest_mhz = std::max(highest_mhz, change.mhz);
        }
        if (usual_mhz_ == 0) usual_mhz_ = highest_mhz;
        if (std::none_of(changes_.begin(), changes_.end(), [&](const auto& each) { return each.mhz < usual_mhz_; }))
            changes_.clear();
    }

    /// The stretches come in order, and do not overlap.
    void add(std::int64_t start_ns, std::int64_t end_ns) {
        for (; next_ < changes_.size() && changes_[next_].time_ns < end_ns; ++next_) {
            const std::int64_t change_ns = std::max(changes_[next_].time_ns, start_ns);
            count(change_ns - start_ns);
            start_ns = change_ns;
        }
        count(end_ns - start_ns);
    }

    std::int64_t cost_ns() const { return static_cast<std::int64_t>(cost_ns_); }

    Finding finding() const {
        const double mean_mhz = usual_mhz_ * (1 - cost_ns_ / static_cast<double>(slow_ns_));
        return {"throttled", cost_ns(), std::nullopt,
                fmt::format("The AI cores ran at {:.0f} MHz on average, in place of {} MHz, for {} of computing. That "
                            "cost up to {}.",
                            mean_mhz, usual_mhz_, text::spell_duration(slow_ns_), text::spell_duration(cost_ns())),
                "Check the device's temperature and power with `npu-smi info`. The track AI Core Freq of the timeline "
                "shows when the frequency fell."};
    }

private:
    void count(std::int64_t ns) {
        if (next_ == 0 || changes_[next_ - 1].mhz >= usual_mhz_) return;
        slow_ns_ += ns;
        cost_ns_ += static_cast<double>(ns) * (1 - static_cast<double>(changes_[next_ - 1].mhz) / usual_mhz_);
    }

    std::uint32_t usual_mhz_;
    std::vector<npupipe_frequency> changes_;
    std::size_t next_ = 0;
    std::int64_t slow_ns_ = 0;
    double cost_ns_ = 0;
};

class HardwareLimits final : public Analysis {
public:
    explicit HardwareLimits(AnalysisContext& context) : context_{context} {}

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (!task.is_inside()) continue;
            Device& device = devices_.of(task.device, context_, task.device);
            const Overlap::Cut& cut = task.cut;
            device.busy_ns += cut.busy_ns;
            if (task.role == Role::computing && !task.is_on_ai_cpu)
                device.throttling.add(cut.work.start_ns, cut.work.end_ns);
            if (cut.exposed.ns() <= 0) continue;
            device.hccs.add_exposed(cut.exposed.start_ns, cut.exposed.end_ns);
            device.roce.add_exposed(cut.exposed.start_ns, cut.exposed.end_ns);
        }
    }

    void on_records(core::Batch& batch) override {
        for (const SeriesSample& sample : records_of<SeriesSample>(batch)) {
            if (sample.series != Series::hccs && sample.series != Series::roce) continue;
            Device& device = devices_.of(sample.at.device, context_, sample.at.device);
            if (sample.series == Series::hccs) {
                if (core::view(context_.capture.chip) != "910B") continue;
                const double rate = std::max(sample.values[0], sample.values[1]) * bytes_per_mb;
                device.hccs.add_sample(sample.at.time_ns, 100 * rate / hccs_bytes_per_second);
            } else if (sample.part == device.roce_port.value_or(sample.part)) {
                device.roce_port = sample.part;
                device.roce.add_sample(sample.at.time_ns,
                                       std::fmax(sample.values[port_value::received + port_value::use],
                                                 sample.values[port_value::sent + port_value::use]));
            }
        }
    }

    void finish() override {
        for (auto& [id, device] : devices_) {
            std::vector<Finding> findings{
                link_finding("hccs_saturated", "HCCS links were", device.hccs.exposed_ns_while_full()),
                link_finding("roce_saturated", "RoCE port was", device.roce.exposed_ns_while_full())};
            if (device.throttling.cost_ns() > 0) findings.push_back(device.throttling.finding());
            for (Finding& finding : findings) {
                finding.device = id;
                if (finding.ns > 0 && finding.ns >= device.busy_ns / notable_part)
                    hand_in(context_, std::move(finding));
            }
        }
    }

    void write(core::Batch& /*tables*/, bool /*is_last*/) override {}

private:
    /// One way, over all the links of a 910B or a 910_93.
    static constexpr double hccs_bytes_per_second = 196e9;
    /// A finding needs a fiftieth of the device's busy time.
    static constexpr std::int64_t notable_part = 50;

    struct Device {
        Device(const AnalysisContext& context, std::uint32_t id) : throttling{context, id} {}

        Throttling throttling;
        FullLink hccs;
        FullLink roce;
        std::optional<std::uint32_t> roce_port;  ///< the first; a device has one
        std::int64_t busy_ns = 0;
    };

    static Finding link_finding(std::string_view kind, std::string_view link, std::int64_t ns) {
        return {kind, ns, std::nullopt,
                fmt::format("The device's {} at least {:.0f}% full during {} of communication that no computing hid.",
                            link, FullLink::full_percent, text::spell_duration(ns)),
                "The link cannot go much faster. Send less, for example with a smaller data type or with gradient "
                "accumulation, or overlap the communication with computing."};
    }

    AnalysisContext& context_;
    PerDevice<Device> devices_;
};

}  // namespace

AnalysisType hardware_limits_analysis() {
    return {.name = "hardware_limits",
            .tables = {},
            .needs = need::tasks_by_start | need::records,
            .make = make_analysis<HardwareLimits>};
}

}  // namespace npupipe::actors
