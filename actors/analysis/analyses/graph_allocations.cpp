// graph_allocations: the graph engine's records of memory as they are. The vendor's database lists them so.
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto graph_allocations_table = declare_table(
    "graph_allocations", "A row for each allocation or release of device memory by the graph engine.", column::device,
    column::instant("timestamp_ns", "Timestamp(us)", "When it happened"),
    column::text("name", "Name", "The operator that it was for"),
    column::integer("address", "Address", "Where the memory lies"),
    column::integer("bytes", "Bytes", "Its size, which is negative for a release").in("bytes"),
    column::integer("total_allocated", "Total Allocated", "The memory that operators held after it").in("bytes"),
    column::integer("total_reserved", "Total Reserved", "The memory that the engine held after it").in("bytes"),
    column::integer("thread", "Thread", "The thread that did it"));

class GraphAllocations final : public Analysis {
public:
    explicit GraphAllocations(AnalysisContext& context) : rows_{context.names, graph_allocations_table} {}

    void on_records(core::Batch& batch) override {
        const auto number = [](std::uint64_t value) { return cell::integer(static_cast<std::int64_t>(value)); };
        for (const Allocation& change : records_of<Allocation>(batch)) {
            if (change.at.is_hidden) continue;
            rows_.add(change.at.time_ns, change.at.device)
                << cell::integer(change.at.device) << cell::instant(change.at.time_ns) << cell::text(change.op_name)
                << number(change.address) << cell::integer(change.bytes) << number(change.total_allocated)
                << number(change.total_reserved) << number(change.thread);
        }
    }

    void write(core::Batch& tables, bool is_last) override { rows_.write(tables, is_last); }

private:
    RowWindow rows_;
};

}  // namespace

AnalysisType graph_allocations_analysis() {
    return {.name = "graph_allocations",
            .tables = {graph_allocations_table},
            .needs = need::records,
            .make = make_analysis<GraphAllocations>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
