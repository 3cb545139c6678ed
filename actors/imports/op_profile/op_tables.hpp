// Reads the tables of `msprof op`: what was launched, and the metrics of each block. Bad rows are counted and left out.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/account.hpp"
#include "op_profile/op_files.hpp"

namespace npupipe::imports {

/// A number is 0 where the table does not have it.
struct OpLaunch {
    std::string name;
    std::string type;  ///< "vector", "cube" or "mix"
    std::int64_t duration_ns;
    std::uint32_t device;
    std::uint32_t process;
    std::uint32_t blocks;
    std::uint32_t mix_blocks;
    std::uint32_t mhz;
    std::uint32_t rated_mhz;
    std::vector<std::filesystem::path> block_tables;
};

/// One block's run on one core.
struct OpBlock {
    std::int64_t id;
    std::string core;            ///< such as "vector0"
    std::vector<double> values;  ///< by the place of their metric; NaN where there is none
};

class OpTables {
public:
    static constexpr std::size_t max_metrics = 512;
    static constexpr std::size_t max_blocks = 1 << 18;  ///< of one launch

    /// Reads the launches, and the headers of their blocks. Throws std::runtime_error, naming the file, if there is no
    /// usable launch, or past a limit.
    OpTables(const std::vector<OpFiles>& files, core::Account& account);

    const std::vector<OpLaunch>& launches() const { return launches_; }
    /// The headers of all the tables of blocks, each once.
    const std::vector<std::string>& metrics() const { return metrics_; }
    /// NaN if the block has no such value.
    double value(const OpBlock& block, std::string_view metric) const;

    std::vector<OpBlock> read_blocks(const OpLaunch& launch) const;

private:
    void add_launches(const OpFiles& files);
    bool add_metrics(const std::filesystem::path& table);

    core::Account& account_;
    std::vector<OpLaunch> launches_;
    std::vector<std::string> metrics_;
    std::map<std::string, std::size_t, std::less<>> places_;  ///< by the key of the header
};

}  // namespace npupipe::imports
