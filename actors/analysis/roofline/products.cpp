// The formulas of matrix products and convolutions.
#include <cmath>

#include "roofline/work.hpp"

namespace npupipe::actors {
namespace {

/// From msprof-analyze's advisor.
constexpr double best_inner_multiple = 256;

/// The values of one matrix of a batch. An INT32 weight holds eight INT4 values in each element.
double matrix_values(const Operand& matrix) {
    return matrix.elements_of_last(matrix.is_tiled() ? 4 : 2) * (matrix.type() == "INT32" ? 8 : 1);
}

/// Whether the padding of its last tiles can be more than a twentieth of a tiled matrix.
bool may_be_padded(const Operand& matrix) {
    return matrix.is_tiled() && std::min(matrix.size_from_end(3), matrix.size_from_end(4)) < 20;
}

/// Each row of a tile lies in one piece, so only a plain matrix can have a bad inner axis.
Misfit misfit_of(const Operand& left, const Operand& right) {
    const auto fits = [](const Operand& matrix) {
        return matrix.is_tiled() || std::fmod(matrix.size_from_end(1), best_inner_multiple) == 0;
    };
    return fits(left) && fits(right) ? Misfit::none : Misfit::matrix;
}

/// The one of a plain matrix's two sizes that is nearest to an estimate. It is 0 if neither is near.
double nearest_size(const Operand& matrix, double estimate) {
    const double rows = matrix.size_from_end(2);
    const double columns = matrix.size_from_end(1);
    const double size = std::abs(rows - estimate) < std::abs(columns - estimate) ? rows : columns;
    constexpr double most_padding = 64;
    return std::abs(size - estimate) < std::max(most_padding, estimate / 8) ? size : 0;
}

/// The places of a feature map: all its axes but those of the channels.
double places_of(const Operand& map) {
    const std::string_view format = map.format();
    double channels = format.ends_with('C') ? map.size_from_end(1) : map.size(1);
    if (format == "NC1HWC0" || format == "NDC1HWC0") channels = map.size_from_end(4) * map.size_from_end(1);
    return channels == 0 ? 0 : map.elements() / channels;
}

}  // namespace

// A profile does not say which operand is transposed. So K comes from the right operand's size and the result's N.
void count_product(const Operands& operands, Work& work) {
    if (operands.inputs.size() < 2 || operands.outputs.empty()) return;
    const Operand& left = operands.inputs[0];
    const Operand& right = operands.inputs[1];
    const Operand& result = operands.outputs[0];
    if (std::min({left.rank(), right.rank(), result.rank()}) < 2 || result.elements() == 0) return;
    work.misfit = misfit_of(left, right);

    double products = 0;
    if (result.is_tiled()) {  // (M K)(K N) / (M N) is the square of K
        products =
            result.elements() * std::sqrt(matrix_values(left) * matrix_values(right) / result.elements_of_last(4));
        work.flops_are_bound = may_be_padded(left) || may_be_padded(right) || may_be_padded(result);
    } else {
        const double columns = result.size_from_end(1);
        const double depth = matrix_values(right) / (right.is_tiled() ? 16 * std::ceil(columns / 16) : columns);
        if (left.is_tiled()) {
            products = result.elements() * depth;
            work.flops_are_bound = may_be_padded(right);
        } else if (const double exact = nearest_size(left, depth); exact > 0) {
            // The left operand may be broadcast or gathered from other ranks, and the result may be scattered to them.
            products = std::max(result.elements() * exact, left.elements() * columns);
        }
    }
    work.add_flops(2 * products, left, right, operands.allows_hf32);
}

// The rows are those of a buffer, which may be padded, and the weights of an expert without tokens are not read.
void count_grouped_product(const Operands& operands, Work& work) {
    const std::vector<Operand>& inputs = operands.inputs;
    if (inputs.size() < 2 || inputs[0].rank() < 2) return;
    work.flops_are_bound = work.bytes_are_bound = true;
    const Operand& rows = inputs[0];
    const Operand& weights = inputs[1];
    const bool has_all_weights = weights.rank() == (weights.is_tiled() ? 5 : 3);
    if (rows.rank() == 2 && has_all_weights) {
        work.misfit = misfit_of(rows, weights);
        return work.add_flops(2 * rows.size(0) * matrix_values(weights), rows, weights, operands.allows_hf32);
    }
    // A list of inputs with a result for each, or the gradient of all weights.
    const std::size_t count = operands.outputs.size();
    for (std::size_t i = 0; i < count && count + i < inputs.size(); ++i) {
        const Operand& result = operands.outputs[i];
        if (result.rank() < 2 || result.is_tiled()) continue;
        work.add_flops(2 * inputs[i].elements() * result.size_from_end(1), inputs[i], inputs[count + i],
                       operands.allows_hf32);
    }
}

// Each of the three multiplies every weight of the filter once for each place of the forward result.
void count_convolution(Formula formula, const Operands& operands, Work& work) {
    std::vector<Operand> maps;  // some versions have a list of sizes among their inputs
    std::copy_if(operands.inputs.begin(), operands.inputs.end(), std::back_inserter(maps),
                 [](const Operand& input) { return input.rank() >= 4; });
    if (maps.size() < 2 || operands.outputs.empty() || operands.outputs[0].rank() < 4) return;
    const Operand& output = operands.outputs[0];
    const Operand& result = formula == Formula::convolution ? output : maps[1];
    const Operand& filter =
        formula == Formula::convolution_filter_grad ? output : maps[formula == Formula::convolution ? 1 : 0];
    work.flops_are_bound = filter.format().starts_with("FRACTAL");  // its channels are padded
    work.add_flops(2 * places_of(result) * filter.elements(), maps[0], maps[1], operands.allows_hf32);
}

// Its first inputs are the tokens and four weights. Each token is multiplied with each weight.
void count_mla_prolog(const Operands& operands, Work& work) {
    constexpr std::size_t first_cache = 9;
    const std::vector<Operand>& inputs = operands.inputs;
    work.bytes.reset();
    if (inputs.size() <= first_cache || inputs[0].rank() < 2 || inputs[0].elements() == 0) return;
    const double tokens = inputs[0].elements() / inputs[0].size_from_end(1);
    for (const Operand& weight : std::span{inputs}.subspan(1, 4))
        work.add_flops(2 * tokens * weight.elements(), weight, weight, operands.allows_hf32);

    // Its two caches are the only later inputs with more than two axes. They are outputs too.
    std::vector<Operand> caches;
    double bytes = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const bool is_cache = i >= first_cache && inputs[i].rank() > 2 && caches.size() < 2;
        if (is_cache) caches.push_back(inputs[i]);
        bytes += is_cache ? tokens * inputs[i].size_from_end(1) * inputs[i].bits() / 8 : inputs[i].bytes();
    }
    for (const Operand& output : operands.outputs) {
        const auto is_same = [&](const Operand& cache) { return cache.has_shape_of(output); };
        if (std::none_of(caches.begin(), caches.end(), is_same)) bytes += output.bytes();
    }
    work.bytes = bytes;
}

}  // namespace npupipe::actors
