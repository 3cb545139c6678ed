// Text that waits for its place in a file. All but its end lies in a temporary file, which several texts share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "output/file.hpp"
#include "support/spill_file.hpp"

namespace npupipe::torch_communication {

class LongText {
public:
    explicit LongText(SpillFile& overflow) : overflow_{&overflow} {}

    void append(std::string_view text);
    void write(output::File& file) const;

private:
    static constexpr std::size_t max_kept_bytes = 16 << 10;

    SpillFile* overflow_;
    std::vector<std::pair<std::uint64_t, std::size_t>> pieces_;  ///< the place and size of each that overflowed
    std::string end_;
};

}  // namespace npupipe::torch_communication
