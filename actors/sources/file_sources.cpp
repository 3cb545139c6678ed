#include "sources/file_sources.hpp"

#include <type_traits>
#include <utility>

#include "capture/folder.hpp"
#include "capture/slices.hpp"
#include "decode/capture_record.hpp"
#include "decode/device_decoder.hpp"
#include "decode/host_decoder.hpp"
#include "sampling/sample_decoder.hpp"

namespace npupipe::actors {
namespace {

constexpr Option path{"path", required<std::string_view>, "A PROF_* folder, or a folder above exactly one"};

/// Reads the channels of a capture that a decoder wants, and the sampled series of the same side.
class FileSource final : public core::Actor {
public:
    FileSource(const CaptureFolder& folder, std::unique_ptr<Decoder> decoder, bool is_hosts, core::Outlet& outlet)
        : capture_{folder.info()},
          decoder_{std::move(decoder)},
          samples_{folder, is_hosts, outlet, bytes_read_},
          outlet_{outlet} {
        total_bytes_ = samples_.total_bytes();
        for (const auto& [channel, files] : folder.channels()) {
            if (!decoder_->wants(channel)) continue;
            total_bytes_ += files.bytes;
            decoder_->add(channel, std::make_unique<Slices>(files, outlet.account(), bytes_read_));
        }
    }

    core::Work work() override {
        if (!std::exchange(has_started_, true)) emit_capture(capture_, outlet_);
        if (is_stopped_) return core::Work::done;
        const core::Watermark until = decoder_->safe_until(samples_.safe_until());
        samples_.decode(until);
        decoder_->decode(until);
        outlet_.set_progress(bytes_read_, total_bytes_ + 1);  // a total of 0 would mean that there is no known end
        if (until == core::end_of_time) return core::Work::done;
        outlet_.advance(until);
        return core::Work::more;
    }

    void on_stop() override {
        is_stopped_ = true;
        outlet_.cut_short();
    }

private:
    std::shared_ptr<const CaptureInfo> capture_;
    std::uint64_t bytes_read_ = 0;
    std::uint64_t total_bytes_ = 0;
    std::unique_ptr<Decoder> decoder_;
    SampleDecoder samples_;
    core::Outlet& outlet_;
    bool has_started_ = false;
    bool is_stopped_ = false;
};

template <class SideDecoder, void (CaptureFolder::*Report)(core::Account&) const>
std::unique_ptr<core::Actor> make_source(const Options& options, core::Outlet& outlet) {
    const CaptureFolder folder{options[path]};
    (folder.*Report)(outlet.account());
    return std::make_unique<FileSource>(folder, std::make_unique<SideDecoder>(folder.info(), outlet),
                                        std::is_same_v<SideDecoder, HostDecoder>, outlet);
}

}  // namespace

core::ComponentType task_track_type() {
    return {
        .name = "task_track",
        .help = "Reads the host side of a capture: launches, API calls, operator details and names.",
        .role = core::Role::source,
        .options = {path.raw()},
        .produces = core::host_records,
        .make = make_source<HostDecoder, &CaptureFolder::report_host>,
    };
}

core::ComponentType soc_log_type() {
    return {
        .name = "soc_log",
        .help = "Reads the device side of a capture: task begins and ends, and PMU counters.",
        .role = core::Role::source,
        .options = {path.raw()},
        .produces = core::device_records,
        .make = make_source<DeviceDecoder, &CaptureFolder::report_devices>,
    };
}

}  // namespace npupipe::actors
