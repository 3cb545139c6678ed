// The console's paragraphs on the cores inside a kernel.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "support/layout.hpp"

namespace npupipe::console {

class Cores {
public:
    /// `top` is how many rounds it lists, and how many bubbles.
    explicit Cores(std::size_t top) : top_{top} {}

    void add(Batch<CoreTask> tasks);
    /// Uses `core_utilisation`, `core_rounds` and `core_bubbles`, and ignores other tables.
    void add(Table table);

    std::string text() const;

private:
    std::size_t top_;
    std::uint64_t tasks_ = 0;
    std::uint64_t round_count_ = 0;
    std::vector<text::Line> utilisation_;
    std::vector<text::Line> rounds_;
    std::vector<text::Line> bubbles_;
};

}  // namespace npupipe::console
