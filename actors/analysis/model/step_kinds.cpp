#include "model/step_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/layout.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

/// More work explains more time if there is a tenth more of it.
bool is_clearly_more(std::int64_t count, std::int64_t usual) { return usual > 0 && count > usual + usual / 10; }

std::string cause_of_computing(const StepFigures& step, const StepFigures& median, std::int64_t extra_ns) {
    if (is_clearly_more(step.tokens, median.tokens))
        return fmt::format("more tokens ({}, against {})", text::spell_count(step.tokens),
                           text::spell_count(median.tokens));
    if (step.longest_ns - median.longest_ns > extra_ns / 2)
        return fmt::format("one slow kernel ({})", text::spell_name(core::view(step.longest)));
    if (is_clearly_more(step.kernels, median.kernels))
        return fmt::format("more kernels ({}, against {})", text::spell_count(step.kernels),
                           text::spell_count(median.kernels));
    return "slower kernels";
}

SlowStep explain_slow_step(const StepFigures& step, const StepFigures& median, bool is_warm_up) {
    const Stretch& own = step.stretch;
    const Stretch& usual = median.stretch;
    const std::int64_t pause_ns = step.pause_ns - median.pause_ns;
    const std::int64_t idle_ns = own.idle_ns - usual.idle_ns;
    const std::int64_t late_ns = own.late_ns - usual.late_ns;
    const std::int64_t computing_ns = own.computing_ns - usual.computing_ns;
    const std::int64_t exposed_ns = own.busy_ns - usual.busy_ns - computing_ns;
    if (computing_ns >= std::max(idle_ns, exposed_ns)) {
        return {step.step, is_warm_up && !is_clearly_more(step.tokens, median.tokens),
                cause_of_computing(step, median, computing_ns), computing_ns};
    }
    if (exposed_ns >= idle_ns) return {step.step, is_warm_up, "communication that nothing overlaps", exposed_ns};
    if (pause_ns > idle_ns / 2) return {step.step, false, "a pause before the step", pause_ns};
    if (late_ns > idle_ns / 2) return {step.step, is_warm_up, "late launches by the host", late_ns};
    return {step.step, is_warm_up, "idle time", idle_ns};
}

/// Reads the steps of one kind, twice.
class KindReader {
public:
    explicit KindReader(core::Name name) { figures_.summary.name = name; }
    core::Name name() const { return figures_.summary.name; }

    void count(const StepFigures& step) {
        const Stretch& stretch = step.stretch;
        const std::array<std::int64_t, figure_count> values{step.step.time_ns, stretch.busy_ns,      stretch.idle_ns,
                                                            stretch.late_ns,   stretch.computing_ns, step.kernels,
                                                            step.pause_ns,     step.longest_ns,      step.tokens};
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (quantiles_[i].add(values[i])) quantiles_[i].shrink_to(Quantiles::max_buckets);
        }
        if (figures_.summary.count++ == 0 || step.step.time_ns > figures_.slowest.time_ns) figures_.slowest = step.step;
        figures_.summary.total_ns = saturated_sum(figures_.summary.total_ns, step.step.time_ns);
        figures_.is_kept |= step.step.is_kept;
    }

    void find_medians() {
        StepFigures& median = figures_.median;
        median.step.time_ns = figures_.summary.median_ns = quantiles_[time].median();
        median.stretch = {0,
                          0,
                          quantiles_[busy].median(),
                          quantiles_[idle].median(),
                          quantiles_[late].median(),
                          quantiles_[computing].median()};
        median.kernels = quantiles_[kernels].median();
        median.pause_ns = quantiles_[pause].median();
        median.longest_ns = quantiles_[longest].median();
        median.tokens = static_cast<std::uint32_t>(quantiles_[tokens].median());
        figures_.are_alike = quantiles_[kernels].at(0) == quantiles_[kernels].at(1);
        figures_.p99_ns = std::min(quantiles_[time].at(0.99), figures_.slowest.time_ns);
        // The faster half shows the spread, since slow steps cannot widen it.
        spread_ns_ = median.step.time_ns - quantiles_[time].at(0.25);
    }

    void compare(const StepFigures& step) {
        note_if_typical(step);
        constexpr std::int64_t spreads = 6;
        const std::int64_t median_ns = figures_.summary.median_ns;
        const std::int64_t extra_ns = step.step.time_ns - median_ns;
        const bool is_slow = extra_ns / spreads > spread_ns_ && extra_ns > median_ns / (is_warming_up_ ? 5 : 2);
        is_warming_up_ &= is_slow;
        if (!is_slow || figures_.summary.count < 3) return;
        ++figures_.slow_count;
        figures_.extra_ns = saturated_sum(figures_.extra_ns, extra_ns);
        std::vector<SlowStep>& slow = figures_.slow;
        slow.push_back(explain_slow_step(step, figures_.median, is_warming_up_));
        if (slow.size() <= KindFigures::max_slow) return;
        slow.erase(std::min_element(slow.begin(), slow.end(), [](const SlowStep& a, const SlowStep& b) {
            return a.step.time_ns < b.step.time_ns;
        }));
    }

    KindFigures take() && { return std::move(figures_); }

private:
    enum Figure : std::uint8_t { time, busy, idle, late, computing, kernels, pause, longest, tokens, figure_count };

    void note_if_typical(const StepFigures& step) {
        const auto is_nearer = [&](const ModelStep& a, const ModelStep& b) {
            return std::abs(a.time_ns - figures_.summary.median_ns) < std::abs(b.time_ns - figures_.summary.median_ns);
        };
        std::vector<ModelStep>& typical = figures_.summary.typical;
        const auto place = std::upper_bound(typical.begin(), typical.end(), step.step, is_nearer);
        if (place == typical.begin()) figures_.typical = step;
        typical.insert(place, step.step);
        if (typical.size() > KindFigures::max_typical) typical.pop_back();
    }

    KindFigures figures_;
    std::array<Quantiles, figure_count> quantiles_;
    std::int64_t spread_ns_ = 0;
    bool is_warming_up_ = true;
};

}  // namespace

std::vector<KindFigures> figures_of_kinds(const Spool<StepFigures>& steps) {
    std::vector<KindReader> readers;
    const auto reader_of = [&](const StepFigures& step) -> KindReader& {
        const auto known = std::find_if(readers.begin(), readers.end(),
                                        [&](const KindReader& each) { return each.name() == step.step.kind; });
        return known != readers.end() ? *known : readers.emplace_back(step.step.kind);
    };
    steps.for_each([&](const StepFigures& step) {
        if (step.counts()) reader_of(step).count(step);
    });
    for (KindReader& reader : readers) reader.find_medians();
    steps.for_each([&](const StepFigures& step) {
        if (step.counts()) reader_of(step).compare(step);
    });

    std::vector<KindFigures> kinds;
    kinds.reserve(readers.size());
    for (KindReader& reader : readers) kinds.push_back(std::move(reader).take());
    std::erase_if(kinds, [](const KindFigures& kind) { return !kind.is_kept; });
    std::stable_sort(kinds.begin(), kinds.end(), [](const KindFigures& a, const KindFigures& b) {
        return a.summary.total_ns > b.summary.total_ns;
    });
    return kinds;
}

}  // namespace npupipe::actors
