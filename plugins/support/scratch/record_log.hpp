// Keeps any number of plain records, and gives them back in order. All but the latest lie in a temporary file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <type_traits>
#include <utility>
#include <vector>

#include "scratch/scratch_file.hpp"

namespace npupipe::scratch {

template <class Record>
class RecordLog {
    static_assert(std::has_unique_object_representations_v<Record>);

public:
    explicit RecordLog(std::filesystem::path folder) : file_{std::move(folder)} {}

    void add(const Record& record) {
        latest_.push_back(record);
        if (latest_.size() < records_in_piece) return;
        file_.append({reinterpret_cast<const char*>(latest_.data()), piece_bytes});
        latest_.clear();
        ++pieces_;
    }

    template <class Take>
    void for_each(const Take& take) {
        std::vector<Record> piece(pieces_ > 0 ? records_in_piece : 0);
        for (std::size_t i = 0; i < pieces_; ++i) {
            file_.read(static_cast<off_t>(i * piece_bytes), reinterpret_cast<char*>(piece.data()), piece_bytes);
            for (const Record& record : piece) take(record);
        }
        for (const Record& record : latest_) take(record);
    }

private:
    static constexpr std::size_t records_in_piece = 2048;
    static constexpr std::size_t piece_bytes = records_in_piece * sizeof(Record);

    File file_;
    std::vector<Record> latest_;
    std::size_t pieces_ = 0;
};

}  // namespace npupipe::scratch
