// The captures that benchmarks read, and timed runs of the program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/reference_load.hpp"

namespace npupipe::test {

/// A capture in a temporary folder, written out to disk.
class Load {
public:
    /// The reference load or, without the real captures, the simulator's nearest: no shapes and no counters.
    static Load plain(int millions);
    /// With shapes, counters and communication.
    static Load rich(int millions);
    /// A million tasks with shapes and counters.
    static Load of_chip(const std::string& chip);
    /// With every kind of record, on two devices.
    static Load training(int millions);
    /// Eight ranks' captures, of an eighth of a million tasks each.
    static Load job();
    /// A folder of torch_npu's, with communication. It has so many times 100,000 tasks.
    static Load pytorch(int times);

    const std::string& name() const { return name_; }
    std::filesystem::path path() const { return *dir_ / "load"; }

private:
    static Load simulated(std::string name, int tasks, const std::string& scenario);

    std::string name_;
    std::unique_ptr<TempDir> dir_ = std::make_unique<TempDir>();
};

struct Cost {
    double seconds = 0;
    double peak_mib = 0;
};

/// Throws if the program fails.
Cost run_npupipe(std::vector<std::string> arguments);

/// The best time and the largest peak of several exports.
Cost export_cost(const std::filesystem::path& input, const std::vector<std::string>& flags, int times);

}  // namespace npupipe::test
