// What `diff` knows of a run: its summary.json, which is made on the spot for a capture.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace npupipe::cli {

/// Over all devices. Times are in ns, and what is for one call is the devices' mean, weighted by calls.
struct OperatorFigures {
    std::string name;
    double count = 0;
    double total = 0;
    double median = 0;
    double median_low = 0;
    double median_high = 0;
    double lower_quartile = 0;
    double upper_quartile = 0;
    double cycles = 0;  ///< of one call; 0 if unknown
    std::string verdict;
    std::map<std::string, double> pipes;  ///< ratios, by the vendor's header
};

struct RunSummary {
    std::string path;
    std::map<std::string, std::string> settings;  ///< of the profiler and the chip, in words
    bool is_complete = true;
    bool is_host_bound = false;
    double busy = 0;
    double idle = 0;
    std::map<std::string, OperatorFigures> operators;
};

/// Takes a summary.json, a folder with one, or a folder with one capture. Throws, naming the file and the cause.
RunSummary load_summary(const std::filesystem::path& path);

}  // namespace npupipe::cli
