#include "diff/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "diff/printing.hpp"
#include "terminal.hpp"

namespace npupipe::cli {

Status diff(const DiffArguments& arguments) {
    if (arguments.fail_over && !(std::isfinite(*arguments.fail_over) && *arguments.fail_over >= 0)) {
        throw UsageError{"--fail-over takes a percentage of 0 or more, such as 5"};
    }
    for (const std::string& pair : arguments.pairs) {
        if (pair.find('=') == std::string::npos) throw UsageError{fmt::format("--pair takes X=Y, not '{}'", pair)};
    }
    const RunSummary before = load_summary(arguments.before);
    const RunSummary after = load_summary(arguments.after);
    const Comparison comparison = compare(before, after, arguments.pairs, arguments.fail_over);

    for (const std::string& warning : comparison.warnings) print_diagnostic("warning: " + warning);
    print_result(arguments.json ? as_json(comparison) : as_text(comparison, arguments.top));
    const auto is_paired = [](const Change& change) { return change.before != nullptr && change.after != nullptr; };
    if (arguments.fail_over && std::none_of(comparison.changes.begin(), comparison.changes.end(), is_paired)) {
        throw std::runtime_error("the runs have no operator in common, so --fail-over checked nothing; use --pair");
    }
    return comparison.regressions() > 0 ? Status::regression : Status::done;
}

}  // namespace npupipe::cli
