// Reads PyTorch's own events, which torch_npu and Kineto write alike: operators, steps, the task queue and Python.
#pragma once

#include <string>

#include "staging/staging.hpp"
#include "traces/event.hpp"

namespace npupipe::imports {

class TorchEvents {
public:
    explicit TorchEvents(Staging& staging) : staging_{staging} {}

    /// Takes a complete event. Returns false if it is not PyTorch's.
    bool add_range(const TraceEvent& event);

private:
    Staging& staging_;
    std::string shapes_;
    std::string stack_;
};

/// torch_npu puts a line break after each ';' of a list. This takes them out. The result may point into `room`.
std::string_view without_line_breaks(std::string_view list, std::string& room);

}  // namespace npupipe::imports
