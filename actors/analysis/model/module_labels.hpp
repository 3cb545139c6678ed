// Where modules or the user's ranges were recorded, it replaces the inferred layers and blocks with theirs.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <string>
#include <vector>

#include "model/kernel.hpp"
#include "model/module_call.hpp"

namespace npupipe::actors {

class ModuleLabels {
public:
    /// Of the calls whose kernels have not come yet. Past it, the older half is forgotten.
    static constexpr std::size_t max_calls = 1 << 17;

    void add(const ModuleCall& call);
    /// Takes each device's kernels in order.
    void relabel(ModelKernels kernels, std::uint32_t device);

private:
    static constexpr std::uint32_t no_call = UINT32_MAX;

    /// What all the modules of a class share.
    struct Class {
        Block block = Block::other;
        bool is_container = false;
        bool is_layer = false;
        std::uint16_t first_number = UINT16_MAX;  ///< PyTorch counts modules from 0, but a user may count from 1
    };
    struct Named {
        Class* type;
        std::optional<std::uint16_t> number;
    };
    struct Call : ModuleCall {
        Named named;
        // These hold while the calls are sorted.
        std::uint32_t parent = no_call;
        std::uint32_t layer = no_call;  ///< the outermost such call around it, or itself
        Block block = Block::other;     ///< its own, or else its parent's
        bool has_children = false;
        bool holds_row = false;  ///< of modules that could be layers
    };
    /// The kernels of one call of a layer.
    struct CalledLayer {
        bool has_started = false;
        bool has_attention = false;
        bool has_experts = false;

        LayerKind kind() const {
            return has_experts ? LayerKind::moe : has_attention ? LayerKind::dense : LayerKind::other;
        }
    };
    using CalledLayers = boost::unordered_flat_map<std::uint32_t, CalledLayer>;

    Named name_of(core::Name name);
    void nest();
    void find_layer_classes();
    void inherit();
    std::uint32_t call_around(ThreadMoment moment) const;
    /// `layer_of` has the call of each kernel's layer.
    void replace_layers(ModelKernels kernels, std::span<const std::uint32_t> layer_of, CalledLayers& layers) const;

    std::map<std::string, Class, std::less<>> classes_;
    boost::unordered_flat_map<core::Name, Named> names_;
    std::vector<Call> calls_;
    std::set<std::uint32_t> threads_;                   ///< of all calls so far
    std::map<std::uint32_t, std::int64_t> reached_ns_;  ///< by device: when its latest window's first kernel was called
};

}  // namespace npupipe::actors
