#include "sim/capture_writer.hpp"

#include <fmt/core.h>

#include <limits>
#include <stdexcept>

#include "sim/metadata.hpp"
#include "sim/torch_settings.hpp"

namespace npupipe::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view capture_name = "PROF_000001_20260101000000000_SIMULATEDCAPTURE";
constexpr std::string_view framework_name = "FRAMEWORK";
constexpr std::string_view truth_name = "truth.csv";
constexpr std::string_view xpu_truth_name = "xpu_truth.csv";

/// A run that failed to write its first file has left nothing but empty files and folders.
bool holds_no_data(const fs::path& folder) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
        if (entry.is_symlink() || (!entry.is_directory() && entry.file_size() > 0)) return false;
    }
    return true;
}

bool is_simulated(const fs::directory_entry& capture) {
    if (capture.path().filename() != capture_name || capture.is_symlink() || !capture.is_directory()) return false;
    std::string info(4096, '\0');
    std::ifstream{capture.path() / "host/info.json"}.read(info.data(), static_cast<std::streamsize>(info.size()));
    return info.find(fmt::format(R"("pid_name":"{}")", program_name)) != std::string::npos || holds_no_data(capture);
}

bool is_own_settings(const fs::directory_entry& file) {
    if (!file.path().filename().string().starts_with("profiler_") || !file.is_regular_file()) return false;
    std::string start(torch_settings_start.size(), '\0');
    std::ifstream{file.path()}.read(start.data(), std::ssize(start));
    return start == torch_settings_start;
}

fs::path torch_file(const fs::path& capture, wire::Feed feed) {
    return (capture / wire::path_of({feed})).lexically_normal();
}

/// Returns the path of the capture, which does not exist then.
fs::path make_room(const fs::path& dir) {
    fs::create_directories(dir);
    if (fs::exists(dir / "rank_0") || fs::exists(dir / "rank_0_ascend_pt"))
        throw std::runtime_error(fmt::format("{} holds the ranks of a job; choose another folder", dir.string()));
    for (const fs::directory_entry& entry : fs::directory_iterator{dir}) {
        if (entry.path().filename().string().starts_with("PROF_") && !is_simulated(entry)) {
            throw std::runtime_error(
                fmt::format("{} holds a capture that the simulator did not write, {}; choose another folder",
                            dir.string(), entry.path().filename().string()));
        }
    }
    if (fs::exists(dir / framework_name) && !fs::exists(dir / capture_name)) {
        throw std::runtime_error(fmt::format("{} holds a {} that the simulator did not write; choose another folder",
                                             dir.string(), framework_name));
    }
    const std::array tables{dir / truth_name, TruthTable::unfinished(dir / truth_name), dir / xpu_truth_name,
                            TruthTable::unfinished(dir / xpu_truth_name)};
    for (const fs::path& table : tables) refuse_foreign_file(table, TruthTable::header);
    for (const fs::path& table : tables) fs::remove(table);
    for (unsigned number = 0; number <= static_cast<unsigned>(wire::last_feed); ++number) {
        const auto feed = static_cast<wire::Feed>(number);
        if (wire::is_torch_feed(feed)) fs::remove(torch_file(dir / capture_name, feed));
    }
    for (const fs::directory_entry& entry : fs::directory_iterator{dir}) {
        if (is_own_settings(entry)) fs::remove(entry);
    }
    std::error_code holds_more;
    fs::remove(dir / framework_name, holds_more);
    fs::remove_all(dir / capture_name);
    return dir / capture_name;
}

}  // namespace

CaptureWriter::CaptureWriter(const fs::path& dir, const Scenario& scenario)
    : capture_{make_room(dir)},
      split_slices_{scenario.faults.split_reads},
      random_{scenario.seed, Random::Purpose::slices},
      truth_{dir / truth_name} {
    if (scenario.has("sampling")) samples_.emplace(capture_, scenario);
}

void CaptureWriter::on_metadata(std::string_view path, std::string_view text) {
    if (path.starts_with("../")) {
        torch_settings_.emplace((capture_ / path).lexically_normal(), text);
        return;
    }
    if (path.find("/end_info") == std::string_view::npos) return write_whole(path, text);
    end_infos_.emplace(path, text);
}

void CaptureWriter::on_data(const wire::Channel& channel, wire::Bytes bytes) {
    const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    if (channel.feed == wire::Feed::hash_dictionary || channel.feed == wire::Feed::type_dictionary) {
        dictionaries_[wire::path_of(channel) + ".slice_0"] += text;
        return;
    }
    if (wire::is_torch_feed(channel.feed)) {
        return torch_files_.try_emplace(channel.feed, torch_file(capture_, channel.feed)).first->second.write(text);
    }
    auto found = channels_.find(channel);
    if (found == channels_.end()) {
        const auto next_size = [this, channel] { return slice_size(channel); };
        found = channels_.try_emplace(channel, capture_ / wire::path_of(channel), next_size).first;
    }
    found->second.write(text);
}

void CaptureWriter::on_task(const TrueTask& task) {
    if (samples_ && !task.is_xpu) samples_->add(task);
    if (!task.is_xpu) return truth_.add(task);
    if (!xpu_truth_) xpu_truth_.emplace(capture_.parent_path() / xpu_truth_name);
    xpu_truth_->add(task);
}

void CaptureWriter::finish(bool killed) {
    for (auto& channel : channels_) channel.second.close(killed);
    for (auto& file : torch_files_) file.second.close();
    if (samples_) samples_->finish(killed);
    if (!killed) {
        for (const auto& [path, text] : dictionaries_) write_whole(path, text);
        for (const auto& [path, text] : end_infos_) write_whole(path, text);
        for (const auto& [path, text] : torch_settings_) {
            if (fs::exists(fs::symlink_status(path))) continue;  // the user has put a real one there
            wire::OutputFile file{path};
            file.write(text);
            file.close();
        }
    }
    if (xpu_truth_) xpu_truth_->finish();
    truth_.finish();
}

std::uint64_t CaptureWriter::slice_size(const wire::Channel& channel) {
    // Shorter than usual, so that a short run has some cuts too.
    if (split_slices_ && wire::is_device_feed(channel.feed)) return 1 + random_.below(512 << 10);
    // Where records of variable size end is not known here.
    if (channel.feed == wire::Feed::variable_capture_op_info) return std::numeric_limits<std::uint64_t>::max();
    return wire::SlicedFile::usual_size;
}

void CaptureWriter::write_whole(std::string_view path, std::string_view text) const {
    wire::OutputFile file{capture_ / path};
    file.write(text);
    file.close_and_mark();
}

}  // namespace npupipe::sim
