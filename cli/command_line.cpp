#include "command_line.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <functional>
#include <sstream>

#include "commands.hpp"
#include "list.hpp"
#include "record.hpp"
#include "run.hpp"
#include "sim.hpp"
#include "terminal.hpp"

namespace npupipe::cli {
namespace {

class CommandLine {
public:
    CommandLine() {
        app_.require_subcommand(0, 1);
        app_.footer(
            "Exit status: 0 done, 1 failed, 2 bad usage or configuration, 3 data was lost with --strict, 4 diff found "
            "a regression with --fail-over.");
        add_version(app_);
        add_pipeline_commands();
        add_list();
        add_export();
        add_analyse();
        add_sim();
        add_diff();
        add_merge();
        add_find();
    }

    Status execute(int argc, char** argv) {
        // CLI11 would take brackets and commas in the words of a command for lists.
        char** const dashes = std::find(argv, argv + argc, std::string_view{"--"});
        if (argc > 1 && argv[1] == std::string_view{"record"} && dashes != argv + argc) {
            command_.assign(dashes + 1, argv + argc);
            argc = static_cast<int>(dashes - argv);
        }
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& request) {  // for help or the version
            std::ostringstream text;
            app_.exit(request, text);
            print_result(text.str());
            return Status::done;
        } catch (const CLI::ParseError& error) {
            const auto given = app_.get_subcommands();
            const std::string command = given.empty() ? "" : given.front()->get_name() + ' ';
            throw UsageError{fmt::format("{}; see `npupipe {}--help`", error.what(), command)};
        }
        if (!chosen_) throw UsageError{"no command was given; see `npupipe --help`"};
        return chosen_();
    }

private:
    static void add_version(CLI::App& command) {
        command.set_version_flag("--version", fmt::format("npupipe {}", version()));
    }

    /// Refuses an empty argument, which usually is a shell variable that was not set.
    static CLI::Option* path(CLI::Option* option, const std::string& name) {
        return option->type_name(name)->check([](const std::string& text) { return text.empty() ? "is empty" : ""; });
    }

    CLI::App& add_command(const std::string& name, const std::string& help, const std::function<Status()>& action) {
        CLI::App& command = *app_.add_subcommand(name, help);
        command.callback([this, action] { chosen_ = action; });
        add_version(command);
        return command;
    }

    void add_plugin_flag(CLI::App& command) {
        path(command.add_option("--plugin", plugins_, "Load a plugin, or a folder of them. May be repeated"), "PATH")
            ->allow_extra_args(false);
    }

    void add_run_flags(CLI::App& command) {
        command
            .add_option("--threads", flags_.threads,
                        "How many worker threads to use (default: one for each CPU core, at most 16)")
            ->type_name("N")
            ->check(CLI::Range(1, 1024).description(""));
        const auto add_stats = [this](const std::string& file) { flags_.stats.emplace_back(file); };
        path(
            command.add_option_function<std::string>(
                "--stats", add_stats, "Write the counts of records that were read, written and lost to this JSON file"),
            "FILE");
        command.add_flag("--strict", flags_.strict, "Exit with status 3 if data was lost");
    }

    /// For a command that writes an output folder.
    void add_output_flags(CLI::App& command) {
        add_run_flags(command);
        command.add_flag("--force", flags_.force,
                         "Overwrite files in the output folder even if npupipe did not write them");
    }

    Config with_plugins(Config config) const {
        for (const std::string& plugin : plugins_) config.add_plugin(plugin);
        return config;
    }

    CLI::App& add_pipeline_command(const std::string& name, const std::string& help,
                                   const std::function<Status(const Config&)>& action) {
        CLI::App& command =
            add_command(name, help, [this, action] { return action(with_plugins(Config::from_file(file_))); });
        path(command.add_option("PIPELINE", file_,
                                "A pipeline file (YAML). `npupipe export --print-config` prints one to start from"),
             "FILE")
            ->required();
        add_plugin_flag(command);
        return command;
    }

    void add_pipeline_commands() {
        add_output_flags(add_pipeline_command("run", "Run a pipeline that a YAML file describes",
                                              [this](const Config& config) { return run(config, flags_); }));
        CLI::App& record_command =
            add_pipeline_command("record", "Profile a command and its child processes while they run",
                                 [this](const Config& config) { return record(config, command_, flags_); });
        record_command.get_option("PIPELINE")->description("A pipeline file with a live source, such as live.yaml");
        record_command.footer("The command comes last, after two dashes: npupipe record live.yaml -- python train.py");
        add_output_flags(record_command);
        add_pipeline_command("validate", "Check a pipeline without running it", [this](const Config& config) {
            require_valid(config);
            print_result(text::make_printable(file_) + " is valid\n");
            return Status::done;
        });
        add_pipeline_command("graph", "Print a pipeline as Graphviz dot", [](const Config& config) {
            print_result(config.to_dot());
            return Status::done;
        });
    }

    void add_list() {
        CLI::App& command = add_command("list", "List the component types, or one type's options", [this] {
            const Config config = with_plugins({});
            const std::vector<TypeInfo> types = type_.empty() ? config.types() : std::vector{config.type(type_)};
            if (lists_tables_) {
                print_result(tables_reference());
            } else if (markdown_) {
                print_result(list_reference(types));
            } else {
                print_result(type_.empty() ? list_types(types) : list_options(types.front()));
            }
            return Status::done;
        });
        CLI::Option* type =
            command.add_option("TYPE", type_, "The type of component whose options to list, such as csv");
        command.add_flag("--markdown", markdown_, "Print the reference page of the components, as Markdown");
        command.add_flag("--tables", lists_tables_, "Print the reference page of the tables and their columns")
            ->excludes(type);
        add_plugin_flag(command);
    }

    /// CLI11 would read a std::filesystem::path from a stream, and stop at a space.
    static CLI::Option* add_folder(CLI::App& command, const std::string& flag, std::filesystem::path& folder,
                                   const std::string& help) {
        const auto set = [&folder](const std::string& text) { folder = text; };
        return path(command.add_option_function<std::string>(flag, set, help), "DIR")->required();
    }

    static CLI::Option* add_paths(CLI::App& command, const std::string& name, std::vector<std::filesystem::path>& paths,
                                  const std::string& help) {
        const auto set = [&paths](const std::vector<std::string>& texts) { paths.assign(texts.begin(), texts.end()); };
        return path(command.add_option_function<std::vector<std::string>>(name, set, help), "PATH");
    }

    void add_export() {
        CLI::App& command =
            add_command("export", "Turn profiles into tables, findings, a report or a timeline", [this] {
                export_.plugins.assign(plugins_.begin(), plugins_.end());
                return export_command(export_, flags_, prints_config_);
            });
        add_paths(command, "INPUT", export_.inputs,
                  "A profile in any form (raw, exported, a GPU trace, an archive), or a folder above one or many")
            ->required();
        add_folder(command, "-o,--output", export_.output,
                   "The output folder. If there are several profiles, each gets a subfolder");
        command
            .add_option("--format", export_.formats,
                        "What to write: csv (the default), html, perfetto, chrome, sqlite, jsonl, or several with "
                        "commas between")
            ->type_name("LIST")
            ->delimiter(',')
            ->allow_extra_args(false);
        command
            .add_option("--analyses", export_.analyses,
                        "Which analyses to run: all (the default), none, or names from `npupipe list summarize`")
            ->type_name("LIST")
            ->delimiter(',')
            ->allow_extra_args(false);
        command.add_flag("--torch", export_.torch,
                         "Write torch_npu's tables even if INPUT is not a *_ascend_pt folder");
        path(command.add_option(
                 "--pmu", export_.pmu,
                 "The group of PMU counters that was recorded, by name or number, if INPUT does not say it"),
             "GROUP");
        const auto add = std::bind_front(add_option_flag, std::ref(command), std::ref(export_.cores));
        add("arch", "ARCH", "PyPTO's architecture, DAV_2201 or DAV_3510, if INPUT does not say it");
        add("topology", "FILE", "PyPTO's dependency file (dyn_topo.txt), or 'none'");
        add("cube_cores", "N", "How many cube cores PyPTO used, so that idle cores count too");
        add_analysis_flags(command);
        add_filter_flags(command);
        add_memory_flag(command, export_.memory_mib);
        command.add_flag("--print-config", prints_config_, "Print the pipeline as YAML instead of running it");
        add_plugin_flag(command);
        add_output_flags(command);
    }

    static void add_memory_flag(CLI::App& command, unsigned& mib) {
        command
            .add_option("--memory-mib", mib,
                        "The total memory, in MiB, for profiles that are read at the same time (default: 2048)")
            ->type_name("N")
            ->check(CLI::Range(ExportOptions::mib_of_profile, 1U << 24U).description(""));
    }

    void add_analyse() {
        CLI::App& command = add_command("analyse", "Write ASCEND_PROFILER_OUTPUT, as torch_npu's analyse() does",
                                        [this] { return analyse_command(analyse_, flags_); });
        command.alias("analyze");
        add_paths(command, "FOLDER", analyse_.folders, "A *_ascend_pt folder, or a folder above one or many")
            ->required();
        command
            .add_option("--types", analyse_.types,
                        "Which files to write: text, db or text,db (default: as profiler_info.json says)")
            ->type_name("LIST")
            ->delimiter(',')
            ->allow_extra_args(false);
        add_memory_flag(command, analyse_.memory_mib);
        add_output_flags(command);
        command.remove_option(command.get_option("--stats"));  // each folder gets its own account
    }

    static void add_option_flag(CLI::App& command, std::map<std::string, std::string>& values, const std::string& name,
                                const std::string& value, const std::string& help) {
        const auto set = [&values, name](const std::string& text) { values[name] = text; };
        path(command.add_option_function<std::string>(flag_of(name), set, help), value);
    }

    void add_analysis_flags(CLI::App& command) {
        const auto add = [&](const std::string& name, const std::string& value, const std::string& help) {
            const auto set = [this, name](const std::vector<std::string>& texts) { export_.summarize[name] = texts; };
            path(command.add_option_function<std::vector<std::string>>(flag_of(name), set, help), value)
                ->allow_extra_args(false);
        };
        add("what_if", "CHANGE",
            "Predict a step's time after this change: graph, fuse, overlap or speedup:PATTERN=FACTOR. May be repeated");
        command.add_flag_callback(
            "--labels", [this] { export_.summarize["labels"] = {"true"}; },
            "Also write kernel_labels, which gives each kernel's step, layer, block and pattern");
        add("chip", "CHIP", "The chip whose peak rates the kernels are compared with, such as 910B3");
        add("peak_tflops", "N", "The chip's peak rate of FP16 arithmetic, in TFLOP/s, if npupipe does not know it");
        add("peak_gb_per_s", "N", "The chip's peak memory bandwidth, in GB/s, if npupipe does not know it");
    }

    void add_filter_flags(CLI::App& command) {
        const auto add = std::bind_front(add_option_flag, std::ref(command), std::ref(export_.filter));
        add("steps", "LIST", "Keep only the tasks of these steps, such as 1,4-6");
        add("from", "TIME", "Keep only the tasks from this time after the capture's start, such as 1.5s");
        add("until", "TIME", "Keep only the tasks up to this time after the capture's start");
        add("devices", "LIST", "Keep only the tasks of these devices");
        add("streams", "LIST", "Keep only the tasks of these streams");
        add("names", "PATTERNS", "Keep only the tasks with these names or types, such as 'MatMul*,hcom_*'");
        command.add_flag_callback(
            "--drop", [this] { export_.filter["matches"] = "drop"; },
            "Leave out the tasks that --steps, --from, --until, --devices, --streams and --names choose, and keep the "
            "rest");
    }

    void add_sim() {
        CLI::App& command = add_command("sim", "Write a simulated capture, and truth.csv with the tasks that ran",
                                        [this] { return simulate(sim_, flags_); });
        add_folder(command, "-o,--output", sim_.output, "The output folder");
        const auto add = std::bind_front(add_option_flag, std::ref(command), std::ref(sim_.options.values));
        add("tasks", "N", "How many tasks to simulate");
        add("seed", "S", "The same seed gives the same capture");
        add("chip", "CHIP", "910B, 310B, 950, 310P or 910A");
        add("pmu", "GROUP", "The PMU group's name or number, or none");
        add("ranks", "N", "Simulate a job with this many ranks. Each rank gets a subfolder");
        add("slow_rank", "K", "Make rank K of the job 5% slower. A scenario file can choose the cause");
        command.add_flag("--pypto", sim_.pypto,
                         "Simulate the output folder of a PyPTO operator, in place of a capture");
        add("scenario", "FILE",
            "A YAML file with the options that `npupipe list device_sim` shows. Flags override the file");
        add_run_flags(command);
    }

    void add_diff() {
        CLI::App& command = add_command("diff", "Compare two runs, two jobs or two trees of runs",
                                        [this] { return diff_command(diff_, diff_style_, top_); });
        add_folder(command, "A", diff_.before,
                   "The run before: a profile, an export's folder or its summary.json, or a folder of several")
            ->type_name("PATH");
        add_folder(command, "B", diff_.after, "The run after, in any form that A can have")->type_name("PATH");
        command.add_option("--pair", diff_.pairs, "Compare A's operator X with B's operator Y. May be repeated")
            ->type_name("X=Y")
            ->allow_extra_args(false);
        command
            .add_option("--fail-over", diff_.fail_over,
                        "Exit with status 4 if a step, a call, the run or one operator is slower by more than this, "
                        "or if the runs cannot be compared")
            ->type_name("PERCENT");
        command
            .add_option("--unit", diff_.unit,
                        "What is the same work in both runs: step, call or run. N:M means that A did the work N times "
                        "and B did it M times")
            ->type_name("UNIT");
        command
            .add_option("--allow", diff_.allowed,
                        "Differences that do not fail --fail-over: chip, devices, filter, lost, missing or work")
            ->type_name("LIST")
            ->delimiter(',')
            ->allow_extra_args(false);
        path(command.add_option("-o,--output", diff_.output,
                                "Also write report.html, diff.md and the tables into this folder"),
             "DIR");
        command.add_flag("--force", diff_.force, "Overwrite files in the output folder that npupipe did not write");
        command.add_option("--top", top_, "How many rows each table lists (default: 20)")
            ->type_name("N")
            ->check(CLI::Range(1, 1'000'000).description(""));
        CLI::Option* json = command.add_flag_callback(
            "--json", [this] { diff_style_ = DiffStyle::json; }, "Print the whole comparison as JSON");
        command
            .add_flag_callback(
                "--markdown", [this] { diff_style_ = DiffStyle::markdown; }, "Print Markdown, for a pull request")
            ->excludes(json);
    }

    void add_merge() {
        CLI::App& command = add_command("merge", "Merge ranks' summaries into the cluster's tables and report",
                                        [this] { return merge_command(merge_, flags_); });
        add_paths(command, "SUMMARY", merge_.inputs,
                  "A summary.json, an export's folder, or the folder of many exports")
            ->required();
        add_folder(command, "-o,--output", merge_.output, "The output folder");
        command.add_option("--ranks", merge_.ranks, "How many ranks the job has, if no summary says so")
            ->type_name("N")
            ->check(CLI::Range(1, 1 << 20).description(""));
        CLI::Option* trace = path(
            command.add_option("--trace", merge_.trace, "Also draw these ranks, such as 0,4-6, in one trace.pftrace"),
            "LIST");
        path(command.add_option("--steps", merge_.steps,
                                "With --trace, draw only the time from the first of these steps to the last"),
             "LIST")
            ->needs(trace);
        command.add_flag("--collect", merge_.collect,
                         "Copy each rank's summary.json and stats.json into a subfolder of DIR");
        add_output_flags(command);
    }

    void add_find() {
        CLI::App& command =
            add_command("find", "List the profiles that export would read: identity, rank and path",
                        [this] { return prints_names_ ? name_command() : find_command(export_.inputs); });
        CLI::Option* inputs = add_paths(command, "INPUT", export_.inputs, "A profile, or a folder above one or many");
        command
            .add_flag("--subfolders", prints_names_,
                      "Read paths of profiles from standard input, each ended by a zero byte, and print the name of "
                      "each one's subfolder")
            ->excludes(inputs);
    }

    CLI::App app_{
        "Reads profiles of Ascend NPUs, writes the vendor's tables, and says what to fix. Start with: npupipe export "
        "PROFILE -o DIR --format csv,html",
        "npupipe"};
    std::function<Status()> chosen_;
    std::string file_;
    std::vector<std::string> command_;
    std::vector<std::string> plugins_;
    RunFlags flags_;
    std::string type_;
    bool markdown_ = false;
    bool lists_tables_ = false;
    bool prints_config_ = false;
    bool prints_names_ = false;
    DiffStyle diff_style_ = DiffStyle::text;
    int top_ = 20;
    ExportOptions export_;
    AnalyseOptions analyse_;
    SimArguments sim_;
    DiffOptions diff_;
    MergeOptions merge_;
};

}  // namespace

Status execute_command_line(int argc, char** argv) { return CommandLine{}.execute(argc, argv); }

}  // namespace npupipe::cli
