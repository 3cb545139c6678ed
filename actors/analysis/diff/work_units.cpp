#include "diff/work_units.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "answers/operators.hpp"

namespace npupipe::actors::comparing {
namespace {

/// Reads a spool from front to back.
template <class Record>
class SpoolReader {
public:
    explicit SpoolReader(const Spool<Record>& spool) : spool_{spool} {}

    /// Null after the last. The record lasts until the next call.
    const Record* next() {
        if (at_ == piece_.size()) [[unlikely]] {
            piece_ = spool_.read(read_, Spool<Record>::records_in_piece / 4);
            read_ += piece_.size();
            at_ = 0;
        }
        return piece_.empty() ? nullptr : &piece_[at_++];
    }

private:
    const Spool<Record>& spool_;
    std::vector<Record> piece_;
    std::size_t at_ = 0;
    std::uint64_t read_ = 0;
};

void add_set_apart(WorkTables& tables, std::uint32_t device, const char* unit, const char* what, core::Name name,
                   std::int64_t count, std::int64_t ns) {
    namespace cell = core::cell;
    if (count == 0) return;
    tables.set_apart.add_row({cell::integer(device), cell::text(tables.names.intern(unit)),
                              cell::text(tables.names.intern(what)), cell::text(name), cell::integer(count),
                              cell::duration(ns)});
}

/// The whole run, from its first kernel to its last.
class RunUnit {
public:
    explicit RunUnit(const TimeLog& log) : log_{log}, sums_{log, log.kernels()}, warm_ups_(log.parts().size()) {
        find_pauses();
        for (std::size_t i = TimeLog::first_operator; i < warm_ups_.size(); ++i) {
            const OperatorTotals& totals = *log.parts()[i].totals;
            if (totals.durations.count < 5) continue;
            // Without shapes, the long calls of an operator may simply be its large ones.
            warm_ups_[i] = {totals.median(), std::max(totals.median() + totals.median() / 2, totals.quantile(0.9)),
                            totals.durations.count / 10 + 1};
        }
    }

    void add(LoggedKernel kernel, std::uint64_t ordinal) {
        const auto is_paused = [&](const TimeLog::LongGap& gap) { return gap.kernel == ordinal; };
        const auto pauses_end = log_.gaps().begin() + static_cast<std::ptrdiff_t>(pauses_);
        if (position_ == 0) {
            kernel.gap = {};
            kernel.idle_ns = 0;
        } else if (kernel.idle_ns > usual_gap_ns_ && std::any_of(log_.gaps().begin(), pauses_end, is_paused)) {
            shorten_gap(kernel);
        }
        if (WarmUp& warm_up = warm_ups_[kernel.part]; warm_up.calls < warm_up.most_calls) {
            if (kernel.computing_ns > warm_up.limit_ns) {
                ++warm_up.calls;
                warm_up.excess_ns += std::exchange(kernel.computing_ns, warm_up.median_ns) - warm_up.median_ns;
            } else {
                warm_up.most_calls = 0;
            }
        }
        sums_.add(kernel, position_++, false);
    }

    void write(std::uint32_t device, WorkTables& tables) const {
        constexpr std::size_t most_listed = 8;
        sums_.write({device}, tables);
        for (std::size_t i = 0; i < pauses_; ++i)
            add_set_apart(tables, device, "run", "pause", log_.gaps()[i].name, 1, log_.gaps()[i].ns);
        std::vector<std::size_t> warmed;
        for (std::size_t i = 0; i < warm_ups_.size(); ++i) {
            if (warm_ups_[i].calls > 0) warmed.push_back(i);
        }
        std::stable_sort(warmed.begin(), warmed.end(),
                         [&](auto a, auto b) { return warm_ups_[a].excess_ns > warm_ups_[b].excess_ns; });
        warmed.resize(std::min(warmed.size(), most_listed));
        for (const std::size_t i : warmed) {
            add_set_apart(tables, device, "run", "warm-up calls", log_.parts()[i].totals->name, warm_ups_[i].calls,
                          warm_ups_[i].excess_ns);
        }
    }

private:
    /// The first calls of an operator, while each is far longer than its median.
    struct WarmUp {
        std::int64_t median_ns = 0;
        std::int64_t limit_ns = 0;
        std::int64_t most_calls = 0;
        std::int64_t calls = 0;
        std::int64_t excess_ns = 0;
    };

    /// The longest gaps are pauses if they are over twice as long as any other. All but one of them must come just
    /// before the first call of an operator that runs again later, which is when it is compiled or loaded. A second
    /// one is allowed if it is far shorter, because then it is not the same stall again, and far longer than the rest.
    void find_pauses() {
        const std::vector<TimeLog::LongGap>& gaps = log_.gaps();
        std::int64_t rest_ns = log_.time_ns();
        std::size_t unexplained = 0;
        std::int64_t unexplained_ns = INT64_MAX;
        for (std::size_t i = 0; i < gaps.size() && i + 1 < TimeLog::max_gaps && log_.kernels() >= 4; ++i) {
            const std::uint16_t part = gaps[i].first_call_of;
            const bool is_first_call = part != 0 && log_.parts()[part].totals->durations.count >= 3;
            if (!is_first_call && (++unexplained > 2 || gaps[i].ns > std::exchange(unexplained_ns, gaps[i].ns) / 10))
                break;
            rest_ns -= gaps[i].ns;
            const std::int64_t next_ns = i + 1 < gaps.size() ? gaps[i + 1].ns : 0;
            if (gaps[i].ns - next_ns <= std::max(next_ns, rest_ns / 100)) continue;
            if (unexplained > 1 && unexplained_ns <= 10 * next_ns) continue;
            pauses_ = i + 1;
            usual_gap_ns_ = next_ns;
        }
    }

    /// It becomes as long as the longest gap that is no pause. So two runs differ little if a gap is just a pause in
    /// one of them, and just not in the other.
    void shorten_gap(LoggedKernel& kernel) {
        const auto is_shorter = [](TimeLog::Entry a, TimeLog::Entry b) { return a.ns() < b.ns(); };
        shortened_ = TimeLog::Entry::of(std::max_element(kernel.gap.begin(), kernel.gap.end(), is_shorter)->part(),
                                        usual_gap_ns_);
        kernel.gap = {&shortened_, 1};
        kernel.idle_ns = shortened_.ns();
    }

    const TimeLog& log_;
    UnitSums sums_;
    std::vector<WarmUp> warm_ups_;  ///< by part
    std::size_t pauses_ = 0;        ///< how many of the longest gaps
    std::int64_t usual_gap_ns_ = 0;
    TimeLog::Entry shortened_{};
    std::int64_t position_ = 0;
};

/// Gives each step all the kernels up to the next step's first, so that no time between two steps is lost or counted
/// twice.
class StepReader {
public:
    explicit StepReader(const Spool<ModelStep>& steps) : reader_{steps} { read_ahead(); }

    struct Step : ModelStep {
        StepTime time;
    };

    /// Skips those that a filter leaves out.
    std::optional<Step> next() {
        while (ahead_) {
            Step step{*ahead_};
            read_ahead();
            if (ahead_ && ahead_->first_kernel <= step.first_kernel) continue;
            if (ahead_) step.last_kernel = ahead_->first_kernel - 1;
            step.time = {ahead_ ? ahead_->start_ns - step.start_ns : step.time_ns,
                         static_cast<std::int64_t>(step.last_kernel - step.first_kernel) + 1,
                         std::exchange(is_first_, false), !ahead_, step.is_cut};
            if (step.is_kept) return step;
        }
        return std::nullopt;
    }

private:
    void read_ahead() {
        const ModelStep* step = reader_.next();
        ahead_ = step == nullptr ? std::nullopt : std::optional{*step};
    }

    SpoolReader<ModelStep> reader_;
    std::optional<ModelStep> ahead_;
    bool is_first_ = true;
};

/// The typical steps of each kind.
class StepUnits {
public:
    StepUnits(const TimeLog& log, const DeviceModel& model) : log_{log}, reader_{model.steps} {
        StepReader all{model.steps};
        while (const auto step = all.next()) kind_of(step->kind).chooser.add(step->time);
        for (Kind& kind : kinds_) {
            kind.chooser.finish();
            kind.sums.emplace(log, kind.chooser.typical_steps());
        }
        begin_next();
    }

    void add(const LoggedKernel& kernel, std::uint64_t ordinal) {
        while (step_ && ordinal > step_->last_kernel) begin_next();
        const bool is_in_step = step_ && ordinal >= step_->first_kernel;
        (is_in_step ? busy_inside_ns_ : busy_outside_ns_) += kernel.ns() - kernel.idle_ns;
        if (is_in_step && use_ == StepUse::typical) {
            kind_->sums->add(kernel, kind_->typical - 1, ordinal == step_->first_kernel);
            longest_usual_gap_ns_ = std::max(longest_usual_gap_ns_, kernel.idle_ns);
            return;
        }
        Apart& apart = is_in_step ? apart_[static_cast<std::size_t>(use_)] : outside_;
        apart.count += is_in_step ? 0 : 1;
        apart.ns += kernel.ns();
    }

    void write(std::uint32_t device, bool are_marked, WorkTables& tables) const {
        // Such steps are a detail of the run, and not its unit of work.
        if (busy_inside_ns_ == 0 || (!are_marked && busy_inside_ns_ < busy_outside_ns_)) return;
        std::int64_t shortest_step_ns = INT64_MAX;
        for (const Kind& kind : kinds_) {
            if (kind.typical == 0) continue;
            // Before a prefill, a server may simply be waiting for a request.
            const bool has_time_between = !kind.has_first_step && core::view(kind.name) != "prefill";
            kind.sums->write({device, kind.typical, true, kind.name, !are_marked, has_time_between}, tables);
            shortest_step_ns = std::min(shortest_step_ns, kind.sums->time_ns() / kind.typical);
        }
        for (const TimeLog::LongGap& gap : log_.gaps()) {
            if (gap.ns > std::max(2 * longest_usual_gap_ns_, shortest_step_ns / 4))
                add_set_apart(tables, device, "step", "pause", gap.name, 1, gap.ns);
        }
        const auto add = [&](const char* what, const Apart& apart) {
            add_set_apart(tables, device, "step", what, nullptr, apart.count, apart.ns);
        };
        add("warm-up steps", apart_[static_cast<std::size_t>(StepUse::warm_up)]);
        add("one-off step", apart_[static_cast<std::size_t>(StepUse::one_off)]);
        add("cut steps", apart_[static_cast<std::size_t>(StepUse::cut)]);
        add("outside steps", outside_);
    }

private:
    static constexpr std::size_t max_kinds = 16;

    struct Kind {
        core::Name name = nullptr;
        StepChooser chooser;
        std::optional<UnitSums> sums;
        std::int64_t steps = 0;  ///< so far, like the next
        std::int64_t typical = 0;
        bool has_first_step = false;  ///< the device's first step is among the typical ones
    };
    struct Apart {
        std::int64_t count = 0;
        std::int64_t ns = 0;
    };

    /// Any further kinds count as the last one.
    Kind& kind_of(core::Name name) {
        const auto known =
            std::find_if(kinds_.begin(), kinds_.end(), [&](const Kind& kind) { return kind.name == name; });
        if (known != kinds_.end()) return *known;
        if (kinds_.size() < max_kinds) kinds_.emplace_back().name = name;
        return kinds_.back();
    }

    void begin_next() {
        step_ = reader_.next();
        if (!step_) return;
        kind_ = &kind_of(step_->kind);
        use_ = kind_->chooser.use_of(kind_->steps++, step_->is_cut);
        ++apart_[static_cast<std::size_t>(use_)].count;
        if (use_ != StepUse::typical) return;
        ++kind_->typical;
        kind_->has_first_step |= step_->first_kernel == 0;
    }

    const TimeLog& log_;
    StepReader reader_;
    std::deque<Kind> kinds_;
    std::optional<StepReader::Step> step_;  ///< the one that the next kernel is in or before, like the next two
    Kind* kind_ = nullptr;
    StepUse use_ = StepUse::cut;
    std::array<Apart, 5> apart_{};  ///< by use
    Apart outside_;
    std::int64_t busy_inside_ns_ = 0;
    std::int64_t busy_outside_ns_ = 0;
    std::int64_t longest_usual_gap_ns_ = 0;
};

}  // namespace

void write_work_units(std::uint32_t device, const TimeLog& log, const DeviceModel& model, bool has_marked_steps,
                      WorkTables& tables) {
    if (log.kernels() == 0) return;
    RunUnit run{log};
    StepUnits steps{log, model};
    SpoolReader<Label> labels{model.labels};
    std::array<TimeLog::Entry, cause_names.size()> gap{};
    LoggedKernel kernel;
    std::uint64_t ordinal = 0;
    log.entries().for_each([&](TimeLog::Entry entry) {
        if (entry.part() < TimeLog::communication) {
            gap[kernel.gap.size()] = entry;
            kernel.gap = {gap.data(), kernel.gap.size() + 1};
            kernel.idle_ns += entry.ns();
            return;
        }
        if (entry.part() == TimeLog::communication) {
            kernel.communication_ns = entry.ns();
            return;
        }
        kernel.part = entry.part();
        kernel.computing_ns = entry.ns();
        if (const Label* label = labels.next()) kernel.label = *label;
        if (kernel.part != TimeLog::outside) {
            run.add(kernel, ordinal);
            steps.add(kernel, ordinal);
        }
        kernel = {};
        ++ordinal;
    });
    run.write(device, tables);
    steps.write(device, has_marked_steps, tables);
}

}  // namespace npupipe::actors::comparing
