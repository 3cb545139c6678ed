#include "model/module_labels.hpp"

#include <algorithm>

#include "knowledge/modules.hpp"

namespace npupipe::actors {
namespace {

/// A module is less exact than a kernel's own role: rotating keys is no attention, and an expert is an MLP too.
Block better_block(Block inferred, Block recorded) {
    const bool is_own = inferred == Block::norm || inferred == Block::rope || inferred == Block::communication;
    return is_own || recorded == Block::other || (inferred == Block::moe && recorded == Block::mlp) ? inferred
                                                                                                    : recorded;
}

}  // namespace

ModuleLabels::Named ModuleLabels::name_of(core::Name name) {
    if (const auto known = names_.find(name); known != names_.end()) return known->second;
    const ModuleName parts{name};
    std::string type{parts.type};
    for (char& letter : type) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    const auto [found, is_new] = classes_.try_emplace(type);
    Class& facts = found->second;
    if (is_new) {
        const auto* const row = std::find_if(module_endings.begin(), module_endings.end(),
                                             [&](const ModuleEnding& each) { return type.ends_with(each.ending); });
        facts.block = row == module_endings.end() ? Block::other : row->block;
        // Numbered ranges in a row are as often steps as layers, so only its name makes a range a layer.
        facts.is_container =
            !parts.is_module || std::count(container_modules.begin(), container_modules.end(), type) > 0;
        facts.is_layer = !parts.is_module && std::any_of(layer_endings.begin(), layer_endings.end(),
                                                         [&](std::string_view each) { return type.ends_with(each); });
    }
    facts.first_number =
        std::min(facts.first_number, parts.is_module ? std::uint16_t{0} : parts.number.value_or(UINT16_MAX));
    return names_[name] = {&facts, parts.number};
}

void ModuleLabels::add(const ModuleCall& call) {
    if (calls_.size() == max_calls) {
        std::stable_sort(calls_.begin(), calls_.end(),
                         [](const Call& a, const Call& b) { return a.end_ns < b.end_ns; });
        calls_.erase(calls_.begin(), calls_.begin() + max_calls / 2);
    }
    threads_.insert(call.thread);
    calls_.push_back({call, name_of(call.name)});
}

void ModuleLabels::nest() {
    std::stable_sort(calls_.begin(), calls_.end(), [](const Call& a, const Call& b) {
        return std::tuple{a.thread, a.start_ns, b.end_ns} < std::tuple{b.thread, b.start_ns, a.end_ns};
    });
    for (std::uint32_t i = 0; i < calls_.size(); ++i) {
        Call& call = calls_[i];
        call.has_children = call.holds_row = false;
        call.parent = i > 0 && calls_[i - 1].thread == call.thread ? i - 1 : no_call;
        while (call.parent != no_call && calls_[call.parent].end_ns <= call.start_ns)
            call.parent = calls_[call.parent].parent;
        if (call.parent != no_call) calls_[call.parent].has_children = true;
    }
}

/// Layers are modules of one class, with modules inside them, that one parent calls in a row.
void ModuleLabels::find_layer_classes() {
    struct Row {
        std::uint32_t latest = no_call;
        std::size_t length = 0;
    };
    // From the end, so that what a call holds is known when its own row is looked at.
    boost::unordered_flat_map<std::uint32_t, Row> rows;  // by parent
    for (auto i = static_cast<std::uint32_t>(calls_.size()); i-- > 0;) {
        const Call& call = calls_[i];
        Row& row = rows[call.parent];
        const Call* const next = row.latest == no_call ? nullptr : &calls_[row.latest];
        const bool continues = next != nullptr && next->named.type == call.named.type && next->name != call.name &&
                               next->thread == call.thread;
        row = {i, continues ? row.length + 1 : 1};
        // Two in a row may also be two whole models, such as the text encoders of an image generator.
        const bool is_layer = call.has_children && !call.named.type->is_container &&
                              call.named.type->block == Block::other && row.length > (call.holds_row ? 2 : 1);
        call.named.type->is_layer |= is_layer;
        if (call.parent != no_call) calls_[call.parent].holds_row |= is_layer || call.holds_row;
    }
}

void ModuleLabels::inherit() {
    for (std::uint32_t i = 0; i < calls_.size(); ++i) {
        Call& call = calls_[i];
        const bool has_parent = call.parent != no_call;
        call.layer = has_parent ? calls_[call.parent].layer : no_call;
        if (call.layer == no_call && call.named.type->is_layer && call.named.number) call.layer = i;
        call.block = better_block(has_parent ? calls_[call.parent].block : Block::other, call.named.type->block);
    }
}

std::uint32_t ModuleLabels::call_around(ThreadMoment moment) const {
    const auto later = std::partition_point(calls_.begin(), calls_.end(), [&](const Call& call) {
        return std::pair{call.thread, call.start_ns} <= std::pair{moment.thread, moment.time_ns};
    });
    if (later == calls_.begin() || later[-1].thread != moment.thread) return no_call;
    auto call = static_cast<std::uint32_t>(later - calls_.begin() - 1);
    while (call != no_call && calls_[call].end_ns < moment.time_ns) call = calls_[call].parent;
    return call;
}

void ModuleLabels::relabel(ModelKernels kernels, std::uint32_t device) {
    if (calls_.empty() || kernels.empty()) return;
    nest();
    find_layer_classes();
    inherit();

    std::vector<std::uint32_t> layer_of(kernels.size(), no_call);
    CalledLayers layers;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        ModelKernel& kernel = kernels[i];
        // A backward pass calls modules only to compute their results again.
        const std::uint32_t call = kernel.label.is_backward() ? no_call : call_around(kernel.origin.among(threads_));
        if (call == no_call) continue;
        kernel.label.block = better_block(kernel.label.block, calls_[call].block);
        layer_of[i] = calls_[call].layer;
        if (layer_of[i] == no_call) continue;
        CalledLayer& layer = layers[layer_of[i]];
        layer.has_attention |= kernel.label.block == Block::attention;
        layer.has_experts |= kernel.label.block == Block::moe;
    }
    if (!layers.empty()) replace_layers(kernels, layer_of, layers);

    if (const std::int64_t ns = kernels.front().origin.among(threads_).time_ns; ns != 0) reached_ns_[device] = ns;
    std::int64_t reached_ns = INT64_MAX;
    for (const auto& [id, ns] : reached_ns_) reached_ns = std::min(reached_ns, ns);
    if (!reached_ns_.empty()) std::erase_if(calls_, [&](const Call& call) { return call.end_ns < reached_ns; });
}

void ModuleLabels::replace_layers(ModelKernels kernels, std::span<const std::uint32_t> layer_of,
                                  CalledLayers& layers) const {
    // An inferred layer gives way if a recorded one has any of its kernels.
    for (std::size_t begin = 0, end = 0; begin < kernels.size(); begin = end) {
        bool is_recorded = false;
        do {
            is_recorded |= layer_of[end] != no_call && kernels[end].label.is_in_layer();
            ++end;
        } while (end < kernels.size() && !kernels[end].starts_layer);
        for (std::size_t i = begin; i < end; ++i) {
            Label& label = kernels[i].label;
            if (layer_of[i] == no_call) {
                if (is_recorded && kernels[i].origin.launch_ns != 0) label.layer_kind = LayerKind::none;
                continue;
            }
            CalledLayer& layer = layers.at(layer_of[i]);
            const Named& named = calls_[layer_of[i]].named;
            label.layer = static_cast<std::uint16_t>(*named.number - named.type->first_number);
            label.layer_kind = layer.kind();
            kernels[i].starts_layer = !std::exchange(layer.has_started, true);
        }
    }
}

}  // namespace npupipe::actors
