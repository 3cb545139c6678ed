#include "op_profile/op_sender.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "record/profile.hpp"
#include "record/selection.hpp"
#include "staging/operator_text.hpp"
#include "text/csv_reader.hpp"

namespace npupipe::imports {
namespace {

using actors::core_pipes;

/// The cube cores, and the vector cores.
constexpr std::array<std::string_view, 2> side_prefixes{"aic_", "aiv_"};

std::size_t side_of(const actors::CorePipe& pipe) { return pipe.on_vector_cores ? 1 : 0; }
std::string ratio_header(const actors::CorePipe& pipe, std::string_view name) {
    return fmt::format("{}{}_ratio", side_prefixes[side_of(pipe)], name);
}
/// `msprof op` calls the matrix unit "cube".
std::string own_ratio_header(const actors::CorePipe& pipe) {
    return ratio_header(pipe, pipe.name == "mac" ? "cube" : pipe.name);
}
/// Which raw counter gets a pipe's busy cycles. No two pipes of one kind of core share one.
std::size_t counter_of(std::size_t pipe) { return pipe % NPUPIPE_MAX_COUNTERS; }

/// 0 for a value that is absent or impossible.
double or_zero(double value) { return value > 0 && value < 1e13 ? value : 0; }

struct BlockRun {
    std::size_t side;
    double us;
    double cycles;
};

BlockRun run_of(const OpTables& tables, const OpBlock& block) {
    const auto on = [&](std::size_t side) {
        return BlockRun{side, or_zero(tables.value(block, fmt::format("{}time(us)", side_prefixes[side]))),
                        or_zero(tables.value(block, fmt::format("{}total_cycles", side_prefixes[side])))};
    };
    const BlockRun cube = on(0);
    const BlockRun vector = on(1);
    return std::pair{vector.us, vector.cycles} > std::pair{cube.us, cube.cycles} ? vector : cube;
}

/// Of the blocks that ran, for each kind of core. NaN without any.
std::array<double, 2> mean_times_us(const OpTables& tables, const std::vector<OpBlock>& blocks) {
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};
    for (const OpBlock& block : blocks) {
        const BlockRun run = run_of(tables, block);
        sums[run.side] += run.us;
        counts[run.side] += run.us > 0 ? 1 : 0;
    }
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    return {counts[0] > 0 ? sums[0] / counts[0] : none, counts[1] > 0 ? sums[1] / counts[1] : none};
}

using PipeShares = std::array<std::optional<double>, core_pipes.size()>;

/// Each pipe's busy share of the cycles of those blocks that state it. A table may lack some blocks.
PipeShares pipe_shares_of(const OpTables& tables, const std::vector<OpBlock>& blocks) {
    std::array<double, core_pipes.size()> busy{};
    std::array<double, core_pipes.size()> cycles{};
    for (const OpBlock& block : blocks) {
        const BlockRun run = run_of(tables, block);
        for (std::size_t i = 0; i < core_pipes.size(); ++i) {
            const double ratio = tables.value(block, own_ratio_header(core_pipes[i]));
            if (side_of(core_pipes[i]) != run.side || std::isnan(ratio)) continue;
            busy[i] += std::min(or_zero(ratio), 2.0) * run.cycles;
            cycles[i] += run.cycles;
        }
    }
    PipeShares shares;
    for (std::size_t i = 0; i < shares.size(); ++i) {
        if (cycles[i] > 0) shares[i] = busy[i] / cycles[i];
    }
    return shares;
}

/// Whether the tables count the scalar pipe, but not for this launch. Only PipeUtilization has that pipe, and every
/// core uses it.
bool lacks_pipe_table(const std::vector<std::size_t>& counted, const PipeShares& shares) {
    bool is_counted = false;
    for (const std::size_t pipe : counted) {
        if (core_pipes[pipe].name != "scalar") continue;
        if (shares[pipe]) return false;
        is_counted = true;
    }
    return is_counted;
}

void add_block(const OpTables& tables, const OpBlock& block, const PipeShares& shares, npupipe_pmu& pmu) {
    const BlockRun run = run_of(tables, block);
    const auto cycles = static_cast<std::uint64_t>(run.cycles);
    if (cycles == 0) return;
    npupipe_counters& counters = run.side == 0 ? pmu.cube : pmu.vector;
    counters.cycles += cycles;
    counters.elapsed_ns = std::max(counters.elapsed_ns, static_cast<std::int64_t>(run.us * 1000));
    counters.is_main = 1;
    ++counters.records;
    for (std::size_t i = 0; i < core_pipes.size(); ++i) {
        if (side_of(core_pipes[i]) != run.side) continue;
        counters.values[counter_of(i)] += static_cast<std::uint64_t>(std::llround(shares[i].value_or(0) * run.cycles));
    }
    npupipe_blocks& blocks = run.side == 0 ? pmu.cube_blocks : pmu.vector_blocks;
    blocks = {blocks.count + 1, blocks.cycles + cycles, std::max(blocks.most_cycles, cycles)};
}

/// The places in `core_pipes` of those whose busy share the tables have.
std::vector<std::size_t> counted_pipes(const OpTables& tables) {
    std::vector<std::size_t> counted;
    for (std::size_t i = 0; i < core_pipes.size(); ++i) {
        if (std::count(tables.metrics().begin(), tables.metrics().end(), own_ratio_header(core_pipes[i])) > 0)
            counted.push_back(i);
    }
    return counted;
}

std::string_view core_type_of(const OpLaunch& launch, const npupipe_pmu& pmu) {
    if (launch.type == "vector") return "AI_VECTOR_CORE";
    if (launch.type != "mix") return "AI_CORE";
    return pmu.cube.records == 0 && pmu.vector.records > 0 ? "MIX_AIV" : "MIX_AIC";
}

/// Its id is its header in lower case, with underscores for all other signs.
npupipe_column metric_column_of(const std::string& header, NameCache& names) {
    std::string id = in_lower_case(header);
    std::replace_if(
        id.begin(), id.end(),
        [](char letter) {
            return !is_identifier({&letter, 1});
        },
        '_');
    while (id.size() > 1 && id.ends_with('_')) id.pop_back();
    const auto lasting = [&](std::string_view text) { return core::view(names(text)).data(); };
    return column::real(lasting("metric_" + id), lasting(header), "A metric of `msprof op`")
        .in(lasting(split_header(header).second))
        .exact();
}

}  // namespace

OpSender::OpSender(std::filesystem::path folder, const std::vector<OpFiles>& files, core::Outlet& outlet)
    : folder_{std::move(folder)}, outlet_{outlet}, names_{outlet.names()}, tables_{files, outlet.account()} {
    std::vector<npupipe_column> columns;
    for (const std::string& header : tables_.metrics()) columns.push_back(metric_column_of(header, names_));
    blocks_.emplace(outlet.names(), kernel_blocks_table, columns);
    if (tables_.metrics().empty()) return;
    for (const char* header : {"aicore_time(us)", "aic_total_cycles", "aiv_time(us)", "aiv_total_cycles"})
        task_metrics_.push_back(metric_column(header, names_));
    for (const std::size_t pipe : counted_pipes(tables_))
        task_metrics_.push_back(metric_column(ratio_header(core_pipes[pipe], core_pipes[pipe].name), names_));
}

bool OpSender::send() {
    if (next_ == 0) send_profile();
    const OpLaunch& launch = tables_.launches()[next_];
    const std::vector<OpBlock> blocks = tables_.read_blocks(launch);
    send_task(launch, blocks);
    send_blocks(launch, blocks);
    outlet_.set_progress(++next_, tables_.launches().size());
    return next_ < tables_.launches().size();
}

void OpSender::send_profile() {
    std::map<std::uint32_t, std::uint32_t> rated_mhz;
    for (const OpLaunch& launch : tables_.launches()) rated_mhz[launch.device] = launch.rated_mhz;
    std::vector<actors::ProfiledDevice> devices;
    devices.reserve(rated_mhz.size());
    for (const auto& [id, mhz] : rated_mhz) devices.push_back({id, 0, {mhz}});

    actors::CaptureRecord record{};
    npupipe_capture& capture = record.capture;
    capture.process = tables_.launches().front().process;
    capture.rank = NPUPIPE_NONE;
    capture.level = 1;
    capture.flags = NPUPIPE_CAPTURE_IMPORTED | NPUPIPE_CAPTURE_NO_LAUNCHES | NPUPIPE_CAPTURE_NO_HOST_CALLS |
                    NPUPIPE_CAPTURE_NO_TIMELINE | NPUPIPE_CAPTURE_NO_SHAPES;
    if (task_metrics_.empty()) capture.flags |= NPUPIPE_CAPTURE_NO_COUNTERS;
    capture.metrics = task_metrics_.data();
    capture.metric_count = static_cast<std::uint32_t>(task_metrics_.size());
    capture.form = names_("the output of msprof op");
    record.profile.origin = names_(folder_.native());
    record.profile.devices = devices;
    record.profile.has_lone_kernels = true;
    for (const std::size_t pipe : counted_pipes(tables_))
        record.profile.pipe_counters[pipe] = static_cast<std::uint16_t>(1U << counter_of(pipe));
    actors::emit_profile(record, outlet_);
}

void OpSender::send_task(const OpLaunch& launch, const std::vector<OpBlock>& blocks) {
    npupipe_pmu pmu{.frequency_mhz = launch.mhz};
    const PipeShares shares = pipe_shares_of(tables_, blocks);
    for (const OpBlock& block : blocks) add_block(tables_, block, shares, pmu);
    const std::array<double, 2> times_us = mean_times_us(tables_, blocks);
    std::vector<double> metrics{times_us[0], static_cast<double>(pmu.cube.cycles), times_us[1],
                                static_cast<double>(pmu.vector.cycles)};
    for (const std::size_t pipe : counted_pipes(tables_)) {
        const npupipe_counters& side = core_pipes[pipe].on_vector_cores ? pmu.vector : pmu.cube;
        metrics.push_back(side.cycles == 0
                              ? std::numeric_limits<double>::quiet_NaN()
                              : static_cast<double>(side.values[counter_of(pipe)]) / static_cast<double>(side.cycles));
    }

    core::BatchRef batch = outlet_.pool().make<npupipe_task>();
    const core::Name name = names_(launch.name);
    const core::Name type = names_(core_type_of(launch, pmu));
    const bool has_counters =
        pmu.cube.records + pmu.vector.records > 0 && !lacks_pipe_table(counted_pipes(tables_), shares);
    batch->append(npupipe_task{
        .start_ns = made_up_ns_,
        .end_ns = made_up_ns_ + launch.duration_ns,
        .kernel_name = name,
        .type = type,
        .op_name = name,
        .op_type = name,
        .core_type = type,
        .pmu = has_counters ? batch->arena().copy<npupipe_pmu>({&pmu, 1}) : nullptr,
        .metrics = has_counters ? batch->arena().copy<double>(metrics) : nullptr,
        .flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_OPERATOR,
        .device = launch.device,
        .stream = NPUPIPE_NONE,
        .task_id = NPUPIPE_NONE,
        .context = NPUPIPE_NONE,
        .thread = NPUPIPE_NONE,
        .model = NPUPIPE_NONE,
        .block_count = launch.blocks,
        .mix_block_count = launch.mix_blocks,
    });
    made_up_ns_ = std::min<std::int64_t>(made_up_ns_ + launch.duration_ns, INT64_MAX / 2);
    outlet_.account().tasks += 1;
    send(std::move(batch));
}

void OpSender::send_blocks(const OpLaunch& launch, const std::vector<OpBlock>& blocks) {
    namespace cell = core::cell;
    if (blocks.empty()) return;
    const auto real = [](double value) { return std::isfinite(value) ? cell::real(value) : npupipe_cell{}; };
    const auto mhz = [](std::uint32_t value) { return value == 0 ? npupipe_cell{} : cell::integer(value); };
    const std::array<double, 2> means_us = mean_times_us(tables_, blocks);
    core::BatchRef subjects = outlet_.pool().make<actors::RowSubject>();
    for (const OpBlock& block : blocks) {
        const BlockRun run = run_of(tables_, block);
        std::vector<npupipe_cell> row{cell::integer(launch.device),
                                      cell::text(names_(launch.name)),
                                      cell::integer(static_cast<std::int64_t>(next_)),
                                      cell::integer(block.id),
                                      cell::text(names_.optional(block.core)),
                                      run.us > 0 ? cell::duration(std::llround(run.us * 1000)) : npupipe_cell{},
                                      run.us > 0 ? real(100 * (run.us / means_us[run.side] - 1)) : npupipe_cell{},
                                      mhz(launch.mhz),
                                      mhz(launch.rated_mhz)};
        for (const double value : block.values) row.push_back(real(value));
        blocks_->add_row(row);
        subjects->append(actors::RowSubject{0, 0, std::uint64_t{1} << launch.device % 64});
    }
    outlet_.emit(std::move(subjects));
    core::BatchRef batch = outlet_.pool().make<npupipe_table>();
    blocks_->move_to(*batch, false);
    send(std::move(batch));
}

void OpSender::send(core::BatchRef batch) {
    outlet_.account().created += batch->size();
    outlet_.emit(std::move(batch));
}

}  // namespace npupipe::imports
