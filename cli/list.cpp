#include "list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "terminal.hpp"

namespace npupipe::cli {
namespace {

/// Such as "integer, 1 to 8".
std::string values_of(const OptionInfo& option) {
    if (!option.choices.empty()) {
        return fmt::format("{} of {}", option.type == "list" ? "any" : "one", fmt::join(option.choices, ", "));
    }
    return option.least.empty() ? option.type : fmt::format("{}, {} to {}", option.type, option.least, option.most);
}

std::string preset_of(const OptionInfo& option) { return option.preset->empty() ? "\"\"" : *option.preset; }

std::string table_cell(const std::string& text) {
    std::string cell;
    for (const char each : text::make_printable(text)) {
        if (each == '|' || each == '<' || each == '*') cell += '\\';
        cell += each;
    }
    return cell;
}

std::string option_table(const TypeInfo& type) {
    if (type.options.empty()) return "It has no options.\n";
    std::string text = "| Option | Values | Default | Meaning |\n|---|---|---|---|\n";
    for (const OptionInfo& option : type.options) {
        const std::string preset = option.preset ? fmt::format("`{}`", table_cell(preset_of(option))) : "required";
        text += fmt::format("| `{}` | {} | {} | {} |\n", table_cell(option.name), table_cell(values_of(option)), preset,
                            table_cell(option.help));
    }
    return text;
}

/// Such as "Sources", for the first type of its role. Otherwise empty.
std::string heading_before(const TypeInfo& type, const std::vector<TypeInfo>& types) {
    if (&type != types.data() && (&type - 1)->role == type.role) return "";
    return static_cast<char>(type.role.front() - 'a' + 'A') + type.role.substr(1) + 's';
}

}  // namespace

std::string list_types(const std::vector<TypeInfo>& types) {
    std::size_t width = 0;
    for (const TypeInfo& type : types) width = std::max(width, type.name.size());
    std::string text;
    for (const TypeInfo& type : types) {
        if (const std::string heading = heading_before(type, types); !heading.empty()) text += heading + '\n';
        text += text::make_printable(fmt::format("  {:{}}  {}", type.name, width, type.help)) + '\n';
    }
    return text + "\n`npupipe list TYPE` shows a type's options.\n";
}

std::string list_options(const TypeInfo& type) {
    std::string text = text::make_printable(fmt::format("{} ({}): {}", type.name, type.role, type.help)) + "\n\n";
    if (type.options.empty()) text += "  It has no options of its own.\n";
    for (const OptionInfo& option : type.options) {
        const std::string preset = option.preset ? "default " + preset_of(option) : "required";
        text += text::make_printable(fmt::format("  {} ({}; {})", option.name, values_of(option), preset)) + '\n';
        text += "      " + text::make_printable(option.help) + '\n';
    }
    if (type.role != "source")
        text += "\nIt also takes `inputs` and `buffer: {batches: N, when_full: block | drop}`.\n";
    return text;
}

std::string list_reference(const std::vector<TypeInfo>& types) {
    std::string text =
        "# Components\n\n"
        "`npupipe list --markdown` prints this page. An option `a.b` is written `a: {b: ...}`.\n"
        "Every transform and sink also takes `inputs` and `buffer`: see [Pipeline files](pipelines.md).\n";
    for (const TypeInfo& type : types) {
        if (const std::string heading = heading_before(type, types); !heading.empty()) text += "\n## " + heading + '\n';
        text += fmt::format("\n### `{}`\n\n{}\n\n{}", text::make_printable(type.name), table_cell(type.help),
                            option_table(type));
    }
    return text;
}

}  // namespace npupipe::cli
