// Reads what the vendor writes about an operator as text: its tensors, its counters and the name of a collective.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "staging/facts.hpp"
#include "staging/name_cache.hpp"

namespace npupipe::imports {

/// Appends the tensors of one direction. Each text has an item for each tensor, with ';' in between, or is "N/A".
void read_tensors(std::string_view shapes, std::string_view data_types, std::string_view formats, bool are_outputs,
                  NameCache& names, std::vector<npupipe_tensor>& tensors);

/// The flags of a task for the cells "OP State" and "HF32 Eligible".
std::uint32_t detail_flags(std::string_view state, std::string_view hf32);

/// The PMU column that has this header in op_summary.csv.
npupipe_metric metric_column(std::string_view header, NameCache& names);

/// Tells PMU values that cannot be true, such as a core that ran for much longer than its kernel.
class CounterCheck {
public:
    explicit CounterCheck(std::span<const npupipe_metric> columns = {});

    bool is_impossible(const npupipe_task& task) const;

private:
    struct Bound {
        std::size_t column;
        double most;
    };

    std::vector<std::size_t> times_;
    std::vector<Bound> shares_;
};

/// Whether it names a kernel through which a collective runs. Such a kernel is listed beside the collective itself.
bool is_communication_kernel(std::string_view name);

/// The parts of a name such as "hcom_allReduce__612_32_1": the operator, the end of its group's hash, its index in the
/// group, and the run. Releases of 2023 have no run.
struct CollectiveName {
    std::string_view op;
    std::string_view group;
};
std::optional<CollectiveName> split_collective_name(std::string_view name);
/// Whether a name alone shows that it is a collective's.
bool is_collective_name(std::string_view name);

/// Makes a task one run of the collective of this name. The text and the facts must outlive the task.
void make_collective(npupipe_task& task, const npupipe_text& name, npupipe_communication& communication,
                     const Facts& facts, NameCache& names);

}  // namespace npupipe::imports
