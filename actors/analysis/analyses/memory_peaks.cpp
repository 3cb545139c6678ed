// Each device's peak of memory, what held it, and how its memory changes over time and from step to step.
#include <fmt/core.h>

#include <cmath>

#include "answers/findings.hpp"
#include "memory/holders.hpp"
#include "model/module_tree.hpp"
#include "model/results.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

constexpr ColumnType megabytes(const char* id, const char* header, const char* help) {
    return column::real(id, header, help).in("MB");
}

constexpr ColumnType memory_component_column =
    column::text("component", "Component",
                 "Whose memory it is: an allocator such as PTA (torch_npu's) or GE, APP for the process, or Device for "
                 "all processes");

constexpr auto memory_peaks_table = declare_table(
    "memory_peaks", "A row for each device and component. A device's first row has the most allocated memory.",
    column::device, memory_component_column,
    megabytes("allocated_mb", "Allocated(MB)", "The most memory that tensors held at one time"),
    megabytes("reserved_mb", "Reserved(MB)", "The most memory that the component held at one time"),
    column::instant("at_ns", "At(us)",
                    "When the allocated memory, or else the reserved memory, first reached its peak"),
    column::integer("step", "Step", "The step that the device was running then"),
    megabytes("unused_mb", "Unused(MB)", "The memory that was reserved but not allocated then"),
    megabytes("growth_mb", "Growth(MB)", "The median growth from one step to the next"));

constexpr auto memory_holders_table = declare_table(
    "memory_holders", "A row for each operator and module that held memory at a device's peak.", column::device,
    column::text("grouping", "Grouping", "operator, module (PyTorch's) or cann_module (of the vendor's software)"),
    column::text("name", "Name", "The operator or module that allocated the memory"),
    column::integer("count", "Count", "How many of its allocations were alive"),
    megabytes("size_mb", "Size(MB)", "Their size"),
    column::real("ratio_percent", "Ratio(%)", "Its share of all the device's rows of that grouping").in("%"));

constexpr auto memory_steps_table = declare_table(
    "memory_steps", "A row for each device, component and step that has records of memory.", column::device,
    memory_component_column, column::integer("step", "Step", "The step's number"),
    megabytes("least_mb", "Least(MB)", "The least allocated memory in the step, or else the least reserved memory"),
    megabytes("peak_mb", "Peak(MB)", "The most of that memory in the step"),
    megabytes("reserved_mb", "Reserved(MB)", "The most reserved memory in the step"),
    megabytes("growth_mb", "Growth(MB)", "By how much the least has grown since the step before"));

constexpr auto memory_timeline_table = declare_table(
    "memory_timeline", "Up to 500 rows for each device and component, each for an equal stretch of time.",
    column::device, memory_component_column, column::instant("at_ns", "At(us)", "When the stretch had its peak"),
    megabytes("allocated_mb", "Allocated(MB)", "The most allocated memory in the stretch"),
    megabytes("reserved_mb", "Reserved(MB)", "The most reserved memory in the stretch"));

constexpr double bytes_in_megabyte = 1 << 20;

npupipe_cell megabytes_of(std::optional<std::int64_t> bytes) {
    return bytes ? cell::real(static_cast<double>(*bytes) / bytes_in_megabyte) : npupipe_cell{};
}
npupipe_cell megabytes_if_known(std::int64_t bytes) { return bytes < 0 ? npupipe_cell{} : megabytes_of(bytes); }

std::string spell_megabytes(std::int64_t bytes) {
    const double size = static_cast<double>(bytes) / bytes_in_megabyte;
    return size < 100 ? fmt::format("{:.3g} MB", size)
                      : text::spell_count(static_cast<std::uint64_t>(std::round(size))) + " MB";
}

class MemoryPeaks final : public Analysis {
public:
    explicit MemoryPeaks(AnalysisContext& context)
        : context_{context},
          history_{context.names},
          peaks_{context.names, memory_peaks_table},
          holders_{context.names, memory_holders_table},
          steps_{context.names, memory_steps_table},
          timeline_{context.names, memory_timeline_table} {}

    void on_records(core::Batch& batch) override { history_.add(batch); }

    void finish() override {
        std::optional<std::uint32_t> previous_device;
        components_ = history_.components([&](std::uint32_t id) { return steps_of(id); });
        // Of several devices, the findings are about the fullest and the one that grows fastest.
        std::pair<const ComponentMemory*, MemoryHolders> fullest;
        const ComponentMemory* fastest = nullptr;
        for (const ComponentMemory& memory : components_) {
            add_rows(memory);
            if (std::exchange(previous_device, memory.device) == memory.device) continue;
            const ModulesAt modules = [&](std::span<const std::int64_t> times_ns) { return modules_at(times_ns); };
            const MemoryHolders holders = has_times() ? holders_of(history_, memory, modules) : MemoryHolders{};
            add_rows(memory.device, "operator", holders.operators);
            add_rows(memory.device, "module", holders.modules);
            add_rows(memory.device, "cann_module", holders.vendor_modules);
            if (fullest.first == nullptr || memory.most.used() > fullest.first->most.used())
                fullest = {&memory, holders};
            if (fastest == nullptr || memory.growth() > fastest->growth()) fastest = &memory;
        }
        if (fullest.first != nullptr) remark_on_peak(*fullest.first, fullest.second);
        if (fastest != nullptr) remark_on_growth(*fastest);
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        constexpr std::size_t rows_in_piece = 2048;
        while (has_more() && steps_.row_count() < rows_in_piece) add_next_step();
        steps_.move_to(tables, !has_more());
        if (has_more()) return;
        for (const core::TableBuilder* table : {&peaks_, &holders_, &timeline_}) table->write_to(tables);
    }

    bool has_more() const override { return next_component_ < components_.size(); }

private:
    /// A spreadsheet that has rounded the times of the kernels has rounded those of the memory too.
    bool has_times() const { return context_.has_timeline() || context_.has(NPUPIPE_CAPTURE_NO_TASKS); }

    std::vector<MemoryStep> steps_of(std::uint32_t device) {
        std::vector<MemoryStep> steps;
        const auto& models = context_.shared<ModelResults>().devices;
        if (!models.contains(device)) return steps;
        models.at(device)->steps.for_each([&](const ModelStep& step) {
            if (step.is_kept && steps.size() < MemoryHistory::max_step_rows)
                steps.push_back({step.number, step.start_ns, step.start_ns + step.time_ns, !step.is_cut});
        });
        return steps;
    }

    std::vector<std::string> modules_at(std::span<const std::int64_t> times_ns) {
        const std::shared_ptr<ModuleTree>& tree = context_.shared<ModelResults>().modules;
        if (!tree || !tree->has_calls()) return std::vector<std::string>(times_ns.size());
        std::vector<ModuleTree::Moment> moments;
        moments.reserve(times_ns.size());
        for (const std::int64_t time_ns : times_ns) moments.push_back({time_ns, NPUPIPE_NONE});
        return tree->paths_at(moments);
    }

    void add_rows(const ComponentMemory& memory) {
        const npupipe_cell device = cell::integer(memory.device);
        const npupipe_cell name = cell::text(memory.name);
        const MemoryLevel& most = memory.most;
        const bool has_both = most.allocated >= 0 && memory.reserved_at_peak >= 0;
        peaks_.add_row({device, name, megabytes_if_known(most.allocated), megabytes_if_known(most.reserved),
                        has_times() ? cell::instant(most.time_ns) : npupipe_cell{},
                        memory.step_of_peak ? cell::integer(*memory.step_of_peak) : npupipe_cell{},
                        megabytes_if_known(has_both ? memory.reserved_at_peak - most.allocated : -1),
                        megabytes_of(memory.growth())});
        if (!has_times()) return;
        for (const MemoryLevel& level : memory.timeline) {
            timeline_.add_row({device, name, cell::instant(level.time_ns), megabytes_if_known(level.allocated),
                               megabytes_if_known(level.reserved)});
        }
    }

    void add_next_step() {
        const ComponentMemory& memory = components_[next_component_];
        if (next_step_ == memory.steps.size()) {
            ++next_component_;
            next_step_ = 0;
            return;
        }
        const ComponentMemory::InStep& step = memory.steps[next_step_++];
        steps_.add_row({cell::integer(memory.device), cell::text(memory.name), cell::integer(step.number),
                        megabytes_of(step.least), megabytes_of(step.most.used()),
                        megabytes_if_known(step.most.reserved), megabytes_of(step.growth)});
    }

    void add_rows(std::uint32_t device, std::string_view grouping, std::span<const MemoryHolder> holders) {
        double total = 0;
        for (const MemoryHolder& holder : holders) total += static_cast<double>(holder.bytes);
        for (const MemoryHolder& holder : holders) {
            holders_.add_row({cell::integer(device), holders_.own(grouping), holders_.own(holder.name),
                              holder.count > 0 ? cell::integer(holder.count) : npupipe_cell{},
                              megabytes_of(holder.bytes), cell::real(100 * static_cast<double>(holder.bytes) / total)});
        }
    }

    void remark_on_peak(const ComponentMemory& memory, const MemoryHolders& holders) {
        const MemoryLevel& most = memory.most;
        const std::string name = text::spell_name(core::view(memory.name));
        const std::string when = memory.step_of_peak ? fmt::format(", in step {}", *memory.step_of_peak) : "";
        if (most.allocated < 0) {
            const std::string words =
                fmt::format("The memory in use ({}) peaks at {}{}.", name, spell_megabytes(most.reserved), when);
            return hand_in(context_, {"memory", 0, 0, words,
                                      "That is from samples. To learn what holds the memory, give torch_npu's profiler "
                                      "profile_memory=True.",
                                      nullptr, memory.device});
        }
        std::string words =
            fmt::format("Allocated memory ({}) peaks at {}{}", name, spell_megabytes(most.allocated), when);
        words += memory.reserved_at_peak < 0
                     ? "."
                     : fmt::format(", with {} reserved.", spell_megabytes(memory.reserved_at_peak));
        const auto largest = std::find_if(holders.operators.begin(), holders.operators.end(),
                                          [](const MemoryHolder& holder) { return holder.count > 0; });
        if (largest != holders.operators.end()) {
            words += fmt::format(" Of the profile's operators, {} holds the most: {}.", text::spell_name(largest->name),
                                 spell_megabytes(largest->bytes));
        }
        hand_in(context_, {"memory", 0, 0, words,
                           holders.operators.empty() ? "The table memory_peaks has each component's peak."
                                                     : "The table memory_holders lists what was alive then.",
                           nullptr, memory.device});
    }

    void remark_on_growth(const ComponentMemory& memory) {
        constexpr std::int64_t least_bytes = 64 << 10;
        const std::int64_t growth = memory.growth().value_or(0);
        if (growth < least_bytes) return;
        hand_in(context_, {"memory_growth", 0, 0,
                           fmt::format("Memory ({}) grows by a median of {} from each step to the next.",
                                       text::spell_name(core::view(memory.name)), spell_megabytes(growth)),
                           "A growing KV cache does that. Otherwise, look for tensors that outlive their step, such as "
                           "losses that are added up without detach(). The table memory_steps has each step.",
                           nullptr, memory.device});
    }

    AnalysisContext& context_;
    MemoryHistory history_;
    std::vector<ComponentMemory> components_;
    // Of the next row of `steps_`.
    std::size_t next_component_ = 0;
    std::size_t next_step_ = 0;
    core::TableBuilder peaks_;
    core::TableBuilder holders_;
    core::TableBuilder steps_;
    core::TableBuilder timeline_;
};

}  // namespace

AnalysisType memory_peaks_analysis() {
    return {.name = "memory_peaks",
            .tables = {memory_peaks_table, memory_holders_table, memory_steps_table, memory_timeline_table},
            .needs = need::records,
            .make = make_analysis<MemoryPeaks>,
            .uses = {"steps"}};
}

}  // namespace npupipe::actors
