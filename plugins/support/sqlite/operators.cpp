#include "sqlite/operators.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "output/digits.hpp"

namespace npupipe::sqlite {
namespace {

void append_shape(std::string& text, Tensor tensor) {
    std::array<char, output::max_integer> digits{};
    for (const std::uint32_t extent : tensor.shape()) {
        text.append(digits.data(), output::write_unsigned(digits.data(), extent)) += ',';
    }
    if (!tensor.shape().empty()) text.pop_back();
}

}  // namespace

Operators::Operators(Database& database, Strings& strings, Release release)
    : strings_{strings},
      computing_{database, "COMPUTE_TASK_INFO", release == Release::latest ? 17U : 15U, {.key = 1}},
      scheduling_{database, "COMMUNICATION_SCHEDULE_TASK_INFO", "(?, ?, ?, ?)"} {}

void Operators::add(Task task, std::int64_t global_id) {
    const npupipe_task& raw = task.raw();
    if (raw.op_name == nullptr && !task.has(NPUPIPE_TASK_OPERATOR)) return;
    const std::int64_t name = strings_.id_of(raw.op_name);
    const std::int64_t core_type = strings_.id_of(raw.core_type);
    const std::int64_t op_type = strings_.id_of(raw.op_type);
    if (task.has(NPUPIPE_TASK_DRIVES_COMMUNICATION) || task.op_name().ends_with("AicpuKernel"))
        return scheduling_.add({name, global_id, core_type, op_type});

    const auto [in, out] = lists_of(task);
    const std::int64_t absent = strings_.absent();
    const auto word = [&](npupipe_task_flag flag, std::string_view set, std::string_view clear) {
        return task.has(NPUPIPE_TASK_DETAILED) ? strings_.id_of(task.has(flag) ? set : clear) : absent;
    };
    computing_.add({name, computing_.key(global_id), raw.block_count, raw.mix_block_count, core_type, op_type,
                    in.formats, in.data_types, in.shapes, out.formats, out.data_types, out.shapes,
                    raw.attributes != nullptr ? strings_.id_of(raw.attributes) : strings_.empty(),
                    word(NPUPIPE_TASK_DYNAMIC, "dynamic", "static"), word(NPUPIPE_TASK_HF32, "YES", "NO"), absent,
                    absent});
}

Operators::Lists Operators::lists_of(Task task) {
    const std::span tensors{task.raw().tensors, task.raw().tensor_count};
    const auto is_lasting = [](const npupipe_text* text) { return text == nullptr || text->id != 0; };
    const bool can_remember =
        !tensors.empty() && std::all_of(tensors.begin(), tensors.end(), [&](const npupipe_tensor& tensor) {
            return is_lasting(tensor.data_type) && is_lasting(tensor.format);
        });
    if (!can_remember) return {tensors_of(task, false), tensors_of(task, true)};

    key_.assign(reinterpret_cast<const char*>(tensors.data()), tensors.size_bytes());
    if (const auto known = lists_.find(key_); known != lists_.end()) return known->second;
    remembered_bytes_ += key_.size();
    if (remembered_bytes_ > max_remembered_bytes) {
        lists_.clear();
        remembered_bytes_ = 0;
    }
    const Lists lists{tensors_of(task, false), tensors_of(task, true)};
    return lists_[key_] = lists;
}

Operators::Tensors Operators::tensors_of(Task task, bool outputs) {
    formats_.clear();
    data_types_.clear();
    shapes_.clear();
    for (const Tensor tensor : task.tensors()) {
        if (tensor.is_output() != outputs) continue;
        formats_.append(tensor.format()) += ';';
        data_types_.append(tensor.data_type()) += ';';
        shapes_ += shapes_.empty() ? '"' : ';';  // the vendor's value has quotes of its own
        append_shape(shapes_, tensor);
    }
    if (shapes_.empty()) return {strings_.absent(), strings_.absent(), strings_.absent()};
    formats_.pop_back();
    data_types_.pop_back();
    return {strings_.id_of(formats_), strings_.id_of(data_types_), strings_.id_of(shapes_ += '"')};
}

void Operators::flush() {
    computing_.flush();
    scheduling_.flush();
}

}  // namespace npupipe::sqlite
