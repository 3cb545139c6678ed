#include "host_records.hpp"

#include <utility>
#include "process/profapi.hpp"
#include "reports.hpp"
#include "wire/host_kinds.hpp"

namespace npupipe::collector {
namespace {

using wire::Feed;

template <class Record>
Record read(std::string_view bytes) {
    return wire::read<Record>(reinterpret_cast<const std::byte*>(bytes.data()));
}

}  // namespace

bool HostRecords::drain(Link* link) {
    const std::scoped_lock lock{mutex};
    Reports& all = reports();
    const bool is_whole = all.queue.read([&](std::uint32_t tag, std::string_view bytes) {
        if (tag == Reports::tag(Report::text, false)) {
            dropped_ += names_.add_text(bytes) ? 0 : 1;
        } else if (tag == Reports::tag(Report::type_name, false)) {
            const auto key = read<Reports::TypeKey>(bytes);
            dropped_ += names_.add_type(key.level, key.type, bytes.substr(sizeof key)) ? 0 : 1;
        } else if (link != nullptr) {
            route(tag, bytes, *link);
        }
    });
    // What was dropped came after all that was in the queue, and before all that its freed room will take.
    const bool lacks_tracks = all.has_dropped_compact.exchange(false);
    all.queue.free();
    dropped_ += all.dropped.exchange(0);
    if (link == nullptr) return is_whole;

    if (lacks_tracks) link->add_gap({Feed::task_track, true}, true);
    link->count(live::Problem::What::queue_full, std::exchange(dropped_, 0));
    link->count(live::Problem::What::unknown_kind, std::exchange(unknown_, 0));
    send_names(*link);
    return is_whole;
}

void HostRecords::route(std::uint32_t tag, std::string_view record, Link& link) {
    const bool aging = (tag & Reports::aging_bit) != 0;
    if (tag == Reports::tag(Report::api, aging)) return link.add({Feed::api, aging}, record);

    const auto header = record.size() < sizeof(wire::Header) ? wire::Header{} : read<wire::Header>(record);
    const wire::HostKind* kind = find_host_kind(header, names_.type_name(header.level, header.type));
    if (kind == nullptr) {
        ++unknown_;
        return;
    }
    const std::size_t size = kind->is_compact ? wire::profapi::compact_bytes : wire::profapi::additional_bytes;
    if (record.size() == size) return link.add({kind->feed, aging}, record);
    if (kind->feed == Feed::capture_op_info && record.size() == sizeof header + header.payload_bytes) {
        return link.add({Feed::variable_capture_op_info, aging}, record);
    }
    std::string fitted{record};
    fitted.resize(size);
    link.add({kind->feed, aging}, fitted);
}

/// They are never dropped, since all later records need them.
void HostRecords::send_names(Link& link) {
    constexpr std::size_t piece = 1 << 20;
    for (const Feed feed : {Feed::hash_dictionary, Feed::type_dictionary}) {
        const std::string_view lines = feed == Feed::hash_dictionary ? names_.texts() : names_.types();
        std::size_t& sent = sent_[feed == Feed::hash_dictionary ? 0 : 1];
        for (; sent < lines.size(); sent = std::min(sent + piece, lines.size())) {
            link.send(live::Data{live::ChannelId::of({feed})}, lines.substr(sent, piece));
        }
    }
}

}  // namespace npupipe::collector
