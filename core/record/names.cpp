#include "record/names.hpp"

namespace npupipe::core {

Name Names::intern(std::string_view text) { return intern_within(text, SIZE_MAX); }

Name Names::try_intern(std::string_view text) { return intern_within(text, max_bytes); }

Name Names::intern_within(std::string_view text, std::size_t cap) {
    constexpr std::size_t overhead = 96;  // the text's header, and its slots here and in a dictionary
    const std::scoped_lock lock{mutex_};
    if (const auto known = names_.find(text); known != names_.end()) return known->second;
    if (bytes_ + text.size() + overhead > cap) return nullptr;
    bytes_ += text.size() + overhead;
    npupipe_text* name = arena_.text(text);
    name->id = static_cast<std::uint32_t>(names_.size() + 1);
    names_.emplace(view(name), name);
    return name;
}

}  // namespace npupipe::core
