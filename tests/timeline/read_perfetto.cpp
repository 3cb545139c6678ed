// Reads a native trace as Perfetto's importer does: interning in file order, a stable sort, and a stack for each track.
#include <libdeflate.h>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "support/files.hpp"
#include "timeline/trace.hpp"

namespace npupipe::test {
namespace {

using protozero::pbf_reader;

struct Track {
    std::string name;
    std::uint64_t parent = 0;
    std::string unit;
    bool is_counter = false;
};

struct Event {
    std::int64_t time_ns = -1;
    int type = 0;
    std::uint64_t track = 0;
    Drawn slice;
    std::optional<double> value;
    std::vector<std::uint64_t> leaving;
    std::vector<std::uint64_t> arriving;
};

/// protozero checks wire types only with assertions.
bool next(pbf_reader& message, std::uint32_t& field) {
    if (!message.next()) return false;
    field = message.tag_and_type();
    return true;
}
constexpr std::uint32_t varint(std::uint32_t number) { return number << 3; }
constexpr std::uint32_t fixed64(std::uint32_t number) { return number << 3 | 1; }
constexpr std::uint32_t bytes(std::uint32_t number) { return number << 3 | 2; }

class Importer {
public:
    void read_packet(pbf_reader packet) {
        Event event;
        std::uint32_t sequence = 0;
        std::uint32_t flags = 0;
        std::optional<pbf_reader> interned;
        std::optional<pbf_reader> payload;
        for (std::uint32_t field = 0; next(packet, field);) {
            if (field == varint(8)) {
                event.time_ns = packet.get_int64();
            } else if (field == varint(10)) {
                sequence = packet.get_uint32();
            } else if (field == varint(13)) {
                flags = packet.get_uint32();
            } else if (field == bytes(11)) {
                payload = packet.get_message();
            } else if (field == bytes(12)) {
                interned = packet.get_message();
            } else if (field == bytes(60)) {
                read_track(packet.get_message());
            } else {
                require(field == bytes(6) || field == varint(87) || field == bytes(126), "a packet's fields are known");
                require(field != bytes(6) || events_.empty(), "the clock snapshot comes first");
                packet.skip();
            }
        }
        require(sequence != 0, "every packet is on a sequence");
        if (std::exchange(sequence_, sequence) != sequence) interned_.reset();  // each rank has its own
        if ((flags & 1) != 0) interned_.emplace();
        require(interned_.has_value(), "the first packet clears the state");
        may_use_state_ = (flags & 2) != 0;
        if (interned) read_interned(*interned);
        if (payload) read_event(*payload, std::move(event));
    }

    Trace finish() {
        std::stable_sort(events_.begin(), events_.end(),
                         [](const Event& a, const Event& b) { return a.time_ns < b.time_ns; });
        for (Event& event : events_) apply(event);
        for (const auto& [track, stack] : stacks_) require(stack.empty(), "every slice ends");
        require(open_arrows_.empty(), "every arrow ends");
        return std::move(trace_);
    }

private:
    void read_track(pbf_reader message) {
        Track track;
        std::uint64_t uuid = 0;
        for (std::uint32_t field = 0; next(message, field);) {
            if (field == varint(1)) {
                uuid = message.get_uint64();
            } else if (field == bytes(2)) {
                track.name = message.get_string();
            } else if (field == varint(5)) {
                track.parent = message.get_uint64();
            } else if (field == bytes(8)) {
                track.is_counter = true;
                if (pbf_reader counter = message.get_message(); counter.next(6)) track.unit = counter.get_string();
            } else {
                require(field == varint(11) || field == varint(12), "a track's fields are known");
                message.skip();
            }
        }
        require(track.parent == 0 || tracks_.contains(track.parent), "a track comes after its parent");
        require(uuid != 0 && tracks_.emplace(uuid, track).second, "a track is described once");
    }

    void read_interned(pbf_reader tables) {
        require(may_use_state_, "a packet that defines ids needs the state");
        while (tables.next()) {
            const std::uint32_t table = tables.tag();
            pbf_reader entry = tables.get_message();
            require(entry.next(1), "an interned text has an id");
            const std::uint64_t iid = entry.get_uint64();
            require(iid != 0 && entry.next(2), "an id is not 0, and has a text");
            require(interned_->emplace(std::pair{table, iid}, entry.get_string()).second, "an id is defined once");
        }
    }

    const std::string& text(std::uint32_t table, std::uint64_t iid) const {
        const auto found = interned_->find({table, iid});
        require(may_use_state_ && found != interned_->end(), "an id is defined before it is used");
        return found->second;
    }

    void read_argument(pbf_reader message, Drawn& slice) const {
        std::string name;
        Value value;
        for (std::uint32_t field = 0; next(message, field);) {
            if (field == varint(1)) {
                name = text(3, message.get_uint64());
            } else if (field == varint(4)) {
                value = static_cast<double>(message.get_int64());
            } else if (field == fixed64(5)) {
                value = message.get_double();
            } else {
                require(field == varint(17), "an annotation's fields are known");
                value = text(29, message.get_uint64());
            }
        }
        require(slice.arguments.emplace(name, value).second, "arguments differ in name");
    }

    void read_event(pbf_reader message, Event event) {
        for (std::uint32_t field = 0; next(message, field);) {
            if (field == varint(3)) {
                event.slice.category = text(1, message.get_uint64());
            } else if (field == bytes(4)) {
                read_argument(message.get_message(), event.slice);
            } else if (field == varint(9)) {
                event.type = message.get_enum();
            } else if (field == varint(10)) {
                event.slice.name = text(2, message.get_uint64());
            } else if (field == varint(11)) {
                event.track = message.get_uint64();
            } else if (field == fixed64(44)) {
                event.value = message.get_double();
            } else {
                require(field == fixed64(47) || field == fixed64(48), "an event's fields are known");
                (field == fixed64(47) ? event.leaving : event.arriving).push_back(message.get_fixed64());
            }
        }
        require(event.time_ns >= 0, "an event has a time that is not negative");
        require(tracks_.contains(event.track), "a track is described before its first event");
        events_.push_back(std::move(event));
    }

    void apply(Event& event) {
        enum Type { begin = 1, end, instant, counter };
        const Track& track = tracks_.at(event.track);
        const std::string& group = tracks_.at(track.parent).name;
        require(track.is_counter == (event.type == counter), "counter tracks take values, and only they do");
        if (event.type == counter) {
            const std::string name = group + ": " + track.name + " [" + track.unit + "]";
            trace_.counters[name].emplace_back(event.time_ns, event.value.value());
            return;
        }
        std::vector<std::size_t>& stack = stacks_[event.track];
        if (event.type == end) {
            require(!stack.empty(), "an end has a begin");
            trace_.slices[stack.back()].end_ns = event.time_ns;
            return stack.pop_back();
        }
        require(event.type == begin || event.type == instant, "an event's type is known");
        require(stack.size() < 512, "slices are at most 512 deep");
        const std::size_t index = trace_.slices.size();
        Drawn& slice = trace_.slices.emplace_back(std::move(event.slice));
        slice.group = group;
        slice.track = track.name;
        slice.lane = event.track;
        slice.start_ns = slice.end_ns = event.time_ns;
        slice.depth = stack.size();
        if (event.type == begin) stack.push_back(index);

        for (const std::uint64_t id : event.leaving) {
            require(used_arrows_.insert(id).second, "an arrow starts once");
            open_arrows_[id] = index;
        }
        for (const std::uint64_t id : event.arriving) {
            const auto start = open_arrows_.extract(id);
            require(!start.empty(), "an arrow ends once, after it has started");
            trace_.arrows.push_back({start.mapped(), index});
        }
    }

    std::map<std::uint64_t, Track> tracks_;
    std::uint32_t sequence_ = 0;
    std::optional<std::map<std::pair<std::uint32_t, std::uint64_t>, std::string>> interned_;
    bool may_use_state_ = false;
    std::vector<Event> events_;
    std::map<std::uint64_t, std::vector<std::size_t>> stacks_;
    std::set<std::uint64_t> used_arrows_;
    std::map<std::uint64_t, std::size_t> open_arrows_;
    Trace trace_;
};

}  // namespace

std::string inflate_packets(std::string_view file) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater{
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
    std::string plain;
    std::string bundle(1 << 20, '\0');
    pbf_reader trace{file.data(), file.size()};
    for (std::uint32_t field = 0; next(trace, field);) {
        require(field == bytes(1), "a trace has only packets");
        pbf_reader packet = trace.get_message();
        require(packet.length() < 500'000, "a bundle is under 512 KB");
        require(next(packet, field) && field == bytes(50), "every packet is compressed");
        const protozero::data_view zlib = packet.get_view();
        std::size_t size = 0;
        const libdeflate_result result =
            libdeflate_zlib_decompress(inflater.get(), zlib.data(), zlib.size(), bundle.data(), bundle.size(), &size);
        require(result == LIBDEFLATE_SUCCESS && !packet.next(), "a bundle is one zlib stream");
        for (pbf_reader whole{bundle.data(), size}; whole.next();) whole.skip();  // throws if a packet is split
        plain.append(bundle, 0, size);
    }
    return plain;
}

Trace read_perfetto(const std::filesystem::path& file) {
    const std::string plain = inflate_packets(read_file(file));
    Importer importer;
    pbf_reader trace{plain};
    for (std::uint32_t field = 0; next(trace, field);) {
        require(field == bytes(1), "a bundle has only packets");
        importer.read_packet(trace.get_message());
    }
    return importer.finish();
}

}  // namespace npupipe::test
