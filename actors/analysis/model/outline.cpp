#include "model/outline.hpp"

#include <algorithm>
#include <optional>

#include "knowledge/pattern_rules.hpp"

namespace npupipe::actors {
namespace {

/// Tries one rule at one kernel.
class PatternMatch {
public:
    PatternMatch(ModelKernels kernels, std::size_t key) : kernels_{kernels}, key_{static_cast<std::ptrdiff_t>(key)} {}

    bool fits(const PatternRule& rule) {
        count_ = 0;
        members_[count_++] = key_;
        return follow(rule.before, rule.first, -1) && follow(rule.after, rule.last, 1);
    }

    /// Returns the position of its first kernel.
    std::uint32_t label(Pattern pattern) {
        std::ptrdiff_t first = key_;
        for (const std::ptrdiff_t member : std::span{members_}.first(count_)) {
            kernels_[member].label.pattern = pattern;
            kernels_[member].label.starts_pattern = false;
            first = std::min(first, member);
        }
        kernels_[first].label.starts_pattern = true;
        return static_cast<std::uint32_t>(first);
    }

private:
    /// How far from the key a pattern's kernels may be, with those of other streams in between.
    static constexpr std::ptrdiff_t reach = 48;
    static constexpr std::ptrdiff_t nowhere = -1;

    std::ptrdiff_t next_on_stream(std::ptrdiff_t at, std::ptrdiff_t direction) const {
        for (at += direction; at >= 0 && at < std::ssize(kernels_) && std::abs(at - key_) <= reach; at += direction) {
            if (kernels_[at].stream == kernels_[key_].stream && !kernels_[at].communicates) return at;
        }
        return nowhere;
    }

    bool is_free(std::ptrdiff_t at) const {
        const Pattern pattern = kernels_[at].label.pattern;
        return pattern == Pattern::none || is_repeated_work(pattern);
    }

    /// Moves `at` to the next kernel, if that is such a part.
    bool take(const PatternPart& part, std::ptrdiff_t& at, std::ptrdiff_t direction) {
        const std::size_t count_before = count_;
        std::ptrdiff_t next = next_on_stream(at, direction);
        for (; next != nowhere && pattern_glue.has(kernels_[next].role()); next = next_on_stream(next, direction)) {
            if (kernels_[next].role() != OpRole::fill && is_free(next)) members_[count_++] = next;
        }
        const bool is_there =
            next != nowhere && part.roles.has(kernels_[next].role()) && (is_free(next) || !part.is_replaced);
        if (!is_there || !part.is_replaced) count_ = count_before;
        if (is_there && part.is_replaced) members_[count_++] = next;
        if (is_there) at = next;
        return is_there;
    }

    bool follow(std::span<const PatternPart> parts, OpRoles outermost, std::ptrdiff_t direction) {
        std::ptrdiff_t at = key_;
        for (const PatternPart& part : parts) {
            if (part.roles.bits() == 0) break;
            bool is_there = take(part, at, direction);
            if (!is_there && part.times == PatternPart::Times::once) return false;
            while (is_there && part.times == PatternPart::Times::any) is_there = take(part, at, direction);
        }
        const std::ptrdiff_t next = next_on_stream(at, direction);
        if (next != nowhere && outermost.has(kernels_[next].role()) && is_free(next)) members_[count_++] = next;
        return true;
    }

    ModelKernels kernels_;
    std::ptrdiff_t key_;
    std::array<std::ptrdiff_t, 2 * reach + 1> members_;
    std::size_t count_ = 0;
};

constexpr OpRoles pattern_keys = [] {
    OpRoles keys;
    for (const PatternRule& rule : pattern_table::rules) keys.add(rule.key);
    return keys;
}();

/// The role of a kernel in the outline, or `other` if it has none there.
OpRole landmark_role(const ModelKernel& kernel) {
    switch (kernel.label.pattern) {
        case Pattern::rms_norm:
        case Pattern::layer_norm:
            return OpRole::norm;
        case Pattern::gelu:
            return OpRole::activation;
        case Pattern::attention:
            return OpRole::attention;
        case Pattern::optimizer:
            return OpRole::optimizer;
        default:
            break;
    }
    if (kernel.role() == OpRole::silu) return OpRole::activation;
    if (kernel.role() == OpRole::rsqrt) return OpRole::norm;
    return kernel.role() <= OpRole::send_receive || kernel.role() == OpRole::pow ? kernel.role() : OpRole::other;
}

}  // namespace

void draw_outline(ModelKernels kernels, std::vector<Landmark>& outline) {
    outline.clear();
    for (std::uint32_t at = 0; at < kernels.size(); ++at) {
        const ModelKernel& kernel = kernels[at];
        std::uint32_t from = at;
        if (kernel.label.pattern != Pattern::none) {  // its key came earlier, and stands for it
            if (kernel.role() == OpRole::product) outline.push_back({at, at, OpRole::product, false});
            continue;
        }
        if (pattern_keys.has(kernel.role()) && !kernel.known.is_backward) {
            PatternMatch match{kernels, at};
            for (const PatternRule& rule : pattern_table::rules) {
                if (rule.key != kernel.role() || !match.fits(rule)) continue;
                from = match.label(rule.pattern);
                while (!outline.empty() && outline.back().role == OpRole::pow && outline.back().at >= from)
                    outline.pop_back();
                break;
            }
        }
        const OpRole role = landmark_role(kernel);
        if (role != OpRole::other) outline.push_back({at, from, role, kernel.known.is_backward});
    }
}

}  // namespace npupipe::actors
