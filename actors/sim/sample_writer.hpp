// Writes the series that the profiler samples into a simulated capture. Their values follow the tasks that ran.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "sim/clocks.hpp"
#include "sim/scenario.hpp"
#include "sim/truth.hpp"
#include "wire/capture_files.hpp"

namespace npupipe::sim {

/// Memory is busy while a device's kernels run, and its links are nearly full while it communicates.
class SampleWriter {
public:
    SampleWriter(std::filesystem::path capture, const Scenario& scenario);

    /// Tasks come in order of start.
    void add(const TrueTask& task);
    void finish(bool killed);

private:
    /// The time that some tasks cover, since the last sample.
    struct Load {
        std::int64_t ns = 0;  ///< it includes what lies after the next sample
        std::int64_t until_ns = 0;

        void add(const TrueTask& task);
        /// Removes and returns the part up to a time.
        std::int64_t take(std::int64_t time_ns);
    };
    struct Device {
        Clock clock;
        Load kernels;
        Load communication;
        std::uint64_t link_bytes = 0;  ///< sent so far
    };
    /// What one sample of a device is made from.
    struct Moment {
        std::uint32_t device;
        std::uint64_t ticks;
        std::uint64_t monotonic_ns;
        std::uint64_t kernel_ns;
        std::uint64_t communication_ns;
        std::uint64_t link_bytes;
    };

    void sample();
    void write_memory(const Moment& now);
    void write_links(const Moment& now);
    void write_soc(const Moment& now);
    void write_host();
    template <class Record>
    void write_record(const Moment& now, std::string_view name, const Record& record);
    void write_text(const std::string& path, std::string_view text);
    static std::string path_of(const Moment& now, std::string_view name);
    wire::SlicedFile& file(const std::string& path, std::uint64_t slice_bytes);

    std::filesystem::path capture_;
    std::int64_t interval_ns_;
    std::int64_t anchor_ns_;
    bool has_soc_samples_;
    std::int64_t elapsed_ns_;  ///< from the anchor to the next sample
    std::uint32_t samples_ = 0;
    std::map<std::uint32_t, Device> devices_;
    std::map<std::string, wire::SlicedFile> files_;
};

}  // namespace npupipe::sim
