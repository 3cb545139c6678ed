// An actor's way out: its output edges, its account, and the run's batches and names.
#pragma once

#include <npupipe/executor.hpp>

#include <chrono>
#include <functional>
#include <memory>

#include "engine/actor.hpp"
#include "ledger/account.hpp"
#include "record/batch.hpp"
#include "record/names.hpp"

namespace npupipe::core {

/// An actor may use it from its constructor and from the engine's calls. The engine counts the records that come in by
/// an edge and those that go out; the actor accounts for the rest.
class Outlet {
public:
    Outlet() = default;
    Outlet(const Outlet&) = delete;
    Outlet& operator=(const Outlet&) = delete;
    virtual ~Outlet() = default;

    virtual Account& account() = 0;
    virtual Names& names() = 0;
    virtual BatchPool& pool() = 0;

    /// Whether any component reads this one.
    virtual bool is_read() const = 0;
    /// Whether records of a public kind would reach a sink that uses them. Those that are costly are made only then.
    virtual bool is_wanted(npupipe_kind /*kind*/) const { return true; }
    /// Whether the framework's spans would reach a transform that reads them.
    virtual bool are_framework_spans_analysed() const { return false; }

    /// The run's threads, for a JobQueue. Null outside a run.
    virtual std::shared_ptr<Executor> executor() const { return nullptr; }

    /// Sends a batch to every reader, unless it is empty. One call of the actor may overdraw the edges' credit.
    virtual void emit(BatchRef batch) = 0;

    /// Passes a watermark on, from a source or from `work`. It needs no credit.
    virtual void advance(Watermark time) = 0;

    /// For a source: how much of its input it has read, in any unit that is comparable to bytes.
    virtual void set_progress(std::uint64_t done, std::uint64_t total) = 0;

    /// For a source: it is stopping before the end of its input, so that sinks finish with NPUPIPE_CUT_SHORT.
    virtual void cut_short() = 0;

    /// Has `work` called again after a delay. It replaces an earlier request.
    virtual void wake_after(std::chrono::nanoseconds delay) = 0;

    /// Returns a function that has `work` called again. Any thread may call that, even after the run.
    virtual std::function<void()> waker() = 0;

    /// Returns the batch if nothing else refers to it, or else a copy: either way, one that may be changed.
    BatchRef own(BatchRef batch) { return batch->is_shared() ? pool().copy(batch) : std::move(batch); }
};

}  // namespace npupipe::core
