#include "plugin/loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <set>
#include <stdexcept>
#include <string>

#include "plugin/declaration.hpp"
#include "plugin/sink_component.hpp"

namespace npupipe::core {
namespace {

namespace fs = std::filesystem;
using Library = boost::dll::shared_library;

[[noreturn]] void refuse(const fs::path& file, std::string_view cause, std::string_view fix) {
    throw std::runtime_error(fmt::format("cannot load the plugin {}: {}; {}", file.string(), cause, fix));
}

std::shared_ptr<Library> open(const fs::path& file) {
    std::error_code error;
    if (!fs::is_regular_file(file, error)) {
        refuse(file, error ? error.message() : "it is not a file", "check the path under 'plugins'");
    }
    // Binding every symbol now turns a missing one into this error, and not into an abort at its first call.
    auto library = std::make_shared<Library>();
    library->load(file, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local, error);
    if (error) {
        const char* cause = ::dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
        refuse(file, cause != nullptr ? cause : error.message(),
               "it must be a shared object for this machine, with all that it needs linked and installed "
               "('ldd -r' lists what is missing)");
    }
    return library;
}

const npupipe_plugin& enter(const Library& library, const fs::path& file) {
    constexpr const char* entry = "npupipe_plugin_entry";
    if (!library.has(entry)) {
        refuse(file, "it does not export npupipe_plugin_entry", "add NPUPIPE_SINK to it, or define that function");
    }
    const npupipe_plugin* plugin = library.get<decltype(npupipe_plugin_entry)>(entry)();
    if (plugin == nullptr) refuse(file, "npupipe_plugin_entry returned null", "return the plugin's declaration");
    if (plugin->abi_version == 0 || plugin->abi_version > NPUPIPE_ABI_VERSION) {
        refuse(file,
               fmt::format("it has ABI version {}, and this npupipe has {}", plugin->abi_version, NPUPIPE_ABI_VERSION),
               "rebuild it with this npupipe's headers, or upgrade npupipe");
    }
    return *plugin;
}

}  // namespace

std::vector<std::shared_ptr<const ComponentType>> load_plugin(const fs::path& file) {
    const std::shared_ptr<Library> library = open(file);
    const npupipe_plugin& plugin = enter(*library, file);
    try {
        std::vector<std::shared_ptr<const ComponentType>> types;
        std::set<std::string> names;
        for (const npupipe_sink_type* sink : read_sinks(plugin)) {
            const std::string& name = types.emplace_back(sink_component(*sink, library))->name;
            if (!names.insert(name).second) throw std::runtime_error("two of its sinks are called '" + name + "'");
        }
        return types;
    } catch (const std::runtime_error& malformed) {
        refuse(file, malformed.what(), "correct its declaration, as npupipe/plugin.h describes");
    }
}

}  // namespace npupipe::core
