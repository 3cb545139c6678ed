// Reads a device's log and PMU records a second time, to audit all their matches before a doubtful one goes out.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "capture/byte_source.hpp"
#include "decode/decoder.hpp"
#include "decode/replay_audit.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

/// It is the outlet of its own decoder. Its records and its account go nowhere.
class Rehearsal final : private core::Outlet {
public:
    Rehearsal(std::shared_ptr<const CaptureInfo> capture, core::Outlet& real)
        : capture_{std::move(capture)}, real_{real} {}

    /// Takes a channel that has not been read yet.
    void add(const wire::Channel& channel, const ByteSource& source);
    /// Not if the bytes are handed over as they happen.
    bool is_possible() const { return !channels_.empty(); }
    /// The first call reads the files.
    const ReplayAudit& audit();

private:
    core::Account& account() override { return account_; }
    core::Names& names() override { return real_.names(); }
    core::BatchPool& pool() override { return real_.pool(); }
    bool is_read() const override { return false; }
    void emit(core::BatchRef /*batch*/) override {}
    void advance(core::Watermark /*time*/) override {}
    void set_progress(std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
    void cut_short() override {}
    void wake_after(std::chrono::nanoseconds /*delay*/) override {}
    std::function<void()> waker() override { return real_.waker(); }

    std::shared_ptr<const CaptureInfo> capture_;
    core::Outlet& real_;
    core::Account account_;
    std::uint64_t bytes_read_ = 0;
    std::vector<std::pair<wire::Channel, std::unique_ptr<ByteSource>>> channels_;
    std::optional<ReplayAudit> audit_;
};

}  // namespace npupipe::actors
