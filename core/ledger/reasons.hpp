// Every reason for dropping or doubting a record, declared once.
#pragma once

#include <npupipe/plugin.h>

#include <string_view>

namespace npupipe::core {

struct Reason {
    std::string_view name;  ///< its key in stats.json
    npupipe_severity severity;
    std::string_view summary;  ///< follows a count, and reads well after any number
    std::string_view advice;
};

namespace reason {

// The engine.
inline constexpr Reason buffer_full{"buffer_full", NPUPIPE_LOST, "record(s) were dropped at a full buffer",
                                    "Raise buffer.batches, or set when_full: block."};
inline constexpr Reason component_failed{"component_failed", NPUPIPE_LOST, "component(s) did not finish",
                                         "The error says why."};
inline constexpr Reason interrupted{"interrupted", NPUPIPE_LOST, "source(s) were stopped before their end",
                                    "The output covers only what was read by then."};
inline constexpr Reason after_failure{"after_failure", NPUPIPE_SKIPPED, "record(s) came after the component failed",
                                      ""};
inline constexpr Reason not_wanted{"not_wanted", NPUPIPE_SKIPPED, "record(s) are of a kind that it does not use", ""};

}  // namespace reason
}  // namespace npupipe::core
