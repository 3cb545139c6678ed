// Cuts one sampled file into records for its parser, finds its way through damage, and holds a batch of its samples.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "capture/byte_source.hpp"
#include "engine/actor.hpp"
#include "ledger/account.hpp"
#include "sampling/series_parser.hpp"

namespace npupipe::actors {

class SeriesStream {
public:
    static constexpr std::size_t max_line_bytes = 4096;

    /// Each record counts as `in`, and as consumed or dropped.
    SeriesStream(std::unique_ptr<ByteSource> source, MakeSeriesParser* make_parser, const SeriesSetup& setup,
                 core::Names& names, core::Account& account);

    /// Reads on if it holds no sample. Returns the time up to which it holds them all, or end_of_time if it holds all
    /// that are left.
    core::Watermark safe_until();
    /// Moves the samples up to a time into a batch.
    void take(core::Watermark until, core::Batch& batch);

private:
    /// So many records in a row show where records start.
    static constexpr std::size_t trusted_run = 8;

    void refill();
    // These return how many bytes they are done with.
    std::size_t cut_records(std::string_view bytes, bool is_last);
    std::size_t cut_lines(std::string_view bytes, bool is_end);
    std::optional<std::int64_t> time_in(std::string_view bytes) const;
    bool starts_run(std::string_view bytes) const;
    bool is_best_start(std::string_view bytes, std::int64_t time_ns) const;
    void end_garbage();
    void parse(std::string_view record);
    void drop(const core::Reason& reason, std::size_t count, std::string_view problem);

    std::unique_ptr<ByteSource> source_;
    std::uint32_t device_;
    std::int64_t record_ns_;  ///< the time of the last binary record
    core::Account& account_;
    std::deque<SeriesSample> samples_;
    std::unique_ptr<SeriesParser> parser_;

    std::string buffer_;
    std::size_t garbage_bytes_ = 0;  ///< skipped since the last record
    bool is_in_step_ = true;         ///< the next byte is where a record should start
    bool is_inside_line_ = false;    ///< whose start is lost
    bool has_unknown_records_ = false;
    bool has_ended_ = false;
    core::Watermark latest_ = 0;
};

}  // namespace npupipe::actors
