#include "scopes/registry.hpp"

#include <array>
#include <atomic>
#include <functional>
#include <new>

namespace npupipe::actors {
namespace {

constexpr std::size_t overhead = 64;

/// Each is a list that only grows, at its head.
constinit std::array<std::atomic<const ScopeText*>, 1 << 16> buckets{};
constinit std::atomic<std::size_t> bytes_used{0};
constinit std::atomic<std::uint32_t> last_index{0};

const ScopeText* find(const ScopeText* entry, std::string_view text) {
    while (entry != nullptr && entry->text != text) entry = entry->next;
    return entry;
}

ScopeText* allocate(std::string_view text) {
    const std::size_t bytes = text.size() + overhead;
    const bool fits = bytes_used.fetch_add(bytes, std::memory_order_relaxed) + bytes <= max_scope_registry_bytes;
    void* memory = fits ? ::operator new(sizeof(ScopeText) + text.size(), std::nothrow) : nullptr;
    if (memory == nullptr) {
        bytes_used.fetch_sub(bytes, std::memory_order_relaxed);
        return nullptr;
    }
    char* characters = static_cast<char*>(memory) + sizeof(ScopeText);
    return new (memory) ScopeText{{characters, text.copy(characters, text.size())}, ++last_index, nullptr};
}

}  // namespace

const ScopeText* register_scope_text(std::string_view text) noexcept {
    if (text.empty()) return nullptr;
    if (text.size() > max_scope_name_bytes) return &refused_scope_text;
    std::atomic<const ScopeText*>& bucket = buckets[std::hash<std::string_view>{}(text) % buckets.size()];
    const ScopeText* head = bucket.load(std::memory_order_acquire);
    if (const ScopeText* known = find(head, text)) return known;

    ScopeText* fresh = allocate(text);
    if (fresh == nullptr) return &refused_scope_text;
    fresh->next = head;
    while (!bucket.compare_exchange_weak(fresh->next, fresh, std::memory_order_acq_rel, std::memory_order_acquire)) {
        if (const ScopeText* rival = find(fresh->next, text)) {
            ::operator delete(fresh);
            bytes_used.fetch_sub(text.size() + overhead, std::memory_order_relaxed);
            return rival;
        }
    }
    return fresh;
}

}  // namespace npupipe::actors
