// Ranks the operators that used each route by their bandwidth, as torch_npu's communication matrix does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "communication/figures.hpp"
#include "support/sorter.hpp"
#include "support/spool.hpp"

namespace npupipe::actors::communication {

/// Any run may turn out to be the middle one, so all are kept, in temporary files. Add them all, and then take them.
class Rankings {
public:
    struct Entry {
        std::string name;  ///< empty for the total
        Link link;
        Traffic traffic;
    };
    struct Ranking {
        std::uint32_t route;
        /// "top1", "middle", "bottom1" and "total", and then "bottom2" and "bottom3" if there are so many operators.
        /// Of two that are equally fast, the earlier ranks higher.
        std::vector<std::pair<const char*, Entry>> places;
    };

    /// The caller numbers the routes from 0.
    void add(std::uint32_t step, std::uint32_t route, std::string_view name, const Figures::Route& use);

    /// The lowest step that has not been taken.
    std::optional<std::uint32_t> next_step();
    /// Those of that step, in order of route.
    std::vector<Ranking> take_step();

private:
    static constexpr unsigned route_bits = 31;

    struct Use {
        SortKey key;  ///< the step and the route, and then the bandwidth from high to low
        Figures::Route figures;
        std::uint64_t name_start;
        std::uint64_t name_size;
    };
    static SortKey key_of(const Use& use) { return use.key; }
    using Uses = Sorter<Use, key_of>;

    Ranking take_route();
    Entry entry_of(const Use& use) const;

    Uses uses_{512 << 10};
    Spool<char> names_;
    std::string last_name_;  ///< at the end of `names_`
    // The first counts a route's uses, so that the second knows where the middle is.
    std::optional<Uses::Cursor> ahead_;
    std::optional<Uses::Cursor> behind_;
};

}  // namespace npupipe::actors::communication
