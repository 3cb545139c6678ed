// What an analysis is: it takes records as they stream by, and makes tables of them.
#pragma once

#include <npupipe/options.hpp>

#include <any>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "host/task_order.hpp"
#include "ledger/account.hpp"
#include "record/profile.hpp"
#include "record/table_records.hpp"
#include "table/row_window.hpp"

namespace npupipe::actors {

namespace cell = core::cell;

/// Holds one object of each type, for the analyses of a run. An analysis leaves results there for those that use it.
/// A copy has the same objects.
class SharedValues {
public:
    template <class Value>
    Value& shared() {
        return *std::any_cast<Value>(&values_->try_emplace(typeid(Value), Value{}).first->second);
    }

private:
    using Values = std::map<std::type_index, std::any>;
    std::shared_ptr<Values> values_ = std::make_shared<Values>();
};

/// What the analyses of one run have in common. It outlives them.
struct AnalysisContext : SharedValues {
    core::Names& names;
    core::Account& account;              ///< only for the analyses of the last stage
    std::set<std::string_view> running;  ///< the names of the analyses

    // These are empty until a profile has come.
    bool has_profile = false;
    npupipe_capture capture{};
    Profile profile;

    bool has(npupipe_capture_flag flag) const { return (capture.flags & flag) != 0; }
    /// Whether the profile says when each kernel ran.
    bool has_timeline() const { return !has(NPUPIPE_CAPTURE_NO_TIMELINE) && !has(NPUPIPE_CAPTURE_NO_TASKS); }
};

/// It gets only the calls for the records that its type needs. Under a filter it still gets every record, so that it
/// works out the same figures, but it makes rows only of those that are kept.
class Analysis {
public:
    Analysis() = default;
    Analysis(const Analysis&) = delete;
    Analysis& operator=(const Analysis&) = delete;
    virtual ~Analysis() = default;

    /// Fills in facts, which are what is kept of each task while it waits to be put in order of start. This call is in
    /// the first stage: an analysis of a later one may use no member here that its other calls use.
    virtual void annotate(std::span<const npupipe_task> /*tasks*/, std::span<TaskFacts> /*facts*/) {}
    /// Whole tasks, in any order.
    virtual void on_tasks(std::span<const npupipe_task> /*tasks*/, std::span<const TaskFacts> /*facts*/) {}
    virtual void on_tasks_by_start(std::span<OrderedTask> /*tasks*/) {}
    virtual void on_spans(std::span<const npupipe_span> /*spans*/, Selections /*selections*/) {}
    virtual void on_scopes(std::span<const npupipe_span> /*scopes*/, Selections /*selections*/) {}
    /// PyTorch's own work. A span may come long before or after the tasks that it launched. The levels are those of
    /// plugin.h, but an exported profile has no `detail`, gives a range the level "torch", and gives a garbage
    /// collection (whose name is "GC") the level "python". A filter may have removed spans outside its part of the run.
    /// Use neither the spans of the task queue nor an operator's `detail`: those come only if a sink wants them.
    virtual void on_framework_spans(std::span<const npupipe_span> /*spans*/) {}
    /// A batch of any other kind. `records_of` picks out the wanted ones.
    virtual void on_records(core::Batch& /*batch*/) {}

    /// The embedding program wants what can be said so far.
    virtual void flush() {}
    /// There are no more records. Every analysis gets this call before any gets its last call of `write`.
    virtual void finish() {}

    /// Appends the rows that are due. The last call gives each table, even without rows, so that a sink can tell that
    /// the analysis ran. No order of rows may depend on the ids of names.
    virtual void write(core::Batch& tables, bool is_last) = 0;
    /// Whether it wants another last call of `write`. A long table goes out in pieces, so that it is never whole in
    /// memory.
    virtual bool has_more() const { return false; }
};

/// The records that an analysis needs. Join them with '|'.
namespace need {
enum : std::uint8_t {
    tasks = 1 << 0,
    tasks_by_start = 1 << 1,  ///< none come if the profile does not say when they started
    spans = 1 << 2,           ///< the API calls of a profile
    scopes = 1 << 3,          ///< the spans of the scope profiler
    records = 1 << 4,         ///< those of record/table_records.hpp, losses, and core tasks with their rounds
    framework_spans = 1 << 5,
};
}

/// Records pass through the stages in this order, and the stages run side by side. So analyses of different stages
/// share nothing that changes but the tasks' facts. They may call `shared` and use each other's results only in their
/// constructors, and from `finish` on.
enum class Stage : std::uint8_t { operators, idle, model, last };
inline constexpr std::array stage_names{"operators", "idle", "model", "findings"};

/// Each file `analyses/NAME.cpp` defines a function `NAME_analysis()` that returns one. The build finds those files.
struct AnalysisType {
    const char* name;
    std::vector<TableType> tables;
    unsigned needs;
    std::unique_ptr<Analysis> (*make)(AnalysisContext& context);
    Stage stage = Stage::last;
    /// The analyses whose results it reads. They run whenever it does.
    std::vector<std::string_view> uses;
    /// The vendor's tools write its tables too. It always runs.
    bool is_vendors = false;
    /// Any other analysis is made when a profile comes, and so writes nothing in a run that has none. One that runs
    /// without a profile is in the last stage.
    bool runs_without_profile = false;
    /// They become options of `summarize`.
    std::vector<const npupipe_option*> options;
    /// Checks the options, and leaves them in `context.shared`. Returns what is wrong, such as "chip: ...", or nothing.
    std::string (*configure)(const Options& options, SharedValues& context) = nullptr;
};

template <class Class>
std::unique_ptr<Analysis> make_analysis(AnalysisContext& context) {
    return std::make_unique<Class>(context);
}

inline npupipe_cell duration_if(bool is_known, std::int64_t ns) {
    return is_known ? cell::duration(ns) : npupipe_cell{};
}
inline npupipe_cell kibibytes(double bytes) { return cell::real(bytes / 1024); }

}  // namespace npupipe::actors
