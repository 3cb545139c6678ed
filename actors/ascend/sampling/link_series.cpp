// HCCS and the network ports. Each line of text has a time, and then some counters.
#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "sampling/figures.hpp"
#include "sampling/series_parser.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// Far above any link. Only garbage gives more.
constexpr double max_link_bytes_per_second = 1e13;

class LineParser : public SeriesParser {
public:
    using SeriesParser::SeriesParser;

    Outcome read(std::string_view record) final {
        // The headers of HCCS and of the ports.
        if (record.starts_with("time") || record.find("rxPacket/s") != std::string_view::npos) return Outcome::unused;
        split_at_blanks(record, fields_);
        const std::optional<std::int64_t> time_ns = fields_.empty() ? std::nullopt : time_of(fields_.front());
        if (!time_ns) return Outcome::corrupt;
        line_.time_ns = *time_ns;
        line_.numbers.clear();
        for (const std::string_view field : std::span{fields_}.subspan(1)) {
            const std::optional<double> number = text::number<double>(field);
            if (!number || !(*number >= 0 && *number <= 0x1p64)) return Outcome::corrupt;
            line_.numbers.push_back(*number);
        }
        return read_line(line_);
    }

protected:
    struct Line {
        std::int64_t time_ns = 0;
        std::vector<double> numbers;
    };

    virtual Outcome read_line(const Line& line) = 0;
    virtual std::optional<std::int64_t> time_of(std::string_view field) const = 0;

private:
    std::vector<std::string_view> fields_;
    Line line_;
};

/// The driver writes these files, with the device's monotonic clock as "seconds:nanoseconds".
class DriverLineParser : public LineParser {
public:
    using LineParser::LineParser;

    std::string_view lacking_key() const final { return setup().device_monotonic ? "" : "clock_monotonic_raw"; }

private:
    std::optional<std::int64_t> time_of(std::string_view field) const final {
        constexpr std::uint64_t ns_per_second = 1'000'000'000;
        const bool has_seconds = field.find(':') != std::string_view::npos;
        const auto seconds = has_seconds ? text::number<std::uint32_t>(text::cut(field, ':')) : 0;
        const auto ns = text::number<std::uint64_t>(field);
        const std::optional<TickClock>& clock = setup().device_monotonic;
        if (!seconds || !ns || !clock || (has_seconds && *ns >= ns_per_second)) return std::nullopt;
        return time_by(*clock, *seconds * ns_per_second + *ns);
    }
};

/// A line has all the bytes sent so far, and all those received.
class HccsParser final : public DriverLineParser {
public:
    using DriverLineParser::DriverLineParser;

    /// The vendor leaves the last of several samples out, unless nothing at all was sent or received.
    void finish() override {
        const bool was_idle = first_ && before_ && before_->numbers == first_->numbers;
        if (was_idle || !has_written_) write_held();
    }

private:
    struct Rates {
        std::int64_t time_ns;
        double sent;
        double received;
    };

    Outcome read_line(const Line& line) override {
        if (line.numbers.size() != 2) return Outcome::corrupt;
        if (!first_) first_ = line;
        const std::optional<Line> before = std::exchange(before_, line);
        if (!before) return Outcome::used;
        const double sent = line.numbers[0] - before->numbers[0];
        const double received = line.numbers[1] - before->numbers[1];
        const std::int64_t ns = line.time_ns - before->time_ns;
        if (sent < 0 || received < 0 || ns <= 0) return Outcome::used;  // the counters started again
        if (per_second(std::max(sent, received), ns) > max_link_bytes_per_second) return Outcome::corrupt;
        write_held();
        held_ = {line.time_ns, to_thousandths(mb_per_second(sent, ns)), to_thousandths(mb_per_second(received, ns))};
        return Outcome::used;
    }

    void write_held() {
        if (!held_) return;
        add(Series::hccs, held_->time_ns).values = {held_->sent, held_->received};
        has_written_ = true;
    }

    std::optional<Line> first_;
    std::optional<Line> before_;
    std::optional<Rates> held_;
    bool has_written_ = false;
};

/// A line has the port's speed in Mbit/s, six figures for each direction, and in newer releases the port and its type.
class PortParser final : public DriverLineParser {
public:
    PortParser(const Context& context, Series series) : DriverLineParser{context}, series_{series} {}

private:
    static constexpr std::size_t figures = port_value::use;
    static constexpr std::size_t port_place = 1 + 2 * figures;
    static constexpr double max_ports = 256;

    Outcome read_line(const Line& line) override {
        const std::vector<double>& numbers = line.numbers;
        if (numbers.size() < port_place || numbers.size() > port_place + 2) return Outcome::corrupt;
        const double port = numbers.size() > port_place ? numbers[port_place] : 0;
        const double byte_rate =
            std::max(numbers[1 + port_value::byte_rate], numbers[1 + figures + port_value::byte_rate]);
        if (port >= max_ports || byte_rate > max_link_bytes_per_second) return Outcome::corrupt;
        SeriesSample& sample = add(series_, line.time_ns, static_cast<std::uint32_t>(port));
        const double speed = sample.values[port_value::speed] = numbers[0];
        const std::lldiv_t boot = std::lldiv(setup().boot_ns, 1'000'000'000);
        sample.values[port_value::boot_seconds] = static_cast<double>(boot.quot);
        sample.values[port_value::boot_ns] = static_cast<double>(boot.rem);
        for (const std::size_t direction : {0U, 1U}) {
            double* values = &sample.values[direction * port_value::per_direction];
            std::copy_n(&numbers[1 + direction * figures], figures, values);
            const double megabits = 8 * values[port_value::byte_rate] / 1e6;
            values[port_value::use] = speed >= 1 ? 100 * megabits / speed : SeriesSample::unknown;
        }
        return Outcome::used;
    }

    Series series_;
};

/// The host asks the device's network interface for its fifteen running totals.
class NetworkParser final : public LineParser {
public:
    using LineParser::LineParser;

private:
    std::optional<std::int64_t> time_of(std::string_view field) const override {
        const auto ns = text::number<std::uint64_t>(field);
        return ns ? time_by(setup().host_monotonic, *ns) : std::nullopt;
    }

    Outcome read_line(const Line& line) override {
        constexpr std::size_t totals = 15;
        if (line.numbers.size() != totals) return Outcome::corrupt;
        const std::optional<Line> before = std::exchange(before_, line);
        if (!before || line.time_ns <= before->time_ns) return Outcome::used;
        double* value = add(Series::network, line.time_ns).values.data();
        for (std::size_t i = 0; i < totals; ++i) {
            const double growth = *value++ = std::max(line.numbers[i] - before->numbers[i], 0.0);
            const bool is_all_bytes = i == 2 || i == 3 || i == 13 || i == 14;
            if (is_all_bytes) *value++ = per_second(growth, line.time_ns - before->time_ns);
        }
        return Outcome::used;
    }

    std::optional<Line> before_;
};

}  // namespace

std::unique_ptr<SeriesParser> make_hccs_parser(const SeriesParser::Context& context) {
    return std::make_unique<HccsParser>(context);
}
std::unique_ptr<SeriesParser> make_nic_parser(const SeriesParser::Context& context) {
    return std::make_unique<PortParser>(context, Series::nic);
}
std::unique_ptr<SeriesParser> make_roce_parser(const SeriesParser::Context& context) {
    return std::make_unique<PortParser>(context, Series::roce);
}
std::unique_ptr<SeriesParser> make_network_parser(const SeriesParser::Context& context) {
    return std::make_unique<NetworkParser>(context);
}

}  // namespace npupipe::actors
