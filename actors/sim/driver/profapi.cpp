#include "profapi.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "process/live_protocol.hpp"
#include "process/profapi.hpp"
#include "sim/clocks.hpp"

namespace {

namespace real = npupipe::wire::profapi;
namespace slot = real::slot;
using npupipe::test::profapi::Release;
using npupipe::test::profapi::release;
using Handler = std::int32_t (*)(std::uint32_t, void*, std::uint32_t);

constexpr std::int32_t not_initialised = 6;

std::array<std::atomic<void*>, 17> slots;
// On 8.5, no slot is called until a tool has taken control.
std::atomic<bool> has_controller = false;
std::atomic<std::int32_t (*)(std::uint32_t, std::uint32_t, void*, std::uint32_t)> module_reporter = nullptr;
std::atomic<std::int64_t> host_hz = 100'000'000;
std::atomic<bool> uses_counter = true;

struct Known {
    std::mutex mutex;
    std::map<std::uint32_t, real::DeviceState> devices;
    std::map<std::uint32_t, Handler> handlers;
};

/// Never destroyed: a tool's threads may call in while the process exits.
Known& known() {
    static auto* const made = new Known;
    return *made;
}

template <class Member>
auto copy_of(Member member) {
    const std::scoped_lock lock{known().mutex};
    return known().*member;
}

template <class Result, class... Arguments>
Result call(std::int32_t number, Result otherwise, Arguments... arguments) {
    void* const function = slots[number].load(std::memory_order_acquire);
    const bool is_called = function != nullptr && (has_controller || release() != Release::v8_5);
    return !is_called ? otherwise : reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

void announce(const real::DeviceState& state) {
    call(release() == Release::v8_5 ? slot::device_state_of_8_5 : slot::device_state, 0,
         static_cast<const void*>(&state), std::uint32_t{sizeof state});
}

}  // namespace

void npupipe::test::profapi::set_host_counter(std::int64_t hz, bool is_in_use) {
    host_hz = hz;
    uses_counter = is_in_use;
}

Release npupipe::test::profapi::release() {
    static const Release chosen = [] {
        const char* given = std::getenv("SIM_CANN");  // NOLINT(concurrency-mt-unsafe): nothing sets it
        const std::string_view name = given == nullptr ? "" : given;
        return name == "old"   ? Release::old
               : name == "8.5" ? Release::v8_5
               : name == "9.0" ? Release::v9_0
                               : Release::v9_1;
    }();
    return chosen;
}

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
extern "C" {

NPUPIPE_EXPORT std::int32_t MsprofRegisterProfileCallback(std::int32_t number, void* function, std::uint32_t /*size*/) {
    if (number < 0 || number > slot::device_state || release() == Release::old) return -1;
    if (release() == Release::v8_5 && (number == slot::device_state || function == nullptr)) return -1;
    slots[number] = function;
    if (number != slot::device_state) return 0;
    for (const auto& [id, state] : copy_of(&Known::devices)) announce(state);
    return 0;
}

NPUPIPE_EXPORT std::int32_t profRegCtrlCallback(Handler /*handler*/) {
    has_controller = true;
    return 0;
}

NPUPIPE_EXPORT std::int32_t profRegReporterCallback(decltype(module_reporter.load()) reporter) {
    module_reporter = reporter;
    return 0;
}

std::int32_t MsprofReportData(std::uint32_t module, std::uint32_t type, void* data, std::uint32_t size) {
    if (!has_controller) return 0;
    return module_reporter == nullptr ? -1 : module_reporter.load()(module, type, data, size);
}

NPUPIPE_EXPORT std::int32_t profSetProfCommand(void* command, std::uint32_t size) {
    constexpr std::uint32_t carries_command = 1;
    if (command == nullptr || size != sizeof(real::Command)) return -1;
    for (const auto& [module, handler] : copy_of(&Known::handlers)) handler(carries_command, command, size);
    return 0;
}

std::int32_t MsprofReportApi(std::uint32_t aging, const void* record) {
    return record == nullptr ? -1 : call(slot::api, not_initialised, aging, record);
}
std::int32_t MsprofReportEvent(std::uint32_t aging, const void* record) {
    return record == nullptr ? -1 : call(slot::event, not_initialised, aging, record);
}
std::int32_t MsprofReportCompactInfo(std::uint32_t aging, const void* record, std::uint32_t size) {
    return record == nullptr ? -1 : call(slot::compact, not_initialised, aging, record, size);
}
std::int32_t MsprofReportAdditionalInfo(std::uint32_t aging, const void* record, std::uint32_t size) {
    return record == nullptr ? -1 : call(slot::additional, not_initialised, aging, record, size);
}

std::int32_t MsprofRegTypeInfo(std::uint16_t level, std::uint32_t type, const char* name) {
    if (name == nullptr) return -1;
    call(slot::type_name, 0, level, type, name, std::strlen(name));
    return 0;
}

std::uint64_t MsprofGetHashId(const char* text, std::size_t size) {
    return text == nullptr || size == 0 ? UINT64_MAX : call(slot::hash, std::uint64_t{0}, text, size);
}
std::uint64_t MsprofStr2Id(const char* text, std::size_t size) { return MsprofGetHashId(text, size); }

bool MsprofHostFreqIsEnable() {
    return call(slot::uses_counter, static_cast<std::int8_t>(uses_counter && !has_controller)) != 0;
}

std::uint64_t MsprofSysCycleTime() {
    static const bool counts = MsprofHostFreqIsEnable();
    const std::int64_t now_ns = npupipe::wire::live::now_ns();
    return counts ? npupipe::sim::counter_at(now_ns, host_hz, 0) : now_ns;
}

std::int32_t MsprofNotifySetDevice(std::uint32_t chip, std::uint32_t device, bool is_set) {
    const real::DeviceState state{chip, device, is_set};
    {
        const std::scoped_lock lock{known().mutex};
        known().devices[device] = state;
    }
    announce(state);
    return 0;
}

std::int32_t MsprofRegisterCallback(std::uint32_t module, Handler handler) {
    if (handler == nullptr) return -1;
    const std::scoped_lock lock{known().mutex};
    known().handlers[module] = handler;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
