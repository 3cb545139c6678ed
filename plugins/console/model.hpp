// The model's view: each kind of step with its layers, the time of each block, the unfused patterns and the peaks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "console/row.hpp"

namespace npupipe::console {

class Model {
public:
    void add(Table table);
    /// Devices mostly run the same model, so it shows only the first one.
    std::string text() const;

private:
    struct Device {
        std::vector<text::Line> kinds;
        std::size_t kind_count = 0;
        bool has_layers = false;
        std::vector<std::string> blocks;
        bool is_mostly_other = false;  ///< the blocks then say nothing
        std::vector<std::string> patterns;
        std::string mfu;
        std::string memory;

        std::string lines(bool steps_are_inferred) const;
    };

    static void add(std::string_view table, const Row& row, Device& device);

    std::map<std::int64_t, Device> devices_;
    bool steps_are_inferred_ = false;
};

}  // namespace npupipe::console
