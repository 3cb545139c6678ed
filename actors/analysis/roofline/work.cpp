#include "roofline/work.hpp"

namespace npupipe::actors {
namespace {

/// The bytes of an operator that reads from its first input only what it puts out.
double gathered_bytes(const Operands& operands) {
    const double written = total_bytes(operands.outputs);
    return std::min(operands.inputs.front().bytes(), written) + total_bytes(std::span{operands.inputs}.subspan(1)) +
           written;
}

/// The bytes of an operator that writes a few values into large tensors. Each such tensor is an input and an output.
double scattered_bytes(const Operands& operands) {
    std::vector<Operand> read = operands.inputs;
    if (operands.outputs.empty()) read.erase(read.begin());
    constexpr std::size_t most_targets = 8;
    for (std::size_t i = 0; i < std::min(operands.outputs.size(), most_targets); ++i) {
        const auto is_target = [&](const Operand& input) { return input.has_shape_of(operands.outputs[i]); };
        if (const auto target = std::find_if(read.begin(), read.end(), is_target); target != read.end())
            read.erase(target);
    }
    double bytes = 0;
    for (const Operand& input : read) bytes += input.is_index() ? input.bytes() : 2 * input.bytes();
    return bytes;
}

/// Returns whether the formula is one of arithmetic.
bool apply_formula(Formula formula, const Operands& operands, Work& work) {
    switch (formula) {
        case Formula::product:
            count_product(operands, work);
            return true;
        case Formula::grouped_product:
            count_grouped_product(operands, work);
            return true;
        case Formula::convolution:
        case Formula::convolution_input_grad:
        case Formula::convolution_filter_grad:
            count_convolution(formula, operands, work);
            return true;
        case Formula::attention:
        case Formula::attention_grad:
        case Formula::inference_attention:
            count_attention(formula, operands, work);
            return true;
        case Formula::sparse_attention:
            count_sparse_attention(operands, work);
            return true;
        case Formula::mla_prolog:
            count_mla_prolog(operands, work);
            return true;
        case Formula::indexer:  // its work depends on the lengths of the sequences, which are values and not shapes
            work.bytes.reset();
            return true;
        case Formula::gather:
            work.bytes = operands.outputs.empty() ? std::nullopt : std::optional{gathered_bytes(operands)};
            return false;
        case Formula::scatter:
            work.bytes = scattered_bytes(operands);
            return false;
        case Formula::fill:
            work.bytes = total_bytes(operands.outputs);
            return false;
        case Formula::opaque:
            work.bytes.reset();
            return false;
        case Formula::none:
            return false;
    }
    return false;
}

}  // namespace

void Work::add_flops(double more, const Operand& left, const Operand& right, bool allows_hf32) {
    if (more <= 0) return;
    // INT32 holds eight packed INT4 values.
    const auto width = [](const Operand& operand) { return operand.type() == "INT32" ? 4U : operand.bits(); };
    const unsigned bits = std::max(width(left), width(right));
    double slowness = bits == 0 ? 1 : bits / 16.0;
    if (bits == 32 && !allows_hf32) slowness = 4;
    flops = flops.value_or(0) + more;
    fp16_flops += more * slowness;
}

[[gnu::noinline]] Work work_of(Formula formula, Tensors tensors, bool allows_hf32) {
    Operands operands{.allows_hf32 = allows_hf32};
    bool is_known = !tensors.empty();
    for (const npupipe_tensor& tensor : tensors)
        is_known &= (tensor.is_output != 0 ? operands.outputs : operands.inputs).emplace_back(tensor).is_known();
    Work work;
    if (!is_known) return work;
    work.bytes = total_bytes(operands.inputs) + total_bytes(operands.outputs);
    if (!operands.inputs.empty()) work.lacks_flops = apply_formula(formula, operands, work) && !work.flops;
    return work;
}

}  // namespace npupipe::actors
