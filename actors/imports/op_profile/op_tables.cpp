#include "op_profile/op_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "text/csv_reader.hpp"

namespace npupipe::imports {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();
constexpr std::int64_t longest_launch_ns = 86'400'000'000'000;

std::optional<CsvHeader> header_with(const std::filesystem::path& table, std::string_view key) {
    return find_header(InputFile{table}.read(CsvHeader::max_offset),
                       [&](const CsvHeader& header) { return header.has(key); });
}

bool is_metric(std::string_view key) { return !key.empty() && key != "blockid" && key != "subblockid"; }

/// A spreadsheet that puts semicolons between cells writes decimal commas.
void set_mark(CsvReader& row, const CsvHeader& header) {
    if (header.delimiter == ';') row.set_decimal_mark(DecimalMark::comma);
}

/// Each line of the vendor's ends in a comma, which a spreadsheet leaves out.
bool is_whole_row(const CsvReader& row, const CsvHeader& header, core::Account& account) {
    const std::size_t width = header.keys.size();
    const std::size_t named = width - (header.keys.back().empty() ? 1 : 0);
    if (row.size() >= (row.is_unended() ? width : named) && row.size() <= named + 1) return true;
    account.note(row.is_unended() ? core::reason::record_cut : core::reason::record_corrupt, 1,
                 {.detail = row.where()});
    return false;
}

void note_short_tables(const OpLaunch& launch, const std::vector<std::size_t>& row_counts, std::size_t blocks,
                       core::Account& account) {
    for (std::size_t i = 0; i < row_counts.size(); ++i) {
        if (row_counts[i] > 0 && row_counts[i] >= blocks) continue;
        account.note(core::reason::file_damaged, 1, {.detail = launch.block_tables[i].native() + " lacks rows"});
    }
}

}  // namespace

OpTables::OpTables(const std::vector<OpFiles>& files, core::Account& account) : account_{account} {
    for (const OpFiles& each : files) add_launches(each);
    if (launches_.empty())
        refuse(files.front().basic_info, "this table of `msprof op` has no row with Op Name and Task Duration(us)");
}

void OpTables::add_launches(const OpFiles& files) {
    const std::size_t earlier = launches_.size();
    const std::optional<CsvHeader> header = header_with(files.basic_info, "taskdurationus");
    if (!header) return account_.note(core::reason::file_damaged, 1, {.detail = files.basic_info.native()});
    CsvReader row{files.basic_info, *header};
    set_mark(row, *header);
    const auto number = [&](std::initializer_list<std::string_view> keys) {
        return static_cast<std::uint32_t>(std::clamp<std::int64_t>(row.integer(header->find(keys)), 0, INT32_MAX));
    };
    while (row.next()) {
        if (!is_whole_row(row, *header, account_)) continue;
        const std::int64_t ns = row.integer(header->find({"taskdurationus"}), 3);
        std::string name{row.text(header->find({"opname"}))};
        if (name.empty() || ns < 0 || ns > longest_launch_ns || number({"deviceid"}) >= 1024) {
            account_.note(core::reason::record_corrupt, 1, {.detail = row.where()});
            continue;
        }
        launches_.push_back({std::move(name), in_lower_case(row[header->find({"optype"})]), ns, number({"deviceid"}),
                             number({"pid"}), number({"blockdim", "blocknum"}), number({"mixblockdim", "mixblocknum"}),
                             number({"currentfreq"}), number({"ratedfreq"})});
    }
    if (launches_.size() != earlier + 1) return;  // the blocks' tables do not say whose they are
    for (const std::filesystem::path& table : files.block_tables) {
        if (add_metrics(table)) launches_.back().block_tables.push_back(table);
    }
}

bool OpTables::add_metrics(const std::filesystem::path& table) {
    const std::optional<CsvHeader> header = header_with(table, "blockid");
    if (!header) {
        account_.note(core::reason::file_damaged, 1, {.detail = table.native() + " has no column block_id"});
        return false;
    }
    for (std::size_t i = 0; i < header->keys.size(); ++i) {
        if (is_metric(header->keys[i]) && places_.try_emplace(header->keys[i], metrics_.size()).second)
            metrics_.push_back(header->titles[i]);
    }
    if (metrics_.size() > max_metrics) refuse(table, fmt::format("the tables have more than {} metrics", max_metrics));
    return true;
}

double OpTables::value(const OpBlock& block, std::string_view metric) const {
    std::string key = in_lower_case(metric);
    std::erase_if(key, [](char letter) { return std::string_view{"_()"}.find(letter) != std::string_view::npos; });
    const auto found = places_.find(key);
    return found == places_.end() ? no_value : block.values[found->second];
}

std::vector<OpBlock> OpTables::read_blocks(const OpLaunch& launch) const {
    std::map<std::pair<std::int64_t, std::string>, std::vector<double>> found;
    std::vector<std::size_t> row_counts;
    for (const std::filesystem::path& table : launch.block_tables) {
        const std::optional<CsvHeader> header = header_with(table, "blockid");
        if (!header) refuse(table, "the file changed while it was read");
        CsvReader row{table, *header};
        set_mark(row, *header);
        row_counts.push_back(0);
        while (row.next()) {
            ++row_counts.back();
            if (!is_whole_row(row, *header, account_)) continue;
            const std::int64_t id = row.integer(header->find({"blockid"}));
            if (id < 0) {
                account_.note(core::reason::record_corrupt, 1, {.detail = row.where()});
                continue;
            }
            std::vector<double>& values = found[{id, std::string{row[header->find({"subblockid"})]}}];
            if (found.size() > max_blocks) refuse(table, fmt::format("a launch has more than {} blocks", max_blocks));
            values.resize(metrics_.size(), no_value);
            // Every table repeats the time and the cycles. The first one's stand.
            for (std::size_t i = 0; i < header->keys.size(); ++i) {
                const auto place = places_.find(header->keys[i]);
                if (place != places_.end() && std::isnan(values[place->second]))
                    values[place->second] = row.real(i, true);
            }
        }
    }
    note_short_tables(launch, row_counts, found.size(), account_);
    std::vector<OpBlock> blocks;
    blocks.reserve(found.size());
    for (auto& [key, values] : found) blocks.push_back({key.first, key.second, std::move(values)});
    return blocks;
}

}  // namespace npupipe::imports
