// Descriptions of the component types, as `npupipe list` shows them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace npupipe {

/// Values in it are written as in a pipeline file.
struct OptionInfo {
    std::string name;  ///< "a.b" is written `a: {b: ...}`
    std::string type;  ///< "bool", "integer", "real", "duration", "text" or "list"
    std::string help;
    std::optional<std::string> preset;  ///< none if the option is required
    std::string least;                  ///< empty if it has no bounds
    std::string most;
    std::vector<std::string> choices;  ///< empty if it takes any text
};

struct TypeInfo {
    std::string name;
    std::string role;  ///< "source", "transform" or "sink"
    std::string help;
    std::vector<OptionInfo> options;
};

}  // namespace npupipe
