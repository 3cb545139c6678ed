#include "capture/folder.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "capture/find.hpp"
#include "support/parsing.hpp"
#include "wire/device_records.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;
using wire::Feed;

/// The first has the cores' frequency, which the vendor's tables ignore. The rest repeat what another file says.
constexpr std::array<std::string_view, 4> needless_files{"lpmInfoConv", "task_track_v2", "capture_stream_info_v2",
                                                         "stream_sq_info"};

fs::path only_capture(const fs::path& path) {
    const std::vector<fs::path> captures = find_captures(path);
    if (captures.size() > 1) {
        throw std::runtime_error(fmt::format("{}: holds {} captures, but a source reads one. Name it, such as {}",
                                             path.string(), captures.size(), captures.front().string()));
    }
    return captures.front().has_filename() ? captures.front() : captures.front().parent_path();
}

fs::directory_iterator entries_of(const fs::path& folder) {
    std::error_code error;
    fs::directory_iterator entries{folder, error};
    if (error && error != std::errc::no_such_file_or_directory) {
        throw std::runtime_error(fmt::format("{}: {}", folder.string(), error.message()));
    }
    return entries;
}

/// Empty if the capture lies in another kind of folder.
fs::path torch_folder_around(const fs::path& root) {
    std::error_code unreadable;
    const fs::path parent = fs::canonical(root, unreadable).parent_path();
    return parent.native().ends_with("_ascend_pt") || fs::is_directory(parent / "FRAMEWORK", unreadable) ? parent : "";
}

/// torch_npu writes a profiler_info_<rank>.json beside the capture. Several such files do not say whose it is.
std::optional<std::uint32_t> rank_in_folder(const fs::path& parent) {
    constexpr std::string_view prefix = "profiler_info_";
    std::vector<std::uint32_t> ranks;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator{parent, absent}) {
        const std::string stem = file.stem();
        if (!stem.starts_with(prefix) || file.extension() != ".json") continue;
        if (const auto rank = text::number<std::uint32_t>(std::string_view{stem}.substr(prefix.size())))
            ranks.push_back(*rank);
    }
    return ranks.size() == 1 ? std::optional{ranks.front()} : std::nullopt;
}

std::set<std::uint32_t> list_devices(const fs::path& root) {
    std::set<std::uint32_t> devices;
    for (const fs::directory_entry& entry : entries_of(root)) {
        if (const auto id = device_of_folder(entry.path().filename().native())) devices.insert(*id);
    }
    return devices;
}

}  // namespace

std::string read_metadata_file(const fs::path& path) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) throw std::runtime_error(error.message());
    if (size > max_metadata_bytes) throw std::runtime_error(fmt::format("larger than {} bytes", max_metadata_bytes));
    std::string text(size, '\0');
    if (!std::ifstream{path, std::ios::binary}.read(text.data(), static_cast<std::streamsize>(size))) {
        throw std::runtime_error(std::generic_category().message(errno));
    }
    return text;
}

CaptureFolder::CaptureFolder(const fs::path& path) : root_{only_capture(path)} {
    CaptureInfo info = read_metadata(root_.string(), list_devices(root_),
                                     [this](const std::string& file) { return read_metadata_file(root_ / file); });
    list_data("host");
    for (const DeviceInfo& device : info.devices) list_data(fmt::format("device_{}", device.id));
    if (bytes_of(Feed::api) + bytes_of(Feed::task_track) + bytes_of(Feed::soc_log) == 0) {
        throw std::runtime_error(fmt::format(
            "{}: nothing was recorded: the api_event, task_track and stars_soc files are all missing or empty",
            root_.string()));
    }
    for (const DeviceInfo& device : info.devices) add_frequencies(info, device, frequency_files(device.id));
    info.torch_folder = torch_folder_around(root_);
    if (const auto rank = rank_in_folder(fs::canonical(root_).parent_path())) info.rank = rank;
    pmu_is_empty_ = info.pmu && bytes_of(Feed::pmu) < sizeof(wire::Pmu);
    if (pmu_is_empty_) info.pmu.reset();
    info_ = std::make_shared<const CaptureInfo>(std::move(info));
}

void CaptureFolder::list_data(const std::string& side) {
    constexpr std::string_view slice_mark = ".slice_";
    constexpr std::string_view done_mark = ".done";
    for (const fs::directory_entry& entry : entries_of(root_ / side / "data")) {
        std::string name = entry.path().filename();
        const bool is_marker = name.ends_with(done_mark);
        if (is_marker) name.resize(name.size() - done_mark.size());
        if (name.ends_with(".complete") || name.starts_with('.')) continue;
        const std::size_t mark = name.rfind(slice_mark);
        const auto slice =
            text::number<std::uint32_t>(mark == std::string::npos ? "" : name.substr(mark + slice_mark.size()));
        const std::string stem = fmt::format("{}/data/{}", side, slice ? name.substr(0, mark) : name);
        const std::optional<wire::Channel> channel = slice ? wire::channel_at(stem) : std::nullopt;
        if (is_marker) {  // it shows that there was such a slice, should that be gone
            std::error_code unknown;
            if (channel && !fs::exists(entry.path().parent_path() / name, unknown))
                channels_[*channel].slices.insert(*slice);
            continue;
        }
        // Opening anything but a file, such as a named pipe, could block for ever.
        std::error_code not_a_file;
        const std::uintmax_t bytes = entry.file_size(not_a_file);
        if (!slice || not_a_file) {
            other_files_.try_emplace(stem);
        } else if (channel) {
            channels_[*channel].slices.insert(*slice);
            channels_[*channel].bytes += bytes;
        } else {
            other_files_[stem].insert(*slice);
        }
    }
}

FrequencyFiles CaptureFolder::frequency_files(std::uint32_t device) const {
    const wire::Channel older{Feed::frequency, false, device};
    if (channels_.contains(older)) return {root_ / wire::path_of(older), channels_.at(older).slices};
    const auto newer = other_files_.find(fmt::format("device_{0}/data/lpmInfoConv.data.{0}", device));
    if (newer == other_files_.end()) return {};
    return {root_ / newer->first, newer->second, true};
}

std::uint64_t CaptureFolder::bytes_of(Feed feed) const {
    std::uint64_t bytes = 0;
    for (const auto& [channel, files] : channels_) bytes += channel.feed == feed ? files.bytes : 0;
    return bytes;
}

void CaptureFolder::report_side(core::Account& account, const std::string& side, const std::string& end_info) const {
    std::error_code unreadable;
    if (!fs::exists(root_ / side / end_info, unreadable)) {
        account.note(core::reason::capture_unfinished, 1, {.detail = info_->locate(side + end_info) + " is missing"});
    }
    for (const auto& entry : other_files_) {
        const std::string& file = entry.first;
        if (!file.starts_with(side)) continue;
        const auto is_it = [&](std::string_view needless) { return file.find(needless) != std::string::npos; };
        const bool is_needless = std::any_of(needless_files.begin(), needless_files.end(), is_it);
        account.note(is_needless ? core::reason::file_not_needed : core::reason::file_not_read, 1,
                     {.detail = info_->locate(file)});
    }
}

void CaptureFolder::report_host(core::Account& account) const {
    report_side(account, "host/", "end_info");
    for (const std::string& why : info_->unreadable_settings)
        account.note(core::reason::file_damaged, 1, {.detail = why});
    for (const wire::Channel channel : {wire::Channel{Feed::task_track, true}, wire::Channel{Feed::type_dictionary}}) {
        if (channels_.contains({channel.feed, true}) || channels_.contains({channel.feed, false})) continue;
        account.note(core::reason::file_missing, 1, {.detail = info_->locate(wire::path_of(channel))});
    }
}

void CaptureFolder::report_devices(core::Account& account) const {
    for (const std::string& why : info_->unreadable_devices) {
        account.note(core::reason::device_unreadable, 1, {.detail = why});
    }
    if (info_->devices.empty() && info_->unreadable_devices.empty()) {
        account.note(core::reason::file_missing, 1, {.detail = info_->locate("device_<N>")});
    }
    for (const DeviceInfo& device : info_->devices) {
        report_side(account, fmt::format("device_{}/", device.id), fmt::format("end_info.{}", device.id));
        const wire::Channel log{Feed::soc_log, false, device.id};
        if (!channels_.contains(log)) {
            account.note(core::reason::file_missing, 1, {device.id, 0, info_->locate(wire::path_of(log))});
        }
        const wire::Channel soc_pmu{Feed::soc_pmu, false, device.id};
        if (!info_->chip->has_soc_pmu && channels_.contains(soc_pmu)) {
            account.note(core::reason::file_not_read, 1, {device.id, 0, info_->locate(wire::path_of(soc_pmu))});
        }
        const wire::Channel pmu{Feed::pmu, false, device.id};
        if (info_->pmu || !channels_.contains(pmu)) continue;
        const std::string file = info_->locate(wire::path_of(pmu));
        if (pmu_is_empty_) {
            account.note(core::reason::file_damaged, 1, {device.id, 0, file + " is empty or missing"});
        } else {  // it holds samples
            account.note(core::reason::file_not_read, 1, {device.id, 0, file});
        }
    }
}

}  // namespace npupipe::actors
