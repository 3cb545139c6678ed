// PCIe, QoS and what the scheduler samples. Each binary record is a sample by itself.
#include <algorithm>
#include <array>
#include <utility>

#include "sampling/figures.hpp"
#include "sampling/series_parser.hpp"
#include "wire/bytes.hpp"
#include "wire/sample_records.hpp"

namespace npupipe::actors {
namespace {

class PcieParser final : public SeriesParser {
public:
    using SeriesParser::SeriesParser;

    std::size_t record_size() const override { return sizeof(wire::PcieSample); }
    std::string_view lacking_key() const override { return setup().device_monotonic ? "" : "clock_monotonic_raw"; }
    std::optional<std::int64_t> time_in(const std::byte* bytes) const override {
        const std::uint64_t ns = wire::read<wire::PcieSample>(bytes).monotonic_ns;
        const std::optional<TickClock>& clock = setup().device_monotonic;
        return clock && ns != 0 ? time_by(*clock, ns) : std::nullopt;
    }

    Outcome read(std::string_view record) override {
        const auto raw = wire::read<wire::PcieSample>(bytes_in(record));
        // The vendor lists no sample in which nothing was sent. But on a 910B its table is the last sample of all.
        const bool is_idle = raw.values[1] < raw.values[0];
        if (is_idle && setup().platform != 5) return Outcome::unused;
        SeriesSample& sample = add(Series::pcie, time_in(bytes_in(record)).value_or(0));
        sample.is_listed &= !is_idle;
        for (std::size_t i = 0; i < raw.values.size(); ++i) {
            const bool is_absent = i % pcie_value::per_kind == 0 && raw.values[i] == pcie_value::no_least;
            sample.values[i] = is_absent ? SeriesSample::unknown : pcie_value::in_unit(i, raw.values[i]);
        }
        return Outcome::used;
    }
};

class QosParser final : public SeriesParser {
public:
    using SeriesParser::SeriesParser;

    std::size_t record_size() const override { return sizeof(wire::QosSample); }
    std::optional<std::int64_t> time_in(const std::byte* bytes) const override {
        const std::uint64_t time = wire::read<wire::QosSample>(bytes).time;
        return time == 0 ? std::nullopt : time_by(setup().ticks, time);
    }

    Outcome read(std::string_view record) override {
        const auto raw = wire::read<wire::QosSample>(bytes_in(record));
        const std::vector<Name>& events = setup().qos_events;
        for (std::uint32_t i = 0; i < std::min(events.size(), raw.mb_per_s.size()); ++i)
            add(Series::qos, setup().ticks.unix_ns(Ticks{raw.time}), i, events[i]).values[0] = raw.mb_per_s[i];
        return events.empty() ? Outcome::unused : Outcome::used;
    }
};

class SocParser final : public SeriesParser {
public:
    /// The accelerators' samples may lie in the log of tasks, whose other records are for another decoder.
    SocParser(const Context& context, bool is_task_log) : SeriesParser{context}, is_task_log_{is_task_log} {}

    std::size_t record_size() const override { return sizeof(wire::SocSample); }
    std::optional<std::int64_t> time_in(const std::byte* bytes) const override {
        const auto raw = wire::read<wire::SocSample>(bytes);
        const std::optional<std::int64_t> time_ns = raw.time == 0 ? std::nullopt : time_by(setup().ticks, raw.time);
        if (!has_known_layout() || raw.header.magic == wire::device_magic) return time_ns.value_or(0);
        return is_task_log_ ? std::nullopt : time_ns;
    }

    Outcome read(std::string_view record) override {
        const auto raw = wire::read<wire::SocSample>(bytes_in(record));
        const unsigned function = raw.header.function();
        if (is_task_log_ && function != wire::SocSample::accelerator) return Outcome::unused;
        if (!has_known_layout() || function == wire::SocSample::qos || function == wire::SocSample::low_power)
            return Outcome::unknown;
        if (function < wire::SocSample::sio || function > wire::SocSample::levels) return Outcome::unused;
        const std::optional<std::int64_t> time_ns = time_by(setup().ticks, raw.time);
        if (!time_ns) return Outcome::corrupt;
        if (function == wire::SocSample::sio) return read_sio(raw, *time_ns);
        if (function == wire::SocSample::accelerator) return read_accelerator(raw, *time_ns);
        if (function == wire::SocSample::chip_link) return read_link(raw, *time_ns);
        add(Series::soc, *time_ns).values = {static_cast<double>(raw.words[0] & 7U),
                                             static_cast<double>(raw.words[0] >> 3U & 0xFFU)};
        return Outcome::used;
    }

    void on_gap() override { sio_before_ns_ = {}; }

private:
    static constexpr std::uint32_t max_accelerators = 1024;

    bool has_known_layout() const { return setup().platform < 15; }  // a 950 has others

    /// The vendor's exporter takes the first of each pair for reading in the log, and for writing in the other file.
    Outcome read_accelerator(const wire::SocSample& raw, std::int64_t time_ns) const {
        if (raw.part >= max_accelerators) return Outcome::corrupt;
        SeriesSample& sample = add(Series::accelerator, time_ns, raw.part);
        for (std::size_t i = 0; i < 4; ++i) sample.values[i] = raw.words[2 * (is_task_log_ ? i : i ^ 1U)];
        return Outcome::used;
    }

    Outcome read_link(const wire::SocSample& raw, std::int64_t time_ns) const {
        const unsigned link = raw.header.sqe_type();
        if (link != wire::SocSample::pa_link && link != wire::SocSample::pcie_link) return Outcome::unused;
        const bool is_pa = link == wire::SocSample::pa_link;
        // Each kind of link has two columns of its own, so the two kinds can share the links' numbers.
        SeriesSample& sample = add(Series::chip_link, time_ns, raw.part & 63U);
        sample.values.fill(SeriesSample::unknown);
        for (const std::size_t i : {0U, 1U}) sample.values[is_pa ? i : 2 + i] = static_cast<double>(raw.wide(i));
        return Outcome::used;
    }

    Outcome read_sio(const wire::SocSample& raw, std::int64_t time_ns) {
        if (raw.part >= sio_before_ns_.size()) return Outcome::unused;
        const std::optional<std::int64_t> before_ns = std::exchange(sio_before_ns_[raw.part], time_ns);
        if (!before_ns || *before_ns >= time_ns) return Outcome::used;
        SeriesSample& sample = add(Series::sio, time_ns, raw.part);
        for (std::size_t i = 0; i < raw.words.size(); ++i)
            sample.values[i] = mb_per_second(raw.words[i], time_ns - *before_ns);
        return Outcome::used;
    }

    bool is_task_log_;
    std::array<std::optional<std::int64_t>, 2> sio_before_ns_;  ///< for each die
};

}  // namespace

std::unique_ptr<SeriesParser> make_pcie_parser(const SeriesParser::Context& context) {
    return std::make_unique<PcieParser>(context);
}
std::unique_ptr<SeriesParser> make_qos_parser(const SeriesParser::Context& context) {
    return std::make_unique<QosParser>(context);
}
std::unique_ptr<SeriesParser> make_soc_parser(const SeriesParser::Context& context) {
    return std::make_unique<SocParser>(context, false);
}
std::unique_ptr<SeriesParser> make_soc_log_parser(const SeriesParser::Context& context) {
    return std::make_unique<SocParser>(context, true);
}

}  // namespace npupipe::actors
