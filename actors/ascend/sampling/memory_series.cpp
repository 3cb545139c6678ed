// HBM, DDR and the last-level cache. Each record has what one counter counted since its last sample.
#include <algorithm>
#include <array>

#include "sampling/figures.hpp"
#include "sampling/series_parser.hpp"
#include "wire/bytes.hpp"
#include "wire/sample_records.hpp"

namespace npupipe::actors {
namespace {

/// A record of any of the three files, in any version.
struct TimedCount {
    std::int64_t time_ns;
    std::uint64_t count;
    std::size_t slot;  ///< `CountParser::no_slot` if no figure needs it
    std::uint32_t part;
};

/// Gathers the counts that one part has at one time.
class CountParser : public SeriesParser {
public:
    using SeriesParser::SeriesParser;

    std::optional<std::int64_t> time_in(const std::byte* bytes) const final {
        const std::optional<TimedCount> count = decode(bytes);
        return count && count->part < max_parts && count->count < max_count ? std::optional{count->time_ns}
                                                                            : std::nullopt;
    }

    Outcome read(std::string_view record) final {
        const std::optional<TimedCount> count = decode(bytes_in(record));
        if (!count) return Outcome::corrupt;
        if (count->slot == no_slot) return Outcome::unused;
        Part& part = parts_[count->part];
        if (part.time_ns && count->time_ns < *part.time_ns) return Outcome::corrupt;
        if (part.time_ns != count->time_ns) close(count->part);
        part.time_ns = latest_ns_ = count->time_ns;
        add_count(part.counts[count->slot], static_cast<double>(count->count));
        return Outcome::used;
    }

    void on_gap() final {
        // Only the counts of the latest time can be incomplete.
        for (std::uint32_t id = 0; id < max_parts; ++id) {
            if (parts_[id].time_ns != latest_ns_ || is_whole(parts_[id].counts)) close(id);
        }
        parts_ = {};
        follows_gap_ = true;
    }

    void finish() final {
        for (std::uint32_t id = 0; id < max_parts; ++id) close(id);
    }

protected:
    static constexpr std::uint32_t max_parts = 64;
    static constexpr std::uint32_t max_event = 0xFF;
    static constexpr std::uint64_t max_count = 1ULL << 48U;  ///< takes HBM over an hour
    static constexpr std::size_t no_slot = SIZE_MAX;

    using Counts = std::array<std::optional<double>, 8>;
    /// For each slot, the time since its last count; 0 if this is its first.
    using Intervals = std::array<std::int64_t, 8>;

    virtual std::optional<TimedCount> decode(const std::byte* bytes) const = 0;
    virtual void add_count(std::optional<double>& slot, double count) const { slot = count; }
    virtual bool is_whole(const Counts& counts) const = 0;
    virtual void write(std::uint32_t part, std::int64_t time_ns, const Counts& counts, const Intervals& ns) = 0;

    std::int64_t latest_ns() const { return latest_ns_; }

private:
    struct Part {
        std::optional<std::int64_t> time_ns;
        Counts counts;
        std::array<std::optional<std::int64_t>, 8> before_ns;
    };

    void close(std::uint32_t id) {
        Part& part = parts_[id];
        if (!part.time_ns) return;
        Intervals intervals{};
        bool has_first = false;
        for (std::size_t slot = 0; slot < intervals.size(); ++slot) {
            if (!part.counts[slot]) continue;
            has_first |= !part.before_ns[slot];
            intervals[slot] = *part.time_ns - part.before_ns[slot].value_or(*part.time_ns);
            part.before_ns[slot] = part.time_ns;
        }
        if (!has_first || !follows_gap_) write(id, *part.time_ns, part.counts, intervals);
        part.counts = {};
    }

    std::array<Part, max_parts> parts_{};
    std::int64_t latest_ns_ = 0;
    bool follows_gap_ = false;
};

class HbmParser final : public CountParser {
public:
    using CountParser::CountParser;

    std::size_t record_size() const override {
        return setup().is_version_2 ? sizeof(wire::HbmCount2) : sizeof(wire::EventCount);
    }

private:
    static constexpr double bytes_per_count = 32;

    template <class Raw>
    static std::optional<TimedCount> count_of(const Raw& raw, std::optional<std::int64_t> time_ns) {
        if (!time_ns || raw.event > max_event) return std::nullopt;
        return TimedCount{*time_ns, raw.count, raw.event == 0 ? 0U : 1U, raw.part};
    }

    std::optional<TimedCount> decode(const std::byte* bytes) const override {
        if (setup().is_version_2) {
            const auto raw = wire::read<wire::HbmCount2>(bytes);
            return count_of(raw, time_by(setup().unix_time, raw.unix_ns));
        }
        const auto raw = wire::read<wire::EventCount>(bytes);
        return count_of(raw, time_by(setup().microseconds, raw.time_us));
    }

    bool is_whole(const Counts& /*counts*/) const override { return true; }  // each direction stands by itself

    /// The first sample is 0, as the vendor's is.
    void write(std::uint32_t part, std::int64_t time_ns, const Counts& counts, const Intervals& ns) override {
        SeriesSample& sample = add(Series::hbm, time_ns, part);
        for (const std::size_t slot : {0U, 1U}) {
            const double bytes = counts[slot].value_or(0) * bytes_per_count;
            const double rate = ns[slot] == 0 ? 0 : mb_per_second(bytes, ns[slot]);
            sample.values[slot] = counts[slot] ? rate : SeriesSample::unknown;
        }
    }
};

/// All controllers count as one part.
class DdrParser final : public CountParser {
public:
    using CountParser::CountParser;

    std::size_t record_size() const override { return sizeof(wire::DdrCount); }

private:
    std::optional<TimedCount> decode(const std::byte* bytes) const override {
        const auto raw = wire::read<wire::DdrCount>(bytes);
        const bool is_of_all = raw.master == wire::DdrCount::all_masters;
        if (raw.event > max_event || raw.controller >= max_parts || (!is_of_all && raw.master > UINT16_MAX))
            return std::nullopt;
        // Of the times with these 32 bits, take the one nearest to the latest.
        const std::int64_t latest_us = latest_ns() == 0 ? raw.time_us : (latest_ns() - anchor_ns()) / 1000;
        const auto step_us = static_cast<std::int32_t>(raw.time_us - static_cast<std::uint32_t>(latest_us));
        const auto time_ns = time_by(setup().microseconds, static_cast<std::uint64_t>(latest_us + step_us));
        if (!time_ns) return std::nullopt;
        const std::size_t slot = raw.event == 0 ? 0 : 1;
        return TimedCount{*time_ns, raw.count, is_of_all ? slot : no_slot, 0};
    }

    std::int64_t anchor_ns() const { return setup().microseconds.unix_ns(Ticks{0}); }
    void add_count(std::optional<double>& slot, double count) const override { slot = slot.value_or(0) + count; }
    bool is_whole(const Counts& /*counts*/) const override { return false; }  // a further controller may follow

    /// The first sample covers the time since the anchor.
    void write(std::uint32_t /*part*/, std::int64_t time_ns, const Counts& counts, const Intervals& ns) override {
        const bool has_wide_bus = setup().platform >= 1 && setup().platform <= 4;
        SeriesSample& sample = add(Series::ddr, time_ns);
        for (const std::size_t slot : {0U, 1U}) {
            const double bytes = counts[slot].value_or(0) * (has_wide_bus ? 32 : 16);
            const std::int64_t interval_ns = ns[slot] != 0 ? ns[slot] : time_ns - anchor_ns();
            sample.values[slot] = interval_ns == 0 ? 0 : mb_per_second(bytes, interval_ns);
        }
    }
};

class LlcParser final : public CountParser {
public:
    explicit LlcParser(const Context& context)
        : CountParser{context},
          events_{core::view(setup().llc_mode) == "write" ? wire::llc_write_events : wire::llc_read_events} {
        const std::uint32_t platform = setup().platform;
        if (platform == 5) caches_ = 2;
        if (platform == 7 || platform == 8 || platform == 11) caches_ = 1;
    }

    std::size_t record_size() const override { return sizeof(wire::EventCount); }
    std::string_view lacking_key() const override { return setup().llc_mode == nullptr ? "llc_profiling" : ""; }

private:
    /// The vendor's factor: it multiplies by the 64 bytes of a cache line twice.
    static constexpr double bytes_per_count = 64 * 64;

    template <class Raw>
    std::optional<TimedCount> count_of(const Raw& raw, std::optional<std::int64_t> time_ns) const {
        if (!time_ns || raw.event > max_event) return std::nullopt;
        const auto slot =
            static_cast<std::size_t>(std::find(events_.begin(), events_.end(), raw.event) - events_.begin());
        return TimedCount{*time_ns, raw.count, slot < events_.size() && raw.part < caches_ ? slot : no_slot, raw.part};
    }

    std::optional<TimedCount> decode(const std::byte* bytes) const override {
        if (setup().is_version_2) {
            const auto raw = wire::read<wire::LlcCount2>(bytes);
            return count_of(raw, time_by(setup().unix_time, raw.unix_ns));
        }
        const auto raw = wire::read<wire::EventCount>(bytes);
        return count_of(raw, time_by(setup().microseconds, raw.time_us));
    }

    bool is_whole(const Counts& counts) const override {
        return std::all_of(counts.begin(), counts.end(), [](const auto& count) { return count.has_value(); });
    }

    /// The first throughput is 0, as the vendor's is. So is the hit rate of a cache that nothing asked.
    void write(std::uint32_t part, std::int64_t time_ns, const Counts& counts, const Intervals& ns) override {
        const auto count = [&](std::size_t slot) { return counts[slot].value_or(SeriesSample::unknown); };
        const double hits = count(2) + count(3) + count(5) + count(7);
        const double requests = count(4) + count(6);
        const double bytes = (count(0) + count(1)) * bytes_per_count;
        SeriesSample& sample = add(Series::llc, time_ns, part, setup().llc_mode);
        sample.values[0] = requests == 0 ? 0 : 100 * to_thousandths(hits / requests);
        sample.values[1] = ns[0] == 0 ? 0 : to_thousandths(mb_per_second(bytes, ns[0]));
    }

    const wire::LlcEvents& events_;
    std::uint32_t caches_ = 4;
};

}  // namespace

std::unique_ptr<SeriesParser> make_hbm_parser(const SeriesParser::Context& context) {
    return std::make_unique<HbmParser>(context);
}
std::unique_ptr<SeriesParser> make_ddr_parser(const SeriesParser::Context& context) {
    return std::make_unique<DdrParser>(context);
}
std::unique_ptr<SeriesParser> make_llc_parser(const SeriesParser::Context& context) {
    return std::make_unique<LlcParser>(context);
}

}  // namespace npupipe::actors
