#include "driver.hpp"

#include <algorithm>
#include <stdexcept>

#include "process/vendor_library.hpp"
#include "wire/device_records.hpp"

namespace npupipe::collector {
namespace {

namespace hal = wire::hal;
using wire::Feed;

std::uint32_t channel_of(Feed feed) {
    if (feed == Feed::soc_log) return hal::channel::soc_log;
    return feed == Feed::pmu ? hal::channel::pmu : hal::channel::ts_track;
}

template <std::size_t Counters>
hal::PmuConfig<Counters> pmu_config(const wire::live::Settings& settings) {
    hal::PmuConfig<Counters> config{};
    for (std::size_t i = 0; i < config.side.size(); ++i) {
        const auto& [count, ids] = settings.events[i];
        if (count == 0) continue;
        config.sides |= 1U << i;
        config.side[i].mode = config.for_tasks_and_subtasks;
        config.side[i].event_count = std::min<std::uint32_t>(count, Counters);
        std::copy_n(ids.begin(), Counters, config.side[i].events.begin());
    }
    return config;
}

}  // namespace

Driver::Driver() {
    const wire::VendorLibrary library{hal::library};
    int (*count_devices)(std::uint32_t * count) = nullptr;
    int (*list_devices)(std::uint32_t * ids, std::uint32_t room) = nullptr;
    library.bind(count_devices, "drvGetDevNum");
    library.bind(list_devices, "drvGetDevIDs");
    library.bind(version_, "halGetAPIVersion");
    library.bind(ask_, "halGetDeviceInfo");
    library.bind(list_, "prof_drv_get_channels");
    library.bind(start_, "prof_drv_start");
    library.bind(read_, "prof_channel_read");
    library.bind(flush_, "halProfDataFlush");
    library.bind(stop_, "prof_stop");

    std::uint32_t count = 0;
    if (count_devices(&count) == 0) devices_.resize(std::min(count, hal::max_devices));
    if (devices_.empty() || list_devices(devices_.data(), static_cast<std::uint32_t>(devices_.size())) != 0) {
        throw std::runtime_error("the driver lists no device");
    }
    std::erase_if(devices_, [](std::uint32_t id) { return id >= hal::max_devices; });
    const auto word = devices_.empty() ? std::nullopt : ask(devices_.front(), hal::version);
    if (!word) throw std::runtime_error("the driver does not say which chip it has");
    platform_ = *word >> 8U & 0xFFU;
}

std::uint32_t Driver::version() const {
    std::int32_t version = 0;
    return version_(&version) == 0 ? version : 0;
}

std::optional<std::int64_t> Driver::ask(std::uint32_t device, hal::Info info) const {
    std::int64_t value = 0;
    if (ask_(device, info.module, info.item, &value) != 0 || value <= 0) return std::nullopt;
    return value;
}

template <class Config>
int Driver::start_with(std::uint32_t device, Feed feed, std::uint32_t period, const Config& config) const {
    hal::StartParameters parameters{0, period, 1, &config, sizeof config};
    return start_(device, channel_of(feed), &parameters);
}

int Driver::start(std::uint32_t device, Feed feed, const wire::live::Settings& settings) const {
    hal::ChannelList list{};
    if (const int status = list_(device, &list); status != 0) return status;
    const auto is_it = [&](const hal::ChannelList::Entry& entry) { return entry.id == channel_of(feed); };
    if (std::none_of(list.entries.begin(), list.entries.end(), is_it)) return hal::status::unsupported;

    const bool is_950 = platform_ == hal::platform_950;
    const std::uint32_t period = is_950 ? 0 : 20;
    if (feed == Feed::soc_log) return start_with(device, feed, period, hal::SocLogConfig{.tasks = 1, .subtasks = 1});
    if (feed == Feed::ts_track) {
        return start_with(device, feed, period, hal::TsTrackConfig{.period = 20, .key_points = 1});
    }
    return is_950 ? start_with(device, feed, 0, pmu_config<10>(settings))
                  : start_with(device, feed, 0, pmu_config<8>(settings));
}

int Driver::flush(std::uint32_t device, Feed feed) const {
    std::uint32_t pending = 0;
    return flush_(device, channel_of(feed), &pending);
}

int Driver::stop(std::uint32_t device, Feed feed) const { return stop_(device, channel_of(feed)); }

int Driver::read(std::uint32_t device, Feed feed, std::span<char> into) const {
    return read_(device, channel_of(feed), into.data(), static_cast<std::uint32_t>(into.size()));
}

std::size_t Driver::record_bytes(Feed feed) const {
    if (feed == Feed::soc_log) return (platform_ == hal::platform_950 ? 1 : 2) * sizeof(wire::SocLog);
    return feed == Feed::pmu ? sizeof(wire::Pmu) : sizeof(wire::TsTrack);
}

}  // namespace npupipe::collector
