#include "live/kept_capture.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cstring>

namespace npupipe::actors {
namespace {

/// The vendor's reader cuts neither a dictionary nor records of variable size, so those have one slice.
std::uint64_t slice_size(wire::Feed feed) {
    using wire::Feed;
    const bool is_whole =
        feed == Feed::hash_dictionary || feed == Feed::type_dictionary || feed == Feed::variable_capture_op_info;
    return is_whole ? UINT64_MAX : 16 * wire::SlicedFile::usual_size;
}

}  // namespace

KeptCapture::KeptCapture(const std::filesystem::path& parent, std::uint32_t session, const wire::ProcessFacts& process,
                         std::unique_ptr<LogReader> layouts, std::int64_t& room)
    : layouts_{std::move(layouts)}, room_{room} {
    const std::int64_t ms = process.start.unix_ns / 1'000'000;
    folder_ = parent / fmt::format("PROF_{:06}_{:%Y%m%d%H%M%S}{:03}_{:016}", session, fmt::gmtime(ms / 1000), ms % 1000,
                                   process.process);
}

void KeptCapture::on_metadata(std::string_view path, std::string_view text) {
    wire::OutputFile file{folder_ / path};
    file.write(text);
    file.close_and_mark();
    room_ -= std::ssize(text);
}

KeptCapture::Channel& KeptCapture::channel_of(const wire::Channel& channel) {
    if (const auto known = channels_.find(channel); known != channels_.end()) return known->second;
    const auto next_size = [feed = channel.feed] { return slice_size(feed); };
    return channels_.emplace(channel, Channel{{folder_ / wire::path_of(channel), next_size}}).first->second;
}

/// A device's rolling counter starts anew after a reset. It is written as if it had run on, or a reader would take the
/// jump for a loss. The collector sends whole records.
void KeptCapture::on_data(const wire::Channel& channel, wire::Bytes bytes) {
    Channel& kept = channel_of(channel);
    std::size_t at = kept.gathered.size();
    kept.gathered.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const RecordFormat format = channel.feed == wire::Feed::pmu ? layouts_->pmu_format() : layouts_->log_format();
    if ((channel.feed != wire::Feed::soc_log && channel.feed != wire::Feed::pmu) || !format.has_sequence) return;

    constexpr unsigned first_bit = 6;
    for (; at + format.size <= kept.gathered.size(); at += format.size) {
        std::uint16_t word = 0;
        std::memcpy(&word, &kept.gathered[at], sizeof word);
        if (!kept.counter_shift) kept.counter_shift = kept.next_counter - (word >> first_bit);
        const unsigned counter = ((word >> first_bit) + *kept.counter_shift) % 16;
        word = static_cast<std::uint16_t>((word & ~(15U << first_bit)) | counter << first_bit);
        std::memcpy(&kept.gathered[at], &word, sizeof word);
        kept.next_counter = counter + 1;
    }
}

void KeptCapture::skip(const wire::Channel& channel) {
    if (commit()) channel_of(channel).file.skip();
}

bool KeptCapture::commit() {
    // For the markers and the end files that are still to come.
    constexpr std::int64_t reserve = 64 << 10;
    std::int64_t bytes = 0;
    for (const auto& [id, channel] : channels_) bytes += std::ssize(channel.gathered);
    if (bytes > room_ - reserve) return false;
    room_ -= bytes;
    for (auto& [id, channel] : channels_) {
        channel.file.write(channel.gathered);
        channel.file.flush();
        channel.gathered.clear();
    }
    return true;
}

void KeptCapture::finish(const std::optional<wire::Moment>& end, const std::vector<std::uint32_t>& devices) {
    for (auto& [id, channel] : channels_) channel.file.close(false);
    if (!end) return;
    send_end_file(*end, std::nullopt, *this);
    for (const std::uint32_t device : devices) send_end_file(*end, device, *this);
}

}  // namespace npupipe::actors
