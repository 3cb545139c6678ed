// Runs a command for the C interface, and puts all that it gives or throws into one value.
#pragma once

#include <npupipe/calls.h>
#include <npupipe/run_options.hpp>

#include <memory>
#include <string>
#include <vector>

#include "loading/frame.hpp"

namespace npupipe::api {

struct Outcome {
    npupipe_call_status status = NPUPIPE_CALL_FAILED;
    std::string json;
    std::vector<std::shared_ptr<const Frame>> tables;
};

/// It sets `on_note` itself. Throws only std::bad_alloc.
Outcome outcome_of(const std::string& command, const std::vector<std::string>& arguments, Callbacks callbacks);

}  // namespace npupipe::api
