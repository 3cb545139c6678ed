// Runs a pipeline on one thread, and measures the time inside each of its stages.
#pragma once

#include <map>
#include <string>

namespace npupipe::test {

struct StageTimes {
    /// Of what runs on one thread at a time: each actor, and the deliveries of each sink's jobs. In seconds, by name.
    std::map<std::string, double> serial;
    double parallel = 0;  ///< the work of the sinks' jobs
    double tasks = 0;

    double all() const {
        double sum = parallel;
        for (const auto& [name, seconds] : serial) sum += seconds;
        return sum;
    }
};

/// `pipeline` is the text of a pipeline file. Its variables are these.
StageTimes time_stages(const std::string& pipeline, const std::map<std::string, std::string>& variables);

}  // namespace npupipe::test
