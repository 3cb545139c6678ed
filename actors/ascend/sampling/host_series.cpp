// The CPU time and the memory of the profiled process. The files hold copies of Linux's files in /proc.
#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "sampling/figures.hpp"
#include "sampling/series_parser.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// Each reading is a line "time NS", the line of /proc/uptime, and the line of /proc/PID/task/TID/stat of each thread.
class HostCpuParser final : public SeriesParser {
public:
    using SeriesParser::SeriesParser;

    std::string_view lacking_key() const override {
        if (setup().cpus == 0) return "cpuNums";
        return setup().jiffies_per_second == 0 ? "sysClockFreq" : "";
    }

    Outcome read(std::string_view record) override {
        if (record.starts_with("time ")) return start_reading(text::trimmed(record.substr(record.find(' '))));
        if (!now_.time_ns) return Outcome::unused;  // its reading began before some damage
        return now_.jiffies ? read_thread(record) : read_uptime(record);
    }

    void on_gap() override { now_ = {}; }

    void finish() override {
        if (!now_.jiffies || now_.threads.empty()) return;
        if (before_.time_ns && before_.jiffies && *now_.jiffies > *before_.jiffies)
            write(*before_.time_ns, *now_.jiffies - *before_.jiffies);
        before_ = std::move(now_);
    }

private:
    static constexpr std::size_t max_threads = 1 << 16;
    static constexpr std::uint32_t max_cpus = 1 << 13;

    struct Thread {
        double jiffies;
        std::uint32_t cpu;
    };
    struct Reading {
        std::optional<std::int64_t> time_ns;
        std::optional<double> jiffies;
        std::map<std::uint32_t, Thread> threads;
    };

    Outcome start_reading(std::string_view time) {
        finish();
        const auto ns = text::number<std::uint64_t>(time);
        now_ = {ns ? time_by(setup().host_monotonic, *ns) : std::nullopt};
        return now_.time_ns ? Outcome::used : Outcome::corrupt;
    }

    Outcome read_uptime(std::string_view line) {
        split_at_blanks(line, fields_);
        const auto seconds = fields_.size() == 2 ? text::number<double>(fields_.front()) : std::nullopt;
        if (!seconds || !(*seconds >= 0 && *seconds < 1e10)) return Outcome::corrupt;
        now_.jiffies = to_thousandths(*seconds * static_cast<double>(setup().jiffies_per_second));
        return Outcome::used;
    }

    /// A thread's name, in brackets, may hold blanks. So the fields are counted from its end.
    Outcome read_thread(std::string_view line) {
        enum : std::uint8_t { user_time = 11, system_time = 12, processor = 36 };
        const auto id = text::number<std::uint32_t>(line.substr(0, line.find(' ')));
        split_at_blanks(line.substr(line.rfind(')') + 1), fields_);
        if (!id || fields_.size() <= processor || now_.threads.size() == max_threads) return Outcome::corrupt;
        const auto user = text::number<std::uint64_t>(fields_[user_time]);
        const auto system = text::number<std::uint64_t>(fields_[system_time]);
        const auto cpu = text::number<std::uint32_t>(fields_[processor]);
        if (!user || !system || !cpu || *cpu >= max_cpus) return Outcome::corrupt;
        now_.threads[*id] = {static_cast<double>(*user) + static_cast<double>(*system), *cpu};
        return Outcome::used;
    }

    /// A thread's time counts for the CPU that it ran on last. That can give a CPU over 100%, which is left out.
    void write(std::int64_t start_ns, double jiffies) {
        std::map<std::uint32_t, double> busy;
        double total = 0;
        for (const auto& [id, thread] : now_.threads) {
            const auto earlier = before_.threads.find(id);
            if (earlier == before_.threads.end()) continue;
            const double used = std::clamp(thread.jiffies - earlier->second.jiffies, 0.0, jiffies);
            busy[thread.cpu] += used;
            total += used;
        }
        const auto cpus = static_cast<double>(setup().cpus);
        for (const auto& [cpu, used] : busy) {
            if (used > jiffies) continue;
            add(Series::host_cpu, start_ns, cpu, intern(std::to_string(cpu))).values = {100 * used / jiffies, cpus};
        }
        add(Series::host_cpu, start_ns, NPUPIPE_NONE, intern("Avg")).values = {100 * total / jiffies / cpus, cpus};
    }

    Reading before_;
    Reading now_;
    std::vector<std::string_view> fields_;
};

/// Each line is a time, and then the line of /proc/PID/statm.
class HostMemoryParser final : public SeriesParser {
public:
    using SeriesParser::SeriesParser;

    std::string_view lacking_key() const override { return setup().memory_kb == 0 ? "memoryTotal" : ""; }

    /// The vendor gives a value the time of the line before it.
    Outcome read(std::string_view record) override {
        constexpr double kb_per_page = 4;  // the capture does not say, and the vendor assumes this
        split_at_blanks(record, fields_);
        if (fields_.size() < 4) return Outcome::corrupt;  // the third is whole only if another follows
        const auto ns = text::number<std::uint64_t>(fields_[0]);
        const auto pages = text::number<std::uint64_t>(fields_[2]);
        const std::optional<std::int64_t> time_ns = ns ? time_by(setup().host_monotonic, *ns) : std::nullopt;
        if (!time_ns || !pages) return Outcome::corrupt;
        if (const std::optional<std::int64_t> before_ns = std::exchange(before_ns_, time_ns)) {
            const double kb = static_cast<double>(*pages) * kb_per_page;
            const auto total_kb = static_cast<double>(setup().memory_kb);
            add(Series::host_memory, *before_ns).values = {std::nearbyint(1e8 * kb / total_kb) / 1e6, kb, total_kb};
        }
        return Outcome::used;
    }

    void on_gap() override { before_ns_.reset(); }

private:
    std::optional<std::int64_t> before_ns_;
    std::vector<std::string_view> fields_;
};

}  // namespace

std::unique_ptr<SeriesParser> make_host_cpu_parser(const SeriesParser::Context& context) {
    return std::make_unique<HostCpuParser>(context);
}
std::unique_ptr<SeriesParser> make_host_memory_parser(const SeriesParser::Context& context) {
    return std::make_unique<HostMemoryParser>(context);
}

}  // namespace npupipe::actors
