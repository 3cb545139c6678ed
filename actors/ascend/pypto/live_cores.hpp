// Gives the cores of a running PyPTO operator their buffers, and sends on each round that has ended.
#pragma once

#include <optional>
#include <string>

#include "pypto/buffers.hpp"
#include "pypto/live_rounds.hpp"
#include "pypto/poller.hpp"
#include "pypto/round_writer.hpp"

namespace npupipe::actors {

class LiveCores {
public:
    LiveCores(wire::OperatorDevice& device, const CoreDevice& facts, std::uint32_t cube_cores,
              std::string topology_file, core::Outlet& outlet);

    void poll();
    /// Takes all that the cores have written. With `resets`, it also empties the buffers: no launch may be under way.
    void flush(bool resets);
    /// Takes the rest, and frees the buffers. After that, only `write` may be called.
    void end();
    bool has_ended() const { return !poller_; }

    /// Emits one batch. Returns false if there was none left.
    bool write() { return writer_.write(); }

private:
    void pass_on(std::vector<Round> rounds);
    std::shared_ptr<const Topology> read_topology();

    wire::OperatorDevice& device_;
    CoreDevice facts_;
    std::string topology_file_;
    core::Names& names_;
    core::Account& account_;
    CoreBuffers buffers_;
    std::optional<CorePoller> poller_;
    LiveRounds held_;
    RoundWriter writer_;
    bool has_rounds_ = false;
};

}  // namespace npupipe::actors
