// A library to preload. It kills the process just before its Nth call of `rename` or `remove`, where N is $KILL_AT.
#include <dlfcn.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace {

template <class... Path>
int call(const char* name, Path... paths) {
    static std::atomic<long> calls = 0;
    const char* chosen = std::getenv("KILL_AT");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (chosen != nullptr && ++calls == std::strtol(chosen, nullptr, 10)) std::raise(SIGKILL);
    return reinterpret_cast<int (*)(Path...)>(::dlsym(RTLD_NEXT, name))(paths...);
}

}  // namespace

// These take the place of the C library's functions.
[[gnu::visibility("default")]] int counted_rename(const char* from, const char* to) noexcept asm("rename");
[[gnu::visibility("default")]] int counted_remove(const char* path) noexcept asm("remove");

int counted_rename(const char* from, const char* to) noexcept { return call("rename", from, to); }

int counted_remove(const char* path) noexcept { return call("remove", path); }
