#include "sources/feed_source.hpp"

#include <utility>

#include "decode/fed_capture.hpp"

namespace npupipe::actors {
namespace {

class FeedSource final : public core::Actor {
public:
    FeedSource(std::shared_ptr<Mailbox> mailbox, core::Outlet& outlet)
        : mailbox_{std::move(mailbox)}, outlet_{outlet}, capture_{outlet} {
        mailbox_->attach();
    }
    ~FeedSource() override { mailbox_->detach(); }

    core::Work work() override {
        // No sooner: if a later component failed to start, a waker under way could be left to destroy this actor.
        if (!std::exchange(is_listening_, true)) mailbox_->listen(outlet_.waker());
        receive();
        if (!decode()) return core::Work::more;
        return horizon_ == core::end_of_time ? core::Work::done : core::Work::idle;
    }

    /// The flush passes on at once, so this overdraws the edges' credit, by no more than the mailbox holds.
    void on_flush() override {
        receive();
        while (!decode()) continue;
    }

    void on_stop() override { mailbox_->close(); }

private:
    void receive() {
        if (horizon_ == core::end_of_time) return;
        const Mailbox::Delivery delivery = mailbox_->take();
        for (const auto& [path, text] : delivery.metadata) capture_.on_metadata(path, text);
        for (const auto& [channel, bytes] : delivery.data) capture_.on_data(channel, bytes);
        for (const std::string& name : delivery.unread_channels) {
            outlet_.account().note(core::reason::file_not_read, 1, {.detail = name});
        }
        has_data_ |= !delivery.data.empty();
        horizon_ = delivery.horizon;
        if (horizon_ == core::end_of_time) capture_.close_expecting_end();
    }

    /// Returns whether it has reached the horizon.
    bool decode() {
        if (!has_data_) {  // the metadata may not be whole yet
            if (horizon_ != core::end_of_time) outlet_.advance(horizon_);
            return true;
        }
        const bool is_done = capture_.decode_and_advance(horizon_);
        mailbox_->set_held(capture_.queued_bytes());
        return is_done;
    }

    std::shared_ptr<Mailbox> mailbox_;
    core::Outlet& outlet_;
    FedCapture capture_;
    core::Watermark horizon_ = core::start_of_time;
    bool has_data_ = false;
    bool is_listening_ = false;
};

}  // namespace

core::ComponentType feed_source_type(std::shared_ptr<Mailbox> mailbox) {
    return {
        .name = "feed",
        .help = "Decodes the bytes that the embedding program pushes.",
        .role = core::Role::source,
        .produces = core::host_records | core::device_records,
        .make = [mailbox = std::move(mailbox)](
                    const Options& /*options*/,
                    core::Outlet& outlet) { return std::make_unique<FeedSource>(mailbox, outlet); },
    };
}

}  // namespace npupipe::actors
