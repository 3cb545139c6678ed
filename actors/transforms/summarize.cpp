#include "transforms/summarize.hpp"

#include "host/host.hpp"
#include "host/registry.hpp"

namespace npupipe::actors {
namespace {

const Option<Choices>& analyses_option() {
    static const std::string choices = [] {
        std::string text = "all|none";
        for (const AnalysisType& type : analysis_types()) {
            text.append("|").append(type.name);
        }
        return text;
    }();
    static const Option<Choices> option =
        Option{"analyses", Choices{"all"},
               "The analyses to run, with those that they use. The vendor's tables are always made, and `none` makes "
               "only those"}
            .among(choices.c_str());
    return option;
}

std::vector<AnalysisType> analyses_of(const Options& options) {
    const Choices chosen = options[analyses_option()];
    return chosen_analyses([&](std::string_view name) { return chosen.contains("all") || chosen.contains(name); });
}

std::vector<const npupipe_option*> summarize_options() {
    std::vector<const npupipe_option*> options{analyses_option().raw()};
    for (const AnalysisType& type : analysis_types()) {
        options.insert(options.end(), type.options.begin(), type.options.end());
    }
    return options;
}

/// Returns what is wrong with the analyses' own options, or nothing.
std::string configure_analyses(const Options& options, SharedValues& settings) {
    for (const AnalysisType& type : analysis_types()) {
        if (type.configure == nullptr) continue;
        if (std::string problem = type.configure(options, settings); !problem.empty()) return problem;
    }
    return {};
}

SharedValues settings_of_analyses(const Options& options) {
    SharedValues settings;
    configure_analyses(options, settings);  // the options have been checked
    return settings;
}

std::string check_analyses(const Options& options) {
    const Choices chosen = options[analyses_option()];
    const bool is_contradictory = chosen.contains("none") && std::string_view{chosen.joined()} != "none";
    if (is_contradictory) return "analyses: 'none' cannot be combined with other choices";
    SharedValues unused;
    return configure_analyses(options, unused);
}

/// The first stage takes the inputs, and makes deliveries of them. The others take those, and the tables so far.
class SummarizeStage final : public core::Actor {
public:
    SummarizeStage(Stage stage, std::shared_ptr<AnalysisHost> host, core::Outlet& outlet)
        : stage_{stage}, host_{std::move(host)}, outlet_{outlet} {}

    bool reads_framework_spans() const override { return host_->needs(need::framework_spans); }

    void on_batch(core::BatchRef batch) override {
        if (is_first()) batch = host_->deliver(batch);
        if (!batch) return;
        batch->holds<Delivery>() ? run(std::move(batch)) : outlet_.emit(std::move(batch));
    }

    void on_flush() override {
        if (is_first()) pending_ = Event::flush;
    }

    void on_inputs_ended() override {
        if (is_first()) pending_ = Event::end;
        is_writing_ = stage_ == Stage::last && has_run_end_;  // it has not, if a stage failed
    }

    core::Work work() override {
        if (pending_ != Event::none) {
            core::BatchRef batch = host_->deliver_rest(pending_);
            if (batch->records<Delivery>().front().event == pending_) pending_ = Event::none;
            run(std::move(batch));
        } else if (is_writing_) {
            is_writing_ = host_->write_rest(*tables_);
            emit_tables();
        }
        return pending_ != Event::none || is_writing_ ? core::Work::more : core::Work::idle;
    }

private:
    using Event = Delivery::Event;

    bool is_first() const { return stage_ == Stage{}; }

    void run(core::BatchRef batch) {
        const Delivery& delivery = batch->records<Delivery>().front();
        host_->run(stage_, delivery, *tables_);
        has_run_end_ = delivery.event == Event::end;
        emit_tables();
        if (stage_ != Stage::last) outlet_.emit(std::move(batch));
    }

    void emit_tables() {
        if (tables_->size() == 0) return;
        outlet_.account().created += tables_->size();
        outlet_.emit(std::exchange(tables_, outlet_.pool().make<npupipe_table>()));
    }

    Stage stage_;
    std::shared_ptr<AnalysisHost> host_;
    core::Outlet& outlet_;
    core::BatchRef tables_ = outlet_.pool().make<npupipe_table>();
    Event pending_ = Event::none;  ///< which follows the tasks that are still held
    bool has_run_end_ = false;
    bool is_writing_ = false;
};

core::Actors make_summarize(const Options& options, std::span<core::Outlet* const> outlets) {
    core::Outlet& first = *outlets.front();
    const auto host = std::make_shared<AnalysisHost>(analyses_of(options), first.names(), first.pool(),
                                                     AnalysisHost::Accounts{first.account(), outlets.back()->account()},
                                                     settings_of_analyses(options));
    core::Actors stages;
    for (core::Outlet* outlet : outlets)
        stages.push_back(std::make_unique<SummarizeStage>(static_cast<Stage>(stages.size()), host, *outlet));
    return stages;
}

}  // namespace

core::ComponentType summarize_type() {
    return {
        .name = "summarize",
        .help =
            "Makes the findings, and the tables of totals, idle time, steps, ranges, memory and cores. It passes on "
            "nothing else.",
        .options = summarize_options(),
        .accepts = core::timed_records | core::tables,
        .consumes = core::timed_records | core::tables,
        .produces = core::tables,
        .check = check_analyses,
        .stages = {stage_names.begin(), stage_names.end()},
        .make_stages = make_summarize,
        .emitted_tables = tables_of_analyses(),
    };
}

}  // namespace npupipe::actors
