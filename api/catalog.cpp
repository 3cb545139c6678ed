#include "catalog.hpp"

#include <array>

#include "builtin.hpp"
#include "config/spec.hpp"
#include "config/values.hpp"
#include "live/own_collector.hpp"
#include "plugin/loader.hpp"

namespace npupipe::api {
namespace {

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
        bundled.add_bundled(actors::library_folder() / "npupipe");
        return bundled;
    }();
    return catalog;
}

TypeInfo describe(const core::ComponentType& type) {
    TypeInfo info{.name = type.name, .role = core::role_name(type.role), .help = type.help};
    for (const npupipe_option* option : type.options) info.options.push_back(describe_option(*option));
    return info;
}

}  // namespace npupipe::api
