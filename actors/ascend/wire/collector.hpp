// The seam between whatever produces the vendor's bytes and whatever reads or stores them.
#pragma once

#include <string_view>

#include "wire/bytes.hpp"
#include "wire/channel.hpp"

namespace npupipe::wire {

class Collector {
public:
    Collector() = default;
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;
    virtual ~Collector() = default;

    /// A whole metadata file, such as "device_0/info.json.0". All but the end_info files come before any data.
    virtual void on_metadata(std::string_view path, std::string_view text) = 0;

    /// The next bytes of a channel. They may end inside a record.
    virtual void on_data(const Channel& channel, Bytes bytes) = 0;
};

}  // namespace npupipe::wire
