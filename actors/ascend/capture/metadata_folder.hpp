// The metadata files of host/, or of one device_<N>/. Each folder has clock anchors of its own.
#pragma once

#include "capture/metadata.hpp"
#include "capture/metadata_file.hpp"

namespace npupipe::actors {

/// One moment on two clocks.
struct Moment {
    std::int64_t unix_ns;
    std::int64_t monotonic_ns;
};

/// A host_start.log: the host's two clocks, read together.
struct HostLog {
    std::int64_t monotonic_ns;
    std::optional<Ticks> counter;
    std::int64_t lag_ns;  ///< until the device's counter was read

    std::int64_t unix_ns(const Moment& start) const { return monotonic_ns + start.unix_ns - start.monotonic_ns; }
};

/// Each function throws std::runtime_error, naming the file and the cause, if its file is unusable.
class MetadataFolder {
public:
    MetadataFolder(const CaptureInfo& capture, const MetadataReader& read, std::optional<std::uint32_t> device)
        : capture_{capture}, read_{read}, device_{device} {}

    /// As a message should show it.
    std::string locate(std::string_view name) const { return capture_.locate(path_of(name)); }
    MetadataFile open(std::string_view name) const;

    /// When its collection began.
    Moment start() const;
    /// Nothing without a usable end_info, as in a capture that was killed or is still going on. It does not throw.
    std::optional<Moment> end() const;
    /// `host_hz` is 0 if the host has no counter.
    HostLog host_log(std::uint64_t host_hz) const;

private:
    std::string path_of(std::string_view name) const;

    const CaptureInfo& capture_;
    const MetadataReader& read_;
    std::optional<std::uint32_t> device_;
};

/// Throws as the functions above do.
Moment end_in(const MetadataFile& end_info);

}  // namespace npupipe::actors
