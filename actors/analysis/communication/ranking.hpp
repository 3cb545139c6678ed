// Ranks the operators that used one route by their bandwidth, as torch_npu's communication matrix does.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "communication/figures.hpp"

namespace npupipe::actors::communication {

class Ranking {
public:
    /// Past so many operators, the middle one is taken from an even sample. The other places stay exact.
    static constexpr std::size_t max_sample = 1 << 16;

    struct Entry {
        std::string name;  ///< empty for the total
        Link link;
        Traffic traffic;
    };

    void add(std::string_view name, Link link, const Traffic& traffic);

    /// "top1", "middle", "bottom1" and "total", and then "bottom2" and "bottom3" if there are so many operators.
    /// Of two that are equally fast, the earlier ranks higher. There must be at least one.
    std::vector<std::pair<const char*, Entry>> places() &&;

private:
    Entry fastest_{};
    std::vector<Entry> slowest_;  ///< at most three, and the slowest first
    std::vector<Entry> sample_;
    std::size_t stride_ = 1;
    std::size_t count_ = 0;
    Traffic total_;
};

}  // namespace npupipe::actors::communication
