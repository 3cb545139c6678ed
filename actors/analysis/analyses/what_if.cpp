// Predicts what a step would take after a change, by replaying typical steps from their dependencies.
#include <fmt/core.h>

#include "answers/results.hpp"
#include "filter/conditions.hpp"
#include "host/analysis.hpp"
#include "model/results.hpp"
#include "replay/recorder.hpp"
#include "replay/sampling.hpp"
#include "replay/tables.hpp"
#include "replay/wording.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

constexpr Option what_if_option{
    "what_if", Choices{""},
    "Further changes to predict a step's time for: graph, fuse, overlap or speedup:PATTERN=FACTOR, or several of these "
    "joined by '+'"};

std::string configure_what_if(const Options& options, SharedValues& context) {
    auto& questions = context.shared<replay::Questions>();
    for (std::string_view rest = options[what_if_option].joined(); !rest.empty();) {
        if (const std::string problem = questions.add(text::cut(rest, '|')); !problem.empty())
            return "what_if: " + problem;
    }
    return {};
}

class WhatIfAnalysis final : public Analysis {
public:
    explicit WhatIfAnalysis(AnalysisContext& context)
        : context_{context},
          questions_{context.shared<replay::Questions>()},
          forecasts_{context.shared<replay::Forecasts>()},
          calls_{context.has(NPUPIPE_CAPTURE_GPU)} {
        context.shared<ModelResults>().keeps_labels = true;
        for (std::string_view rest : questions_.patterns) {
            std::vector<std::string> patterns;
            while (!rest.empty()) patterns.emplace_back(text::trimmed(text::cut(rest, ',')));
            matchers_.emplace_back(std::move(patterns));
        }
    }

    void annotate(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts) override {
        for (std::size_t bit = 0; bit < matchers_.size(); ++bit) {
            for (std::size_t i = 0; i < tasks.size(); ++i) {
                // At level 0 only the analysis `operators` knows a kernel's type.
                const OperatorTotals* const totals = facts[i].totals;
                if (matchers_[bit].matches(tasks[i]) || (totals != nullptr && matchers_[bit].matches(totals->type)))
                    facts[i].speedups |= static_cast<std::uint16_t>(1U << bit);
            }
        }
    }

    void on_spans(std::span<const npupipe_span> spans, Selections /*selections*/) override {
        const auto wants_calls = [](const auto& device) { return device.second.is_near_stretch(); };
        if (devices_.begin() == devices_.end() || std::any_of(devices_.begin(), devices_.end(), wants_calls))
            calls_.add(spans);
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        for (const OrderedTask& task : tasks) {
            if (task.is_in_window || task.is_kernel() || task.communication.is_transfer)
                devices_.of(task.device).add(task);
        }
    }

    void finish() override {
        const auto& models = context_.shared<ModelResults>().devices;
        for (const auto& [id, tasks] : devices_) {
            const auto model = models.find(id);
            const replay::RecordedRun run{tasks, calls_, model == models.end() ? nullptr : model->second.get(),
                                          !context_.has(NPUPIPE_CAPTURE_NO_HOST_CALLS),
                                          !context_.has(NPUPIPE_CAPTURE_GPU)};
            const auto& forecasts = forecasts_.devices[id] = replay::forecasts_of(run, questions_, subjects_of(id));
            for (Finding& finding : replay::findings_on_changes(forecasts, context_)) {
                finding.device = id;
                hand_in(context_, std::move(finding));
            }
            if (forecasts.empty() && tasks.has_kept()) remark_on_size(id);
        }
        if (questions_.all.empty() || devices_.begin() != devices_.end()) return;
        hand_in(context_, {.kind = "no_prediction",
                           .text = "No change can be predicted, because the profile does not say when kernels ran.",
                           .device = NPUPIPE_NONE});
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder predictions{context_.names, replay::what_if_table};
        core::TableBuilder shares{context_.names, replay::step_path_shares_table};
        core::TableBuilder path{context_.names, replay::step_path_table};
        for (const auto& [id, forecasts] : forecasts_.devices) {
            for (const replay::Forecast& forecast : forecasts) {
                add_predictions(id, forecast, predictions);
                add_shares(id, forecast, shares);
                for (const replay::Forecast::Piece& piece : forecast.path) {
                    path.add_row({cell::integer(id), cell::text(forecast.kind), cell::duration(piece.start_ns),
                                  cell::duration(piece.ns), word(name_of(piece.resource)), cell::text(piece.name),
                                  piece.stream == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(piece.stream)});
                }
            }
        }
        for (const core::TableBuilder* table : {&predictions, &shares, &path}) table->write_to(tables);
    }

private:
    npupipe_cell word(std::string_view text) const { return cell::text(context_.names.intern(text)); }

    /// The operators that get a finding of their own.
    std::vector<core::Name> subjects_of(std::uint32_t device) const {
        const auto types = context_.shared<Results>().operator_types.of_device(device);
        std::vector<core::Name> subjects;
        for (const OperatorTotals* type : types.first(std::min(types.size(), max_operator_findings)))
            subjects.push_back(type->type != nullptr ? type->type : type->name);
        return subjects;
    }

    void remark_on_size(std::uint32_t device) const {
        if (questions_.all.empty()) return;
        hand_in(context_, {.kind = "no_prediction",
                           .text = fmt::format(
                               "No change can be predicted, because no whole step of at most {} tasks was recorded.",
                               replay::TaskRecorder::max_step_tasks),
                           .advice = "Choose typical steps with --steps.",
                           .device = device});
    }

    void add_predictions(std::uint32_t device, const replay::Forecast& forecast, core::TableBuilder& table) const {
        for (const replay::Prediction& each : forecast.predictions) {
            table.add_row({cell::integer(device), table.own(each.text), cell::duration(forecast.measured_ns),
                           duration_if(each.predicted_ns.has_value(), each.predicted_ns.value_or(0)),
                           cell::duration(each.low_ns), cell::duration(each.high_ns), cell::text(forecast.kind),
                           table.own(title_of(each, forecast)), table.own(assumption_of(each, forecast)),
                           duration_if(forecast.is_replayed, forecast.time_of(replay::Resource::unexplained))});
        }
    }

    void add_shares(std::uint32_t device, const replay::Forecast& forecast, core::TableBuilder& table) const {
        constexpr std::size_t max_rows = 100;
        if (!forecast.is_replayed) return;
        const auto path_ns = static_cast<double>(std::max<std::int64_t>(*forecast.predictions.front().predicted_ns, 1));
        using Row = std::pair<std::string_view, replay::PathShare>;
        const auto add = [&](std::string_view part, std::vector<Row> rows) {
            std::erase_if(rows, [](const Row& row) { return !row.second.is_kept; });
            std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
                return std::tuple{b.second.on_path_ns, b.second.total_ns, a.first} <
                       std::tuple{a.second.on_path_ns, a.second.total_ns, b.first};
            });
            rows.resize(std::min(rows.size(), max_rows));
            for (const auto& [name, share] : rows) {
                table.add_row({cell::integer(device), cell::text(forecast.kind), word(part), word(name),
                               cell::duration(share.on_path_ns),
                               cell::real(100 * static_cast<double>(share.on_path_ns) / path_ns),
                               duration_if(part != "resource", share.total_ns)});
            }
        };
        std::vector<Row> resources;
        std::vector<Row> blocks;
        std::vector<Row> operators;
        resources.reserve(forecast.resources.size());
        blocks.reserve(forecast.blocks.size());
        operators.reserve(forecast.names.size());
        for (std::size_t i = 0; i < forecast.resources.size(); ++i)
            resources.push_back(
                {replay::resource_names.at(i), {forecast.resources.at(i), 0, forecast.resources.at(i) > 0}});
        for (const auto& [block, share] : forecast.blocks) blocks.emplace_back(name_of(block), share);
        for (const auto& [name, share] : forecast.names) operators.emplace_back(core::view(name), share);
        add("resource", std::move(resources));
        add("block", std::move(blocks));
        add("operator", std::move(operators));
    }

    AnalysisContext& context_;
    const replay::Questions& questions_;
    replay::Forecasts& forecasts_;
    std::vector<NameMatcher> matchers_;  ///< by bit
    replay::CallRecorder calls_;
    PerDevice<replay::TaskRecorder> devices_;
};

}  // namespace

AnalysisType what_if_analysis() {
    return {.name = "what_if",
            .tables = {replay::what_if_table, replay::step_path_shares_table, replay::step_path_table},
            .needs = need::tasks | need::tasks_by_start | need::spans,
            .make = make_analysis<WhatIfAnalysis>,
            .uses = {"steps", "operators"},
            .options = {what_if_option.raw()},
            .configure = configure_what_if};
}

}  // namespace npupipe::actors
