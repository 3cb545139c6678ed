#include "roofline/work_sums.hpp"

#include <fmt/core.h>

#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

void merge_into(Throughput& sum, const Throughput& more) { sum.add(more.amount, more.ns); }

}  // namespace

void WorkSums::add(const Work& work, std::int64_t ns) {
    const auto time = static_cast<double>(ns);
    bytes.add(work.bytes, time);
    flops.add(work.flops, time);
    fp16_flops += work.fp16_flops;
    if (work.lacks_flops) uncounted_ns += time;
    flops_are_bound |= work.flops && work.flops_are_bound;
    bytes_are_bound |= work.bytes && work.bytes_are_bound;
}

void WorkSums::compare(const Peak& peak) {
    const double arithmetic_ns = peak.flops_per_ns ? fp16_flops / *peak.flops_per_ns : 0;
    const double memory_ns = peak.bytes_per_ns ? bytes.amount / *peak.bytes_per_ns : 0;
    // The calls' own time is an upper bound too.
    cube_ns = flops_are_bound ? std::min(arithmetic_ns, flops.ns) : arithmetic_ns;
    if (arithmetic_ns > memory_ns) {
        by_arithmetic = {arithmetic_ns, flops.ns};
        share_is_bound = flops_are_bound;
    } else if (memory_ns > 0) {
        by_memory = {memory_ns, bytes.ns};
        share_is_bound = bytes_are_bound;
    }
}

void WorkSums::merge(const WorkSums& other) {
    merge_into(bytes, other.bytes);
    merge_into(flops, other.flops);
    fp16_flops += other.fp16_flops;
    uncounted_ns += other.uncounted_ns;
    flops_are_bound |= other.flops_are_bound;
    bytes_are_bound |= other.bytes_are_bound;
    merge_into(by_arithmetic, other.by_arithmetic);
    merge_into(by_memory, other.by_memory);
    cube_ns += other.cube_ns;
    share_is_bound |= other.share_is_bound;
}

std::optional<double> WorkSums::percent() const {
    const double ns = by_arithmetic.ns + by_memory.ns;
    if (ns <= 0) return std::nullopt;
    return 100 * (by_arithmetic.amount + by_memory.amount) / ns;
}

std::string_view WorkSums::limit() const {
    if (!percent()) return {};
    return by_arithmetic.ns > by_memory.ns ? "arithmetic" : "memory";
}

std::string_view WorkSums::bounds() const {
    if (flops_are_bound) return bytes_are_bound ? "arithmetic and bytes" : "arithmetic";
    return bytes_are_bound ? "bytes" : "";
}

std::string WorkSums::note(const Peak& peak) const {
    const std::optional<double> share = percent();
    if (!share) return uncounted_ns > 0 ? "Its shapes do not say how much work it did." : "";
    if (*share > 100) {
        if (share_is_bound)
            return "Above 100%, because its count is an upper bound: it did less than its shapes allow.";
        if (limit() == "arithmetic") return "Above 100%, so the device is faster than the peak that was used.";
        return "Above 100%, because not all of its data moved to or from memory: some was in the L2 cache, or was not "
               "read.";
    }
    if (share_is_bound) return "An upper bound: it may have done less than its shapes allow.";
    if (uncounted_ns > 0) return "Its arithmetic is unknown, so this share is of the memory bandwidth alone.";
    if (!peak.bytes_per_ns) return "The memory bandwidth is unknown, so this share is of the arithmetic alone.";
    if (!peak.flops_per_ns && flops.ns > 0)
        return "The peak rate of arithmetic is unknown, so this share is of the memory bandwidth alone.";
    return {};
}

std::string WorkSums::sentence() const {
    const std::optional<double> share = percent();
    if (!share || *share > 100 || uncounted_ns > 0) return {};
    return fmt::format(" It reaches {}{} of the {}.", share_is_bound ? "at most " : "", text::spell_percent(*share),
                       limit() == "memory" ? "memory's peak bandwidth" : "peak rate of arithmetic");
}

std::optional<double> DeviceRoofline::mfu(std::int64_t window_ns) const {
    if (!peak.flops_per_ns || work.flops.ns <= 0 || window_ns <= 0) return std::nullopt;
    return 100 * work.cube_ns / static_cast<double>(window_ns);
}

std::string DeviceRoofline::mfu_note(bool has_shapes, bool is_gpu) const {
    if (is_gpu) return "Unknown: a GPU's trace does not give the shapes of its kernels.";
    if (!has_shapes) return "Unknown: the profile has no shapes. Profile at level 1 to record them.";
    if (work.flops.ns <= 0) return "Unknown: no operator has arithmetic that can be counted from its shapes.";
    if (!peak.flops_per_ns) return "Unknown: the profile does not say which chip it ran on. Name it with --chip.";
    std::string note =
        fmt::format("The peak is {:.1f} TFLOP/s in FP16, from {}.", *peak.flops_per_ns / 1000, peak.source);
    if (work.flops_are_bound) note += " Some counts are upper bounds, so the true MFU may be lower.";
    if (work.uncounted_ns > 0) {
        note += fmt::format(" It leaves out {} of kernels whose arithmetic is unknown.",
                            text::spell_duration(static_cast<std::int64_t>(std::min(work.uncounted_ns, 0x1p62))));
    }
    return note;
}

}  // namespace npupipe::actors
