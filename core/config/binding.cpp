#include "config/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <system_error>

#include "config/spelling.hpp"
#include "config/values.hpp"

namespace npupipe::core {
namespace {

constexpr Option batches =
    Option{"buffer.batches", static_cast<std::int64_t>(Buffer{}.batches), "How many batches may wait on each input"}
        .between(1, 65'536);
constexpr Option when_full =
    Option{"buffer.when_full", "block", "Whether a full buffer holds its writer back or drops"}.among("block|drop");

/// The options of one component while they are filled in, layer by layer. An earlier layer wins.
class Binder {
public:
    Binder(const ComponentType& type, Problems& problems) : type_{type}, problems_{problems} {
        for (const npupipe_option* option : type.options) slots_.push_back({option});
        if (type.role == Role::source) return;
        slots_.push_back({batches.raw()});
        slots_.push_back({when_full.raw()});
    }

    void add_layer(const std::vector<Element>& settings, const std::string& path) {
        layer_.clear();
        walk(settings, "", path);
    }

    /// The name of the options file, if one was given.
    const Element* options_file() {
        const Slot* slot = find(type_.options_file);
        return slot != nullptr && slot->value && !slot->value->text.empty() ? &*slot->given : nullptr;
    }

    void report_missing(const ComponentSpec& spec) {
        for (const Slot& slot : slots_) {
            if (!is_required(*slot.option) || slot.given || misspelt_.contains(slot.option->name)) continue;
            const char* help = slot.option->help;
            problems_.add(spec.where, spec.path(),
                          fmt::format("{} needs the option '{}'{}", type_.name, slot.option->name,
                                      help == nullptr ? "" : fmt::format(" ({})", help)));
        }
    }

    /// Returns false if an option has no good value.
    bool fill(PlannedComponent& component) const {
        for (const Slot& slot : slots_) {
            if (!slot.value && (slot.given || is_required(*slot.option))) return false;
            const npupipe_value& preset = slot.option->preset;
            OptionValue value = slot.value.value_or(
                OptionValue{preset.integer, preset.real, preset.text == nullptr ? "" : preset.text});
            if (slot.option == batches.raw()) {
                component.buffer.batches = static_cast<std::size_t>(value.integer);
            } else if (slot.option == when_full.raw()) {
                component.buffer.drops_when_full = value.text == "drop";
            } else {
                component.values.push_back(std::move(value));
            }
        }
        return true;
    }

private:
    struct Slot {
        const npupipe_option* option;
        std::optional<Element> given;
        std::optional<OptionValue> value;
    };

    Slot* find(const std::string& name) {
        const auto slot =
            std::find_if(slots_.begin(), slots_.end(), [&](const Slot& each) { return each.option->name == name; });
        return slot == slots_.end() ? nullptr : &*slot;
    }

    /// The keys that are valid in the map of a group, or at the top for an empty one.
    std::vector<std::string> keys_in(const std::string& group) const {
        const std::string prefix = group.empty() ? "" : group + '.';
        std::vector<std::string> keys;
        for (const Slot& slot : slots_) {
            const std::string name = slot.option->name;
            if (!name.starts_with(prefix)) continue;
            std::string key = name.substr(prefix.size(), name.find('.', prefix.size()) - prefix.size());
            if (std::find(keys.begin(), keys.end(), key) == keys.end()) keys.push_back(std::move(key));
        }
        return keys;
    }

    // NOLINTNEXTLINE(misc-no-recursion): the tree is no deeper than limit::nesting
    void walk(const std::vector<Element>& settings, const std::string& group, const std::string& path) {
        for (const Element& setting : settings) {
            const std::string name = below(group, setting.key);
            if (Slot* slot = find(name)) {
                set(*slot, setting, path);
            } else if (const std::vector<std::string> keys = keys_in(name); name.empty() || keys.empty()) {
                report_unknown(setting, name, path);
            } else if (expect(setting, Element::Shape::map, fmt::format("a map such as {{{}: ...}}", keys.front()),
                              below(path, name), problems_)) {
                walk(setting.children, name, path);
            }
        }
    }

    void set(Slot& slot, const Element& setting, const std::string& path) {
        const std::string name = slot.option->name;
        if (!layer_.insert(name).second) {
            problems_.add(setting.key_where, path, fmt::format("'{}' is given twice", name));
            return;
        }
        // A value that an earlier layer overrides is still checked, so that its file is right on its own.
        std::optional<OptionValue> value = parse_value(*slot.option, setting, below(path, name), problems_);
        if (!slot.given) {
            slot.given = setting;
            slot.value = std::move(value);
        } else if (name == type_.options_file) {
            problems_.add(setting.key_where, path, fmt::format("'{}' cannot be set from the file that it names", name));
        }
    }

    void report_unknown(const Element& setting, const std::string& name, const std::string& path) {
        if (name == "inputs" && type_.role == Role::source) {
            problems_.add(setting.key_where, path, "a source takes no inputs");
            return;
        }
        // The slip is in the first part of the dotted name that does not name a group.
        std::string group;
        std::size_t start = 0;
        std::size_t dot = name.find('.');
        while (dot != std::string::npos && dot > 0 && !keys_in(name.substr(0, dot)).empty()) {
            group = name.substr(0, dot);
            start = dot + 1;
            dot = name.find('.', start);
        }
        const std::string key = name.substr(start, dot - start);
        const std::vector<std::string> keys = keys_in(group);
        if (const auto meant = nearest(key, keys)) misspelt_.insert(below(group, *meant));
        problems_.add(setting.key_where, path,
                      fmt::format("{} has no option '{}'{}", type_.name, name, suggestion(key, keys)));
    }

    const ComponentType& type_;
    Problems& problems_;
    std::vector<Slot> slots_;
    std::set<std::string> layer_;     ///< the options that the current layer has set
    std::set<std::string> misspelt_;  ///< and therefore not reported as missing too
};

void add_options_file(Binder& binder, const Element& name, const std::string& path, const Environment& environment,
                      Problems& problems) {
    try {
        // A pipeline is planned several times, and a pipe would be empty from the second time on.
        if (std::filesystem::is_fifo(name.text))
            return problems.add(name.where, path, name.text + " is a pipe; save its text in a file, and name that");
        const Element root = read_document(environment.read_file(name.text), name.text, environment, problems);
        if (root.shape != Element::Shape::nothing &&
            expect(root, Element::Shape::map, "a map of options", "", problems)) {
            binder.add_layer(root.children, "");
        }
    } catch (const std::system_error& error) {
        problems.add(name.where, path, fmt::format("cannot read {}: {}", name.text, error.code().message()));
    } catch (const ConfigError& error) {
        for (const Problem& each : error.problems()) {
            problems.add({each.file, each.line, each.column}, each.path, each.message);
        }
    }
}

}  // namespace

bool bind_options(const ComponentSpec& spec, PlannedComponent& component, const Environment& environment,
                  Problems& problems) {
    const ComponentType& type = *component.type;
    const std::size_t problems_before = problems.size();
    Binder binder{type, problems};
    binder.add_layer(spec.options, spec.path());
    if (const Element* file = binder.options_file()) {
        add_options_file(binder, *file, below(spec.path(), type.options_file), environment, problems);
    }
    binder.report_missing(spec);
    if (!binder.fill(component) || problems.size() > problems_before) return false;

    const std::string complaint = type.check ? component.with_options(type.check) : "";
    if (!complaint.empty()) problems.add(spec.where, spec.path(), complaint);
    return complaint.empty();
}

}  // namespace npupipe::core
