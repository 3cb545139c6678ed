// Turns the records of one sampled file into samples. A record is some bytes of a fixed size, or a line of text.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "capture/ticks.hpp"
#include "record/sample.hpp"

namespace npupipe::actors {

/// What the metadata of the host's folder, or of a device's, says about its samples.
struct SeriesSetup {
    std::uint32_t device = NPUPIPE_NONE;
    std::uint32_t platform = 0;
    bool is_version_2 = false;
    std::int64_t start_ns = 0;
    std::int64_t boot_ns = 0;  ///< when the host's monotonic clock showed 0

    TickClock ticks;
    TickClock microseconds;  ///< since the device's clock was anchored
    TickClock unix_time;
    TickClock host_monotonic;
    std::optional<TickClock> device_monotonic;

    Name llc_mode = nullptr;  ///< "read" or "write"
    std::vector<Name> qos_events;
    std::int64_t memory_kb = 0;
    std::int64_t cpus = 0;
    std::int64_t jiffies_per_second = 0;
};

class SeriesParser {
public:
    struct Context {
        const SeriesSetup& setup;
        core::Names& names;
        std::deque<SeriesSample>& samples;  ///< gets them nearly in order of time
    };
    enum class Outcome : std::uint8_t {
        used,
        unused,   ///< no table needs it
        unknown,  ///< the vendor's exporter may make something of it
        corrupt,
    };

    explicit SeriesParser(const Context& context) : context_{context} {}
    SeriesParser(const SeriesParser&) = delete;
    SeriesParser& operator=(const SeriesParser&) = delete;
    virtual ~SeriesParser() = default;

    /// 0 for lines of text.
    virtual std::size_t record_size() const { return 0; }
    /// The time of a binary record, or nothing if no record can start here. `read` gets only those that have one.
    virtual std::optional<std::int64_t> time_in(const std::byte* /*bytes*/) const { return std::nullopt; }
    /// The key of the metadata without which the file cannot be read; empty if none is lacking.
    virtual std::string_view lacking_key() const { return {}; }

    virtual Outcome read(std::string_view record) = 0;
    /// Records are missing here, so a count that follows may not cover all the time since the one before it.
    virtual void on_gap() {}
    virtual void finish() {}

protected:
    const SeriesSetup& setup() const { return context_.setup; }
    Name intern(std::string_view text) const { return context_.names.try_intern(text); }

    SeriesSample& add(Series series, std::int64_t time_ns, std::uint32_t part = 0, Name label = nullptr) const {
        return context_.samples.emplace_back(
            SeriesSample{{time_ns, setup().device}, series, time_ns >= setup().start_ns, part, label});
    }

    /// Nothing for garbage.
    static std::optional<std::int64_t> time_by(const TickClock& clock, std::uint64_t reading) {
        return clock.is_plausible(Ticks{reading}) ? std::optional{clock.unix_ns(Ticks{reading})} : std::nullopt;
    }
    static const std::byte* bytes_in(std::string_view record) {
        return reinterpret_cast<const std::byte*>(record.data());
    }

private:
    Context context_;
};

using MakeSeriesParser = std::unique_ptr<SeriesParser>(const SeriesParser::Context& context);

// memory_series.cpp
MakeSeriesParser make_hbm_parser, make_ddr_parser, make_llc_parser;
// soc_series.cpp
MakeSeriesParser make_pcie_parser, make_qos_parser, make_soc_parser, make_soc_log_parser;
// link_series.cpp
MakeSeriesParser make_hccs_parser, make_nic_parser, make_roce_parser, make_network_parser;
// host_series.cpp
MakeSeriesParser make_host_cpu_parser, make_host_memory_parser;

}  // namespace npupipe::actors
