#include "scopes/recording.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace npupipe::scopes::detail {

constinit Active active{0};

}  // namespace npupipe::scopes::detail

namespace npupipe::actors {
namespace {

/// Guards the next two. A thread takes it once in a recording, and the source holds it only to swap a value.
constinit std::mutex process_lock;
constinit Recording* current = nullptr;
constinit auto enabled = static_cast<std::uint32_t>(scopes::Feature::all);

/// Its destructor tells that a thread ends. It runs after those of C++ thread-locals, which may still open scopes.
pthread_key_t thread_end;

void publish_features() { scopes::detail::active.features.store(current == nullptr ? 0 : enabled); }

}  // namespace

Recording::Recording(std::size_t buffer_bytes) : buffer_bytes_{buffer_bytes} {
    static std::once_flag once;
    std::call_once(once, prepare_process);
    const std::scoped_lock lock{process_lock};
    if (current != nullptr) {
        throw std::runtime_error(
            "another host_scopes source is recording this process. Stop its pipeline and wait for it, or give that "
            "source more readers");
    }
    set_current(this);
}

void Recording::prepare_process() {
    // A forked child has no source, and none of the threads that could hold the lock.
    const auto in_child = [] {
        set_current(nullptr);
        process_lock.unlock();
    };
    int error = ::pthread_key_create(&thread_end, detach);
    if (error == 0) error = ::pthread_atfork([] { process_lock.lock(); }, [] { process_lock.unlock(); }, in_child);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot follow the process's threads");
}

void Recording::set_current(Recording* recording) {
    if (current != nullptr) current->has_ended_.store(true);
    current = recording;
    ++epoch;
    publish_features();
}

void Recording::end() {
    const std::scoped_lock lock{process_lock};
    if (current == this) set_current(nullptr);
}

void Recording::listen(std::function<void()> on_ended) {
    const std::scoped_lock lock{process_lock};
    on_ended_ = std::move(on_ended);
}

// The lock keeps the source, and so its executor, from being destroyed during the call.
void Recording::end_current() {
    const std::scoped_lock lock{process_lock};
    const Recording* ended = current;
    if (ended == nullptr) return;
    set_current(nullptr);
    if (ended->on_ended_) ended->on_ended_();
}

void Recording::set_enabled(scopes::Feature features, bool is_enabled) {
    const auto bits = static_cast<std::uint32_t>(features);
    const std::scoped_lock lock{process_lock};
    enabled = is_enabled ? enabled | bits : enabled & ~bits;
    publish_features();
}

std::vector<std::shared_ptr<ThreadBuffer>> Recording::take_new_buffers() {
    const std::scoped_lock lock{process_lock};
    return std::exchange(new_buffers_, {});
}

void Recording::release_buffers(std::size_t count) {
    const std::scoped_lock lock{process_lock};
    buffer_count_ -= count;
}

std::uint64_t Recording::take_unbuffered() {
    const std::scoped_lock lock{process_lock};
    return std::exchange(unbuffered_, 0);
}

ThreadBuffer* Recording::attach() {
    detach(nullptr);
    const std::scoped_lock lock{process_lock};
    if (current == nullptr) {
        attachment.epoch = epoch.load();
        return nullptr;
    }
    try {
        if (current->buffer_count_ < max_buffers && ::pthread_setspecific(thread_end, &attachment) == 0) {
            auto owner = std::make_unique<std::shared_ptr<ThreadBuffer>>(std::make_shared<ThreadBuffer>(
                current->buffer_bytes_, static_cast<pid_t>(::syscall(SYS_gettid)), current->since_));
            current->new_buffers_.push_back(*owner);
            ++current->buffer_count_;
            attachment = {epoch.load(), owner->get(), owner.release()};
            return attachment.buffer;
        }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): counted below, and must not fail the host
    }
    ++current->unbuffered_;
    return nullptr;
}

void Recording::detach(void* /*unused*/) {
    const Attachment old = std::exchange(attachment, {});
    if (old.buffer != nullptr) old.buffer->is_retired.store(true, std::memory_order_release);
    delete old.owner;
}

}  // namespace npupipe::actors
