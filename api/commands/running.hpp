// Runs a pipeline to its end, for the functions that block until they are done.
#pragma once

#include <npupipe/config.hpp>
#include <npupipe/report.hpp>
#include <npupipe/run_options.hpp>

#include <system_error>

#include "profiles/search.hpp"
#include "results/outputs.hpp"

namespace npupipe::api {

inline constexpr std::chrono::milliseconds callback_period{100};
inline constexpr const char* account_name = "stats.json";

/// Throws ConfigError, UsageError or StartError if it cannot start. The caller concludes `outputs`.
Report run_to_end(const Config& config, core::Outputs& outputs, unsigned threads, const Callbacks& callbacks);

/// Runs and concludes a pipeline whose files are needed only for a moment. Throws StartError unless it succeeds.
Report run_in_scratch(const Config& config, unsigned threads, const Callbacks& callbacks);

inline bool is_cancelled(const Callbacks& callbacks) { return callbacks.is_cancelled && callbacks.is_cancelled(); }

/// Returns what `work` does. A failure of the file system comes out as a StartError, without the scratch folder in it.
template <class Work>
auto with_public_errors(const ProfileSearch& search, const Work& work) try {
    return work();
} catch (const std::filesystem::filesystem_error& error) {
    throw StartError{search.shown(error.path1().string() + ": " + error.code().message())};
} catch (const std::system_error& error) {
    throw StartError{search.shown(error.what())};
} catch (const StartError& error) {
    throw StartError{search.shown(error.what())};
}

}  // namespace npupipe::api
