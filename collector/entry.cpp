// How the collector gets into a process, follows it through fork and exit, and is handed a source.
#include <pthread.h>

#include <cstdlib>

#include "process/profapi.hpp"
#include "worker.hpp"

namespace npupipe::collector {
namespace {

using namespace std::chrono_literals;

/// Setting or resetting a device takes the runtime far longer than the collector usually adds.
constexpr auto device_timeout = 1000ms;

struct Process {
    std::string socket_path;
    std::string problem;  ///< why it cannot collect
    std::optional<HostLibrary> host;
    HostRecords records;
    std::atomic<Worker*> worker = nullptr;
    std::atomic<bool> is_loaded = false;
    std::atomic<bool> will_finish = false;
};

Process* process = nullptr;

void renew_worker() { process->worker = new Worker{process->host.value(), process->records, process->socket_path}; }

/// Asked for as late as this, it runs before the destructors of the runtime that it has to stop.
void finish_at_exit() {
    if (!process->will_finish.exchange(true)) std::atexit([] { process->worker.load()->finish(); });
}

std::int32_t on_device_state(const void* bytes, std::uint32_t size) noexcept {
    using wire::profapi::DeviceState;
    if (bytes == nullptr || size < sizeof(DeviceState)) return 0;
    const auto state = wire::read<DeviceState>(static_cast<const std::byte*>(bytes));
    finish_at_exit();
    // While this library is being loaded, the collector's thread cannot load the driver.
    process->worker.load()->on_device(state.device, state.is_set != 0, process->is_loaded ? device_timeout : 0ms);
    return 0;
}

/// The child has none of the parent's threads or devices, but its names.
void after_fork_in_child() {
    process->records.mutex.unlock();
    reports().queue.forget_unfinished();
    Worker* parents = process->worker;
    parents->abandon();
    if (parents->is_collecting()) process->host->divert_records(false);
    renew_worker();
}

[[gnu::constructor]] void load() noexcept try {
    const char* path = std::getenv(live::socket_variable);  // NOLINT(concurrency-mt-unsafe): there is no other way
    process = new Process{path == nullptr ? "" : path};
    try {
        process->host.emplace();
        renew_worker();
        process->host->subscribe(on_device_state, path != nullptr);
    } catch (const std::runtime_error& error) {
        delete process->worker.exchange(nullptr);  // it has no thread yet
        process->problem = error.what();
        if (path != nullptr) decline(wire::LocalSocket::connect(path), process->problem);
        return;
    }
    ::pthread_atfork([] { process->records.mutex.lock(); }, [] { process->records.mutex.unlock(); },
                     after_fork_in_child);
    process->is_loaded = true;
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody listens, and the application must run
}

}  // namespace
}  // namespace npupipe::collector

/// For the `live` source of the same release, in the same process. It takes a connected socket over.
extern "C" [[gnu::visibility("default")]] void npupipe_collector_attach(int descriptor) noexcept {
    using namespace npupipe::collector;
    if (process->worker == nullptr) return decline(npupipe::wire::LocalSocket{descriptor}, process->problem);
    if (process->worker.load()->attach(descriptor)) return;
    decline(npupipe::wire::LocalSocket{descriptor}, "another pipeline collects from this process already");
}
