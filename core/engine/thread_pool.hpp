// The executor of a pipeline that has threads of its own. This header keeps Asio out of the rest of the engine.
#pragma once

#include <npupipe/executor.hpp>

#include <memory>

namespace npupipe::core {

/// About as many as one profile has stages and jobs. More threads would only wait.
inline constexpr unsigned max_default_threads = 16;

/// The cores that the calling thread may run on. In a container, or under `taskset`, the host has far more.
unsigned usable_cores();

/// A Boost.Asio thread pool. Destroying it waits for the jobs that are left, so its own threads must not do that.
/// 0 threads means one for each usable core, up to `max_default_threads`.
std::unique_ptr<Executor> make_thread_pool(unsigned threads);

}  // namespace npupipe::core
