#include "tables/side_tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "forms/form.hpp"
#include "support/parsing.hpp"

namespace npupipe::imports {
namespace {

/// Negative for a cell that is empty, or no time.
std::int64_t microseconds_in(const CsvReader& row, std::size_t column) {
    const std::int64_t ns = row.integer(column, 3);
    return ns < max_time_ns ? ns : -1;
}

/// Sizes are in KB in msprof's tables, and mostly in MB in torch_npu's. Both mean powers of 1024.
class SizeColumn {
public:
    SizeColumn(const CsvHeader& header, const std::string& stem)
        : index_{header.find({stem + "mb", stem + "kb"})}, unit_{header.has(stem + "mb") ? 0x1p20 : 0x1p10} {}

    /// -1 for a cell that is empty, or no size.
    std::int64_t bytes(const CsvReader& row) const {
        const double value = row.real(index_) * unit_;
        return value >= 0 && value < 0x1p60 ? std::llround(value) : -1;
    }

private:
    std::size_t index_;
    double unit_;
};

/// Calls a function for each row that is about an NPU, with that NPU's number. It returns false for a corrupt row.
template <class Take>
void for_each_row(const std::filesystem::path& path, const CsvHeader& header, Staging& staging, Take take) {
    const std::size_t device_column = header.find({"devicetype", "device", "deviceid"});
    CsvReader row{path, header};
    while (row.next()) {
        staging.advance();
        if (row[0] == header.titles[0]) continue;
        std::string_view label = row[device_column];
        if (label == "CPU") continue;
        if (label.starts_with("NPU:")) label.remove_prefix(4);
        const std::uint32_t device = text::number<std::uint32_t>(label).value_or(staging.facts.usual_device);
        if (row.is_unended() && row.size() < header.titles.size()) {
            staging.account.note(core::reason::record_cut, 1, {.detail = row.where()});
        } else if (device >= max_devices || !take(row, device)) {
            staging.account.note(core::reason::record_corrupt, 1, {.detail = row.where()});
        } else {
            staging.facts.usual_device = device;
        }
    }
    if (row.file().is_broken()) staging.account.note(core::reason::file_damaged, 1, {.detail = path.native()});
    staging.advance(row.file().position());
}

void read_operator_memory(const std::filesystem::path& path, const CsvHeader& header, Staging& staging) {
    const std::size_t name = header.find({"name"});
    const std::size_t allocated = header.find({"allocationtimeus"});
    const std::size_t released = header.find({"releasetimeus"});
    const std::size_t duration = header.find({"durationus"});
    const SizeColumn size{header, "size"};
    const std::array totals{SizeColumn{header, "allocationtotalallocated"},
                            SizeColumn{header, "allocationtotalreserved"}, SizeColumn{header, "releasetotalallocated"},
                            SizeColumn{header, "releasetotalreserved"}};
    for_each_row(path, header, staging, [&](CsvReader& row, std::uint32_t device) {
        const std::int64_t allocated_ns = std::max<std::int64_t>(microseconds_in(row, allocated), 0);
        const std::int64_t duration_ns = std::max<std::int64_t>(microseconds_in(row, duration), -1);
        std::int64_t released_ns = std::max<std::int64_t>(microseconds_in(row, released), 0);
        // msprof has no column for the release, and a duration of 0 if there was none.
        if (released == CsvHeader::absent && duration_ns > 0) released_ns = allocated_ns + duration_ns;
        if (allocated_ns == 0 && released_ns == 0) return false;
        staging.operator_memory.add({{std::max(allocated_ns, released_ns), device},
                                     staging.names.optional(row.text(name)),
                                     size.bytes(row),
                                     allocated_ns,
                                     released_ns,
                                     duration_ns,
                                     totals[0].bytes(row),
                                     totals[1].bytes(row),
                                     totals[2].bytes(row),
                                     totals[3].bytes(row)});
        return true;
    });
}

void read_device_memory(const std::filesystem::path& path, const CsvHeader& header, Staging& staging) {
    const std::size_t time = header.find({"timestampus"});
    const std::size_t event = header.find({"event"});
    const SizeColumn ddr{header, "ddr"};
    const SizeColumn hbm{header, "hbm"};
    for_each_row(path, header, staging, [&](CsvReader& row, std::uint32_t device) {
        const std::int64_t time_ns = microseconds_in(row, time);
        if (time_ns < 0 || hbm.bytes(row) < 0) return false;
        staging.device_memory.add({{time_ns, device},
                                   row[event] != "APP",
                                   static_cast<std::uint64_t>(std::max<std::int64_t>(ddr.bytes(row), 0)),
                                   static_cast<std::uint64_t>(hbm.bytes(row))});
        return true;
    });
}

void read_component_memory(const std::filesystem::path& path, const CsvHeader& header, Staging& staging) {
    const std::size_t time = header.find({"timestampus"});
    const std::size_t component = header.find({"component"});
    const SizeColumn allocated{header, "totalallocated"};
    const SizeColumn reserved{header, "totalreserved"};
    const bool is_by_module = header.find({"totalallocatedmb", "totalallocatedkb"}) == CsvHeader::absent;
    std::map<Name, std::uint32_t> modules;  // numbered in the order of the file
    for_each_row(path, header, staging, [&](CsvReader& row, std::uint32_t device) {
        const actors::Stamp at{microseconds_in(row, time), device};
        const Name name = staging.names(row[component]);
        const std::int64_t bytes = reserved.bytes(row);
        if (at.time_ns < 0) return false;
        if (!is_by_module) {
            staging.memory_use.add({at, name, allocated.bytes(row), bytes});
        } else if (bytes >= 0) {  // the vendor writes -1 for a module that it could not ask
            const auto number = modules.try_emplace(name, static_cast<std::uint32_t>(modules.size())).first->second;
            staging.module_memory.add({at, number, name, static_cast<std::uint64_t>(bytes)});
        }
        return true;
    });
}

}  // namespace

void read_memory_table(const std::filesystem::path& path, Staging& staging) {
    const CsvHeader header = header_of(path);
    if (header.has("allocationtimeus")) return read_operator_memory(path, header, staging);
    if (header.has("hbmkb")) return read_device_memory(path, header, staging);
    read_component_memory(path, header, staging);
}

bool add_step_totals(const actors::StepTotals& totals, Staging& staging) {
    constexpr std::size_t max_rows = 1 << 18;
    for (const std::int64_t ns : {totals.computing_ns, totals.exposed_ns, totals.communication_ns, totals.free_ns}) {
        if (!is_plausible(0, ns)) return false;
    }
    if (totals.at.device >= max_devices) return false;
    if (staging.facts.step_totals.size() == max_rows)
        throw std::length_error("it has totals of more than 262144 steps");
    actors::StepTotals& kept = staging.facts.step_totals.emplace_back(totals);
    for (std::int64_t* ns : {&kept.stage_ns, &kept.bubble_ns, &kept.preparing_ns}) {
        if (!is_plausible(0, *ns)) *ns = 0;
    }
    staging.facts.usual_device = totals.at.device;
    return true;
}

void read_step_totals(const std::filesystem::path& path, Staging& staging) {
    const CsvHeader header = header_of(path);
    for_each_row(path, header, staging, [&](CsvReader& row, std::uint32_t device) {
        const auto time = [&](std::string_view key) { return microseconds_in(row, header.find({key})); };
        const std::uint32_t step = text::number<std::uint32_t>(row[header.find({"step"})]).value_or(NPUPIPE_NONE);
        return add_step_totals({{0, device},
                                step,
                                time("computing"),
                                time("communicationnotoverlapped"),
                                time("communication"),
                                time("free"),
                                time("stage"),
                                time("bubble"),
                                time("preparing")},
                               staging);
    });
}

}  // namespace npupipe::imports
