// Writes a simulated run into a folder: one PROF_* capture as the vendor's collector lays it out, and its truth.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "sim/random.hpp"
#include "sim/sample_writer.hpp"
#include "sim/scenario.hpp"
#include "sim/truth_table.hpp"
#include "wire/collector.hpp"

namespace npupipe::sim {

/// Whatever cannot be written throws a std::runtime_error that names the file.
class CaptureWriter : public wire::Collector, public TruthSink {
public:
    /// Replaces the capture and truth of an earlier simulated run. Throws if `dir` holds any other capture.
    CaptureWriter(const std::filesystem::path& dir, const Scenario& scenario);

    /// The PROF_* folder.
    const std::filesystem::path& capture() const { return capture_; }

    void on_metadata(std::string_view path, std::string_view text) override;
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override;
    void on_task(const TrueTask& task) override;

    /// Until this is called the capture looks like a killed run's, and there is no truth.csv.
    void finish(bool killed);

private:
    std::uint64_t slice_size(const wire::Channel& channel);
    void write_whole(std::string_view path, std::string_view text) const;

    std::filesystem::path capture_;
    bool split_slices_;
    Random random_;
    std::map<wire::Channel, wire::SlicedFile> channels_;
    std::map<wire::Feed, wire::OutputFile> torch_files_;
    std::map<std::string, std::string> dictionaries_;  ///< by path; like the next, written only at the finish
    std::map<std::string, std::string> end_infos_;
    std::map<std::filesystem::path, std::string> torch_settings_;
    TruthTable truth_;
    std::optional<TruthTable> xpu_truth_;
    std::optional<SampleWriter> samples_;
};

}  // namespace npupipe::sim
