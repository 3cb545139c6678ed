// A capture on disk: its metadata, and which data files it has.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "capture/frequencies.hpp"
#include "capture/metadata.hpp"
#include "ledger/account.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

/// Throws std::runtime_error with the cause, such as that it is shorter than its marker says.
std::string read_metadata_file(const std::filesystem::path& path);

class CaptureFolder {
public:
    /// `path` is a capture, or a folder above exactly one. Throws std::runtime_error with the file and the cause.
    explicit CaptureFolder(const std::filesystem::path& path);

    const std::shared_ptr<const CaptureInfo>& info() const { return info_; }
    const std::map<wire::Channel, SliceList>& channels() const { return channels_; }

    /// The data files that are of no channel, by their path within the capture, less ".slice_<k>".
    const std::map<std::string, SliceList>& other_files() const { return other_files_; }

    /// These put into the ledger what the folder's listing shows to be missing or unread.
    void report_host(core::Account& account) const;
    void report_devices(core::Account& account) const;

private:
    void list_data(const std::string& side);
    void list_file(const std::string& side, const std::filesystem::directory_entry& entry);
    void survey(CaptureInfo& info);
    void list_absent_files(CaptureInfo& info) const;
    FrequencyFiles frequency_files(std::uint32_t device) const;
    std::uint64_t bytes_of(wire::Feed feed) const;
    void report_side(core::Account& account, const std::string& side, const std::string& end_info) const;

    std::filesystem::path root_;
    std::shared_ptr<const CaptureInfo> info_;
    std::map<wire::Channel, SliceList> channels_;
    std::map<std::string, SliceList> other_files_;  ///< by their path within the capture, less ".slice_<k>"
    bool has_markers_ = false;                      ///< for data files
    bool pmu_is_empty_ = false;                     ///< counters were asked for, but there is not one record
};

}  // namespace npupipe::actors
