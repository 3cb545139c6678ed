#include "replay/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "support/layout.hpp"

namespace npupipe::actors::replay {
namespace {

using text::spell_duration;

/// Such as "a, b and c".
std::string listed(const std::vector<std::string>& items) {
    if (items.size() < 2) return items.empty() ? "" : items.front();
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string as_sentence_start(std::string text) {
    if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

const char* noun_of(const Forecast& forecast) { return forecast.kind == nullptr ? "run" : "step"; }

std::int64_t gain_of(const Prediction& prediction, const Forecast& forecast) {
    return forecast.measured_ns - prediction.ranked_ns;
}

const Prediction* find_prediction(const Forecast& forecast, std::string_view text) {
    const auto found = std::find_if(forecast.predictions.begin(), forecast.predictions.end(),
                                    [&](const Prediction& each) { return each.text == text; });
    return found == forecast.predictions.end() ? nullptr : &*found;
}

std::string spell_outcome(const Prediction& prediction, const Forecast& forecast) {
    const std::int64_t after_ns = prediction.predicted_ns.value_or(prediction.low_ns);
    const double ratio =
        static_cast<double>(forecast.measured_ns) / static_cast<double>(std::max<std::int64_t>(after_ns, 1));
    if (prediction.predicted_ns || prediction.low_ns == prediction.high_ns)
        return fmt::format("{} -> {} ({:.2f}x)", spell_duration(forecast.measured_ns), spell_duration(after_ns), ratio);
    return fmt::format("{} -> between {} and {}", spell_duration(forecast.measured_ns), spell_duration(after_ns),
                       spell_duration(prediction.high_ns));
}

std::string advice_on(const Change& change, const Forecast& forecast, bool is_gpu) {
    if (change.size() != 1) return "";
    if (change.graph) {
        return is_gpu ? "Capture it with torch.cuda.graph, or compile it with mode=\"reduce-overhead\"."
                      : "Capture it with torch.npu.graph, or compile it with TorchAir.";
    }
    if (change.overlap)
        return "Start each collective with async_op=True and wait for it later, or split the batch so that one half "
               "computes while the other communicates.";
    std::vector<std::string> calls;
    for (const Pattern pattern : change.fuse ? forecast.patterns : std::vector<Pattern>{}) {
        const std::string call{is_gpu ? facts_of(pattern).replacement_on_gpu : facts_of(pattern).replacement};
        if (std::count(calls.begin(), calls.end(), call) == 0) calls.push_back(call);
    }
    return calls.empty() ? "" : fmt::format("Use {}.", listed(calls));
}

std::string why_it_does_not_apply(const Change& change, const Forecast& forecast) {
    const char* const noun = noun_of(forecast);
    if (change.size() > 1) return fmt::format("A part of this change has nothing to act on in the {}.", noun);
    if (change.graph) return fmt::format("The {} is a graph already, or has only one kernel.", noun);
    if (change.fuse) return fmt::format("The {} has none of the known unfused patterns.", noun);
    if (change.overlap) return fmt::format("The {} has no collective that computing could hide.", noun);
    return fmt::format("No kernel of the {} matches this pattern. The table operators lists their names.", noun);
}

/// What all the changes that run by default would gain together, if that is clearly more than this one gains.
std::string sentence_on_all(const Prediction& prediction, const Forecast& forecast) {
    for (const Prediction& all : forecast.predictions) {
        if (all.change.size() < 2 || !all.change.speedups.empty() || !all.predicted_ns) continue;
        if (100 * (gain_of(all, forecast) - gain_of(prediction, forecast)) < forecast.measured_ns) break;
        return fmt::format(" Gains do not add up: with {} the {} would take {}.", all.text, noun_of(forecast),
                           spell_duration(*all.predicted_ns));
    }
    return "";
}

/// A change is told by the kind of step that gains the most from it.
struct Effect {
    const Forecast* forecast = nullptr;
    const Prediction* prediction = nullptr;
    std::int64_t run_gain_ns = 0;

    Effect(std::span<const Forecast> forecasts, std::string_view text) {
        std::pair<bool, std::int64_t> best{};
        for (const Forecast& each : forecasts) {
            const Prediction* const found = find_prediction(each, text);
            if (found == nullptr) continue;
            const std::int64_t gain_ns = gain_of(*found, each) * each.steps;
            run_gain_ns += gain_ns;
            const std::pair merit{found->applies, std::abs(gain_ns)};
            if (forecast != nullptr && merit <= best) continue;
            best = merit;
            forecast = &each;
            prediction = found;
        }
    }
};

Finding finding_on(const Effect& effect, bool names_kind, AnalysisContext& context) {
    const Forecast& forecast = *effect.forecast;
    const Prediction& prediction = *effect.prediction;
    const Change& change = prediction.change;
    std::string text = title_of(prediction, forecast);
    if (names_kind) text += fmt::format(" (steps of kind {})", core::view(forecast.kind));
    text += fmt::format(": {}.", spell_outcome(prediction, forecast));
    if (prediction.predicted_ns) {
        text += fmt::format(" The range is {} to {}.", spell_duration(prediction.low_ns),
                            spell_duration(prediction.high_ns));
    }
    const std::string_view kind = change.size() != 1 || !change.speedups.empty() ? "what_if"
                                  : change.graph                                 ? "graph"
                                  : change.fuse                                  ? "fuse"
                                                                                 : "overlap";
    Finding finding{kind, std::max<std::int64_t>(effect.run_gain_ns, 0), std::nullopt,
                    text + ' ' + assumption_of(prediction, forecast),
                    prediction.applies ? advice_on(change, forecast, context.has(NPUPIPE_CAPTURE_GPU)) : ""};
    finding.change = context.names.intern(prediction.text);
    finding.is_asked = prediction.is_asked;
    if (prediction.predicted_ns) {
        finding.gain_ns = effect.run_gain_ns;
        finding.step_gain_ns = gain_of(prediction, forecast);
    }
    return finding;
}

}  // namespace

std::string title_of(const Prediction& prediction, const Forecast& forecast) {
    const Change& change = prediction.change;
    std::vector<std::string> parts;
    if (change.graph) parts.push_back(fmt::format("replay the {} as a graph", noun_of(forecast)));
    if (change.fuse) {
        std::vector<std::string> names;
        names.reserve(forecast.patterns.size());
        for (const Pattern pattern : forecast.patterns) names.emplace_back(facts_of(pattern).name);
        parts.push_back("fuse " + (change.size() > 1 || names.empty() ? "the known patterns" : listed(names)));
    }
    if (change.overlap) parts.emplace_back("overlap the collectives with computing");
    for (const Speedup& speedup : change.speedups)
        parts.push_back(fmt::format("make {} {} times as fast", text::spell_name(speedup.pattern), speedup.factor));
    return parts.empty() ? "Change nothing" : as_sentence_start(listed(parts));
}

std::string assumption_of(const Prediction& prediction, const Forecast& forecast) {
    const Change& change = prediction.change;
    if (!prediction.applies) return why_it_does_not_apply(change, forecast);
    if (!forecast.is_replayed) {
        return change.is_none() ? "Without launch times, the profile cannot be replayed."
                                : "Without launch times, only these bounds are known.";
    }
    if (change.is_none())
        return "This is the replay of the dependencies. Its distance from the measured time is its error.";
    std::vector<std::string> parts;
    if (change.graph) parts.emplace_back("one launch replaces all those between two synchronisations");
    if (change.fuse) parts.emplace_back("a fused kernel takes about as long as the longest one that it replaces");
    if (change.overlap)
        parts.emplace_back("only the optimizer, a synchronisation or the next step needs a collective's result");
    if (parts.empty()) parts.emplace_back("the host and all other kernels take as long as before");
    return fmt::format("This assumes that {}.", fmt::join(parts, ", and that "));
}

std::vector<Finding> findings_on_changes(std::span<const Forecast> forecasts, AnalysisContext& context) {
    std::vector<Finding> findings;
    std::set<std::string_view> seen;
    std::optional<std::pair<std::size_t, Effect>> best;  // of those that run by default
    for (const Forecast& forecast : forecasts) {
        for (const Prediction& each : forecast.predictions) {
            if (each.change.is_none() || !seen.insert(each.text).second) continue;
            const Effect effect{forecasts, each.text};
            const bool is_notable = 100 * gain_of(*effect.prediction, *effect.forecast) >= effect.forecast->measured_ns;
            // The finding on idle time says all that is known of a graph without launch times.
            const bool is_default =
                each.change.size() == 1 && each.change.speedups.empty() && (forecast.is_replayed || !each.change.graph);
            if (!each.is_asked && !(is_default && is_notable)) continue;
            if (is_default && (!best || effect.run_gain_ns > best->second.run_gain_ns))
                best = {findings.size(), effect};
            findings.push_back(finding_on(effect, forecasts.size() > 1, context));
        }
    }
    if (best && best->second.prediction->applies)
        findings[best->first].advice += sentence_on_all(*best->second.prediction, *best->second.forecast);
    return findings;
}

}  // namespace npupipe::actors::replay
