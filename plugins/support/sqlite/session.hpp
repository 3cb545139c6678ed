// The tables that say what was profiled: host, devices, their frequencies and the time of collection.
#pragma once

#include <npupipe/records.hpp>

#include <algorithm>
#include <cstdint>

#include "sqlite/database.hpp"
#include "sqlite/dialect.hpp"

namespace npupipe::sqlite {

class Session {
public:
    Session(Database& database, Dialect dialect) : database_{database}, dialect_{dialect} {}

    /// The same capture may come again. Another one is refused.
    void add(Capture capture);
    /// A capture that does not say when it ended lasts until its last record.
    void extend(std::int64_t end_ns) { last_ns_ = std::max(last_ns_, end_ns); }
    void finish();

    /// Whether the capture is known to be in files, so that it outlasts a run that is killed.
    bool is_stored() const { return end_ns_ != 0 || has(NPUPIPE_CAPTURE_TORCH) || has(NPUPIPE_CAPTURE_IMPORTED); }
    std::int64_t start_ns() const { return start_ns_; }
    bool has(npupipe_capture_flag flag) const { return (flags_ & flag) != 0; }
    Release release() const { return dialect_.release; }
    bool is_strict() const { return dialect_.is_strict; }
    /// False until the capture has come.
    bool is_raw() const { return has_capture_ && !has(NPUPIPE_CAPTURE_IMPORTED); }
    std::uint32_t process() const { return process_; }

private:
    Database& database_;
    Dialect dialect_;
    std::uint32_t flags_ = 0;
    bool has_capture_ = false;
    std::int64_t start_ns_ = 0;
    std::int64_t end_ns_ = 0;
    std::int64_t last_ns_ = 0;
    std::uint32_t process_ = 0;
};

}  // namespace npupipe::sqlite
