// Decodes a capture whose bytes are handed over as they happen, with the decoders that read files.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "capture/byte_queue.hpp"
#include "capture/metadata.hpp"
#include "decode/host_decoder.hpp"
#include "engine/outlet.hpp"
#include "wire/collector.hpp"

namespace npupipe::actors {

class FedCapture final : public wire::Collector {
public:
    /// `spans` is as a HostDecoder's.
    explicit FedCapture(core::Outlet& outlet, std::uint64_t* spans = nullptr) : outlet_{outlet}, spans_{spans} {}

    void on_metadata(std::string_view path, std::string_view text) override;
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override;
    /// What follows on a channel that has had data does not continue that.
    void on_gap(const wire::Channel& channel);
    void set_clock(std::uint32_t device, const TickClock& clock) { info_->set_clock(device, clock); }

    /// The first call reads the metadata, and emits the capture record.
    const CaptureInfo& info();

    /// Emits a batch's worth of the records up to a time that all channels have reached. Returns how far it got.
    core::Watermark decode(core::Watermark horizon);

    /// Calls `decode`, and makes its result the source's watermark. Returns whether that was the horizon.
    bool decode_and_advance(core::Watermark horizon);

    /// The bytes that no decoder has read yet.
    std::size_t queued_bytes() const;
    /// How many it has seen launched.
    std::uint64_t kernels() const { return host_ != nullptr ? host_->kernels() : 0; }

    /// No more bytes will come. Call `decode` with end_of_time after this.
    void close();
    /// Calls `close`, and counts a loss if the end_info files have not come.
    void close_expecting_end();

private:
    core::Outlet& outlet_;
    std::uint64_t* spans_;
    std::map<std::string, std::string, std::less<>> metadata_;
    std::shared_ptr<CaptureInfo> info_;  ///< the decoders' own
    const HostDecoder* host_ = nullptr;
    std::array<std::unique_ptr<Decoder>, 2> decoders_;
    std::map<wire::Channel, ByteQueue*> queues_;  ///< null for a channel that no decoder wants
};

}  // namespace npupipe::actors
