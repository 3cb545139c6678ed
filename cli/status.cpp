#include "status.hpp"

#include "terminal.hpp"

namespace npupipe::cli {

Status attempt(const std::function<Status()>& action) {
    try {
        return action();
    } catch (const ConfigError& error) {
        // A line that starts with its file is one that editors can jump to.
        for (const Problem& problem : error.problems()) {
            print_diagnostic((problem.file.empty() ? "error: " : "") + problem.to_string());
        }
        return Status::bad_usage;
    } catch (const UsageError& error) {
        print_error(error.what());
        return Status::bad_usage;
    } catch (const std::exception& error) {
        print_error(error.what());
        return Status::failed;
    }
}

}  // namespace npupipe::cli
