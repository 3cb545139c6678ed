// One Perfetto trace of some ranks on one clock. As a sink of the merge, it learns where they are and how they align.
#pragma once

#include <npupipe/config.hpp>
#include <npupipe/run_options.hpp>
#include <npupipe/sink.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profiles/search.hpp"
#include "support/number_list.hpp"

namespace npupipe::api {

class MergedTrace final : public Sink {
public:
    static constexpr const char* file_name = "trace.pftrace";

    /// Throws UsageError unless both are lists such as "1,4-6". Without steps it draws all.
    MergedTrace(const std::string& ranks, const std::string& steps);

    void on_table(Table table) override;

    /// Exports each rank's capture again, into the folder's unfinished trace. Returns warnings.
    std::vector<std::string> write(const std::filesystem::path& folder, const RunOptions& run,
                                   ProfileSearch& search) const;
    std::size_t rank_count() const { return chosen_.size(); }

private:
    struct Rank {
        std::filesystem::path summary;
        std::int64_t device = 0;
        std::int64_t start_ns = 0;
        Settings alignment;
        std::int64_t from_ns = INT64_MAX;  ///< of the chosen steps
        std::int64_t until_ns = 0;
    };

    Config config_of(std::int64_t number, const Rank& rank, const FoundProfile& profile,
                     const std::filesystem::path& folder) const;

    text::Numbers ranks_;
    text::Numbers steps_;
    bool has_other_jobs_ = false;  ///< than the first
    std::map<std::int64_t, Rank> chosen_;
};

}  // namespace npupipe::api
