#include "advice/rules.hpp"

#include "support/parsing.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::actors {

void RuleCosts::add(std::uint32_t device, std::size_t rule, std::string_view subject, Cost more) {
    if (more.ns <= 0) return;
    Cost& cost = costs_[{device, rule, std::string{subject}}];
    cost = {cost.count + more.count, saturated_sum(cost.ns, more.ns)};
}

std::uint32_t rules_that_match(Sign sign, std::string_view name) {
    std::uint32_t rules = 0;
    for (std::size_t i = 0; i < advice_rules.size(); ++i) {
        for (std::string_view words = advice_rules[i].words; advice_rules[i].sign == sign && !words.empty();) {
            if (name.find(text::cut(words, ' ')) != std::string_view::npos) rules |= 1U << i;
        }
    }
    return rules;
}

}  // namespace npupipe::actors
