// Hands a capture's raw bytes to a pipeline as they happen, without files.
#pragma once

#include <npupipe/plugin.h>
#include <npupipe/records.hpp>
#include <npupipe/timeout.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace npupipe {

enum class Pushed : std::uint8_t {
    taken,
    full,    ///< there was no room within the timeout
    closed,  ///< the feed was closed, or its pipeline has stopped reading
};

/// One capture, for one pipeline: see Config::add_source. Any thread may call any function, also at the same time.
/// A call that breaks a rule below throws std::invalid_argument, and changes nothing.
class NPUPIPE_EXPORT CaptureFeed {
public:
    /// `capacity` bounds the bytes that wait to be decoded. It must hold all that comes between two calls of `advance`.
    explicit CaptureFeed(std::size_t capacity = std::size_t{64} << 20);
    CaptureFeed(const CaptureFeed&) = delete;
    CaptureFeed& operator=(const CaptureFeed&) = delete;
    /// Closes it.
    ~CaptureFeed();

    /// A whole metadata file, by its path in a PROF_* folder, such as "device_0/info.json.0". All but the end_info
    /// files come before the first `push`.
    void push_metadata(std::string_view path, std::string_view text);

    /// Copies the next bytes of a channel, which may end inside a record: all of them or none. A channel is named by
    /// the path of its files less ".slice_<k>", such as "device_0/data/stars_soc.data.0".
    [[nodiscard]] Pushed push(std::string_view channel, std::span<const std::byte> bytes,
                              Timeout timeout = std::chrono::seconds{10});

    /// Says that every channel has been pushed up to this time. Later records wait for a later call, or for `close`.
    void advance(Instant time);

    /// No more will come. The source ends once it has decoded the rest.
    void close();

private:
    friend class Config;
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace npupipe
