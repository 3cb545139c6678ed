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

class Summarize final : public core::Actor {
public:
    Summarize(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          host_{analyses_of(options), outlet.names(), outlet.account(), settings_of_analyses(options)} {}

    bool reads_framework_spans() const override { return host_.needs(need::framework_spans); }

    void on_batch(core::BatchRef batch) override {
        host_.add(batch);
        write_due();
    }

    void on_flush() override {
        host_.flush();
        write_due();
    }

    void on_inputs_ended() override { has_ended_ = true; }

    core::Work work() override {
        if (!has_ended_) return core::Work::idle;
        core::BatchRef tables = outlet_.pool().make<npupipe_table>();
        const bool has_more = host_.write_rest(*tables);
        emit(std::move(tables));
        return has_more ? core::Work::more : core::Work::idle;
    }

private:
    void write_due() {
        core::BatchRef tables = outlet_.pool().make<npupipe_table>();
        host_.write(*tables);
        emit(std::move(tables));
    }

    void emit(core::BatchRef tables) {
        outlet_.account().created += tables->size();
        outlet_.emit(std::move(tables));
    }

    core::Outlet& outlet_;
    AnalysisHost host_;
    bool has_ended_ = false;
};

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
        .make = core::make_actor<Summarize>,
        .emitted_tables = tables_of_analyses(),
    };
}

}  // namespace npupipe::actors
