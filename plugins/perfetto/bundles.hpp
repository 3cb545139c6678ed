// Compresses runs of packets, each run into one packet of the file.
#pragma once

#include <libdeflate.h>
#include <npupipe/jobs.hpp>

#include <cstddef>
#include <memory>
#include <vector>

#include "output/file.hpp"
#include "perfetto/message.hpp"

namespace npupipe::perfetto {

/// Compressing takes longer than all else that the sink does, so each bundle is a job.
class Bundles {
public:
    Bundles(output::File& file, Threads threads) : file_{file}, jobs_{threads} {}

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
    class Compression {
    public:
        explicit Compression(output::File& file);

        void work();
        void deliver() { file_.append(record_.view()); }

        Bytes packets;

    private:
        output::File& file_;
        std::unique_ptr<libdeflate_compressor, Free> compressor_;
        std::vector<char> compressed_;
        Bytes record_;
    };

    void hand_over();

    output::File& file_;
    Bytes packets_;
    Jobs<Compression> jobs_;
};

}  // namespace npupipe::perfetto
