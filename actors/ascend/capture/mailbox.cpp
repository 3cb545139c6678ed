#include "capture/mailbox.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "capture/metadata.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// For metadata files, and for channels that are not read. 64 devices have 400 of the former.
constexpr std::size_t max_names = 1024;

[[noreturn]] void refuse(std::string_view name, std::string_view why) {
    throw std::invalid_argument(fmt::format("cannot push '{}': {}", name, why));
}

/// Removes the leading "host/" or "device_<N>/". Returns whether there was one.
bool cut_side(std::string_view& path) {
    const std::string_view side = text::cut(path, '/');
    return side == "host" || device_of_folder(side);
}

bool is_file_name(std::string_view name) { return !name.empty() && name.find('/') == std::string_view::npos; }

}  // namespace

Mailbox::Mailbox(std::size_t capacity) : capacity_{capacity} {
    if (capacity == 0) throw std::invalid_argument("a feed's capacity must be more than 0 bytes");
}

void Mailbox::push_metadata(std::string_view path, std::string_view text) {
    std::string_view name = path;
    if (!cut_side(name) || !is_file_name(name)) refuse(path, "a metadata file lies directly in host/ or device_<N>/");
    if (text.size() > max_metadata_bytes) refuse(path, fmt::format("it is larger than {} bytes", max_metadata_bytes));

    const std::scoped_lock lock{mutex_};
    if (is_closed()) return;
    if (has_data_ && !name.starts_with("end_info")) refuse(path, "it must come before any channel's bytes");
    if (metadata_paths_.size() == max_names && !metadata_paths_.contains(path)) {
        refuse(path, fmt::format("a capture has at most {} metadata files", max_names));
    }
    metadata_paths_.emplace(path);
    waiting_.metadata.insert_or_assign(std::string{path}, text);
}

Pushed Mailbox::push(std::string_view name, wire::Bytes bytes, std::chrono::nanoseconds timeout) {
    std::string_view file = name;
    if (!cut_side(file) || text::cut(file, '/') != "data" || !is_file_name(file) || file.find(".slice_") != file.npos) {
        refuse(name, "a channel is named like 'device_0/data/stars_soc.data.0', without '.slice_<k>'");
    }
    if (bytes.size() > capacity_) {
        refuse(name, fmt::format("{} bytes are more than the feed's capacity of {}", bytes.size(), capacity_));
    }
    const std::optional<wire::Channel> channel = wire::channel_at(name);
    const std::string_view side = name.substr(0, name.find('/') + 1);

    std::unique_lock lock{mutex_};
    if (is_closed()) return Pushed::closed;
    if (const auto first = metadata_paths_.lower_bound(side);
        first == metadata_paths_.end() || !first->starts_with(side)) {
        refuse(name, fmt::format("the metadata files of {} must come first", side));
    }
    if (!channel) {
        skip_channel(name);
        return Pushed::taken;
    }
    const auto can_go_on = [&] { return is_closed() || bytes.size() <= capacity_ - waiting_bytes_ - held_bytes_; };
    // The largest duration would overflow when added to the time.
    if (!has_room_.wait_for(lock, timeout, can_go_on)) return Pushed::full;
    if (is_closed()) return Pushed::closed;

    std::vector<std::byte>& queued = waiting_.data[*channel];
    queued.insert(queued.end(), bytes.begin(), bytes.end());
    has_data_ = true;
    if (std::exchange(waiting_bytes_, waiting_bytes_ + bytes.size()) == 0) wake();
    return Pushed::taken;
}

void Mailbox::skip_channel(std::string_view name) {
    if (unread_channels_.contains(name)) return;
    if (unread_channels_.size() == max_names) {
        refuse(name, fmt::format("a capture has at most {} channels that are not read", max_names));
    }
    unread_channels_.emplace(name);
    waiting_.unread_channels.emplace_back(name);
    wake();
}

void Mailbox::advance(core::Watermark time) {
    const std::scoped_lock lock{mutex_};
    waiting_.horizon = std::max(waiting_.horizon, std::min(time, core::end_of_time - 1));
    wake();
}

void Mailbox::close() {
    const std::scoped_lock lock{mutex_};
    waiting_.horizon = core::end_of_time;
    has_room_.notify_all();
    wake();
}

void Mailbox::attach() {
    const std::scoped_lock lock{mutex_};
    if (std::exchange(was_attached_, true)) {
        throw std::runtime_error("its feed has had a source before; make a new feed for each pipeline");
    }
}

void Mailbox::listen(std::function<void()> wake) {
    const std::scoped_lock lock{mutex_};
    wake_ = std::move(wake);
}

void Mailbox::detach() {
    const std::scoped_lock lock{mutex_};
    wake_ = nullptr;
    waiting_ = {.horizon = core::end_of_time};
    has_room_.notify_all();
}

Mailbox::Delivery Mailbox::take() {
    const std::scoped_lock lock{mutex_};
    held_bytes_ += std::exchange(waiting_bytes_, 0);
    return std::exchange(waiting_, {.horizon = waiting_.horizon});
}

void Mailbox::set_held(std::size_t bytes) {
    const std::scoped_lock lock{mutex_};
    if (std::exchange(held_bytes_, bytes) > bytes) has_room_.notify_all();
}

/// Under the lock, so that the pipeline and its executor cannot be destroyed during the call.
void Mailbox::wake() const {
    if (wake_) wake_();
}

}  // namespace npupipe::actors
