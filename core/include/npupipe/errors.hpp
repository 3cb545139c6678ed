// What the library throws. A run that fails once it has started throws nothing: see Report::errors.
#pragma once

#include <npupipe/plugin.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace npupipe {

/// One thing that is wrong with a configuration.
struct NPUPIPE_EXPORT Problem {
    std::string file;  ///< empty for what was given in code
    int line = 0;      ///< from 1; 0 if it concerns the whole file
    int column = 0;    ///< from 1, in bytes
    std::string path;  ///< such as "sinks.tables.dir"; may be empty
    std::string message;

    /// "file:line:column: path: message", without the parts that it lacks.
    std::string to_string() const;
};

class NPUPIPE_EXPORT Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The configuration is wrong. `what()` holds a line for each problem.
class NPUPIPE_EXPORT ConfigError : public Error {
public:
    explicit ConfigError(std::vector<Problem> problems);

    const std::vector<Problem>& problems() const { return *problems_; }

private:
    std::shared_ptr<const std::vector<Problem>> problems_;  ///< shared, so that copying the exception cannot throw
};

/// The arguments of a call do not make sense together, such as an output inside its own input.
class NPUPIPE_EXPORT UsageError : public Error {
public:
    using Error::Error;
};

/// The configuration is valid, but an input cannot be read or an output cannot be created.
class NPUPIPE_EXPORT StartError : public Error {
public:
    using Error::Error;
};

}  // namespace npupipe
