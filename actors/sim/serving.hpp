// A server of a language model: prefills, and decodes whose batch size changes, most of them replayed as graphs.
#pragma once

#include <map>
#include <vector>

#include "sim/graph.hpp"
#include "sim/host_thread.hpp"

namespace npupipe::sim {

/// The kernels that a server needs, without their shapes. `layer` is the catalog's.
std::vector<Operation> serving_operations(const std::vector<Operation>& layer);

class Serving final : public HostThread {
public:
    Serving(Runtime& shared, Device& own_device);

private:
    /// The seed chooses it, so that each seed runs another model.
    struct Model {
        std::int64_t dense_layers;  ///< the later ones have experts
        bool has_fused_norms;
        bool norms_queries_and_keys;
        bool has_prefill_kernel;  ///< otherwise one attention kernel serves both
        bool samples_greedily;
    };
    struct Kernel {
        Task task;
        bool is_beside = false;  ///< it runs on a second stream, unless it is in a graph
    };
    using Script = std::vector<Kernel>;

    void plan_more() override;
    void plan_step(bool is_prefill, std::uint32_t tokens);
    void plan_eagerly(const Script& script, ModelPlace step);
    Graph& graph_for(std::uint32_t tokens);

    Script script_of_model(std::uint32_t tokens, bool is_prefill);
    void add_norm(Script& script, std::uint32_t tokens, bool adds_residual);
    void add(Script& script, std::initializer_list<std::string_view> types, std::uint32_t rows);

    Model model_{};
    std::map<std::pair<std::string_view, std::uint32_t>, Operation> operations_;  ///< by type and rows
    std::map<std::uint32_t, Graph> graphs_;                                       ///< by batch size
    std::uint32_t steps_ = 0;                                                     ///< planned so far
    std::uint32_t requests_ = 0;                                                  ///< that are being decoded
    bool has_ended_ = false;
};

}  // namespace npupipe::sim
