#include "sources/summaries.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>

#include "diff/sweep.hpp"
#include "engine/outlet.hpp"
#include "ranks/columns.hpp"
#include "ranks/merged.hpp"
#include "ranks/reading.hpp"
#include "ranks/wording.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;

constexpr Option list{"list", required<std::string_view>,
                      "A text file that names a summary.json on each line, absolutely or from its own folder. The "
                      "names may instead end in NUL characters, as `find -print0` writes them"};
constexpr auto job_size =
    Option{"ranks", 0, "How many ranks the job has. If no summary says so, this lets npupipe name the missing ranks"}
        .between(0, ranks::max_ranks);

std::vector<fs::path> read_list(const fs::path& file) {
    std::ifstream stream{file};
    std::string first;
    const char end = std::getline(stream, first, '\0') && !stream.eof() ? '\0' : '\n';
    if (stream.is_open() && !stream.bad()) stream.clear();
    stream.seekg(0);
    std::vector<fs::path> listed;
    for (std::string line; std::getline(stream, line, end);) {
        if (end == '\n' && line.ends_with('\r')) line.pop_back();
        if (!line.empty()) listed.push_back(file.parent_path() / text::without_bom(line));
        if (std::ssize(listed) > ranks::max_ranks)
            throw std::runtime_error(fmt::format("{} lists more than {} summaries", file.string(), ranks::max_ranks));
    }
    if (!stream.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
    if (listed.empty()) throw std::runtime_error(file.string() + " lists no summary");
    return listed;
}

class Summaries final : public core::Actor {
public:
    Summaries(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          folder_{fs::path{options[list]}.parent_path()},
          files_{read_list(options[list])},
          job_size_{options[job_size]} {}

    core::Work work() override {
        if (is_stopping_) return core::Work::done;
        if (next_ < files_.size()) {
            read(files_[next_]);
            outlet_.set_progress(++next_, files_.size());
            return core::Work::more;
        }
        if (ranks_.empty()) throw std::runtime_error("no summary could be read: " + last_error_);
        const ranks::Merged merged{std::move(ranks_), job_size_};
        for (const ranks::JudgedJob& job : merged.jobs) {
            if (job.kind != ranks::Job::Kind::run) account_for(job.cluster);
        }
        const ranks::SendTable send = [this](core::TableBuilder& table) {
            core::BatchRef batch = outlet_.pool().make<npupipe_table>();
            table.move_to(*batch, true);
            outlet_.account().created += batch->size();
            outlet_.emit(std::move(batch));
        };
        send_tables(merged, folder_, outlet_.names(), send);
        comparing::send_sweep(merged.lone_summaries(), folder_, outlet_.names(), send);
        return core::Work::done;
    }

    void on_stop() override {
        is_stopping_ = true;
        outlet_.cut_short();
    }

private:
    void read(const fs::path& file) try {
        for (ranks::Rank& rank : ranks::read_ranks(file, outlet_.names())) ranks_.push_back(std::move(rank));
    } catch (const std::runtime_error& error) {
        last_error_ = error.what();
        outlet_.account().note(core::reason::summary_unreadable, 1, {.detail = last_error_});
    }

    void account_for(const ranks::Cluster& cluster) {
        core::Account& account = outlet_.account();
        if (!cluster.missing.empty()) {
            account.note(core::reason::rank_missing, cluster.missing.size(),
                         {.detail = ranks::spell_numbers(cluster.missing)});
        }
        for (const ranks::Rank& rank : cluster.repeated)
            account.note(core::reason::rank_repeated, 1, {.detail = rank.summary});
        for (const ranks::Rank& rank : cluster.ranks) {
            if (!rank.is_complete) account.note(core::reason::rank_incomplete, 1, {.detail = rank.summary});
        }
    }

    core::Outlet& outlet_;
    fs::path folder_;  ///< of the list
    std::vector<fs::path> files_;
    std::int64_t job_size_;
    std::size_t next_ = 0;
    std::vector<ranks::Rank> ranks_;
    std::string last_error_;
    bool is_stopping_ = false;
};

}  // namespace

core::ComponentType summaries_type() {
    std::vector<TableType> tables{ranks::merged_tables.begin(), ranks::merged_tables.end()};
    tables.insert(tables.end(), comparing::sweep_tables.begin(), comparing::sweep_tables.end());
    return {
        .name = "summaries",
        .help = "Merges the summaries of many ranks into tables that say which holds the others up, and why.",
        .role = core::Role::source,
        .options = {list.raw(), job_size.raw()},
        .produces = core::tables,
        .make = core::make_actor<Summaries>,
        .emitted_tables = std::move(tables),
    };
}

}  // namespace npupipe::actors
