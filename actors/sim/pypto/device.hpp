// A simulated device, whose cores write the operator's launches into the buffers that the host has published.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "sim/pypto/launches.hpp"
#include "sim/pypto/memory.hpp"

namespace npupipe::sim {

class CoreDevice final : public wire::OperatorDevice {
public:
    explicit CoreDevice(const CoreScenario& scenario);
    ~CoreDevice() override;

    wire::DeviceAddress handshake() const override { return handshake_; }
    wire::DeviceAddress thread_stages() const override { return thread_stages_; }
    std::string topology() const override { return spell_topology(launches_.graph()); }

    /// Runs the next launch on the calling thread.
    void launch();
    /// Runs the launches that are left, on a thread of its own.
    void start() override;
    void wind_down() override;
    bool has_ended() const override { return has_ended_; }

    /// Of the host's.
    std::size_t allocation_count() const { return memory_.allocation_count() - 2; }
    /// Of the cores, to memory that was not allocated.
    std::uint64_t stray_writes() const { return stray_writes_; }

    int allocate(std::size_t size, wire::DeviceAddress& address) override;
    int set_zero(wire::DeviceAddress address, std::size_t size) override;
    int copy_to_device(wire::DeviceAddress to, wire::Bytes from) override;
    int copy_to_host(std::span<std::byte> to, wire::DeviceAddress from) override;
    int free(wire::DeviceAddress address) override;
    int wait_for_launches(std::chrono::milliseconds timeout) override;

private:
    template <class Value>
    Value load(wire::DeviceAddress from) const;
    template <class Value>
    void store(wire::DeviceAddress to, const Value& value);

    void play(const CoreLaunch& launch);
    void append(wire::DeviceAddress buffer, const LeafRun& run);
    void leave(wire::DeviceAddress buffer, const std::vector<Stamp>& stamps);
    void stamp_threads(const CoreLaunch& launch);

    CoreScenario scenario_;
    Launches launches_;
    Memory memory_;
    wire::DeviceAddress handshake_;
    wire::DeviceAddress thread_stages_;
    Random copy_faults_;

    std::mutex mutex_;
    std::condition_variable launch_ended_;
    std::uint64_t begun_ = 0;
    std::uint64_t ended_ = 0;

    std::atomic<bool> is_winding_down_ = false;
    std::atomic<bool> has_ended_ = false;
    std::atomic<std::uint64_t> stray_writes_ = 0;
    std::thread thread_;
};

}  // namespace npupipe::sim
