#include "capture/frequencies.hpp"

#include <algorithm>
#include <vector>

#include "wire/device_records.hpp"

namespace npupipe::actors {
namespace {

/// Stops at a gap, after which records without a magic number cannot be found again.
class Records {
public:
    explicit Records(ByteSource& source) : source_{source} {}

    bool read(wire::Frequencies& record) {
        std::span<std::byte> rest = std::as_writable_bytes(std::span{&record, 1});
        while (has_more_ && !rest.empty()) {
            const ByteSource::Read part = source_.read(rest);
            rest = rest.subspan(part.bytes);
            has_more_ = part.next == ByteSource::Next::data;
        }
        return rest.empty();
    }

private:
    ByteSource& source_;
    bool has_more_ = true;
};

void add_changes(std::vector<npupipe_frequency>& changes, const DeviceInfo& device, const wire::Frequencies& record) {
    for (const wire::Frequencies::Change& change : std::span{record.changes}.first(record.count)) {
        if (!device.clock.is_plausible(Ticks{change.time})) continue;
        const std::int64_t time_ns = device.clock.unix_ns(Ticks{change.time});
        if (time_ns < device.anchor_ns) {
            changes.front().mhz = change.mhz;
        } else {
            changes.push_back({time_ns, device.id, change.mhz});
        }
    }
}

/// Appends the frequencies from the start of the device's capture to its end.
void add_window(std::vector<npupipe_frequency>& all, const DeviceInfo& device,
                std::vector<npupipe_frequency>& changes) {
    std::stable_sort(changes.begin(), changes.end(), [](auto a, auto b) { return a.time_ns < b.time_ns; });
    all.push_back({device.start_ns, device.id, device.rated_mhz});
    for (const npupipe_frequency& change : changes) {
        if (change.time_ns < device.start_ns) {
            all.back().mhz = change.mhz;
        } else {
            all.push_back(change);
        }
    }
    if (device.end_ns != 0) all.push_back({device.end_ns, device.id, all.back().mhz});
}

}  // namespace

void add_frequencies(CaptureInfo& capture, const DeviceInfo& device, const FrequencyFiles& files) {
    if (!capture.chip->has_frequency_log) return;
    core::Account damage;
    std::uint64_t bytes = 0;
    Slices log{files.slices, damage, bytes};
    Records records{log};

    // With a log, the vendor's list opens when the device's counter was read, with the last value from before then.
    std::vector<npupipe_frequency> changes;
    for (wire::Frequencies record{}; records.read(record);) {
        if (files.has_voltages && record.unused != 0) continue;
        if (changes.empty()) changes.push_back({device.anchor_ns, device.id, device.rated_mhz});
        if (record.count > record.changes.size()) continue;
        add_changes(changes, device, record);
        if (capture.frequencies.size() + changes.size() > max_frequencies) return;
    }

    // The device's decoder reports it, where tasks depend on this log.
    if (files.has_voltages || !capture.pmu) {
        for (const core::Account::Entry& entry : damage.settle()) {
            for (const std::string& detail : entry.details) capture.device_flaws.push_back({entry.reason, detail});
        }
    }
    add_window(capture.frequencies, device, changes);
}

}  // namespace npupipe::actors
