// Carries a capture's bytes from the embedding program's threads to a source, within a bound.
#pragma once

#include <npupipe/feed.hpp>

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/actor.hpp"
#include "wire/bytes.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

class Mailbox {
public:
    /// What has come since the last `take`.
    struct Delivery {
        std::map<std::string, std::string> metadata;
        std::map<wire::Channel, std::vector<std::byte>> data;
        std::vector<std::string> unread_channels;  ///< of kinds that no decoder knows; each is named once
        core::Watermark horizon;                   ///< end_of_time once it is closed
    };

    explicit Mailbox(std::size_t capacity);

    // For the program. CaptureFeed describes them.
    void push_metadata(std::string_view path, std::string_view text);
    Pushed push(std::string_view name, wire::Bytes bytes, std::chrono::nanoseconds timeout);
    void advance(core::Watermark time);
    void close();

    // For the source.
    /// Throws std::runtime_error if there has been a source before.
    void attach();
    void listen(std::function<void()> wake);
    /// Closes it. `wake` is not called, nor still running, after this.
    void detach();
    /// The bytes go on counting against the capacity.
    Delivery take();
    /// Says how many of the bytes that were taken are still not decoded.
    void set_held(std::size_t bytes);

private:
    bool is_closed() const { return waiting_.horizon == core::end_of_time; }
    void skip_channel(std::string_view name);
    void wake() const;

    const std::size_t capacity_;
    std::mutex mutex_;  ///< guards all below
    std::condition_variable has_room_;
    Delivery waiting_{.horizon = core::start_of_time};
    std::size_t waiting_bytes_ = 0;
    std::size_t held_bytes_ = 0;
    std::set<std::string, std::less<>> metadata_paths_;
    std::set<std::string, std::less<>> unread_channels_;
    std::function<void()> wake_;
    bool has_data_ = false;
    bool was_attached_ = false;
};

}  // namespace npupipe::actors
