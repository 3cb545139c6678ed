// Reads the NAME=VALUE arguments of a call into the options of a command. It throws UsageError for a wrong one.
#pragma once

#include <npupipe/analyse.hpp>
#include <npupipe/diff.hpp>
#include <npupipe/export.hpp>
#include <npupipe/merge.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace npupipe::api {

class Arguments {
public:
    Arguments(std::string command, const std::vector<std::string>& arguments);

    ExportOptions of_load();
    ExportOptions of_export();
    AnalyseOptions of_analyse();
    MergeOptions of_merge();
    DiffOptions of_diff();

private:
    // Each of these takes its arguments away, so that those which are left at the end are unknown.
    std::vector<std::string> all(const std::string& name);
    std::vector<std::string> list(const std::string& name);
    std::optional<std::string> one(const std::string& name);
    std::string required(const std::string& name);
    bool flag(const std::string& name);
    unsigned number(const std::string& name, unsigned preset, unsigned least, unsigned most);
    std::vector<std::filesystem::path> inputs();
    ExportOptions reading();
    RunOptions writing();
    void refuse_the_rest() const;

    std::string command_;
    std::map<std::string, std::vector<std::string>> values_;
};

/// A problem of a command's pipeline, in the words of the command: it names the flag, and not the component.
std::string with_flag_name(Problem problem, const std::vector<std::string>& arguments);

}  // namespace npupipe::api
