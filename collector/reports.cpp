#include "reports.hpp"

#include <algorithm>
#include <stdexcept>

#include "process/profapi.hpp"
#include "wire/host_records.hpp"

namespace npupipe::collector {
namespace {

namespace slot = wire::profapi::slot;

constinit Reports the_reports;

void push(Report what, bool aging, const void* bytes, std::size_t size) noexcept {
    if (bytes == nullptr || the_reports.queue.push(Reports::tag(what, aging), bytes, size)) return;
    if (what == Report::compact) the_reports.has_dropped_compact.store(true, std::memory_order_relaxed);
    the_reports.dropped.fetch_add(1, std::memory_order_relaxed);
}

bool takes_records() noexcept { return the_reports.takes_records.load(std::memory_order_relaxed); }

std::int32_t on_api(std::uint32_t aging, const void* record) noexcept {
    if (takes_records()) push(Report::api, aging != 0, record, sizeof(wire::Api));
    return 0;
}

template <Report What>
std::int32_t on_sized(std::uint32_t aging, const void* record, std::uint32_t size) noexcept {
    if (takes_records()) push(What, aging != 0, record, size);
    return 0;
}

std::uint64_t on_text(const char* text, std::size_t size) noexcept {
    push(Report::text, false, text, size);
    return text == nullptr ? 0 : wire::profapi::hash_of({text, size});
}

std::int32_t on_type_name(std::uint16_t level, std::uint32_t type, const char* name, std::size_t size) noexcept {
    struct {
        Reports::TypeKey key;
        std::array<char, 1024> name;
    } entry{{level, type}};
    size = name == nullptr ? 0 : std::min(size, entry.name.size());
    std::copy_n(name, size, entry.name.begin());
    push(Report::type_name, false, &entry, sizeof entry.key + size);
    return 0;
}

// The libraries of CANN 8.5 call these two as they start and stop, and give up if one fails.
std::int32_t on_control(std::uint32_t /*type*/, void* /*data*/, std::uint32_t /*size*/) noexcept { return 0; }
std::int32_t on_module_data(std::uint32_t /*module*/, std::uint32_t /*type*/, void* /*data*/,
                            std::uint32_t /*size*/) noexcept {
    return 0;
}

constexpr const char* too_old = "live collection needs CANN 8.5.0 or later, and this libprofapi.so is older";

}  // namespace

Reports& reports() { return the_reports; }

HostLibrary::HostLibrary() : library_{wire::profapi::library} {
    try {
        library_.bind(register_, "MsprofRegisterProfileCallback");
        library_.bind(command_, "profSetProfCommand");
        library_.bind(ticks_, "MsprofSysCycleTime");
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(std::string{too_old} + ": " + error.what());
    }
}

void HostLibrary::subscribe(DeviceCallback on_change, bool may_take_over) const {
    if (!fill(slot::hash, on_text) || !fill(slot::type_name, on_type_name)) throw std::runtime_error(too_old);
    if (fill(slot::device_state, on_change)) return;
    if (!may_take_over) {
        throw std::runtime_error(
            "`in_process` needs CANN 9.0.0 or later. With CANN 8.5, use `npupipe record`, or `socket` with the "
            "collector preloaded");
    }
    std::int32_t (*take_module_data)(decltype(&on_module_data) callback) = nullptr;
    std::int32_t (*take_control)(decltype(&on_control) callback) = nullptr;
    library_.bind(take_module_data, "profRegReporterCallback");
    library_.bind(take_control, "profRegCtrlCallback");
    if (!fill(slot::device_state_of_8_5, on_change)) throw std::runtime_error(too_old);
    take_module_data(on_module_data);
    take_control(on_control);
}

void HostLibrary::divert_records(bool is_on) const {
    the_reports.takes_records = is_on;
    fill(slot::api, is_on ? on_api : nullptr);
    fill(slot::event, is_on ? on_api : nullptr);
    fill(slot::compact, is_on ? on_sized<Report::compact> : nullptr);
    fill(slot::additional, is_on ? on_sized<Report::additional> : nullptr);
}

int HostLibrary::command(std::uint32_t verb, std::uint64_t switches, std::uint32_t device) const {
    wire::profapi::Command command{.switches = switches, .device_count = 1, .devices = {device}, .verb = verb};
    return command_(&command, sizeof command);
}

}  // namespace npupipe::collector
