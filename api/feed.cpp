#include <npupipe/feed.hpp>

#include "config_state.hpp"
#include "sources/feed_source.hpp"
#include "timeout.hpp"

namespace npupipe {

struct [[gnu::visibility("hidden")]] CaptureFeed::State {
    std::shared_ptr<actors::Mailbox> mailbox;  ///< shared with the configurations and the source
};

CaptureFeed::CaptureFeed(std::size_t capacity)
    : state_{std::make_unique<State>(State{std::make_shared<actors::Mailbox>(capacity)})} {}

CaptureFeed::~CaptureFeed() { close(); }

void CaptureFeed::push_metadata(std::string_view path, std::string_view text) {
    state_->mailbox->push_metadata(path, text);
}

Pushed CaptureFeed::push(std::string_view channel, std::span<const std::byte> bytes, Timeout timeout) {
    return state_->mailbox->push(channel, bytes, api::capped(timeout));
}

void CaptureFeed::advance(Instant time) { state_->mailbox->advance(time.time_since_epoch().count()); }

void CaptureFeed::close() { state_->mailbox->close(); }

Config& Config::add_source(const std::string& name, CaptureFeed& feed) {
    const auto type = std::make_shared<const core::ComponentType>(actors::feed_source_type(feed.state_->mailbox));
    state_->add(core::Role::source, name, type->name, {}, {}).own_type = type;
    return *this;
}

}  // namespace npupipe
