// The `perfetto` sink: the timeline as a native Perfetto trace.
#include <npupipe/sink.hpp>

#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "output/folder.hpp"
#include "perfetto/bundles.hpp"
#include "perfetto/field_writer.hpp"
#include "perfetto/interner.hpp"
#include "perfetto/schema.hpp"
#include "timeline/timeline_sink.hpp"

namespace npupipe::perfetto {
namespace {

using timeline::Argument;
using timeline::Slice;

constexpr auto align_rank =
    Option{"align.rank", -1,
           "The rank to name the tracks after; -1 for none. Traces of different ranks can be concatenated"}
        .between(-1, 1 << 20);
constexpr Option align_offset{"align.offset_ns", 0,
                              "The rank's clock offset from rank_clocks.csv. It is subtracted from every time"};
constexpr Option align_at{"align.at_ns", 0, "The time at which the rank's clock offset was measured"};
constexpr auto align_drift =
    Option{"align.drift_ppm", 0.0, "How fast the rank's clock offset grows, in parts per million"}.between(-1000, 1000);

/// Makes a trace one rank's part of a larger one.
struct Alignment {
    explicit Alignment(const Options& options)
        : rank{options[align_rank]},
          offset_ns{options[align_offset]},
          at_ns{options[align_at]},
          drift{options[align_drift] / 1e6} {}

    std::uint64_t time(std::int64_t ns) const {
        if (rank < 0) return ns;
        const auto drifted_ns =
            static_cast<std::int64_t>(drift * (static_cast<double>(ns) - static_cast<double>(at_ns)));
        return static_cast<std::uint64_t>(std::max<__int128_t>(__int128_t{ns} - offset_ns - drifted_ns, 0));
    }
    /// Tracks and arrows have ids that hold for a whole trace. The golden ratio keeps the ranks' ranges far apart.
    std::uint64_t id(std::uint64_t own) const {
        return own + static_cast<std::uint64_t>(rank + 1) * 0x9E3779B97F4A7C15;
    }
    std::uint32_t sequence() const { return static_cast<std::uint32_t>(rank + 2); }

    std::int64_t rank;
    std::int64_t offset_ns;
    std::int64_t at_ns;
    double drift;
};

/// Past this, interning starts afresh.
constexpr std::size_t max_interned_bytes = 4 << 20;

/// Lanes are named in every event, so they get the small numbers.
constexpr std::uint64_t uuid_of_group(std::uint32_t group) { return (std::uint64_t{1} << 48) + group; }

/// As the tables print it. It compresses better too.
double to_three_decimals(double value) { return std::abs(value) < 1e12 ? std::rint(value * 1000) / 1000 : value; }

/// Groups are plain tracks, not processes: only those can order their children, and lanes merge only among them.
/// The order of the groups themselves is the viewer's, since a track without a parent has no rank.
class TraceWriter final : public timeline::Writer {
public:
    TraceWriter(const Options& options, Threads threads)
        : alignment_{options},
          folder_{options[timeline::TimelineSink::dir]},
          bundles_{folder_.create("trace.pftrace"), threads} {
        add_packet([](Message<TracePacket>& packet) {
            packet.add_uint32(TracePacket::sequence_flags, incremental_state_cleared | needs_incremental_state);
            packet.add_bool(TracePacket::first_packet_on_sequence, true);
        });
    }

    void describe(Capture capture) override {
        if (alignment_.rank >= 0) return;  // what follows would be said of the whole trace
        // It tells a viewer that times are Unix times, and has to come before any of them.
        if (!std::exchange(has_begun_, true)) add_clock(capture);
        add_packet([&](Message<TracePacket>& packet) {
            Message<TraceAttributes> attributes{packet, TracePacket::trace_attributes};
            const auto add_number = [&](const char* key, std::uint32_t value) {
                if (value == NPUPIPE_NONE) return;
                Message<Attribute> attribute{attributes, TraceAttributes::attribute};
                attribute.add_string(Attribute::key, key);
                attribute.add_int64(Attribute::long_value, value);
            };
            add_number("process", capture.process());
            add_number("rank", capture.raw().rank);
            Message<Attribute> chip{attributes, TraceAttributes::attribute};
            chip.add_string(Attribute::key, "chip");
            chip.add_string(Attribute::string_value, timeline::spell(capture.chip()));
        });
    }

    void declare(const timeline::Group& group) override {
        has_begun_ = true;
        std::string name = alignment_.rank < 0 ? "" : "Rank " + std::to_string(alignment_.rank) + ": ";
        name += group.name;
        if (!group.place.empty()) name.append(" (").append(group.place).append(")");
        add_packet([&](Message<TracePacket>& packet) {
            Message<TrackDescriptor> track{packet, TracePacket::track_descriptor};
            track.add_uint64(TrackDescriptor::uuid, alignment_.id(uuid_of_group(group.id)));
            track.add_string(TrackDescriptor::name, name);
            track.add_enum(TrackDescriptor::child_ordering, explicit_ordering);
        });
    }

    void declare(const timeline::Lane& lane, const timeline::Heading& heading) override {
        add_packet([&](Message<TracePacket>& packet) {
            Message<TrackDescriptor> track{packet, TracePacket::track_descriptor};
            track.add_uint64(TrackDescriptor::uuid, alignment_.id(lane.id));
            track.add_uint64(TrackDescriptor::parent_uuid, alignment_.id(uuid_of_group(lane.group)));
            track.add_string(TrackDescriptor::name, heading.name.data(), heading.name.size());
            track.add_int32(TrackDescriptor::sibling_order_rank, heading.order);
            if (heading.unit.empty()) return;
            Message<CounterDescriptor> counter{track, TrackDescriptor::counter};
            counter.add_string(CounterDescriptor::unit_name, heading.unit.data(), heading.unit.size());
        });
    }

    // Flattened, so that each field's tag is a constant.
    [[gnu::flatten]] void write(const Slice& slice) override {
        look_up_texts(slice);
        const std::size_t fields = 20 + 3 * slice.arguments.size() + slice.leaving.count + slice.arriving.size();
        FieldWriter out{bundles_.packets().room(fields * FieldWriter::max_field + definitions_.size())};
        out.message(Trace::packet, [&] {
            const EventType type = slice.is_instant ? EventType::instant : EventType::slice_begin;
            add_event(out, slice.lane, slice.start_ns, type, [&] { fill(out, slice); });
            if (definitions_.size() != 0) out.bytes(TracePacket::interned_data, definitions_.view());
            out.varint(TracePacket::sequence_flags, needs_incremental_state);
            out.varint(TracePacket::trusted_packet_sequence_id, alignment_.sequence());
        });
        if (!slice.is_instant) add_plain_event(out, slice.lane, slice.end_ns, EventType::slice_end, [] {});
        commit(out);
        if (definitions_.size() != 0) after_definitions();
    }

    void sample(const timeline::Lane& lane, const timeline::Heading& /*heading*/, std::int64_t time_ns,
                double value) override {
        FieldWriter out{bundles_.packets().room(8 * FieldWriter::max_field)};
        add_plain_event(out, lane, time_ns, EventType::counter,
                        [&] { out.real(TrackEvent::double_counter_value, value); });
        commit(out);
    }

    void flush() override {
        bundles_.write();
        folder_.flush();
    }

    void finish(Ending /*ending*/) override {
        bundles_.write();
        folder_.close();
    }

private:
    template <class Fill>
    void add_packet(const Fill& fill_packet) {
        {
            Message<Trace> trace{bundles_.packets()};
            Message<TracePacket> packet{trace, Trace::packet};
            fill_packet(packet);
            packet.add_uint32(TracePacket::trusted_packet_sequence_id, alignment_.sequence());
        }
        bundles_.write_if_full();
    }

    void commit(const FieldWriter& out) {
        bundles_.packets().commit(out.end());
        bundles_.write_if_full();
    }

    template <class Fill>
    void add_event(FieldWriter& out, const timeline::Lane& lane, std::int64_t time_ns, EventType type,
                   const Fill& fill_event) const {
        out.time(TracePacket::timestamp, alignment_.time(time_ns));
        out.message(TracePacket::track_event, [&] {
            out.varint(TrackEvent::type, static_cast<std::uint64_t>(type));
            out.varint(TrackEvent::track_uuid, alignment_.id(lane.id));
            fill_event();
        });
    }

    /// A whole packet, for an event without texts.
    template <class Fill>
    void add_plain_event(FieldWriter& out, const timeline::Lane& lane, std::int64_t time_ns, EventType type,
                         const Fill& fill_event) const {
        out.message(Trace::packet, [&] {
            add_event(out, lane, time_ns, type, fill_event);
            out.varint(TracePacket::trusted_packet_sequence_id, alignment_.sequence());
        });
    }

    /// It comes first, because new texts make the packet longer.
    void look_up_texts(const Slice& slice) {
        if (iids_.size() < 2 + 2 * slice.arguments.size()) iids_.resize(2 + 2 * slice.arguments.size());
        std::uint32_t* iid = iids_.data();
        *iid++ = categories_.iid_of(slice.category);
        *iid++ = names_.iid_of(slice.name);
        for (const Argument& argument : slice.arguments) {
            *iid++ = argument_names_.iid_of(argument.name);
            if (argument.type == Argument::Type::text) *iid++ = argument_texts_.iid_of(argument.text);
        }
    }

    void fill(FieldWriter& out, const Slice& slice) const {
        const std::uint32_t* iid = iids_.data();
        out.varint(TrackEvent::category_iids, *iid++);
        out.varint(TrackEvent::name_iid, *iid++);
        for (const Argument& argument : slice.arguments) {
            out.message(TrackEvent::debug_annotations, [&] {
                out.varint(DebugAnnotation::name_iid, *iid++);
                switch (argument.type) {
                    case Argument::Type::text:
                        return out.varint(DebugAnnotation::string_value_iid, *iid++);
                    case Argument::Type::integer:
                        return out.varint(DebugAnnotation::int_value, static_cast<std::uint64_t>(argument.integer));
                    case Argument::Type::real:
                        return out.real(DebugAnnotation::double_value, to_three_decimals(argument.real));
                }
            });
        }
        for (std::uint32_t i = 0; i < slice.leaving.count; ++i)
            out.fixed64(TrackEvent::flow_ids, alignment_.id(slice.leaving.first + i));
        for (const std::uint64_t arrow : slice.arriving)
            out.fixed64(TrackEvent::terminating_flow_ids, alignment_.id(arrow));
    }

    [[gnu::noinline]] void after_definitions() {
        definitions_.clear();
        const auto interners = {&categories_, &names_, &argument_names_, &argument_texts_};
        std::size_t memory = 0;
        for (const Interner* interner : interners) memory += interner->memory();
        if (memory <= max_interned_bytes) return;

        for (Interner* interner : interners) interner->clear();
        add_packet([](Message<TracePacket>& packet) {
            packet.add_uint32(TracePacket::sequence_flags, incremental_state_cleared | needs_incremental_state);
        });
    }

    void add_clock(Capture capture) {
        add_packet([&](Message<TracePacket>& packet) {
            Message<ClockSnapshot> snapshot{packet, TracePacket::clock_snapshot};
            snapshot.add_enum(ClockSnapshot::primary_trace_clock, realtime_clock);
            Message<Clock> clock{snapshot, ClockSnapshot::clocks};
            clock.add_uint32(Clock::clock_id, realtime_clock);
            clock.add_uint64(Clock::timestamp, std::max<std::int64_t>(capture.raw().start_ns, 0));
        });
    }

    Alignment alignment_;
    output::Folder folder_;
    Bundles bundles_;
    bool has_begun_ = false;
    std::vector<std::uint32_t> iids_;  ///< of the texts of the slice at hand, in the order of its fields
    Bytes definitions_;                ///< of the texts that the packet at hand is the first to use
    Interner categories_{InternedData::event_categories, definitions_};
    Interner names_{InternedData::event_names, definitions_};
    Interner argument_names_{InternedData::debug_annotation_names, definitions_};
    Interner argument_texts_{InternedData::debug_annotation_string_values, definitions_};
};

class PerfettoSink final : public timeline::TimelineSink {
public:
    static constexpr const char* help = "Writes the timeline to trace.pftrace, Perfetto's own compact format.";
    static constexpr const char* output_files = "trace.pftrace";

    PerfettoSink(const Options& options, Threads threads)
        : TimelineSink{std::make_unique<TraceWriter>(options, threads), options} {}
};

}  // namespace
}  // namespace npupipe::perfetto

NPUPIPE_SINK(npupipe::perfetto::PerfettoSink, "perfetto", npupipe::perfetto::PerfettoSink::dir,
             npupipe::perfetto::align_rank, npupipe::perfetto::align_offset, npupipe::perfetto::align_at,
             npupipe::perfetto::align_drift)
