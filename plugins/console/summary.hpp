// Gathers what the console prints, and words it.
#pragma once

#include <npupipe/sink.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "console/layout.hpp"

namespace npupipe::console {

class Summary {
public:
    /// `top` is how many operators it lists for each device.
    explicit Summary(std::size_t top) : top_{top} {}

    void add(Capture capture);
    void add(Task task);
    void add(Loss loss);
    /// Uses `device_time` and `operators`, and ignores other tables.
    void add(Table table);

    std::string text(Ending ending) const;

private:
    struct Operators {
        std::vector<Line> top;
        std::uint64_t count = 0;
    };

    struct LossTotal {
        std::uint64_t count = 0;
        std::string summary;
    };
    using LossTotals = std::map<std::string, LossTotal>;  ///< by reason

    std::string headline() const;
    std::string device_time() const;
    std::string operators() const;
    std::string verdict(Ending ending) const;

    std::size_t top_;
    std::optional<std::string> capture_;  ///< its chip and rank
    std::uint64_t tasks_ = 0;
    std::uint64_t xpu_tasks_ = 0;
    std::optional<std::vector<Line>> devices_;
    std::optional<std::map<std::int64_t, Operators>> operators_;  ///< by device
    LossTotals lost_;
    LossTotals doubted_;
};

}  // namespace npupipe::console
