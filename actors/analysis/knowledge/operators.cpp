#include "knowledge/operators.hpp"

#include <algorithm>
#include <string>

#include "knowledge/operator_rows.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// "concat" for "ConcatV2D".
std::string comparable(std::string_view type) {
    constexpr std::size_t longest = 256;  // the rest of a C++ signature is its arguments
    type = type.substr(0, longest);
    const auto is_at = [&](std::size_t from_end, char first, char last) {
        return type.size() > from_end && type[type.size() - from_end] >= first && type[type.size() - from_end] <= last;
    };
    const bool has_dimensions = is_at(2, '0', '9') && !is_at(3, 'V', 'V');  // as Conv2D does
    if (type.ends_with('D') && !has_dimensions && !is_at(2, 'A', 'U')) type.remove_suffix(1);
    if (is_at(1, '0', '9') && is_at(2, 'V', 'V')) type.remove_suffix(2);
    std::string plain;
    for (const char letter : type) {
        if (letter != '_') plain += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return plain;
}

bool fits_word(std::string_view word, std::string_view type) {
    const std::size_t first_star = word.find('*');
    if (first_star == std::string_view::npos) return word == type;
    if (!type.starts_with(word.substr(0, first_star))) return false;
    type.remove_prefix(first_star);
    word.remove_prefix(first_star + 1);
    while (word.find('*') != std::string_view::npos) {
        const std::string_view part = text::cut(word, '*');
        const std::size_t at = type.find(part);
        if (at == std::string_view::npos) return false;
        type.remove_prefix(at + part.size());
    }
    return type.ends_with(word);
}

bool fits_any_word(std::string_view words, std::string_view type) {
    while (!words.empty()) {
        if (fits_word(text::cut(words, ' '), type)) return true;
    }
    return false;
}

/// The type in a name such as aclnnMul_MulAiCore_Mul, trans_Cast_3, model/layer1/Add_12 or Add_fp16_high_performance_2.
std::string_view likely_type(std::string_view name) {
    constexpr std::string_view api = "aclnn";
    constexpr std::string_view inserted = "trans_";
    if (name.starts_with(api))
        return name.substr(name.find('_') == std::string_view::npos ? api.size() : name.rfind('_') + 1);
    name.remove_prefix(name.starts_with(inserted) ? inserted.size() : name.rfind('/') + 1);
    const bool starts_with_type = !name.empty() && name.front() >= 'A' && name.front() <= 'Z';
    return starts_with_type ? name.substr(0, name.find('_')) : name;
}

}  // namespace

OperatorKnowledge knowledge_of(std::string_view type) {
    const std::string plain = comparable(type);
    const auto* const row = std::find_if(operator_rows.begin(), operator_rows.end(),
                                         [&](const OperatorRow& each) { return fits_any_word(each.types, plain); });
    const bool waits = fits_any_word(waiting_types, plain);
    if (row == operator_rows.end()) return {.waits_for_ranks = waits};
    return {row->role, row->formula, row->phase, fits_any_word(backward_types, plain), waits};
}

OperatorKnowledge knowledge_of(std::string_view name, std::string_view type) {
    const std::string_view likely = type.empty() ? likely_type(name) : type;
    OperatorKnowledge known = knowledge_of(likely);
    if (known.role == OpRole::gather && name.starts_with("aclnnEmbedding")) known.role = OpRole::embedding;
    if (known.role != OpRole::other || known.waits_for_ranks) return known;
    // The graph engine numbers its operators: Add12.
    if (type.empty() && likely.find_last_not_of(decimal_digits) + 1 < likely.size())
        return knowledge_of(likely.substr(0, likely.find_last_not_of(decimal_digits) + 1));
    // A GPU kernel's function may be a general one, and its template's arguments then say what it does.
    if (name.find('<') == std::string_view::npos) return known;
    const OperatorKnowledge whole = knowledge_of(name);
    constexpr OpRoles telling{OpRole::attention, OpRole::product, OpRole::experts, OpRole::norm};
    return telling.has(whole.role) ? whole : known;
}

}  // namespace npupipe::actors
