// The executor of a pipeline that has threads of its own. This header keeps Asio out of the rest of the engine.
#pragma once

#include <npupipe/executor.hpp>

#include <cstddef>
#include <memory>

namespace npupipe::core {

/// A Boost.Asio thread pool. Destroying it waits for the jobs that are left, so its own threads must not do that.
/// 0 threads means one for each actor, but at most one for each core, and 8.
std::unique_ptr<Executor> make_thread_pool(unsigned threads, std::size_t actors = 1);

}  // namespace npupipe::core
