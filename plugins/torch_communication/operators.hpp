// communication.json: the times and the bandwidth of each operator, and their totals in each step.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "output/json_writer.hpp"
#include "torch_communication/long_text.hpp"
#include "torch_communication/step_file.hpp"

namespace npupipe::torch_communication {

/// Of one operator, or the sum of several. Times are in ns.
struct Figures {
    struct Packets {
        std::int64_t count = 0;
        std::int64_t ns = 0;
    };
    struct Link {
        std::int64_t bytes = 0;
        std::int64_t ns = 0;
        double gb_per_s = 0;  ///< not summed, like the next
        double large_share = 0;
        std::map<std::int64_t, Packets> sizes;
    };

    std::array<std::int64_t, 5> times{};  ///< elapsed, transit, wait, synchronization and idle
    std::array<Link, 5> links;            ///< RDMA, HCCS, PCIE, SDMA and SIO

    void operator+=(const Figures& more);
};

class Operators {
public:
    /// `dir` is the folder's path.
    Operators(output::Folder& folder, const std::filesystem::path& dir)
        : overflow_{absolute(dir)}, file_{folder, "communication.json"} {}

    /// Rows of collective_bandwidth. They wait for their operator's row of times.
    void add_bandwidth(Table table);
    /// Rows of collective_times.
    void add_times(Table table);
    void finish(const std::vector<std::int64_t>& steps) { file_.finish(steps, true); }

private:
    using DeviceAndName = std::pair<std::int64_t, std::string>;

    struct Section {
        struct Group {
            std::int64_t device;
            LongText members;
            Figures total;
        };

        void write(output::File& file) const;

        std::map<std::string, Group, std::less<>> groups;
    };

    SpillFile overflow_;
    StepFile<Section> file_;
    std::map<DeviceAndName, Figures> waiting_;
    output::JsonWriter json_;
};

}  // namespace npupipe::torch_communication
