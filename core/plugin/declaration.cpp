#include "plugin/declaration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include "config/values.hpp"
#include "results/outputs.hpp"

namespace npupipe::core {
namespace {

/// Far above real use. A count past it is most likely uninitialised.
constexpr std::uint32_t max_entries = 1024;

// Where each struct ended in ABI version 1. None may end in padding, or a new field there would leave `size` as it is.
constexpr std::size_t least_plugin_size = offsetof(npupipe_plugin, reserved) + sizeof(std::uint32_t);
constexpr std::size_t least_sink_size = offsetof(npupipe_sink_type, destroy) + sizeof(void (*)());
constexpr std::size_t least_option_size = offsetof(npupipe_option, reserved) + sizeof(std::uint32_t);

void expect(bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error(otherwise);
}

/// Reads no further than the struct's own `size`. Fields that were added since the plugin was built are zero.
template <class Struct>
Struct read_sized(const Struct& foreign, std::size_t least, std::string_view name) {
    expect(foreign.size >= least, fmt::format("{0}.size is {1}, not sizeof({0})", name, foreign.size));
    Struct copy{};
    std::memcpy(&copy, &foreign, std::min<std::size_t>(foreign.size, sizeof(Struct)));
    return copy;
}

template <class Struct>
std::vector<const Struct*> read_list(const Struct* const* first, std::uint32_t count, std::string_view what) {
    expect(count <= max_entries, fmt::format("it has {} {}, and the limit is {}", count, what, max_entries));
    expect(count == 0 || first != nullptr, fmt::format("its list of {} is null", what));
    std::vector<const Struct*> list(first, first + count);
    expect(std::count(list.begin(), list.end(), nullptr) == 0, fmt::format("one of its {} is null", what));
    return list;
}

bool is_word(std::string_view text) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool is_dotted_words(std::string_view text) {
    for (std::size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
        if (!is_word(text.substr(0, dot))) return false;
        text.remove_prefix(dot + 1);
    }
    return is_word(text);
}

npupipe_option read_option(const npupipe_option& declared) {
    npupipe_option option = read_sized(declared, least_option_size, "npupipe_option");
    expect(option.name != nullptr && is_dotted_words(option.name),
           "an option's name is not made of letters, digits, '_' and '-', with '.' between its parts");

    const std::string_view name = option.name;
    const std::string_view key = name.substr(0, name.find('.'));
    expect(key != "type" && key != "inputs" && key != "buffer",
           fmt::format("the option '{}' takes a key that every sink has", name));
    expect(option.type <= NPUPIPE_OPTION_LIST, fmt::format("the option '{}' has an unknown type", name));
    expect(option.type != NPUPIPE_OPTION_LIST || option.choices != nullptr,
           fmt::format("the option '{}' is a list without choices", name));

    // A C initialiser leaves these null when it has nothing to say.
    for (const char** text : {&option.help, &option.preset.text, &option.least.text, &option.most.text}) {
        if (*text == nullptr) *text = "";
    }
    expect(takes_its_default(option), fmt::format("the default of '{}' is outside its bounds or choices", name));
    return option;
}

}  // namespace

std::vector<const npupipe_sink_type*> read_sinks(const npupipe_plugin& plugin) {
    const npupipe_plugin copy = read_sized(plugin, least_plugin_size, "npupipe_plugin");
    expect(copy.sink_count > 0, "it has no sinks");
    return read_list(copy.sinks, copy.sink_count, "sinks");
}

SinkDeclaration read_declaration(const npupipe_sink_type& declared) {
    npupipe_sink_type type = read_sized(declared, least_sink_size, "npupipe_sink_type");
    expect(type.name != nullptr && is_word(type.name), "a sink's name is not made of letters, digits, '_' and '-'");
    const bool can_create = type.create != nullptr || type.create_with_threads != nullptr;
    expect(can_create && type.consume != nullptr && type.destroy != nullptr,
           fmt::format("the sink '{}' lacks one of create, consume and destroy", type.name));
    if (type.help == nullptr) type.help = "";

    std::vector<npupipe_option> options;
    std::set<std::string_view> names;
    for (const npupipe_option* option : read_list(type.options, type.option_count, "options")) {
        const char* name = options.emplace_back(read_option(*option)).name;
        expect(names.insert(name).second, fmt::format("the sink '{}' has the option '{}' twice", type.name, name));
    }
    if (type.output_files == nullptr) type.output_files = "";
    const auto is_dir = [](const npupipe_option& option) {
        return option.name == std::string_view{"dir"} && option.type == NPUPIPE_OPTION_TEXT;
    };
    for (const std::string& file : declared_files(type.output_files)) {
        expect(is_plain_name(file) && file != manifest_name,
               fmt::format("the sink '{}' cannot have a file called '{}'", type.name, file));
        expect(std::any_of(options.begin(), options.end(), is_dir),
               fmt::format("the sink '{}' declares files, but no text option 'dir' for them", type.name));
    }
    return {type, std::move(options)};
}

}  // namespace npupipe::core
