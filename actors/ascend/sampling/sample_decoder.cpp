#include "sampling/sample_decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "capture/metadata_file.hpp"
#include "capture/slice_survey.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

constexpr std::uint64_t nanoseconds_hz = 1'000'000'000;

/// From the first of the files that has the key. Empty if none has.
std::string any_setting(const CaptureInfo& capture, std::vector<std::string> files, std::string_view key) {
    for (std::string& file : files) {
        try {
            file = capture.locate(file);
            std::string text = MetadataFile{file, read_metadata_file(file)}.text(key);
            if (!text.empty()) return text;
        } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): reading the capture told of it
        }
    }
    return "";
}

void add_device_setup(SeriesSetup& setup, const CaptureInfo& capture, const DeviceInfo& device, core::Names& names) {
    setup.device = device.id;
    setup.start_ns = device.start_ns;
    setup.ticks = device.clock;
    setup.microseconds = {1'000'000, Ticks{0}, device.anchor_ns};
    const std::string log = fmt::format("device_{0}/dev_start.log.{0}", device.id);
    if (const auto ns = text::number<std::uint64_t>(any_setting(capture, {log}, "/clock_monotonic_raw")))
        setup.device_monotonic.emplace(nanoseconds_hz, Ticks{*ns}, device.anchor_ns);

    const std::vector<std::string> settings{fmt::format("device_{}/sample.json", device.id), "host/sample.json"};
    const std::string mode = any_setting(capture, settings, "/llc_profiling");
    if (mode == "read" || mode == "write") setup.llc_mode = names.intern(mode);
    const std::string events = any_setting(capture, settings, "/qosEvents");
    for (std::string_view rest = events; !rest.empty() && setup.qos_events.size() < SeriesSample::max_values;)
        setup.qos_events.push_back(names.try_intern(text::cut(rest, ',')));
}

SeriesSetup series_setup(const CaptureInfo& capture, const DeviceInfo* device, core::Names& names) {
    std::vector<std::string> infos{"host/info.json"};
    for (const DeviceInfo& each : capture.devices) infos.push_back(fmt::format("device_{0}/info.json.{0}", each.id));
    const auto number = [&](std::string_view key) {
        return std::max<std::int64_t>(text::number<std::int64_t>(any_setting(capture, infos, key)).value_or(0), 0);
    };
    SeriesSetup setup{
        .platform = static_cast<std::uint32_t>(number("/platform_version")),
        .is_version_2 = capture.has_long_sample_times,
        .start_ns = capture.start_ns,
        .boot_ns = capture.monotonic_clock.unix_ns(Ticks{0}),
        .unix_time = {nanoseconds_hz, static_cast<Ticks>(capture.start_ns), capture.start_ns},
        .host_monotonic = capture.monotonic_clock,
        .memory_kb = number("/memoryTotal"),
        .cpus = number("/cpuNums"),
        .jiffies_per_second = number("/sysClockFreq"),
    };
    if (device != nullptr) add_device_setup(setup, capture, *device, names);
    return setup;
}

}  // namespace

SampleDecoder::SampleDecoder(const CaptureFolder& folder, bool is_hosts, core::Outlet& outlet,
                             std::uint64_t& bytes_read)
    : outlet_{outlet}, bytes_read_{bytes_read} {
    if (is_hosts) {
        add_side(folder, nullptr);
    } else {
        for (const DeviceInfo& device : folder.info()->devices) add_side(folder, &device);
    }
}

void SampleDecoder::add_side(const CaptureFolder& folder, const DeviceInfo* device) {
    const std::uint32_t id = device == nullptr ? NPUPIPE_NONE : device->id;
    const std::size_t earlier_setups = setups_.size();
    for (const SeriesFile& file : series_files) {
        const auto found = folder.other_files().find(file.path(id));
        if (file.is_hosts != (device == nullptr) || found == folder.other_files().end()) continue;
        if (setups_.size() == earlier_setups) setups_.push_back(series_setup(*folder.info(), device, outlet_.names()));
        const std::uint32_t platform = setups_.back().platform;
        if (!file.is_read_on(platform)) {
            outlet_.account().note(core::reason::file_not_needed, 1, {id, 0, found->second.stem});
            continue;
        }
        SliceList slices = found->second;
        find_copies(slices);
        add_file(file, std::move(slices), outlet_.account());

        const auto log = folder.channels().find({wire::Feed::soc_log, false, id});
        if (file.name == soc_samples_file.name && soc_log_file.is_read_on(platform) && log != folder.channels().end())
            add_file(soc_log_file, log->second, second_reading_);
    }
}

void SampleDecoder::add_file(const SeriesFile& file, SliceList slices, core::Account& account) {
    const SeriesSetup& setup = setups_.back();
    std::deque<SeriesSample> none;
    const std::unique_ptr<SeriesParser> parser = file.make_parser({setup, outlet_.names(), none});
    // A marker or a folder may have the file's name, with no slice that could be read.
    if (!parser->lacking_key().empty() || slices.numbers.empty()) {
        const std::string cause = slices.numbers.empty()
                                      ? "it has no slice"
                                      : fmt::format("the capture's metadata lacks {}", parser->lacking_key());
        account.note(core::reason::file_damaged, 1,
                     {setup.device, 0, fmt::format("{} cannot be read: {}", slices.stem, cause)});
        return;
    }
    slices.is_text = parser->record_size() == 0;
    total_bytes_ += slices.bytes;
    streams_.emplace_back(std::make_unique<Slices>(std::move(slices), account, bytes_read_), file.make_parser, setup,
                          outlet_.names(), account);
}

core::Watermark SampleDecoder::safe_until() {
    core::Watermark until = core::end_of_time;
    for (SeriesStream& stream : streams_) until = std::min(until, stream.safe_until());
    return until;
}

void SampleDecoder::decode(core::Watermark until) {
    for (SeriesStream& stream : streams_) {
        core::BatchRef batch = outlet_.pool().make<SeriesSample>();
        stream.take(until, *batch);
        outlet_.account().created += batch->size();
        outlet_.emit(std::move(batch));
    }
}

}  // namespace npupipe::actors
