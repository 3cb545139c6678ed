// The output folder of a comparison: its page, its Markdown and its tables.
#pragma once

#include <npupipe/config.hpp>
#include <npupipe/diff.hpp>

#include "results/outputs.hpp"

namespace npupipe::api {

class DiffFolder {
public:
    /// Locks the folder, and checks that nothing is in the way. Throws UsageError or StartError.
    DiffFolder(const DiffOptions& options, std::vector<std::filesystem::path> files_read);
    DiffFolder(const DiffFolder&) = delete;
    DiffFolder& operator=(const DiffFolder&) = delete;
    ~DiffFolder() = default;

    /// Throws StartError if that fails. What it has to warn of goes into the comparison.
    void write(Comparison& comparison);

private:
    const DiffOptions& options_;
    const Comparison* comparison_ = nullptr;
    Config config_;
    core::Outputs outputs_;
};

}  // namespace npupipe::api
