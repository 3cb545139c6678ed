#include "tables/settings.hpp"

#include "text/input_file.hpp"
#include "text/small_json.hpp"

namespace npupipe::imports {
namespace {

/// Empty if it cannot be read.
std::string text_of_settings(const std::filesystem::path& path) {
    constexpr std::size_t max_bytes = 16 << 20;
    std::string text;
    if (path.empty()) return text;
    try {
        InputFile file{path};
        for (std::string more; text.size() < max_bytes && !(more = file.read(65536)).empty();) text += more;
    } catch (const std::runtime_error&) {
        text.clear();
    }
    return text;
}

}  // namespace

TorchSettings read_settings(const std::filesystem::path& info_file, const std::filesystem::path& metadata_file) {
    const std::optional<actors::ProfilerInfo> info = actors::read_profiler_info(text_of_settings(info_file));
    TorchSettings settings{info.value_or(actors::ProfilerInfo{})};
    const std::string metadata_text = text_of_settings(metadata_file);
    const SmallJson metadata{metadata_text};
    if (!info_file.empty() && !info) settings.unreadable.push_back(info_file);
    if (!metadata_file.empty() && !metadata.is_valid()) settings.unreadable.push_back(metadata_file);

    constexpr std::string_view ranked = "profiler_info_";
    const std::string stem = info_file.stem();
    if (!settings.rank && stem.starts_with(ranked))
        settings.rank = text::number<std::uint32_t>(stem.substr(ranked.size()));
    if (!settings.rank) settings.rank = metadata.id("/distributed_args/rank");
    settings.layout = actors::read_parallel_layout(metadata_text);
    return settings;
}

}  // namespace npupipe::imports
