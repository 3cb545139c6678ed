// Compresses runs of packets, each run into one packet of the file.
#pragma once

#include <libdeflate.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "output/file.hpp"
#include "perfetto/message.hpp"

namespace npupipe::perfetto {

class Bundles {
public:
    explicit Bundles(output::File& file);

    /// A Trace message. Add whole packets to it, then call `write_if_full`.
    Bytes& packets() { return packets_; }
    void write_if_full() {
        if (packets_.size() >= full) write();
    }
    void write();

private:
    /// The schema wants a bundle below 512 KB. That leaves room for the largest packet, even if nothing compresses.
    static constexpr std::size_t full = 128 << 10;

    struct Free {
        void operator()(libdeflate_compressor* compressor) const { libdeflate_free_compressor(compressor); }
    };

    output::File& file_;
    std::unique_ptr<libdeflate_compressor, Free> compressor_;
    Bytes packets_;
    std::vector<char> compressed_;
    Bytes record_;
};

}  // namespace npupipe::perfetto
