// The changes whose effect can be predicted, and how --what-if spells them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/names.hpp"

namespace npupipe::actors::replay {

struct Task;

struct Speedup {
    double factor = 1;
    /// It is for the kernels that have one of these bits in `Task::speedups`, ...
    std::uint16_t bits = 0;
    core::Name subject = nullptr;  ///< ... or this name or type
    std::string pattern;

    bool matches(const Task& task) const;
};

/// One change, or several that are made together.
struct Change {
    bool graph = false;
    bool fuse = false;
    bool overlap = false;
    std::vector<Speedup> speedups;

    bool is_none() const { return !graph && !fuse && !overlap && speedups.empty(); }
    std::size_t size() const { return (graph ? 1 : 0) + (fuse ? 1 : 0) + (overlap ? 1 : 0) + speedups.size(); }
    /// How many times as fast a kernel becomes. Of several speedups that match it, the last one counts.
    double factor_of(const Task& task) const;
    void add(const Change& other);
    /// Such as "none", "graph" or "graph+speedup:MatMul*=2".
    std::string text() const;
};

/// What the user asked for.
struct Questions {
    static constexpr std::size_t max_changes = 64;
    static constexpr std::size_t max_patterns = 16;

    struct Question {
        std::string text;  ///< as the user spelt it
        Change change;
    };
    std::vector<Question> all;
    std::vector<std::string> patterns;  ///< in the order of their bits. Each is a list, as for --names

    /// Takes one value of --what-if. Returns what is wrong with it, or nothing.
    std::string add(std::string_view text);
};

}  // namespace npupipe::actors::replay
