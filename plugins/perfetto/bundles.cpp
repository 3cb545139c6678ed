#include "perfetto/bundles.hpp"

#include <algorithm>
#include <new>

#include "perfetto/schema.hpp"

namespace npupipe::perfetto {
namespace {

constexpr int fastest_level = 1;

}  // namespace

Bundles::Bundles(output::File& file) : file_{file}, compressor_{libdeflate_alloc_compressor(fastest_level)} {
    if (!compressor_) throw std::bad_alloc{};
}

void Bundles::write() {
    if (packets_.size() != 0) hand_over();
    collect();
}

void Bundles::hand_over() {
    collect();
    handed_over_.swap(packets_);
    packets_.clear();
    // With the default policy it runs in `collect` if no thread is to be had.
    compression_ = std::async([this] { compress(); });
}

void Bundles::collect() {
    if (!compression_.valid()) return;
    compression_.get();
    file_.append(record_.view());
}

void Bundles::compress() {
    const std::string_view packets = handed_over_.view();
    const std::size_t bound = libdeflate_zlib_compress_bound(compressor_.get(), packets.size());
    compressed_.resize(std::max(compressed_.size(), bound));
    const std::size_t size =
        libdeflate_zlib_compress(compressor_.get(), packets.data(), packets.size(), compressed_.data(), bound);

    record_.clear();
    Message<Trace> trace{record_};
    Message<TracePacket> packet{trace, Trace::packet};
    packet.add_bytes(TracePacket::compressed_packets, compressed_.data(), size);
}

}  // namespace npupipe::perfetto
