#include "capture/folder.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "capture/find.hpp"
#include "capture/metadata_folder.hpp"
#include "capture/slice_survey.hpp"
#include "sampling/series_files.hpp"
#include "support/parsing.hpp"
#include "wire/device_records.hpp"

namespace npupipe::actors {
namespace {

namespace fs = std::filesystem;
using wire::Feed;

/// The vendor's tables ignore the first four: details of the runtime's calls, and the cores' frequency. The rest repeat
/// what another file says.
constexpr std::array<std::string_view, 7> needless_files{"memcpy_ext_info", "memset_info",   "memmng_info",
                                                         "lpmInfoConv",     "task_track_v2", "capture_stream_info_v2",
                                                         "stream_sq_info"};

bool is_log(const fs::path& file) { return file.filename().native().find("_start.log") != std::string::npos; }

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

/// All ranks in a folder have the same set-up. PyTorch's own reader reports a file that is unusable.
ProfilerInfo profiler_info_in(const fs::path& parent) {
    std::error_code absent;
    for (const fs::path& file : std::set<fs::path>{fs::directory_iterator{parent, absent}, {}}) {
        if (!file.filename().native().starts_with("profiler_info") || file.extension() != ".json") continue;
        try {
            if (const auto info = read_profiler_info(read_metadata_file(file))) return *info;
        } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the settings stay unknown
        }
    }
    return {};
}

ParallelLayout layout_in(const fs::path& parent) try {
    return read_parallel_layout(read_metadata_file(parent / "profiler_metadata.json"));
} catch (const std::runtime_error&) {
    return {};  // most captures have no such file
}

std::string problem_of_end_info(const fs::path& file) {
    try {
        end_in({file, read_metadata_file(file)});
        return "";
    } catch (const std::runtime_error& error) {
        const std::string cause = error.what();
        return cause.starts_with(file.native()) ? cause : fmt::format("{}: {}", file.native(), cause);
    }
}

std::optional<Ticks> any_host_stamp(const std::map<wire::Channel, SliceList>& channels) {
    for (const auto& [channel, list] : channels) {
        if (list.numbers.empty()) continue;
        const auto times = times_of(channel, {list.stem, {*list.numbers.begin()}});
        if (!times.empty()) return times.begin()->second.last;
    }
    return std::nullopt;
}

/// Whether records lie far outside the time in which a side of the capture was collected. `end_ns` may be unknown.
bool is_foreign(const SliceTimes& times, const TickClock& clock, std::int64_t from_ns, std::int64_t end_ns) {
    if (!clock.is_plausible(times.first) || !clock.is_plausible(times.last)) return false;  // reading reports garbage
    // It allows for a counter whose rate is a few percent from the stated one.
    const std::int64_t margin_ns = 10'000'000'000 + std::max<std::int64_t>(end_ns - from_ns, 0) / 16;
    return clock.unix_ns(times.last) < from_ns - margin_ns ||
           (end_ns != 0 && clock.unix_ns(times.first) > end_ns + margin_ns);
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
    // JSON shows by itself whether it is whole, so it may be edited. A log that is cut inside a number does not.
    if (!is_log(path)) return text;
    const std::optional<std::uint64_t> closed = closing_size(path);
    if (closed && size < *closed)
        throw std::runtime_error(fmt::format("is cut short, at {} of {} bytes", size, *closed));
    if (!closed && !text.ends_with('\n')) throw std::runtime_error("is cut short: it ends inside a line");
    return text;
}

CaptureFolder::CaptureFolder(const fs::path& path) : root_{only_capture(path)} {
    list_data("host");
    CaptureInfo info = read_metadata(
        root_.string(), list_devices(root_),
        [this](const std::string& file) { return read_metadata_file(root_ / file); }, any_host_stamp(channels_));
    for (const DeviceInfo& device : info.devices) list_data(fmt::format("device_{}", device.id));
    if (bytes_of(Feed::api) + bytes_of(Feed::task_track) + bytes_of(info.chip->log_feed) == 0) {
        throw std::runtime_error(
            fmt::format("{}: nothing was recorded: the api_event, task_track and {} files are all missing or empty",
                        root_.string(), info.chip->log_feed == Feed::soc_log ? "stars_soc" : "hwts"));
    }
    survey(info);
    list_absent_files(info);
    for (const DeviceInfo& device : info.devices) add_frequencies(info, device, frequency_files(device.id));
    info.torch_folder = torch_folder_around(root_);
    if (const auto rank = rank_in_folder(fs::canonical(root_).parent_path())) info.rank = rank;
    info.torch = profiler_info_in(info.torch_folder);
    info.torch.layout = layout_in(fs::canonical(root_).parent_path());
    pmu_is_empty_ = info.pmu && bytes_of(info.chip->pmu_feed) < sizeof(wire::Pmu);
    if (pmu_is_empty_) info.pmu.reset();
    info_ = std::make_shared<const CaptureInfo>(std::move(info));
}

void CaptureFolder::list_data(const std::string& side) {
    for (const fs::directory_entry& entry : entries_of(root_ / side / "data")) list_file(side, entry);
}

void CaptureFolder::list_file(const std::string& side, const fs::directory_entry& entry) {
    constexpr std::string_view slice_mark = ".slice_";
    constexpr std::string_view done_mark = ".done";
    std::string name = entry.path().filename();
    const bool is_marker = name.ends_with(done_mark);
    if (is_marker) name.resize(name.size() - done_mark.size());
    if (name.ends_with(".complete") || name.starts_with('.')) return;
    const std::size_t mark = name.rfind(slice_mark);
    const auto slice =
        text::number<std::uint32_t>(mark == std::string::npos ? "" : name.substr(mark + slice_mark.size()));
    const std::string stem = fmt::format("{}/data/{}", side, slice ? name.substr(0, mark) : name);
    // The profiler writes only slices here, so anything else is a user's file, unless it has the name of a channel.
    if (mark == std::string::npos && !wire::channel_at(stem)) return;
    const std::optional<wire::Channel> channel = slice ? wire::channel_at(stem) : std::nullopt;
    // Opening anything but a file, such as a named pipe, could block for ever.
    std::error_code not_a_file;
    const std::uintmax_t bytes = is_marker ? 0 : entry.file_size(not_a_file);
    has_markers_ |= is_marker;
    // A marker shows that there was such a slice, should that be gone.
    if (std::error_code unknown; is_marker && (!slice || fs::exists(entry.path().parent_path() / name, unknown)))
        return;
    SliceList& list = channel && !not_a_file ? channels_[*channel] : other_files_[stem];
    list.stem = root_ / stem;
    if (!slice || not_a_file) return;
    list.numbers.insert(*slice);
    list.bytes += bytes;
}

void CaptureFolder::survey(CaptureInfo& info) {
    for (auto& [channel, list] : channels_) {
        const DeviceInfo* device = wire::is_device_feed(channel.feed) ? info.device(channel.device) : nullptr;
        const std::int64_t end_ns = device != nullptr ? device->end_ns : info.end_ns;
        // If an announcement of streams is lost and needed, the tasks on those streams show that.
        list.expects_markers = has_markers_ && end_ns != 0 && channel.feed != Feed::group_streams;
        list.is_text = channel.feed == Feed::hash_dictionary || channel.feed == Feed::type_dictionary;
        find_copies(list);
        const std::map<std::uint32_t, SliceTimes> times = times_of(channel, list);
        order_by_time(list, times);

        // Records may be older than the start, after a warm-up, but not older than the clocks' anchors.
        const TickClock& clock = device != nullptr ? device->clock : info.host_clock;
        std::int64_t from_ns = device != nullptr ? device->start_ns : info.start_ns;
        for (const DeviceInfo& each : info.devices) from_ns = std::min(from_ns, each.anchor_ns);
        for (const auto& [number, span] : times) {
            if (!is_foreign(span, clock, from_ns, end_ns)) continue;
            (device != nullptr ? info.device_flaws : info.host_flaws)
                .push_back({&core::reason::file_foreign,
                            fmt::format("by the clocks in {}, {} is from another time",
                                        device != nullptr ? "dev_start.log" : "host_start.log", list.file(number))});
        }
    }
}

void CaptureFolder::list_absent_files(CaptureInfo& info) const {
    if (info.records_calls != false && !channels_.contains({Feed::api, true}) &&
        !channels_.contains({Feed::api, false})) {
        const std::string file = info.locate(wire::path_of({Feed::api, true}));
        if (info.records_calls) {
            info.host_flaws.push_back({&core::reason::file_missing, file});
        } else {
            info.absent_call_file = file;
        }
    }
    for (const DeviceInfo& device : info.devices) {
        const auto expect = [&](Feed feed) {
            const wire::Channel channel{feed, false, device.id};
            if (!channels_.contains(channel))
                info.absent_counter_files.emplace(device.id, info.locate(wire::path_of(channel)));
        };
        if (info.pmu) expect(info.chip->pmu_feed);
        if (info.records_l2_cache) expect(info.chip->has_soc_pmu ? Feed::soc_pmu : Feed::l2_cache);
    }
}

FrequencyFiles CaptureFolder::frequency_files(std::uint32_t device) const {
    const wire::Channel older{Feed::frequency, false, device};
    if (channels_.contains(older)) return {channels_.at(older)};
    const auto newer = other_files_.find(fmt::format("device_{0}/data/lpmInfoConv.data.{0}", device));
    if (newer == other_files_.end()) return {};
    FrequencyFiles files{newer->second, true};
    find_copies(files.slices);
    return files;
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
    } else if (const std::string problem = problem_of_end_info(root_ / side / end_info); !problem.empty()) {
        account.note(core::reason::file_damaged, 1, {.detail = problem});
    }
    // A log that was cut at the end of a line can still be read.
    const fs::path log = root_ / side / ("host_start.log" + fs::path{end_info}.extension().native());
    if (closing_size(root_ / side / end_info) && fs::exists(log, unreadable) && !closing_size(log)) {
        account.note(core::reason::file_damaged, 1,
                     {.detail = log.native() + " has no usable .done marker, so it may be cut short"});
    }
    for (const auto& entry : other_files_) {
        const std::string& file = entry.first;
        if (!file.starts_with(side) || is_series_file(file)) continue;
        const auto is_it = [&](std::string_view needless) { return file.find(needless) != std::string::npos; };
        const bool is_needless = std::any_of(needless_files.begin(), needless_files.end(), is_it);
        account.note(is_needless ? core::reason::file_not_needed : core::reason::file_not_read, 1,
                     {.detail = info_->locate(file)});
    }
}

void CaptureFolder::report_host(core::Account& account) const {
    report_side(account, "host/", "end_info");
    report(info_->host_flaws, account);
    for (const wire::Channel channel : {wire::Channel{Feed::task_track, true}, wire::Channel{Feed::type_dictionary}}) {
        if (channels_.contains({channel.feed, true}) || channels_.contains({channel.feed, false})) continue;
        account.note(core::reason::file_missing, 1, {.detail = info_->locate(wire::path_of(channel))});
    }
}

void CaptureFolder::report_devices(core::Account& account) const {
    report(info_->device_flaws, account);
    if (info_->devices.empty() && info_->device_flaws.empty()) {
        account.note(core::reason::file_missing, 1, {.detail = info_->locate("device_<N>")});
    }
    for (const DeviceInfo& device : info_->devices) {
        report_side(account, fmt::format("device_{}/", device.id), fmt::format("end_info.{}", device.id));
        const wire::Channel log{info_->chip->log_feed, false, device.id};
        if (!channels_.contains(log)) {
            account.note(core::reason::file_missing, 1, {device.id, 0, info_->locate(wire::path_of(log))});
        }
        for (const Feed feed : {Feed::soc_log, Feed::hwts_log, Feed::pmu, Feed::hwts_pmu, Feed::soc_pmu}) {
            const wire::Channel channel{feed, false, device.id};
            if (!info_->chip->writes(feed) && channels_.contains(channel))
                account.note(core::reason::file_not_read, 1, {device.id, 0, info_->locate(wire::path_of(channel))});
        }
        const wire::Channel pmu{info_->chip->pmu_feed, false, device.id};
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
