// The details that a viewer shows for a task.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "timeline/writer.hpp"

namespace npupipe::timeline {

inline Argument text_argument(Text name, Text text) { return {name, Argument::Type::text, text}; }
inline Argument integer_argument(Text name, std::int64_t value) { return {name, Argument::Type::integer, {}, value}; }
inline Argument real_argument(Text name, double value) { return {name, Argument::Type::real, {}, 0, value}; }

/// Names are those of the vendor's timeline, or else of op_summary.csv. What is absent is left out.
class TaskArguments {
public:
    void adopt(Capture capture);
    /// Valid until the next call. `name` is the slice's, which is not repeated.
    std::span<const Argument> of(Task task, Text name);

private:
    struct MetricColumn {
        Text lasting_name;  ///< empty if it would not last
        std::string name;
        bool is_count;
    };
    struct TensorLists {
        std::string shapes;
        std::string data_types;
        std::string formats;
    };

    void add_text(Text name, Text text);
    void add_id(Text name, std::uint32_t id);
    void add_count(Text name, std::uint64_t count);
    void add_operator(Task task);
    void add_tensors(Task task);
    void add_communication(const npupipe_communication& communication);
    void add_metrics(const double* values);

    std::vector<MetricColumn> metrics_;
    std::array<TensorLists, 2> tensors_;  ///< inputs, outputs
    std::vector<Argument> arguments_;
};

}  // namespace npupipe::timeline
