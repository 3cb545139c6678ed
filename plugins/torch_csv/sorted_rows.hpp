// Sorts any number of rows of text in a fixed amount of memory, by merging sorted runs from a temporary file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "output/buffer.hpp"
#include "output/file.hpp"
#include "support/spill_file.hpp"

namespace npupipe::torch_csv {

/// Rows with equal keys keep their order. Every failure is a std::system_error that names the folder.
class SortedRows {
public:
    /// The temporary file has no name. It is made in `folder`, once the rows outgrow the memory.
    explicit SortedRows(std::filesystem::path folder) : spilled_{std::move(folder)} {}

    /// Returns room for a row of at most `size` bytes. Write into it, then pass the end to `commit`.
    char* room(std::size_t size);
    void commit(std::int64_t key, const char* end);

    bool empty() const { return held_.empty() && runs_.empty(); }
    void write_to(output::File& file);

private:
    static constexpr std::size_t max_held_bytes = 2 << 20;

    /// In the temporary file, it comes before its row.
    struct Header {
        std::int64_t key;
        std::uint64_t size;
    };
    struct Held {
        Header header;
        std::size_t offset;
    };
    /// A sorted stretch of the temporary file, and the part of it that was read but not yet used.
    struct Run {
        std::uint64_t next;
        std::uint64_t end;
        std::vector<char> buffer;
        std::size_t used = 0;
    };

    void sort_held();
    void spill();
    void merge(output::File& file);
    /// Valid until the next call for this run.
    std::string_view take(Run& run, std::size_t size) const;

    output::Buffer rows_;
    std::vector<Held> held_;
    SpillFile spilled_;
    std::vector<Run> runs_;
    std::int64_t last_key_ = 0;  ///< in the temporary file
};

}  // namespace npupipe::torch_csv
