// Text that waits for its place in a file. All but its end lies in a temporary file, which several texts share.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "output/file.hpp"

namespace npupipe::torch_communication {

/// It has no name, and is made when it is first needed. Every failure is a std::system_error.
class Overflow {
public:
    /// Returns where the text now lies.
    long put(std::string_view text);
    void copy(long at, std::size_t size, output::File& to);

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::unique_ptr<std::FILE, Close> file_;
    long size_ = 0;
};

class LongText {
public:
    explicit LongText(Overflow& overflow) : overflow_{&overflow} {}

    void append(std::string_view text);
    void write(output::File& file) const;

private:
    static constexpr std::size_t max_kept_bytes = 16 << 10;

    Overflow* overflow_;
    std::vector<std::pair<long, std::size_t>> pieces_;  ///< the place and size of each that overflowed
    std::string end_;
};

}  // namespace npupipe::torch_communication
