#include "results/outputs.hpp"

#include <fmt/core.h>

#include <npupipe/errors.hpp>

#include <algorithm>
#include <utility>

#include "config/values.hpp"
#include "ledger/reasons.hpp"

namespace npupipe::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view any_table = "{table}";

std::string file_of(std::string pattern, std::string_view table) {
    return pattern.replace(pattern.find(any_table), any_table.size(), table);
}

/// What may reach a component.
struct Arrivals {
    bool has_records = false;
    std::set<std::string> tables;
};

Arrivals arrivals_at(const Plan& plan, std::size_t reader) {
    Arrivals arrivals;
    std::set<std::size_t> senders{plan[reader].inputs.begin(), plan[reader].inputs.end()};
    for (std::size_t i = reader; i-- > 0;) {
        if (!senders.contains(i)) continue;
        const ComponentType& type = *plan[i].type;
        arrivals.has_records |= (type.produces & timed_records) != 0;
        for (const TableType& table : type.emitted_tables) arrivals.tables.insert(table.name);
        if ((type.consumes & tables) == 0) senders.insert(plan[i].inputs.begin(), plan[i].inputs.end());
    }
    return arrivals;
}

/// A link, a pipe or a device cannot be replaced by renaming.
bool is_written_in_place(const fs::path& file) {
    std::error_code unknown;  // writing the file will say what is wrong
    const fs::file_status status = fs::symlink_status(file, unknown);
    return fs::exists(status) && !fs::is_regular_file(status);
}

fs::path real_path(const fs::path& path) {
    std::error_code unreachable;
    const fs::path real = fs::canonical(path, unreachable);
    return unreachable ? path : real;
}

}  // namespace

std::vector<std::string> declared_files(std::string_view joined) {
    const std::string text{joined};
    return text.empty() ? std::vector<std::string>{} : choices_of({.choices = text.c_str()});
}

void Outputs::SinkFiles::on_table(std::string_view table) const {
    for (const std::string& pattern : table_patterns) folder->add(file_of(pattern, table));
}

Outputs::Outputs(OutputRules rules, std::vector<fs::path> accounts)
    : rules_{std::move(rules)}, accounts_{std::move(accounts)} {}

Outputs::~Outputs() {
    std::error_code already_renamed;
    for (const fs::path& file : accounts_) {
        if (has_begun_ && !is_written_in_place(file)) fs::remove(partial_of(file), already_renamed);
    }
}

void Outputs::describe(const Plan& plan) {
    std::vector<fs::path> inputs;
    for (const PlannedComponent& component : plan) {
        const ComponentType& type = *component.type;
        Manifest::Component& described = manifest.components[component.name] = {type.name};
        for (const std::size_t input : component.inputs) described.inputs.push_back(plan[input].name);
        // The options of a sink that sends its records elsewhere may hold a password.
        if (type.role == Role::sink && type.files.empty()) continue;
        for (std::size_t i = 0; i < type.options.size(); ++i) {
            const std::string name = type.options[i]->name;
            const OptionValue& value = component.values[i];
            described.options[name] = format_value(*type.options[i], {value.integer, value.real, value.text.c_str()});
            if (type.role != Role::source || (name != "path" && name != "list")) continue;
            if (std::count(inputs.begin(), inputs.end(), real_path(value.text)) == 0)
                inputs.push_back(real_path(value.text));
        }
        keeps_folders |= type.role == Role::source && type.produces == tables;
    }
    if (manifest.inputs.empty()) manifest.inputs = inputs;
    if (extras_.empty()) rules_.files_read = inputs;  // a caller that adds files also says what it reads
}

void Outputs::open(const Plan& plan) {
    if (std::exchange(is_open_, true)) return;
    describe(plan);
    for (auto& [path, extra] : extras_) {
        open_folder(path).names.merge(extra.names);
        open_folder(path).accounts.merge(extra.accounts);
    }
    for (std::size_t i = 0; i < plan.size(); ++i) {
        if (!plan[i].type->files.empty()) open_sink(plan, i);
    }
    for (const fs::path& file : std::exchange(accounts_, {})) open_account(fs::absolute(file));
    for (auto& [real, folder] : folders_) {
        for (const std::string& account : folder.accounts) {
            if (account == manifest_name || !folder.names.insert(account).second)
                throw UsageError{(real / account).string() + " is a file of the result; write the account elsewhere"};
        }
        folder.files->expect(folder.names);
    }
}

void Outputs::open_sink(const Plan& plan, std::size_t sink) {
    const std::string& name = plan[sink].name;
    // The manifest leaves `dir` out, so that it stays true when the folder is moved.
    Folder& folder = open_folder(manifest.components[name].options.extract("dir").mapped());
    SinkFiles& files = sinks_[name] = {folder.files.get()};
    const Arrivals arrivals = arrivals_at(plan, sink);
    std::set<std::string> fixed;
    std::set<std::string> likely;
    for (const std::string& file : declared_files(plan[sink].type->files)) {
        if (file.find(any_table) == std::string::npos) {
            fixed.insert(file);
            continue;
        }
        files.table_patterns.push_back(file);
        for (const std::string& table : arrivals.tables) likely.insert(file_of(file, table));
    }
    // A sink with a file for each table has its other files for the other records. So one csv sink may write the
    // tasks, and another the tables.
    if (arrivals.has_records || files.table_patterns.empty()) likely.insert(fixed.begin(), fixed.end());
    for (const std::string& file : likely) {
        const auto [writer, is_first] = folder.writers.emplace(file, name);
        if (is_first) continue;
        throw UsageError{fmt::format("the sinks '{}' and '{}' may both write {}; give each a folder of its own",
                                     writer->second, name, file)};
    }
    folder.names.merge(fixed);
    folder.names.merge(likely);
}

Outputs::Folder& Outputs::open_folder(const fs::path& folder) {
    auto known = folders_.find(real_path(folder));
    if (known == folders_.end()) {
        auto files = std::make_unique<OutputFolder>(folder, rules_);
        known = folders_.emplace(real_path(folder), Folder{std::move(files)}).first;
    }
    return known->second;
}

void Outputs::open_account(const fs::path& file) {
    check_not_read(file, rules_);
    if (fs::is_directory(file)) throw StartError{"cannot write " + file.string() + ": it is a folder"};
    const auto folder = folders_.find(real_path(file.parent_path()));
    if (folder != folders_.end() && !is_written_in_place(file)) {
        folder->second.accounts.insert(file.filename());
    } else {
        accounts_.push_back(file);
    }
}

void Outputs::begin() {
    if (std::exchange(has_begun_, true)) return;
    for (const fs::path& file : accounts_) {
        std::error_code error;  // writing the file will say what is wrong
        fs::create_directories(file.parent_path(), error);
        if (!is_written_in_place(file)) write_text(partial_of(file), "");
    }
    for (auto& folder : folders_) folder.second.files->begin();
}

void Outputs::start() {
    if (has_started_.exchange(true)) return;
    for (auto& folder : folders_) folder.second.files->keep_unfinished(true);
    std::error_code error;  // renaming will say what is wrong
    // If this run is killed, an earlier account must not seem to be its own.
    for (const fs::path& file : accounts_) {
        if (!is_written_in_place(file)) fs::remove(file, error);
    }
}

Outputs::SinkFiles* Outputs::files_of(const std::string& sink) {
    const auto found = sinks_.find(sink);
    return found == sinks_.end() ? nullptr : &found->second;
}

bool Outputs::is_whole(const OutputFolder& folder) const {
    bool has_sinks = false;
    for (const auto& [name, sink] : sinks_) {
        if (sink.folder == &folder && !sink.is_whole) return false;
        has_sinks |= sink.folder == &folder;
    }
    return has_sinks;
}

/// A run that failed replaces no result. In a folder without one it leaves its account, and also its files if those are
/// whole because the failure was elsewhere.
void Outputs::prepare(const Report& report, Prepared& prepared) {
    const bool has_succeeded = report.succeeded() && !spares_results.load();
    for (auto& [real, folder] : folders_) {
        OutputFolder& files = *folder.files;
        for (const std::string& name : folder.accounts)
            write_text(partial_of(files.path() / name), report.to_json() + '\n');
        Manifest next = manifest;
        next.is_finished = report.succeeded() || is_whole(files);
        next.is_complete = report.complete();
        if (!has_succeeded && (files.has_result() || (!next.is_finished && folder.accounts.empty()))) continue;
        if (!has_succeeded) next.stamp.clear();
        // A pipeline that merges a job's own list of summaries gives the same job.
        if (keeps_folders && next.inputs.size() == 1 && next.inputs.front().parent_path() == real)
            next.folders = files.earlier().folders;
        prepared.push_back(&files);
        files.prepare(next, keeps_folders || !has_succeeded,
                      next.is_finished ? std::nullopt : std::optional{folder.accounts});
    }
}

void Outputs::warn_of_spared_results(Report& report) const {
    for (const auto& [real, folder] : folders_) {
        if (!folder.files->has_result()) continue;
        report.warnings.push_back(real.string() + " keeps its earlier result. The files of this run end in .partial");
    }
}

void Outputs::publish_accounts(const Report& report) const {
    for (const fs::path& file : accounts_) {
        if (is_written_in_place(file)) continue;
        write_text(partial_of(file), report.to_json() + '\n');  // with what publishing has added
        fs::rename(partial_of(file), file);
    }
}

void Outputs::conclude(Report& report, const std::function<void(Prepared&)>& prepare_others) {
    const auto attempt = [&](const auto& step) {
        try {
            step();
            return true;
        } catch (const std::exception& error) {
            report.errors.emplace_back(error.what());
            ++report.lost[std::string{reason::component_failed.name}];
            return false;
        }
    };
    Prepared prepared;
    const bool is_ready = attempt([&] {
        if (prepare_others && report.succeeded() && !spares_results.load()) prepare_others(prepared);
        prepare(report, prepared);
    });
    if (spares_results.load()) warn_of_spared_results(report);
    // An account that cannot be written fails the run, so this comes before any result is replaced.
    const bool has_accounts = attempt([&] {
        for (const fs::path& file : accounts_)
            write_text(is_written_in_place(file) ? file : partial_of(file), report.to_json() + '\n');
    });
    if (!is_ready || !has_accounts) {
        for (const OutputFolder* folder : std::exchange(prepared, {})) folder->cancel();
    }
    attempt([&] {
        for (OutputFolder* folder : prepared) {
            for (std::string& warning : folder->publish()) report.warnings.push_back(std::move(warning));
        }
    });
    if (has_accounts) attempt([&] { publish_accounts(report); });
    sinks_.clear();
    folders_.clear();
}

}  // namespace npupipe::core
