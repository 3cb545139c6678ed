// Collects what is wrong with a configuration, each with its place.
#pragma once

#include <npupipe/errors.hpp>

#include <string>
#include <vector>

namespace npupipe::core {

/// A place in a file. It is empty for what was given in code.
struct Location {
    std::string file;
    int line = 0;
    int column = 0;
};

class Problems {
public:
    void add(const Location& where, std::string path, std::string message);

    std::size_t size() const { return problems_.size(); }

    /// File by file, from top to bottom.
    std::vector<Problem> sorted() const;

    /// Throws ConfigError, unless there are none.
    void raise() const;

private:
    std::vector<Problem> problems_;
};

/// Throws a ConfigError that holds this one problem.
[[noreturn]] void refuse(const Location& where, std::string message);

}  // namespace npupipe::core
