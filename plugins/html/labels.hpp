// The names and types of the overview's slices: kept while the run lasts, and numbered for the page at its end.
#pragma once

#include <npupipe/plugin.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "html/lane.hpp"

namespace npupipe::html {

/// Makes texts outlive their batch.
class LastingTexts {
public:
    /// Null once the copies have filled their room. Most texts are interned, and need no copy.
    const npupipe_text* keep(const npupipe_text* text) { return text == nullptr || text->id != 0 ? text : copy(*text); }

private:
    static constexpr std::size_t max_bytes = 1 << 20;

    const npupipe_text* copy(const npupipe_text& text);

    std::map<std::string, npupipe_text, std::less<>> copies_;
    std::size_t bytes_ = 0;
};

/// Gives each of the first names a bit, so that a bin can record which of them it holds.
class TrackedNames {
public:
    /// Empty for a name that came too late for a bit.
    Members bit_of(const npupipe_text* name, const npupipe_text* type);

    /// In the order of their bits, each with the type that it first had.
    const std::vector<Slice>& slices() const { return slices_; }
    bool has_all() const { return has_all_; }

private:
    std::unordered_map<const npupipe_text*, Members> bits_;
    std::vector<Slice> slices_;
    bool has_all_ = true;
};

/// Lists the pairs of name and type that have the most time. A slice whose name does not fit gets its type alone.
class Labels {
public:
    static constexpr std::size_t max_bytes = 150'000;

    void add(const Slice& slice);
    /// After the last `add`. Returns the array of [name, type], whose first element has neither.
    std::string list();
    /// After `list`. The slice's place in it.
    std::size_t number(const Slice& slice) const;
    /// After `list`.
    std::size_t names_left_out() const { return names_left_out_; }

private:
    using Key = std::pair<const npupipe_text*, const npupipe_text*>;

    struct Label {
        std::uint64_t busy_ns = 0;
        std::size_t first_use = 0;  ///< breaks ties, because addresses differ from run to run
        std::size_t number = 0;
    };

    std::map<Key, Label> labels_;
    std::size_t names_left_out_ = 0;
};

}  // namespace npupipe::html
