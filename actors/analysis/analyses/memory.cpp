// The tables of device memory: msprof's four, and torch_npu's two.
#include <fmt/core.h>

#include <map>
#include <tuple>

#include "host/analysis.hpp"
#include "memory/torch_memory_tables.hpp"
#include "support/memo.hpp"
#include "table/torch_memory.hpp"

namespace npupipe::actors {
namespace {

constexpr auto memory_record_table = declare_table(
    "memory_record", "A row for each allocation or release of device memory.", column::device,
    column::text("component", "Component", "Whose allocator it was, such as GE for the graph engine"),
    column::instant("timestamp_ns", "Timestamp(us)", "When it happened"),
    column::real("total_allocated_kb", "Total Allocated(KB)", "The memory in use after it").in("KB"),
    column::real("total_reserved_kb", "Total Reserved(KB)", "The memory that the allocator held after it").in("KB"),
    column::text("device", "Device", "The device, as in NPU:0"));

constexpr auto operator_memory_table = declare_table(
    "operator_memory", "A row for each allocation of device memory by an operator.", column::device,
    column::text("name", "Name", "The operator's name"),
    column::real("size_kb", "Size(KB)", "The size of the allocation").in("KB"),
    column::instant("allocation_time_ns", "Allocation Time(us)", "When it was made"),
    column::duration("duration_ns", "Duration(us)", "The time until its release; 0 if it was never released"),
    column::real("allocation_total_allocated_kb", "Allocation Total Allocated(KB)",
                 "The memory in use after the allocation")
        .in("KB"),
    column::real("allocation_total_reserved_kb", "Allocation Total Reserved(KB)",
                 "The memory that the allocator held after the allocation")
        .in("KB"),
    column::real("release_total_allocated_kb", "Release Total Allocated(KB)", "The memory in use after the release")
        .in("KB"),
    column::real("release_total_reserved_kb", "Release Total Reserved(KB)",
                 "The memory that the allocator held after the release")
        .in("KB"),
    column::text("device", "Device", "The device, as in NPU:0"));

constexpr auto npu_module_mem_table = declare_table(
    "npu_module_mem", "A row for each sample and module of the vendor's software.", column::device,
    column::text("component", "Component", "The module's name"),
    column::instant("timestamp_ns", "Timestamp(us)", "When the sample was taken"),
    column::real("total_reserved_kb", "Total Reserved(KB)", "The device memory that the module held").in("KB"),
    column::text("device", "Device", "The device, as in NPU:0"));

constexpr auto npu_mem_table =
    declare_table("npu_mem", "A row for each sample of the device's memory.", column::device,
                  column::text("event", "event", "Device for the whole device, or APP for the application"),
                  column::real("ddr_kb", "ddr(KB)", "The DDR memory in use").in("KB"),
                  column::real("hbm_kb", "hbm(KB)", "The HBM in use").in("KB"),
                  column::real("memory_kb", "memory(KB)", "The sum of both").in("KB"),
                  column::instant("timestamp_ns", "timestamp(us)", "When the sample was taken"));

template <class Integer>
npupipe_cell kib(Integer bytes) {
    return kibibytes(static_cast<double>(bytes));
}

npupipe_cell kib_if_known(std::int64_t bytes) { return bytes < 0 ? npupipe_cell{} : kib(bytes); }

std::string device_name(const Stamp& at) { return fmt::format("NPU:{}", at.device); }

class MemoryTables final : public Analysis {
public:
    /// Past so many allocations that are live, one is listed as never released.
    static constexpr std::size_t max_live = 1 << 18;

    explicit MemoryTables(AnalysisContext& context)
        : account_{context.account},
          records_{context.names, memory_record_table},
          operators_{context.names, operator_memory_table},
          modules_{context.names, npu_module_mem_table},
          devices_{context.names, npu_mem_table},
          names_{context.names},
          pta_{context.names.intern("PTA")},
          workspace_{context.names.intern("WORKSPACE")},
          torch_records_{context.names, memory_record_table},
          torch_operators_{context.names, operator_memory_table} {
        if (context.has(NPUPIPE_CAPTURE_TORCH) && !context.has(NPUPIPE_CAPTURE_IMPORTED)) torch_.emplace(context.names);
    }

    void on_records(core::Batch& batch) override {
        for (const Allocation& allocation : records_of<Allocation>(batch)) add(allocation);
        for (const TorchMemoryUse& use : records_of<TorchMemoryUse>(batch)) add(use);
        for (const TorchAllocation& life : records_of<TorchAllocation>(batch)) add(life);
        for (const OperatorMemory& life : records_of<OperatorMemory>(batch)) {
            if (!life.at.is_hidden) add_operator(life);
        }
        for (const MemoryUse& use : records_of<MemoryUse>(batch)) {
            if (use.at.is_hidden) continue;
            start_row(records_, use.at, use.at.device)
                << cell::text(use.component) << cell::instant(use.at.time_ns) << kib_if_known(use.allocated_bytes)
                << kib_if_known(use.reserved_bytes) << device_cell(use.at);
        }
        for (const ModuleMemory& sample : records_of<ModuleMemory>(batch)) {
            if (sample.at.is_hidden) continue;
            start_row(modules_, sample.at, sample.module) << cell::text(sample.name) << cell::instant(sample.at.time_ns)
                                                          << kib(sample.bytes) << device_cell(sample.at);
        }
        for (const DeviceMemory& sample : records_of<DeviceMemory>(batch)) {
            if (sample.at.is_hidden) continue;
            start_row(devices_, sample.at, 2 * sample.at.device + (sample.is_whole_device ? 0 : 1))
                << (sample.is_whole_device ? "Device" : "APP") << kib(sample.ddr_bytes) << kib(sample.hbm_bytes)
                << kib(sample.ddr_bytes + sample.hbm_bytes) << cell::instant(sample.at.time_ns);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (std::exchange(has_ended_, is_last)) return torch_->write(tables, true);
        if (is_last) {
            for (const auto& [key, allocation] : live_) add_operator(allocation, nullptr);
        }
        for (RowWindow* rows : {&records_, &operators_, &modules_, &devices_}) rows->write(tables, is_last);
        for (core::TableBuilder* rows : {&torch_records_, &torch_operators_}) {
            if (is_last || rows->row_count() >= RowWindow::max_rows) rows->move_to(tables, false);
        }
        if (torch_) torch_->write(tables, is_last);
    }

    bool has_more() const override { return torch_ && torch_->has_more(); }

private:
    using Key = std::tuple<std::uint32_t, std::uint64_t, std::string_view>;

    static Row& start_row(RowWindow& rows, const Stamp& at, std::uint32_t group) {
        return rows.add(at.time_ns, group) << cell::integer(at.device);
    }

    npupipe_cell device_cell(const Stamp& at) {
        return cell::text(device_names_.get(at.device, [&] { return names_.intern(device_name(at)); }));
    }

    void add(const TorchMemoryUse& use) {
        if (torch_) torch_->add(use);
        if (use.at.is_hidden) return;
        torch_records_.add_row({cell::integer(use.at.device), cell::text(use.is_workspace ? workspace_ : pta_),
                                cell::instant(use.at.time_ns), kib(use.totals.allocated), kib(use.totals.reserved),
                                device_cell(use.at)});
    }

    void add(const TorchAllocation& life) {
        if (torch_) torch_->add(life);
        if (life.at.is_hidden) return;
        torch_operators_.add_row(
            {cell::integer(life.at.device), cell::text(life.op_name), kib(life.bytes), cell::instant(life.at.time_ns),
             cell::duration(life.released_ns == 0 ? 0 : life.released_ns - life.at.time_ns),
             kib(life.at_allocation.allocated), kib(life.at_allocation.reserved),
             kib_if_known(life.at_release.allocated), kib_if_known(life.at_release.reserved), device_cell(life.at)});
    }

    void add(const Allocation& change) {
        if (torch_) torch_->add_of_engine(change);
        if (!change.at.is_hidden) {
            start_row(records_, change.at, change.at.device)
                << "GE" << cell::instant(change.at.time_ns) << kib(change.total_allocated) << kib(change.total_reserved)
                << device_cell(change.at);
        }
        const Key key{change.at.device, change.address, core::view(change.op_name)};
        if (change.bytes >= 0) {
            live_.emplace(key, change);
            if (live_.size() > max_live) add_operator(live_.extract(live_.begin()).mapped(), nullptr);
        } else if (const auto [first, last] = live_.equal_range(key); first != last) {
            add_operator(live_.extract(std::prev(last)).mapped(), &change);
        } else {
            account_.note(core::reason::release_unmatched, 1, {change.at.device, change.at.time_ns});
        }
    }

    void add_operator(const OperatorMemory& life) {
        start_row(operators_, life.at, life.at.device)
            << cell::text(life.op_name) << kib_if_known(life.bytes)
            << (life.allocated_ns == 0 ? npupipe_cell{} : cell::instant(life.allocated_ns))
            << duration_if(life.duration_ns >= 0, life.duration_ns) << kib_if_known(life.allocated_then)
            << kib_if_known(life.reserved_then) << kib_if_known(life.allocated_at_release)
            << kib_if_known(life.reserved_at_release) << device_cell(life.at);
    }

    /// Those that were never released come last.
    void add_operator(const Allocation& taken, const Allocation* released) {
        constexpr std::int64_t century_ns = 100LL * 365 * 86'400 * 1'000'000'000;
        if (torch_) torch_->add_of_engine(taken, released);
        const Allocation end = released != nullptr ? *released : Allocation{taken.at};
        if (taken.at.is_hidden && end.at.is_hidden) return;
        operators_.add(released != nullptr ? end.at.time_ns : taken.at.time_ns + century_ns, taken.at.device)
            << cell::integer(taken.at.device) << cell::text(taken.op_name) << kib(taken.bytes)
            << cell::instant(taken.at.time_ns) << cell::duration(end.at.time_ns - taken.at.time_ns)
            << kib(taken.total_allocated) << kib(taken.total_reserved) << kib(end.total_allocated)
            << kib(end.total_reserved) << device_cell(taken.at);
    }

    core::Account& account_;
    std::multimap<Key, Allocation> live_;
    RowWindow records_;
    RowWindow operators_;
    RowWindow modules_;
    RowWindow devices_;

    core::Names& names_;
    core::Name pta_;
    core::Name workspace_;
    Memo<core::Name> device_names_;
    bool has_ended_ = false;
    // torch_npu's rows of msprof's tables. They are many, and in order already.
    core::TableBuilder torch_records_;
    core::TableBuilder torch_operators_;
    std::optional<TorchMemoryTables> torch_;
};

}  // namespace

AnalysisType memory_analysis() {
    return {.name = "memory",
            .tables = {memory_record_table, operator_memory_table, npu_module_mem_table, npu_mem_table,
                       torch_memory_record_table, torch_operator_memory_table},
            .needs = need::records,
            .make = make_analysis<MemoryTables>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
