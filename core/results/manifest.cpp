#include "results/manifest.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <boost/crc.hpp>
#include <boost/json.hpp>
#include <charconv>
#include <fstream>

#include "support/characters.hpp"

namespace npupipe::core {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int manifest_format = 1;
constexpr std::uintmax_t max_manifest_bytes = 256 << 20;

template <class Texts>
json::array array_of(const Texts& texts) {
    json::array array;
    for (const auto& text : texts) array.emplace_back(escape(std::string{text}));
    return array;
}

std::string text_of(const json::value& value) { return unescape(value.as_string()); }

std::string name_of(const json::value& value) {
    std::string name = text_of(value);
    if (!is_plain_name(name)) throw std::runtime_error("it lists '" + name + "', which is not a name in its folder");
    return name;
}

json::array list_of(const Manifest::Folders& folders) {
    json::array array;
    for (const auto& [name, input] : folders)
        array.push_back(json::object{{"name", escape(name)}, {"input", escape(input.native())}});
    return array;
}

Manifest::Folders folders_of(const json::value& list) {
    Manifest::Folders folders;
    for (const json::value& folder : list.as_array()) folders[name_of(folder.at("name"))] = text_of(folder.at("input"));
    return folders;
}

Manifest manifest_of(const json::object& top) {
    if (top.at("format") != manifest_format) throw std::runtime_error("its format is not 1; upgrade npupipe");
    Manifest manifest{.is_finished = top.at("finished").as_bool(),
                      .is_complete = top.at("complete").as_bool(),
                      .identity = text_of(top.at("identity")),
                      .stamp = text_of(top.at("stamp"))};
    for (const json::value& input : top.at("inputs").as_array()) manifest.inputs.emplace_back(text_of(input));
    for (const auto& member : top.at("components").as_object()) {
        Manifest::Component& component = manifest.components[unescape(member.key())];
        component.type = text_of(member.value().at("type"));
        for (const json::value& input : member.value().at("inputs").as_array())
            component.inputs.push_back(text_of(input));
        for (const auto& option : member.value().at("options").as_object())
            component.options[option.key()] = text_of(option.value());
    }
    for (const json::value& file : top.at("files").as_array()) {
        manifest.files[name_of(file.at("name"))] = {file.at("bytes").to_number<std::uint64_t>(),
                                                    file.at("crc32").to_number<std::uint32_t>()};
    }
    manifest.folders = folders_of(top.at("folders"));
    manifest.earlier_folders = folders_of(top.at("earlier_folders"));
    for (const json::value& name : top.at("spared_files").as_array()) manifest.spared_files.insert(name_of(name));
    return manifest;
}

}  // namespace

std::optional<Fingerprint> fingerprint_of(const fs::path& file) {
    constexpr std::uint64_t piece = 128 << 10;
    std::error_code error;
    if (!fs::is_regular_file(fs::symlink_status(file, error))) return std::nullopt;
    const std::uint64_t bytes = fs::file_size(file, error);
    const std::uint64_t head = std::min(bytes, piece);
    const std::uint64_t tail = std::min(bytes - head, piece);
    std::string ends(head + tail, '\0');
    std::ifstream stream{file, std::ios::binary};
    stream.read(ends.data(), static_cast<std::streamsize>(head)).seekg(static_cast<std::streamoff>(bytes - tail));
    if (!stream.read(ends.data() + head, static_cast<std::streamsize>(tail))) return std::nullopt;
    boost::crc_32_type crc;
    crc.process_bytes(ends.data(), ends.size());
    return Fingerprint{bytes, crc.checksum()};
}

std::string Manifest::to_json() const {
    json::object described;
    for (const auto& [name, component] : components) {
        json::object options;
        for (const auto& [option, value] : component.options) options[option] = escape(value);
        described[escape(name)] =
            json::object{{"type", component.type}, {"inputs", array_of(component.inputs)}, {"options", options}};
    }
    json::array listed_files;
    for (const auto& [name, file] : files)
        listed_files.push_back(json::object{{"name", escape(name)}, {"bytes", file.bytes}, {"crc32", file.crc32}});
    return json::serialize(json::object{{"format", manifest_format},
                                        {"program", "npupipe"},
                                        {"finished", is_finished},
                                        {"complete", is_complete},
                                        {"inputs", array_of(inputs)},
                                        {"identity", identity},
                                        {"components", described},
                                        {"stamp", stamp},
                                        {"files", listed_files},
                                        {"folders", list_of(folders)},
                                        {"earlier_folders", list_of(earlier_folders)},
                                        {"spared_files", array_of(spared_files)}}) +
           '\n';
}

std::optional<Manifest> read_manifest(const fs::path& file) {
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(file, absent);
    if (absent || size > max_manifest_bytes) return std::nullopt;
    std::string bytes(size, '\0');
    std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes));
    boost::system::error_code not_json;
    const json::value root = json::parse(bytes, not_json);
    const json::value* program = root.is_object() ? root.get_object().if_contains("program") : nullptr;
    if (program == nullptr || *program != "npupipe") return std::nullopt;
    try {
        return manifest_of(root.get_object());
    } catch (const std::exception& error) {
        const bool is_from_boost = dynamic_cast<const std::logic_error*>(&error) != nullptr ||
                                   dynamic_cast<const boost::system::system_error*>(&error) != nullptr;
        throw StartError{fmt::format("{} cannot be used: {}", file.string(),
                                     is_from_boost ? "a key is missing or not valid" : error.what())};
    }
}

std::string escape(std::string_view bytes) { return text::make_printable(bytes, "\\"); }

std::string unescape(std::string_view text) {
    std::string bytes;
    while (!text.empty()) {
        unsigned char byte = text.front();
        const bool is_escaped = text.starts_with("\\x") && text.size() >= 4;
        if (is_escaped) std::from_chars(text.data() + 2, text.data() + 4, byte, 16);
        bytes += static_cast<char>(byte);
        text.remove_prefix(is_escaped ? 4 : 1);
    }
    return bytes;
}

bool is_plain_name(std::string_view name) {
    return !name.empty() && name != "." && name != ".." &&
           name.find_first_of(std::string_view{"/\0", 2}) == std::string_view::npos;
}

}  // namespace npupipe::core
