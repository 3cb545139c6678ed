// A list of any number of plain records, in a fixed amount of memory. All but the latest lie in a temporary file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/spill_file.hpp"

namespace npupipe {

template <class Record>
class Spool {
    static_assert(std::is_trivially_copyable_v<Record>);

public:
    static constexpr std::size_t records_in_piece = (256 << 10) / sizeof(Record) + 1;

    Spool() = default;
    /// Its file lies in this folder, and not in the one that TMPDIR names.
    explicit Spool(std::filesystem::path folder) : file_{std::move(folder)} {}

    void add(const Record& record) {
        if (latest_.size() == records_in_piece) [[unlikely]] {
            file_.append(latest_.data(), latest_.size() * sizeof(Record));
            latest_.clear();
        }
        latest_.push_back(record);
    }

    std::uint64_t size() const { return in_file() + latest_.size(); }

    /// Returns fewer than `count` if the list ends first.
    std::vector<Record> read(std::uint64_t first, std::uint64_t count) const {
        first = std::min(first, size());
        std::vector<Record> records(std::min(count, size() - first));
        const std::size_t stored = first < in_file() ? std::min<std::uint64_t>(records.size(), in_file() - first) : 0;
        file_.read(first * sizeof(Record), records.data(), stored * sizeof(Record));
        if (stored < records.size())
            std::copy_n(&latest_[first + stored - in_file()], records.size() - stored, &records[stored]);
        return records;
    }

    template <class Visit>
    void for_each(const Visit& visit) const {
        for (std::uint64_t first = 0; first < size(); first += records_in_piece) {
            for (const Record& record : read(first, records_in_piece)) visit(record);
        }
    }

private:
    std::uint64_t in_file() const { return file_.size() / sizeof(Record); }

    SpillFile file_;
    std::vector<Record> latest_;
};

}  // namespace npupipe
