// Decodes the sampled series of the host's side of a capture, or of the devices' side, a stretch of time after another.
#pragma once

#include <deque>

#include "capture/folder.hpp"
#include "engine/outlet.hpp"
#include "sampling/series_files.hpp"
#include "sampling/series_stream.hpp"

namespace npupipe::actors {

class SampleDecoder {
public:
    /// `bytes_read` is raised by what is read. What cannot be read is counted in the outlet's account.
    SampleDecoder(const CaptureFolder& folder, bool is_hosts, core::Outlet& outlet, std::uint64_t& bytes_read);

    std::uint64_t total_bytes() const { return total_bytes_; }

    /// As those of a Decoder.
    core::Watermark safe_until();
    void decode(core::Watermark until);

private:
    void add_side(const CaptureFolder& folder, const DeviceInfo* device);
    void add_file(const SeriesFile& file, SliceList slices, core::Account& account);

    core::Outlet& outlet_;
    std::uint64_t& bytes_read_;
    std::uint64_t total_bytes_ = 0;
    core::Account second_reading_;  ///< of the log of tasks, whose own decoder accounts for it
    std::deque<SeriesSetup> setups_;
    std::deque<SeriesStream> streams_;
};

}  // namespace npupipe::actors
