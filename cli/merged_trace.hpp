// One Perfetto trace of some ranks on one clock. As a sink of the merge, it learns where they are and how they align.
#pragma once

#include <npupipe/sink.hpp>

#include <filesystem>
#include <map>
#include <optional>

#include "run.hpp"
#include "support/number_list.hpp"

namespace npupipe::cli {

class MergedTrace final : public Sink {
public:
    /// Throws UsageError unless both are lists such as "1,4-6". Without steps it draws all.
    MergedTrace(const std::string& ranks, const std::string& steps);

    void on_table(Table table) override;

    /// Exports each rank's capture again, into folder/trace.pftrace.
    Status write(const std::filesystem::path& folder, unsigned threads) const;

private:
    struct Rank {
        std::filesystem::path summary;
        std::int64_t device = 0;
        std::int64_t start_ns = 0;
        Settings alignment;
        std::int64_t from_ns = INT64_MAX;  ///< of the chosen steps
        std::int64_t until_ns = 0;
    };

    Config config_of(std::int64_t number, const Rank& rank, const std::filesystem::path& folder) const;

    text::Numbers ranks_;
    text::Numbers steps_;
    std::map<std::int64_t, Rank> chosen_;
};

}  // namespace npupipe::cli
