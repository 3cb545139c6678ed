// Keeps the highest-ranked rows of any number, within a count of bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace npupipe::html {

/// Which of the rows of one rank are kept, if not all of them fit.
enum class Ties : std::uint8_t { earliest, all_or_none };

/// No row that it leaves out outranks a row that it keeps.
class TopRows {
public:
    explicit TopRows(std::size_t max_bytes) : max_bytes_{max_bytes} {}

    /// `spell` returns the row's JSON. It is not called for a row that has no chance.
    template <class Spell>
    void add(std::int64_t rank, const Spell& spell) {
        const Place place{rank, -count_++};
        if (!best_left_out_ || place > *best_left_out_) keep(place, spell());
    }

    std::int64_t count() const { return count_; }
    /// An array of the kept rows, in the order in which they came.
    std::string json(Ties ties = Ties::earliest) const;

private:
    using Place = std::pair<std::int64_t, std::int64_t>;  ///< rank, and minus the row's number

    void keep(Place place, std::string row);

    std::size_t max_bytes_;
    std::size_t bytes_ = 0;
    std::int64_t count_ = 0;
    std::map<Place, std::string> rows_;
    std::optional<Place> best_left_out_;
};

}  // namespace npupipe::html
