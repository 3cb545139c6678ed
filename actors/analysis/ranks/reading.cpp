#include "ranks/reading.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "answers/exchanges.hpp"
#include "summary/file.hpp"

namespace npupipe::actors::ranks {
namespace {

using summary::Members;

/// The longest operators and gaps are enough to explain a rank.
constexpr std::size_t max_named = 256;
/// A year. Sums of many such durations cannot overflow.
constexpr std::int64_t max_ns = std::int64_t{1} << 55U;

constexpr std::int64_t max_count = std::int64_t{1} << 36U;

constexpr auto needed_tables =
    std::to_array<std::string_view>({"device_time", "idle_causes", "idle_followers", "operators", "steps",
                                     "collective_window", "communication_groups", "collective_samples", "transfers"});

class Reader {
public:
    Reader(const Members& top, core::Names& names) : top_{top}, names_{names} {}

    std::vector<Rank> read(const std::filesystem::path& file, const std::filesystem::path& final_name) {
        require_analyses();
        const Members capture{top_["capture"]};
        Rank common{.file = file.string(),
                    .summary = final_name.string(),
                    .host = std::string{capture.has("host") ? capture.text("host") : ""},
                    .capture_start_ns = capture.integer("start_ns"),
                    .is_complete = Members{top_["lost"]}.all().empty(),
                    .needs_level_1 = capture.has("level") && capture.integer("level") == 0 && !capture.has("gpu"),
                    .is_imported = capture.has("form"),
                    .filter = std::string{capture.has("filter") ? capture.text("filter") : ""}};
        const Members lost{top_["lost"]};
        for (const auto& reason : lost.all())
            common.lost_records = std::min(common.lost_records + lost.integer(reason.key(), max_ns), max_ns);
        if (capture.has("unknown")) {
            for (const boost::json::value& what : capture.array("unknown"))
                common.shares_whole_steps |= what == "tasks" || what == "timeline";
        }
        for (const boost::json::value& id : capture.array("devices")) {
            if (!id.is_int64()) throw std::runtime_error("'devices' is not valid");
            common.device = id.get_int64();
            ranks_.emplace(common.device, common);
        }
        read_times();
        read_communication();
        read_layout();

        // A process may open devices that it never uses.
        const auto is_unused = [](const auto& entry) {
            return entry.second.whole.window_ns == 0 && entry.second.has_times;
        };
        if (!std::all_of(ranks_.begin(), ranks_.end(), is_unused)) std::erase_if(ranks_, is_unused);
        if (ranks_.empty()) ranks_.emplace(0, common);
        std::vector<Rank> ranks;
        ranks.reserve(ranks_.size());
        for (auto& entry : ranks_) ranks.push_back(std::move(entry.second));
        if (ranks.size() == 1 && capture.has("rank")) ranks.front().stated_number = capture.integer("rank", max_ranks);
        return ranks;
    }

private:
    /// A table that was never made must not be taken for a rank that did nothing.
    void require_analyses() const {
        if (!top_.has("not_analysed")) return;
        for (const boost::json::value& table : top_.array("not_analysed")) {
            if (!table.is_string()) continue;
            if (std::find(needed_tables.begin(), needed_tables.end(), std::string_view{table.get_string()}) ==
                needed_tables.end())
                continue;
            throw std::runtime_error("it lacks the table '" + std::string{table.get_string()} +
                                     "', which the merge needs. Export the profile with all analyses");
        }
    }

    template <class Add>
    void for_rows(std::string_view table, const Add& add) {
        for (const boost::json::value& value : top_.array(table)) {
            const Members row{value};
            const auto rank = ranks_.find(row.integer("device_id"));
            if (rank == ranks_.end()) throw std::runtime_error("a 'device_id' is not among 'devices'");
            add(row, rank->second);
        }
    }

    core::Name name(const Members& row, std::string_view key) {
        const core::Name interned = names_.try_intern(row.has(key) ? row.text(key) : "N/A");
        if (interned == nullptr) throw std::runtime_error("it has too many names");
        return interned;
    }

    static std::int64_t duration(const Members& row, std::string_view key) { return row.integer(key, max_ns); }
    static std::int64_t integer_or_zero(const Members& row, std::string_view key, std::int64_t most) {
        return row.has(key) ? row.integer(key, most) : 0;
    }

    void read_times() {
        for_rows("device_time", [](const Members& row, Rank& rank) {
            rank.has_times = row.has("window_ns");
            if (!rank.has_times) return;
            rank.whole = {duration(row, "window_ns"), duration(row, "computing_ns"), duration(row, "communication_ns"),
                          duration(row, "idle_ns")};
            rank.overlapped_ns = duration(row, "overlapped_ns");
        });
        for_rows("collective_window", [](const Members& row, Rank& rank) {
            rank.shared = {duration(row, "time_ns"), duration(row, "computing_ns"), duration(row, "communication_ns"),
                           duration(row, "free_ns")};
            rank.shared_collectives = row.integer("collectives");
            if (row.has("late_launches_ns")) rank.shared_late_ns = duration(row, "late_launches_ns");
        });
        for_rows("steps", [](const Members& row, Rank& rank) {
            rank.has_inferred_steps |= row.has("source") && row.text("source") == "inferred";
            rank.steps.push_back({row.integer("step", INT64_MAX), row.has("start_ns") ? row.integer("start_ns") : 0,
                                  duration(row, "time_ns"), duration(row, "computing_ns"), duration(row, "idle_ns"),
                                  row.has("cut") && row.text("cut") == "YES"});
        });
        // Both are sorted by falling time.
        for_rows("operators", [this](const Members& row, Rank& rank) {
            rank.kernels = std::min(rank.kernels + row.integer("count", max_ns), max_ns);
            if (rank.operators.size() == max_named) return;
            const double ns = row.number("total_time_ns");
            rank.operators.push_back(
                {name(row, "name"), ns, row.number("count"), row.has("gb_per_s") ? ns * row.number("gb_per_s") : 0});
        });
        for_rows("idle_followers", [this](const Members& row, Rank& rank) {
            if (rank.gaps.size() < max_named) rank.gaps.push_back({name(row, "name"), row.number("time_ns")});
        });
    }

    void read_communication() {
        for_rows("communication_groups", [this](const Members& row, Rank& rank) {
            Membership& member = rank.groups.emplace_back(Membership{name(row, "group")});
            if (row.has("ranks")) member.size = row.integer("ranks", max_ranks);
            if (row.has("rank")) member.rank = row.integer("rank", max_ranks);
            if (row.has("tag")) member.tag = row.integer("tag");
            member.collectives = integer_or_zero(row, "collectives", max_count);
            member.p2p_count = integer_or_zero(row, "p2p_count", max_count);
            member.p2p_ns = integer_or_zero(row, "p2p_ns", max_ns);
            member.is_named = core::view(member.group) != unnamed_group && core::view(member.group) != operators_group;
        });
        for_rows("collective_samples", [this](const Members& row, Rank& rank) {
            const core::Name group = name(row, "group");
            const auto member = std::find_if(rank.groups.begin(), rank.groups.end(),
                                             [&](const Membership& each) { return each.group == group; });
            if (member == rank.groups.end()) throw std::runtime_error("a 'group' is not among 'communication_groups'");
            const bool is_p2p = row.has("kind") && row.text("kind") == "p2p";
            (is_p2p ? member->p2p_samples : member->samples)
                .push_back({row.has("step") ? row.integer("step", max_ns) : no_step, row.integer("index", max_ns),
                            name(row, "name"), row.integer("start_ns"), duration(row, "time_ns")});
        });
        for_rows("transfers", [this](const Members& row, Rank& rank) {
            rank.transfers.push_back({name(row, "group"),
                                      row.has("remote_rank") ? row.integer("remote_rank") : unknown_place,
                                      name(row, "link"), row.integer("size_class"), row.integer("count", max_ns),
                                      row.number("bytes", 1), row.number("time_ns", 1), row.number("deviation_ns")});
        });
        for (auto& entry : ranks_) {
            std::int64_t listed = 0;
            for (Membership& member : entry.second.groups) {
                put_in_order(member.samples);
                put_in_order(member.p2p_samples);
                listed += member.collectives + member.p2p_count;
            }
            // A table without start times may have been cut down too.
            Rank& rank = entry.second;
            if (rank.shares_whole_steps) rank.shared_collectives = std::max(rank.shared_collectives, listed);
        }
    }

    static void put_in_order(std::vector<Collective>& samples) {
        samples.shrink_to_fit();
        std::sort(samples.begin(), samples.end(),
                  [](const Collective& a, const Collective& b) { return a.key() < b.key(); });
    }

    void read_layout() {
        if (!top_.has("parallel_layout")) return;
        for_rows("parallel_layout", [](const Members& row, Rank& rank) {
            const auto size = [&](std::string_view key) { return integer_or_zero(row, key, max_ranks); };
            rank.layout = {size("ranks"), size("tensor"),  size("pipeline"),
                           size("data"),  size("context"), size("expert")};
            if (row.has("stage")) rank.layout.stage = size("stage");
        });
    }

    const Members& top_;
    core::Names& names_;
    std::map<std::int64_t, Rank> ranks_;  ///< by device
};

}  // namespace

std::vector<Rank> read_ranks(const std::filesystem::path& file, core::Names& names) {
    std::vector<Rank> ranks;
    // A job is merged before its files get their final names.
    const std::filesystem::path final_name = file.extension() == ".partial" ? file.parent_path() / file.stem() : file;
    summary::read(file, [&](const Members& top) { ranks = Reader{top, names}.read(file, final_name); });
    return ranks;
}

}  // namespace npupipe::actors::ranks
