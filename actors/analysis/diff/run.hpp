// All that `diff` knows of one run. Times are in ns.
#pragma once

#include <npupipe/diff.hpp>

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace npupipe::actors::comparing {

/// The values of the column `grouping` of the table work_parts. The first five add up to the time of a unit.
namespace grouping {
inline constexpr const char* operators = "operator";
inline constexpr const char* communication = "communication";
inline constexpr const char* idle = "idle";
inline constexpr const char* between_steps = "between steps";  ///< the idle time before a step's first kernel
inline constexpr const char* other = "other";
inline constexpr const char* block = "block";
inline constexpr const char* layer = "layer";
inline constexpr const char* module = "module";
inline constexpr const char* torch = "PyTorch operator";
}  // namespace grouping

inline constexpr const char* exposed_communication = "exposed communication";

struct PartKey {
    std::string grouping;
    std::string name;
    std::string shapes;

    auto operator<=>(const PartKey&) const = default;
};

struct Amount {
    double calls = 0;
    double ns = 0;

    void operator+=(const Amount& other) { *this = {calls + other.calls, ns + other.ns}; }
};

/// Some units of work of one kind, added up: the typical steps of a kind, or the whole run of each device.
struct Units {
    std::string kind;  ///< of a step; it may be empty
    double count = 0;
    double ns = 0;
    // The variance that each sum would have from run to run, judging by how its units vary. It is 0 if unknown.
    double busy_variance = 0;
    double idle_variance = 0;
    bool is_inferred = false;
    bool has_time_between = true;  ///< the idle time before each step is known, and is a part of it
    std::map<PartKey, Amount> parts;

    void add(const Units& other);
    /// By name, over all shapes.
    std::map<std::string, Amount> operators() const;
    std::size_t layers() const;
};

/// A run, cut into units in both ways.
struct Breakdown {
    Units run;
    std::vector<Units> steps;  ///< one for each kind

    void add(const Breakdown& other);
};

/// A stretch of time that is in no unit.
struct SetApart {
    bool is_of_steps = false;  ///< it is left out of the steps. Otherwise it is left out of the run
    std::string what;          ///< as in the table set_apart
    std::string name;
    double count = 0;
    double ns = 0;
};

struct MemoryPeak {
    std::optional<double> allocated_mb;
    std::optional<double> reserved_mb;
};

struct Run {
    RunFigures figures;
    std::map<std::string, std::map<std::string, OperatorFigures>> shapes;  ///< by name, then by input shapes
    std::optional<Breakdown> measured;  ///< nothing if the summary lacks the table work_units
    Breakdown estimated;                ///< from the totals that every summary has
    std::vector<SetApart> set_apart;
    std::map<std::string, MemoryPeak> memory;  ///< by component
    std::map<std::string, double> lost;        ///< by reason
    std::set<std::string> waiting_operators;   ///< whose time includes waiting for other ranks
    bool is_gpu = false;

    // What places it among other runs.
    std::optional<std::int64_t> rank;
    bool has_collectives = false;
    double start_ns = 0;

    /// Adds another rank of the same job.
    void add(const Run& other);
    double calls() const;
};

/// Adds the calls of another device. A figure for one call becomes the mean, weighted by calls.
void blend(OperatorFigures& sum, const OperatorFigures& more);

/// Reads a summary.json. Throws StartError, naming the file and the cause.
Run read_run(const std::filesystem::path& summary_file);

}  // namespace npupipe::actors::comparing
