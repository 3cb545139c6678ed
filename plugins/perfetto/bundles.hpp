// Compresses runs of packets, each run into one packet of the file.
#pragma once

#include <libdeflate.h>

#include <cstddef>
#include <future>
#include <memory>
#include <vector>

#include "output/file.hpp"
#include "perfetto/message.hpp"

namespace npupipe::perfetto {

/// Compressing takes as long as all else that the sink does, so one bundle is compressed on a thread of its own while
/// the next is filled.
class Bundles {
public:
    explicit Bundles(output::File& file);

    /// A Trace message. Add whole packets to it, then call `write_if_full`.
    Bytes& packets() { return packets_; }
    void write_if_full() {
        if (packets_.size() >= full) hand_over();
    }
    /// Returns when every packet so far is in the file.
    void write();

private:
    /// The schema wants a bundle below 512 KB. That leaves room for the largest packet, even if nothing compresses.
    static constexpr std::size_t full = 128 << 10;

    struct Free {
        void operator()(libdeflate_compressor* compressor) const { libdeflate_free_compressor(compressor); }
    };

    void hand_over();
    void collect();
    void compress();

    output::File& file_;
    Bytes packets_;

    // While there is a `compression_`, these belong to its thread. They are apart from what this one changes.
    alignas(64) std::unique_ptr<libdeflate_compressor, Free> compressor_;
    Bytes handed_over_;
    std::vector<char> compressed_;
    Bytes record_;
    std::future<void> compression_;  ///< last, since its destructor waits
};

}  // namespace npupipe::perfetto
