// The formulas of attention. Its first three inputs are the queries, the keys and the values.
#include <cmath>

#include "roofline/work.hpp"

namespace npupipe::actors {
namespace {

/// From msprof-analyze's advisor, for the size of a head and the length of a sequence.
constexpr double best_attention_multiple = 128;

/// The layout is not in a profile, but the softmax's statistics always are (batch, heads, queries, 8).
const Operand* statistics_of(Formula formula, const Operands& operands) {
    const std::span<const Operand> among =
        formula == Formula::attention ? std::span{operands.outputs} : std::span{operands.inputs}.subspan(3);
    const auto found = std::find_if(among.begin(), among.end(), [](const Operand& each) {
        return each.rank() == 4 && each.size(3) == 8 && each.type() == "FLOAT";
    });
    return formula == Formula::inference_attention || found == among.end() ? nullptr : &*found;
}

/// The length of the keys' sequence. If several axes can be the sequence, it is the longest of them.
double key_count(const Operand& query, const Operand& key, const Operand* statistics) {
    double count = 0;
    for (std::size_t axis = key.rank() == 3 ? 0 : 1; axis + 1 < key.rank(); ++axis) {
        if (statistics == nullptr || query.size(axis) == statistics->size(2)) count = std::max(count, key.size(axis));
    }
    return count;
}

/// Only lengths that are certain are judged. With three axes, the last one is one head or all of them.
Misfit misfit_of_attention(const Operand& query, double keys, const Operand* statistics) {
    const auto fits = [](double size) { return std::fmod(size, best_attention_multiple) == 0; };
    double head = query.size_from_end(1);
    if (statistics == nullptr) return fits(head) ? Misfit::none : Misfit::attention;
    if (query.rank() == 3 && statistics->size(1) > 0) head /= statistics->size(1);
    return fits(head) && fits(keys) && fits(statistics->size(2)) ? Misfit::none : Misfit::attention;
}

}  // namespace

// A mask, or several sequences in one tensor, can let the kernel skip much of this work.
void count_attention(Formula formula, const Operands& operands, Work& work) {
    const std::vector<Operand>& inputs = operands.inputs;
    const auto is_block_table = [](const Operand& input) { return input.rank() == 2 && input.type() == "INT32"; };
    if (formula == Formula::inference_attention && std::any_of(inputs.begin(), inputs.end(), is_block_table))
        return work.bytes.reset();  // the keys are a whole paged cache, of which an unknown part is read
    if (inputs.size() < 3) return;
    const Operand& query = inputs[0];
    const Operand& key = inputs[1];
    if (query.rank() < 3 || key.rank() != query.rank() || key.elements() == 0) return;

    const Operand* const statistics = statistics_of(formula, operands);
    const double keys = key_count(query, key, statistics);
    const double results = query.elements() * inputs[2].elements() / key.elements();
    // The backward pass computes the scores again, and then two gradients for each of the two products.
    const double products =
        formula == Formula::attention_grad ? 3 * query.elements() + 2 * results : query.elements() + results;
    work.add_flops(2 * keys * products, query, key, operands.allows_hf32);
    work.flops_are_bound = true;
    work.bytes_are_bound = formula == Formula::inference_attention;  // its keys may be a cache that is not yet full
    work.misfit = misfit_of_attention(query, keys, statistics);
}

// The fourth input chooses the keys of each token. A short sequence has fewer. One cache holds keys and values.
void count_sparse_attention(const Operands& operands, Work& work) {
    const std::vector<Operand>& inputs = operands.inputs;
    work.bytes.reset();
    if (inputs.size() < 4 || operands.outputs.empty()) return;
    const Operand& cache = inputs[1];
    const Operand& chosen = inputs[3];
    if (!chosen.is_index() || chosen.rank() < 2 || cache.rank() < 3) return;
    const Operand& result = operands.outputs[0];
    work.add_flops(2 * chosen.size_from_end(1) * (inputs[0].elements() + result.elements()), inputs[0], cache,
                   operands.allows_hf32);
    const double of_cache = std::min(chosen.elements() * cache.size_from_end(1) * cache.bits() / 8, cache.bytes());
    work.bytes = inputs[0].bytes() + of_cache + chosen.bytes() + result.bytes();
    work.flops_are_bound = work.bytes_are_bound = true;
}

}  // namespace npupipe::actors
