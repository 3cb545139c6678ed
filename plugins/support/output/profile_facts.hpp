// What the sinks say about the form of a profile: its devices, its filter, and what it cannot tell.
#pragma once

#include <npupipe/records.hpp>

#include <string>

#include "output/json_writer.hpp"

namespace npupipe::output {

/// Such as "Ascend 910B" or "NVIDIA H100". Like the chip's name, it may hold any bytes.
std::string device_name(Capture capture);

/// Whether a span of an imported profile is PyTorch's own work, and not a call into the device's runtime.
inline bool is_of_framework(Span span) {
    return span.level() == "torch" || span.level() == "queue" || span.level() == "step" || span.level() == "python";
}

/// Writes the members `form`, `filter`, `gpu` and `unknown`, each only if it applies. `quoted` spells their texts.
void write_form(JsonWriter& json, Capture capture, std::string (*quoted)(std::string_view) = quote);

}  // namespace npupipe::output
