#include "perfetto/bundles.hpp"

#include <algorithm>
#include <new>

#include "perfetto/schema.hpp"

namespace npupipe::perfetto {
namespace {

constexpr int fastest_level = 1;

}  // namespace

void Bundles::write() {
    if (packets_.size() != 0) hand_over();
    jobs_.wait();
}

[[gnu::noinline]] void Bundles::hand_over() {
    jobs_.next(file_).packets.swap(packets_);
    packets_.clear();
    jobs_.start();
}

Bundles::Compression::Compression(output::File& file)
    : file_{file}, compressor_{libdeflate_alloc_compressor(fastest_level)} {
    if (!compressor_) throw std::bad_alloc{};
}

void Bundles::Compression::work() {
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
