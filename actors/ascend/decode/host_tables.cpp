#include "decode/host_tables.hpp"

#include <optional>

#include "record/table_records.hpp"

namespace npupipe::actors {
namespace {

/// Has a call for each of wire::HostTableRecords. It returns nothing for a record that is corrupt.
struct Reader {
    const TickClock& clock;
    HostNames& names;
    core::Names& words;

    Stamp stamp(wire::Header header) const { return {clock.unix_ns(Ticks{header.time})}; }

    std::optional<TxMessage> operator()(const wire::TxInfo& raw) const {
        if (!clock.is_plausible(Ticks{raw.start}) || !clock.is_plausible(Ticks{raw.end})) return std::nullopt;
        const Name domain = names.known_text(raw.domain);
        return TxMessage{
            .at = {clock.unix_ns(Ticks{raw.start})},
            .end_ns = clock.unix_ns(Ticks{raw.end}),
            .mark = raw.mark,
            .payload = raw.payload,
            .domain = raw.is_mstx == 0    ? nullptr
                      : domain != nullptr ? domain
                                          : words.intern("invalid"),
            .process = raw.process,
            .thread = raw.thread,
            .category = raw.category,
            .event_type = raw.event_type,
            .payload_type = raw.payload_type,
            .message_type = raw.message_type,
            .segment = raw.segment,
            .text = raw.message,
        };
    }

    std::optional<Fusion> operator()(const wire::FusionInfo& raw) const {
        const std::array originals = raw.originals;
        if (raw.count > originals.size()) return std::nullopt;
        Fusion fusion{stamp(raw.header), raw.header.thread, names.text(raw.name), {raw.count}, raw.bytes};
        for (std::uint32_t i = 0; i < raw.count; ++i) fusion.originals.items[i] = names.text(originals[i]);
        return fusion;
    }

    std::optional<ModelName> operator()(const wire::GraphIdMap& raw) const {
        return ModelName{stamp(raw.header), raw.model, names.text(raw.model_name)};
    }

    std::optional<Allocation> operator()(const wire::TaskMemoryInfo& raw) const {
        return Allocation{{stamp(raw.header).time_ns, raw.device},
                          names.text(raw.op_name),
                          raw.address,
                          raw.bytes,
                          raw.total_allocated,
                          raw.total_reserved,
                          raw.header.thread};
    }
};

template <class Raw>
void emit(wire::Bytes records, const std::string& file, const Reader& read, core::Outlet& outlet) {
    using Record = typename std::invoke_result_t<Reader, Raw>::value_type;
    core::BatchRef batch = outlet.pool().make<Record>();
    for (std::size_t at = 0; at < records.size(); at += sizeof(Raw)) {
        if (const std::optional<Record> record = read(wire::read<Raw>(&records[at]))) {
            batch->append(*record);
        } else {
            outlet.account().drop(core::reason::record_corrupt, 1, {.detail = file + " holds garbage"});
        }
    }
    outlet.emit(std::move(batch));
}

}  // namespace

void decode_host_table(wire::Feed feed, wire::Bytes records, const std::string& file, const TickClock& clock,
                       HostNames& names, core::Outlet& outlet) {
    const Reader reader{clock, names, outlet.names()};
    std::apply(
        [&]<class... Raw>(const Raw&... /*kinds*/) {
            ((feed == wire::feed_of<Raw> ? emit<Raw>(records, file, reader, outlet) : void()), ...);
        },
        wire::HostTableRecords{});
}

}  // namespace npupipe::actors
