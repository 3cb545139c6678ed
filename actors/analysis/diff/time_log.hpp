// Writes down where one device's time went, kernel by kernel. It is read once the steps of the run are known.
#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "answers/idle_causes.hpp"
#include "support/spool.hpp"

namespace npupipe::actors::comparing {

class TimeLog {
public:
    /// The kernels of further operators and shapes count as one part.
    static constexpr std::size_t max_parts = 1 << 14;
    static constexpr std::size_t max_gaps = 16;

    /// The numbers of parts. The causes of idle time come first. Each entry from `outside` on ends a kernel.
    enum : std::uint16_t { communication = cause_names.size(), outside, filtered, others, first_operator };

    struct Entry {
        std::uint64_t bits;

        static Entry of(std::size_t part, std::int64_t ns) {
            constexpr std::int64_t most_ns = (std::int64_t{1} << 47) - 1;  // 39 hours
            return {static_cast<std::uint64_t>(std::clamp(ns, -most_ns, most_ns)) << 16U | part};
        }
        std::uint16_t part() const { return static_cast<std::uint16_t>(bits); }
        /// It is negative for communication that a kernel hides.
        std::int64_t ns() const { return static_cast<std::int64_t>(bits) >> 16; }
    };

    struct Part {
        const OperatorTotals* totals = nullptr;
        core::Name torch_operator = nullptr;

        bool operator==(const Part&) const = default;
        friend std::size_t hash_value(const Part& part) {
            return reinterpret_cast<std::uintptr_t>(part.totals) * 31 +
                   reinterpret_cast<std::uintptr_t>(part.torch_operator);
        }
    };

    struct LongGap {
        std::int64_t ns;
        std::uint64_t kernel;  ///< the ordinal of the one after it, like the next two
        core::Name name;
        std::uint16_t first_call_of;  ///< its part, if that had not run before; otherwise 0
    };

    /// Takes every kernel, in order of start.
    void add(const OrderedTask& kernel);

    const Spool<Entry>& entries() const { return entries_; }
    const std::vector<Part>& parts() const { return parts_; }
    /// The longest first.
    const std::vector<LongGap>& gaps() const { return gaps_; }
    /// Of the part of the run that a filter chose, like the next.
    std::int64_t kernels() const { return inside_; }
    std::int64_t time_ns() const { return time_ns_; }

private:
    void write(std::size_t part, std::int64_t ns);
    std::uint16_t part_of(const OrderedTask& kernel);

    Spool<Entry> entries_;
    std::vector<Part> parts_ = std::vector<Part>(first_operator);
    boost::unordered_flat_map<Part, std::uint16_t> numbers_;
    std::vector<LongGap> gaps_;
    std::uint64_t ordinal_ = 0;
    std::int64_t inside_ = 0;
    std::int64_t time_ns_ = 0;
};

}  // namespace npupipe::actors::comparing
