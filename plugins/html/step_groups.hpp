// Keeps an even selection of any number of steps, within a count of bytes.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace npupipe::html {

/// Each device's steps form groups of equally many neighbours, and the row of each group's longest step is kept.
/// The groups start with one step each, and double until the rows fit.
class StepGroups {
public:
    static constexpr std::size_t max_group_bytes = 280'000;
    static constexpr std::size_t max_wanted_bytes = 20'000;
    static constexpr std::size_t max_bytes = max_group_bytes + max_wanted_bytes + 100;

    /// Takes a row of the table `steps`. One that is wanted is kept even if it is not its group's longest.
    void add(Table steps, std::size_t row, bool is_wanted);

    /// An array of the kept rows, by device and then in the order in which they came.
    std::string rows() const;
    /// {size, groups}. A group is [device, first step, last step, start, end]. Groups of one step are not listed.
    std::string json() const;

private:
    struct Group {
        std::int64_t first_step;
        std::int64_t last_step;
        std::int64_t start_ns;  ///< 0 if it is unknown
        std::int64_t end_ns;
        // Of its longest step.
        std::int64_t time_ns;
        std::size_t place;
        std::string row;

        void append(Group later);
    };

    struct Device {
        std::size_t steps = 0;
        std::vector<Group> groups;
        std::map<std::size_t, std::string> wanted;  ///< rows, by their place among the device's steps
    };

    std::size_t bytes_of(const Group& group) const;
    void shrink();

    std::map<std::int64_t, Device> devices_;
    std::size_t size_ = 1;
    std::size_t bytes_ = 0;
    std::size_t wanted_bytes_ = 0;
    /// The devices from this one on have no room for even one row each.
    std::int64_t first_left_out_ = INT64_MAX;
};

}  // namespace npupipe::html
