#include "catalog.hpp"

#include <dlfcn.h>

#include <array>

#include "builtin.hpp"
#include "config/spec.hpp"
#include "config/values.hpp"
#include "plugin/loader.hpp"

namespace npupipe::embed {
namespace {

std::filesystem::path find_library_folder() noexcept {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&find_library_folder), &library);
    std::error_code gone;
    return std::filesystem::canonical(library.dli_fname, gone).parent_path();
}

const std::filesystem::path& library_folder() {
    static const std::filesystem::path folder = find_library_folder();
    return folder;
}

/// The loader may know the library by a relative path, which is right only until the program changes its folder.
[[gnu::constructor]] void remember_library_folder() { library_folder(); }

OptionInfo describe_option(const npupipe_option& option) {
    // In the order of npupipe_option_type.
    constexpr std::array type_names{"bool", "integer", "real", "duration", "text", "list"};
    OptionInfo info{.name = option.name,
                    .type = type_names.at(option.type),
                    .help = option.help == nullptr ? "" : option.help,
                    .choices = core::choices_of(option)};
    if (!core::is_required(option)) info.preset = core::format_value(option, option.preset);
    if ((option.flags & NPUPIPE_OPTION_BOUNDED) != 0) {
        info.least = core::format_value(option, option.least);
        info.most = core::format_value(option, option.most);
    }
    return info;
}

}  // namespace

const core::Catalog& standard_catalog() {
    static const core::Catalog catalog = [] {
        core::Catalog bundled{actors::builtin_types(), core::load_plugin};
        bundled.add_bundled(library_folder() / "npupipe");
        return bundled;
    }();
    return catalog;
}

TypeInfo describe(const core::ComponentType& type) {
    TypeInfo info{.name = type.name, .role = core::role_name(type.role), .help = type.help};
    for (const npupipe_option* option : type.options) info.options.push_back(describe_option(*option));
    return info;
}

}  // namespace npupipe::embed
