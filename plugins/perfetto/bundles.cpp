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
    if (packets_.size() == 0) return;
    const std::size_t bound = libdeflate_zlib_compress_bound(compressor_.get(), packets_.size());
    compressed_.resize(std::max(compressed_.size(), bound));
    const std::size_t size =
        libdeflate_zlib_compress(compressor_.get(), packets_.data(), packets_.size(), compressed_.data(), bound);
    packets_.clear();

    record_.clear();
    {
        Message<Trace> trace{record_};
        Message<TracePacket> packet{trace, Trace::packet};
        packet.add_bytes(TracePacket::compressed_packets, compressed_.data(), size);
    }
    file_.append(record_.view());
}

}  // namespace npupipe::perfetto
