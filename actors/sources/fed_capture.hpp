// Decodes a capture whose bytes are handed over as they happen, with the decoders that read files.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "capture/byte_queue.hpp"
#include "capture/metadata.hpp"
#include "decode/decoder.hpp"
#include "engine/outlet.hpp"
#include "wire/collector.hpp"

namespace npupipe::actors {

class FedCapture final : public wire::Collector {
public:
    explicit FedCapture(core::Outlet& outlet) : outlet_{outlet} {}

    void on_metadata(std::string_view path, std::string_view text) override;
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override;

    /// The first call reads the metadata, and emits the capture record.
    const CaptureInfo& info();

    /// Emits a batch's worth of the records up to a time that all channels have reached. Returns whether that was all.
    bool decode(core::Watermark horizon);

    /// The bytes that no decoder has read yet.
    std::size_t queued_bytes() const;

    /// No more bytes will come. Call `decode` with end_of_time after this.
    void close();

private:
    core::Outlet& outlet_;
    std::map<std::string, std::string, std::less<>> metadata_;
    std::shared_ptr<const CaptureInfo> info_;
    std::array<std::unique_ptr<Decoder>, 2> decoders_;
    std::map<wire::Channel, ByteQueue*> queues_;  ///< null for a channel that no decoder wants
};

}  // namespace npupipe::actors
