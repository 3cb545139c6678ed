#include "c/outcome.hpp"

#include <array>
#include <boost/json.hpp>

#include "c/arguments.hpp"
#include "loading/load.hpp"

namespace npupipe::api {
namespace {

namespace json = boost::json;

json::value array_of(const std::vector<std::string>& texts) { return json::value_from(texts); }

json::object account_of(const Report& report) {
    json::object lost;
    for (const auto& [reason, count] : report.lost) lost[reason] = count;
    return {{"tasks", report.tasks},
            {"complete", report.complete()},
            {"lost", std::move(lost)},
            {"warnings", array_of(report.warnings)},
            {"errors", array_of(report.errors)}};
}

/// Of one among the inputs.
json::object account_of(const Report& report, const std::string& input, const std::string& output, const char* state) {
    json::object account = account_of(report);
    account["input"] = input;
    account["output"] = output;
    account["state"] = state;
    return account;
}

class Command {
public:
    explicit Command(Callbacks callbacks) : callbacks_{std::move(callbacks)} {
        callbacks_.on_note = [this](const std::string& note) { notes_.push_back(note); };
    }

    Outcome run(const std::string& name, const std::vector<std::string>& arguments) && {
        try {
            outcome_.status = dispatch(name, Arguments{name, arguments}) ? NPUPIPE_CALL_DONE : NPUPIPE_CALL_FAILED;
        } catch (const ConfigError& error) {
            for (const Problem& problem : error.problems())
                fail(NPUPIPE_CALL_BAD_USAGE, with_flag_name(problem, arguments));
        } catch (const UsageError& error) {
            fail(NPUPIPE_CALL_BAD_USAGE, error.what());
        } catch (const std::exception& error) {
            fail(NPUPIPE_CALL_FAILED, error.what());
        }
        if (outcome_.status == NPUPIPE_CALL_FAILED && callbacks_.is_cancelled())
            outcome_.status = NPUPIPE_CALL_CANCELLED;
        result_["notes"] = array_of(notes_);
        outcome_.json = json::serialize(result_);
        return std::move(outcome_);
    }

private:
    /// Returns whether it succeeded, like the functions that it calls.
    bool dispatch(const std::string& name, Arguments arguments) {
        if (name == "load") return keep(load(watched(arguments.of_load())));
        if (name == "export") return keep(export_profiles(watched(arguments.of_export())));
        if (name == "analyse") return keep(analyse(watched(arguments.of_analyse())));
        if (name == "merge") return keep(merge(watched(arguments.of_merge())));
        if (name != "diff") throw UsageError{"no command is called '" + name + "'"};
        DiffOptions options = arguments.of_diff();
        options.callbacks = callbacks_;
        return keep(diff(options));
    }

    template <class Options>
    Options watched(Options options) const {
        options.run.callbacks = callbacks_;
        return options;
    }

    void fail(npupipe_call_status status, const std::string& message) {
        outcome_.status = status;
        result_["errors"].as_array().emplace_back(message);
    }

    bool keep(const ExportResult& result) {
        // In the order of ProfileResult::State.
        constexpr std::array states{"not_begun", "exported", "unchanged", "filtered_out", "interrupted", "failed"};
        json::array parts;
        for (const ProfileResult& profile : result.profiles) {
            json::object part = account_of(profile.report, profile.input, profile.output,
                                           states.at(static_cast<std::size_t>(profile.state)));
            if (profile.succeeded()) part["complete"] = profile.is_complete;
            parts.push_back(std::move(part));
        }
        result_ = account_of(result.report);
        result_["parts"] = std::move(parts);
        return result.succeeded();
    }

    bool keep(const AnalyseResult& result) {
        // In the order of AnalysedFolder::State.
        constexpr std::array states{"not_begun", "analysed", "unsupported", "interrupted", "failed"};
        json::array parts;
        for (const AnalysedFolder& each : result.folders) {
            parts.push_back(
                account_of(each.report, each.folder, each.output, states.at(static_cast<std::size_t>(each.state))));
        }
        result_ = account_of(result.report);
        result_["parts"] = std::move(parts);
        return result.succeeded();
    }

    bool keep(const MergeResult& result) {
        result_ = account_of(result.report);
        if (result.report.succeeded() && !result.succeeded())
            fail(NPUPIPE_CALL_FAILED, "not every summary could be merged");
        return result.succeeded();
    }

    bool keep(const Comparison& comparison) {
        result_ = json::parse(comparison.to_json()).as_object();
        std::vector<std::string> warnings;
        for (const auto* some : {&comparison.before.warnings, &comparison.after.warnings, &comparison.warnings})
            warnings.insert(warnings.end(), some->begin(), some->end());
        result_["warnings"] = array_of(warnings);
        result_["errors"] = array_of(comparison.errors);
        result_["markdown"] = comparison.to_markdown();
        result_["complete"] = comparison.before.is_complete && comparison.after.is_complete;
        return comparison.errors.empty();
    }

    bool keep(const Loaded& loaded) {
        const bool has_succeeded = keep(loaded.result);
        result_["tables"] = keep_tables(loaded.frames);
        json::array& parts = result_["parts"].as_array();
        for (json::value& part : parts) part.as_object().erase("output");
        for (std::size_t i = 0; i < loaded.parts.size(); ++i) {
            parts[i].as_object()["name"] = loaded.parts[i].name;
            parts[i].as_object()["tables"] = keep_tables(loaded.parts[i].frames);
        }
        return has_succeeded;
    }

    json::array keep_tables(const Frames& frames) {
        // In the order of npupipe_cell_type.
        constexpr std::array types{"", "text", "integer", "real", "duration", "instant"};
        json::array tables;
        for (const auto& [name, frame] : frames) {
            json::array columns;
            for (const Field& field : frame.fields) {
                columns.push_back(json::object{{"name", field.id},
                                               {"type", types.at(field.type)},
                                               {"unit", field.unit},
                                               {"header", field.header},
                                               {"help", field.help}});
            }
            tables.push_back(json::object{{"index", outcome_.tables.size()},
                                          {"name", name},
                                          {"help", frame.help},
                                          {"rows", frame.row_count()},
                                          {"columns", std::move(columns)}});
            outcome_.tables.push_back(std::make_shared<const Frame>(frame));
        }
        return tables;
    }

    Callbacks callbacks_;
    std::vector<std::string> notes_;
    json::object result_{{"errors", json::array{}}, {"warnings", json::array{}}};
    Outcome outcome_;
};

}  // namespace

Outcome outcome_of(const std::string& command, const std::vector<std::string>& arguments, Callbacks callbacks) {
    return Command{std::move(callbacks)}.run(command, arguments);
}

}  // namespace npupipe::api
