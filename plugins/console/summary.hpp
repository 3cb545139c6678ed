// Gathers what the console prints, and words it.
#pragma once

#include <npupipe/sink.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "console/cores.hpp"
#include "console/model.hpp"
#include "console/ranks.hpp"
#include "console/sweep.hpp"
#include "support/layout.hpp"

namespace npupipe::console {

class Summary {
public:
    /// `top` is how many operators it lists for each device, and how many types of scope.
    explicit Summary(std::size_t top) : top_{top} {}

    void add(Capture capture);
    void add(Task task);
    void add_spans() { has_records_ = true; }
    void add(Batch<CoreTask> tasks);
    void add(Loss loss);
    /// Uses `findings`, `device_time`, `idle_causes`, `operators` and `scope_summary`, and the tables of cores and
    /// ranks.
    void add(Table table);

    std::string text(Ending ending) const;

private:
    using Line = text::Line;

    struct Operators {
        std::vector<Line> top;
        std::uint64_t count = 0;
    };

    struct LossTotal {
        std::uint64_t count = 0;
        std::string summary;
    };
    using LossTotals = std::map<std::string, LossTotal>;  ///< by reason

    void add_devices(Table table);
    void add_findings(Table table);
    void add_scopes(Table table);
    std::string headline() const;
    std::string device_time() const;
    std::string operators() const;
    std::string scopes() const;
    std::string verdict(Ending ending) const;

    std::size_t top_;
    std::optional<std::string> capture_;  ///< its chip and rank
    std::uint32_t flags_ = 0;             ///< of the capture
    std::string filter_;
    bool has_records_ = false;  ///< other than tables
    bool has_tables_ = false;
    std::uint64_t tasks_ = 0;
    std::uint64_t xpu_tasks_ = 0;
    std::string findings_;
    std::set<std::string> advice_;  ///< that was given
    std::vector<Line> idle_causes_;
    std::int64_t largest_cause_ns_ = 0;
    std::optional<std::vector<Line>> devices_;
    std::vector<Line> overlaps_;                                    ///< of the devices that communicate
    std::optional<std::map<std::int64_t, Operators>> operators_;    ///< by device
    std::multimap<std::int64_t, Line, std::greater<>> top_scopes_;  ///< by self time
    std::uint64_t scope_types_ = 0;
    Model model_;
    Cores cores_{top_};
    Ranks ranks_{top_};
    Sweep sweep_;
    LossTotals lost_;
    LossTotals doubted_;
};

}  // namespace npupipe::console
