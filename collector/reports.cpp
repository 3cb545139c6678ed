#include "reports.hpp"

#include <algorithm>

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

std::int32_t on_api(std::uint32_t aging, const void* record) noexcept {
    push(Report::api, aging != 0, record, sizeof(wire::Api));
    return 0;
}

template <Report What>
std::int32_t on_sized(std::uint32_t aging, const void* record, std::uint32_t size) noexcept {
    push(What, aging != 0, record, size);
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

}  // namespace

Reports& reports() { return the_reports; }

HostLibrary::HostLibrary() {
    const wire::VendorLibrary library{wire::profapi::library};
    library.bind(register_, "MsprofRegisterProfileCallback");
    library.bind(command_, "profSetProfCommand");
    library.bind(ticks_, "MsprofSysCycleTime");
}

void HostLibrary::take_names() const {
    fill(slot::hash, on_text);
    fill(slot::type_name, on_type_name);
}

void HostLibrary::watch_devices(std::int32_t (*on_change)(const void*, std::uint32_t)) const {
    fill(slot::device_state, on_change);
}

void HostLibrary::divert_records(bool is_on) const {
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
