#include "perfetto/interner.hpp"

namespace npupipe::perfetto {
namespace {

constexpr std::size_t entry_bytes = 64;

}  // namespace

[[gnu::noinline]] std::uint32_t Interner::look_up(timeline::Text text) {
    if (text.is_lasting()) {
        const auto known = by_address_.find(text.bytes().data());
        if (known != by_address_.end()) return known->second;
    }
    key_ = text.bytes().substr(0, timeline::max_text + 1);
    const auto [entry, is_new] = by_content_.try_emplace(key_, static_cast<std::uint32_t>(by_content_.size() + 1));
    if (is_new) {
        memory_ += entry_bytes + key_.size();
        Message<InternedData> definitions{definitions_};
        Message<InternedEntry> definition{definitions, table_};
        definition.add_uint64(InternedEntry::iid, entry->second);
        definition.add_string(InternedEntry::text, timeline::spell(key_));
    }
    if (text.is_lasting()) by_address_.emplace(text.bytes().data(), entry->second);
    return entry->second;
}

void Interner::clear() {
    latest_.clear();
    by_address_.clear();
    by_content_.clear();
    memory_ = 0;
}

}  // namespace npupipe::perfetto
