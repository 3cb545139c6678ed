// Keeps a session's raw bytes as a PROF_* folder, which `export` and the vendor's exporter read.
#pragma once

#include <filesystem>
#include <map>

#include "decode/log_reader.hpp"
#include "wire/capture_files.hpp"
#include "wire/collector.hpp"
#include "wire/metadata_text.hpp"

namespace npupipe::actors {

/// Whatever cannot be written throws a std::runtime_error that names the file.
class KeptCapture final : public wire::Collector {
public:
    /// Makes a new folder in `parent`. `room` is what all sessions may still write, and goes down.
    KeptCapture(const std::filesystem::path& parent, std::uint32_t session, const wire::ProcessFacts& process,
                std::unique_ptr<LogReader> layouts, std::int64_t& room);

    void on_metadata(std::string_view path, std::string_view text) override;
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override;
    /// Records are missing here. A slice's number is left out, which is how a reader knows.
    void skip(const wire::Channel& channel);

    /// The channel was started again, and lost nothing.
    void restart(const wire::Channel& channel) { channel_of(channel).counter_shift.reset(); }

    /// Writes out what it has gathered since the last call or, if there is no room for all of that, returns false.
    bool commit();
    /// Without an end, it is left as a killed run's.
    void finish(const std::optional<wire::Moment>& end, const std::vector<std::uint32_t>& devices);

private:
    struct Channel {
        wire::SlicedFile file;
        std::string gathered;
        unsigned next_counter = 0;                  ///< of its rolling counter, as written
        std::optional<unsigned> counter_shift = 0;  ///< what is added to it; unknown after a restart
    };

    Channel& channel_of(const wire::Channel& channel);

    std::unique_ptr<LogReader> layouts_;
    std::filesystem::path folder_;
    std::int64_t& room_;
    std::map<wire::Channel, Channel> channels_;
};

}  // namespace npupipe::actors
