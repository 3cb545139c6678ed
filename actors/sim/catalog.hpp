// Every operation that the simulated application launches, as the scenario's chip runs it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/operation.hpp"
#include "sim/scenario.hpp"

namespace npupipe::sim {

/// The further kernels of a job with `parallel`.
enum class ParallelKernel : std::uint8_t { embedding, loss, dispatch, experts, combine };

class Catalog {
public:
    explicit Catalog(const Scenario& scenario);

    /// The kernels of one transformer layer, in order.
    const std::vector<Operation>& layer() const { return layer_; }

    /// The kernel of the layer that can run beside the one after it.
    const Operation& side_kernel() const;

    /// The only operation of a kind that is not in the layer. The vector kernel is one that communicates.
    const Operation& operator[](Kind kind) const { return others_.at(kind); }

    /// The further kernels of a trial, if the scenario is one.
    const std::vector<Operation>& trial() const { return trial_; }
    /// The kernels of a server, if the scenario is one.
    const std::vector<Operation>& serving() const { return serving_; }

    const Operation& parallel(ParallelKernel kernel) const { return parallel_.at(static_cast<std::size_t>(kernel)); }

    std::string hash_dictionary() const;
    std::string type_dictionary() const;

private:
    std::vector<const Operation*> all() const;

    std::vector<Operation> layer_;
    std::vector<Operation> trial_;
    std::vector<Operation> parallel_;
    std::vector<std::string> parallel_names_;  ///< of its groups and their operators
    std::vector<Operation> serving_;
    std::map<Kind, Operation> others_;
};

}  // namespace npupipe::sim
