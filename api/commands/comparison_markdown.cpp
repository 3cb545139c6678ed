// A comparison as Markdown, for a pull request. Text from a profile goes into code spans, where it cannot become a
// link, a mention, an image or HTML.
#include <npupipe/diff.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "support/change_tables.hpp"
#include "support/comparison_words.hpp"

namespace npupipe {
namespace {

/// A comment on GitHub holds 65,536 characters.
constexpr std::size_t most_markdown_sentences = 20;

/// A bar would end a table's cell, even inside a code span.
std::string code_span(std::string_view text) {
    return text.empty() ? "" : '`' + text::make_printable(text, "`|") + '`';
}

/// For npupipe's own words. A summary may have been edited, so anything unusual in them makes them a code span too.
std::string own_words(std::string_view text) {
    constexpr std::string_view usual = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .,:;%+-()'_";
    const bool is_usual =
        text.find_first_not_of(usual) == std::string_view::npos && text.find("www.") == std::string_view::npos;
    return is_usual ? std::string{text} : code_span(text);
}

std::string markdown_sentence(std::string_view sentence) {
    std::string result;
    for (bool is_quoted = false; !sentence.empty(); is_quoted = !is_quoted) {
        const std::string_view piece = sentence.substr(0, sentence.find('`'));
        // Two code spans that touched would make one fence of two backquotes.
        const std::string spelt = is_quoted ? code_span(piece) : own_words(piece);
        result += (result.ends_with('`') && spelt.starts_with('`') ? " " : "") + spelt;
        sentence.remove_prefix(std::min(sentence.size(), piece.size() + 1));
    }
    return result;
}

std::string markdown_list(const std::vector<std::string>& sentences, std::string_view lead = "") {
    std::string list;
    for (std::size_t i = 0; i < std::min(sentences.size(), most_markdown_sentences); ++i)
        list += fmt::format("- {}{}\n", lead, markdown_sentence(sentences[i]));
    if (sentences.size() > most_markdown_sentences)
        list += fmt::format("- And {} more.\n", sentences.size() - most_markdown_sentences);
    return list.empty() ? "" : list + '\n';
}

std::string markdown_table(const words::ChangeTable& table) {
    std::string result = fmt::format("**{}**\n\n| {} | {} |\n|---|", own_words(table.title), table.header.label,
                                     fmt::join(table.header.figures, " | "));
    for (std::size_t i = 0; i < table.header.figures.size(); ++i) result += "---:|";
    for (const text::Line& row : table.rows) {
        result += "\n| " + code_span(text::spell_name(row.label)) + " |";
        for (const std::string& figure : row.figures) result += ' ' + own_words(figure) + " |";
    }
    return result + "\n\n";
}

words::ChangeTable changed_operators(const Comparison& comparison, std::size_t top) {
    words::ChangeTable table{"Operators that changed, by the median of a call",
                             {{"Outcome", "Change", "Median A", "Median B", "Calls A", "Calls B"}, "Name"}};
    const auto add = [&](const OperatorChange& change, std::string label) {
        const auto median = [](const auto& side) { return side ? words::spell_time(side->median) : "-"; };
        const auto calls = [](const auto& side) { return side ? words::spell_calls(side->count) : "-"; };
        table.rows.push_back(
            {{change.is_regression ? "REGRESSION" : name_of(change.outcome), words::spell_percent(change.percent),
              median(change.before), median(change.after), calls(change.before), calls(change.after)},
             std::move(label)});
    };
    for (const OperatorChange& change : comparison.changes) {
        const bool has_room = table.rows.size() < (change.is_regression ? 3 * top : top);
        if (!has_room || (change.outcome == OperatorChange::Outcome::within_spread && !change.is_regression)) continue;
        add(change, words::name_of_operator(change));
        for (const OperatorChange* shape : words::notable_shapes(change)) add(*shape, "at " + shape->input_shapes);
    }
    return table;
}

std::string markdown_details(const Comparison& comparison, std::size_t top) {
    std::string result;
    for (const words::ChangeTable& table : words::change_tables(comparison, top)) result += markdown_table(table);
    const words::ChangeTable operators = changed_operators(comparison, top);
    return operators.rows.empty() ? result : result + markdown_table(operators);
}

std::string markdown_headlines(const Comparison& comparison) {
    std::string result;
    for (const WholeChange& whole : comparison.wholes) result += markdown_sentence(whole.sentence) + "\n\n";
    std::vector<std::string> notes = comparison.notes;
    std::erase_if(notes, [&](const std::string& note) {
        return std::count(comparison.failures.begin(), comparison.failures.end(), note) > 0;
    });
    return result + markdown_list(notes);
}

}  // namespace

std::string Comparison::to_markdown(std::size_t top) const {
    std::string result = "### npupipe diff";
    if (fail_over) result += fmt::format(": the gate at {}% {}", *fail_over, passed() ? "passes" : "fails");
    result += fmt::format("\n\nA is {} and B is {}.\n\n", code_span(before.path), code_span(after.path));
    result += markdown_headlines(*this) + markdown_list(failures, "**Failed:** ") +
              markdown_list(errors, "**Failed:** ") + markdown_list(warnings, "Warning: ") +
              markdown_details(*this, top);
    for (const Comparison* member : words::notable_members(*this))
        result +=
            "#### " + code_span(member->name) + "\n\n" + markdown_headlines(*member) + markdown_details(*member, top);
    result.pop_back();
    return result;
}

}  // namespace npupipe
