// Sends rounds on as records, a batch at a time.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "engine/outlet.hpp"
#include "pypto/linked_round.hpp"

namespace npupipe::actors {

class RoundWriter {
public:
    explicit RoundWriter(core::Outlet& outlet) : outlet_{outlet} {}

    /// The rounds that follow are of this device, and any before must be written. `topology` may be null.
    void begin(const CoreDevice& device, std::shared_ptr<const Topology> topology, std::vector<CoreReading> readings);
    /// `idle_cores` stand for all rounds that are not yet written.
    void add(std::vector<Round> rounds, std::vector<Core> idle_cores);

    /// Emits one batch. Returns false if there was none left.
    bool write();

private:
    void begin_round();
    npupipe_core_task record_of(const LinkedRound::Node& node, core::Arena& arena);

    core::Outlet& outlet_;
    CoreDevice device_{};
    std::shared_ptr<const Topology> topology_;
    std::vector<CoreReading> readings_;
    std::deque<Round> queue_;
    std::vector<Core> idle_cores_;
    std::optional<LinkedRound> round_;
    std::uint32_t number_ = 0;
    std::size_t written_ = 0;     ///< of the round's nodes
    std::uint64_t first_id_ = 1;  ///< of the round's nodes
    std::vector<std::uint64_t> successors_;
};

}  // namespace npupipe::actors
