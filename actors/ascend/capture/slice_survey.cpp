#include "capture/slice_survey.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "wire/bytes.hpp"
#include "wire/device_records.hpp"
#include "wire/host_kinds.hpp"

namespace npupipe::actors {
namespace {

using wire::Feed;

/// Fewer bytes could be equal by chance. No record is shorter.
constexpr std::uint64_t least_copy_bytes = 16;

std::uint64_t size_of(const std::string& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    return error ? 0 : size;
}

/// As many as there are.
std::string read_bytes(const std::string& file, std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    std::ifstream stream{file, std::ios::binary};
    stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    bytes.resize(stream.gcount());
    return bytes;
}

bool are_equal(const std::string& file, const std::string& other, std::uint64_t size) {
    constexpr std::size_t piece = 1 << 20;
    for (std::uint64_t at = 0; at < size; at += piece) {
        const std::size_t count = std::min<std::uint64_t>(piece, size - at);
        const std::string bytes = read_bytes(file, at, count);
        if (bytes.size() != count || bytes != read_bytes(other, at, count)) return false;
    }
    return true;
}

template <class Record>
std::optional<Record> record_at(const std::string& file, std::uint64_t offset) {
    const std::string bytes = read_bytes(file, offset, sizeof(Record));
    if (bytes.size() < sizeof(Record)) return std::nullopt;
    return wire::read<Record>(reinterpret_cast<const std::byte*>(bytes.data()));
}

std::optional<Ticks> time_at(Feed feed, const std::string& file, std::uint64_t offset) {
    if (wire::is_task_log(feed)) {  // all chips have the magic number and the time in the same place
        const auto entry = record_at<wire::SocLog>(file, offset);
        return entry && entry->header.magic == wire::device_magic ? std::optional{Ticks{entry->time}} : std::nullopt;
    }
    if (feed == Feed::api) {
        const auto call = record_at<wire::Api>(file, offset);
        if (!call || call->magic != wire::host_magic) return std::nullopt;
        return Ticks{call->end == wire::Api::event_mark ? call->begin : call->end};
    }
    const auto header = record_at<wire::Header>(file, offset);
    return header && header->magic == wire::host_magic ? std::optional{Ticks{header->time}} : std::nullopt;
}

/// 0 for a feed whose slices are not looked at.
std::size_t host_record_bytes(Feed feed) {
    if (feed == Feed::api) return sizeof(wire::Api);
    const auto is_it = [&](const wire::HostKind& kind) { return kind.feed == feed; };
    if (wire::is_host_table_feed(feed) || std::none_of(wire::host_kinds.begin(), wire::host_kinds.end(), is_it))
        return 0;
    return wire::is_additional(feed) ? sizeof(wire::TensorInfo) : sizeof(wire::TaskTrack);
}

}  // namespace

void find_copies(SliceList& list) {
    if (list.numbers.size() < 2) return;
    // The slices so far, by their size and a hash of how they begin. Only the first of each is compared in full.
    std::map<std::pair<std::uint64_t, std::size_t>, std::uint32_t> seen;
    for (const std::uint32_t number : list.numbers) {
        const std::string file = list.file(number);
        const std::uint64_t size = size_of(file);
        // A copy that has replaced another slice is damage, which reading it reports.
        if (size < least_copy_bytes || closing_size(file).value_or(size) != size) continue;
        const auto [earlier, is_new] =
            seen.try_emplace({size, std::hash<std::string>{}(read_bytes(file, 0, 4096))}, number);
        if (!is_new && are_equal(file, list.file(earlier->second), size)) list.copies[number] = earlier->second;
    }
}

std::map<std::uint32_t, SliceTimes> times_of(const wire::Channel& channel, const SliceList& list) {
    const std::size_t record_bytes = channel.aging ? host_record_bytes(channel.feed) : 0;
    std::map<std::uint32_t, SliceTimes> times;
    for (const std::uint32_t number : list.numbers) {
        if (record_bytes == 0 && (!wire::is_task_log(channel.feed) || number > 0)) break;
        const std::string file = list.file(number);
        const std::uint64_t size = size_of(file);
        if (size == 0 || list.copies.contains(number) || (record_bytes > 0 && size % record_bytes != 0)) continue;
        const std::optional<Ticks> first = time_at(channel.feed, file, 0);
        const std::optional<Ticks> last = record_bytes > 0 ? time_at(channel.feed, file, size - record_bytes) : first;
        if (first && last) times[number] = {std::min(*first, *last), std::max(*first, *last)};
    }
    return times;
}

void order_by_time(SliceList& list, const std::map<std::uint32_t, SliceTimes>& times) {
    std::vector<std::pair<std::uint32_t, SliceTimes>> order{times.begin(), times.end()};
    const auto is_swapped = [](const auto& before, const auto& after) {
        return after.second.last < before.second.first;
    };
    if (std::adjacent_find(order.begin(), order.end(), is_swapped) == order.end()) return;
    // The middle of a slice is a safer guide than either end, which may be a record that came late.
    const auto middle = [](const auto& slice) {
        return static_cast<std::uint64_t>(slice.second.first) / 2 + static_cast<std::uint64_t>(slice.second.last) / 2;
    };
    std::stable_sort(order.begin(), order.end(), [&](const auto& a, const auto& b) { return middle(a) < middle(b); });
    auto next = order.begin();
    for (const auto& place : times) list.moved[place.first] = next++->first;
}

}  // namespace npupipe::actors
