// One call of a PyTorch module, or one range of the user's, on a thread of the host.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "record/names.hpp"

namespace npupipe::actors {

struct ModuleCall {
    std::int64_t start_ns;
    std::int64_t end_ns;
    core::Name name;
    std::uint32_t thread;
};

/// "nn.Module: Linear_3" or "layer 3", taken apart.
struct ModuleName {
    static constexpr std::string_view module_prefix = "nn.Module: ";

    explicit ModuleName(core::Name name);

    bool is_module;          ///< or else a range
    std::string_view whole;  ///< without the prefix
    std::string_view type;   ///< without the number too
    std::optional<std::uint16_t> number;
};

}  // namespace npupipe::actors
