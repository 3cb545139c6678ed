#include "communication/rankings.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace npupipe::actors::communication {

void Rankings::add(std::uint32_t step, std::uint32_t route, std::string_view name, const Figures::Route& use) {
    if (name != last_name_) {
        last_name_ = name;
        for (const char letter : name) names_.add(letter);
    }
    // Doubles that are not negative have the order of their bits.
    const auto speed = std::bit_cast<std::int64_t>(std::max(0.0, use.traffic.gb_per_s()));
    uses_.add({{std::int64_t{step} << route_bits | route, -speed}, use, names_.size() - name.size(), name.size()});
}

std::optional<std::uint32_t> Rankings::next_step() {
    if (!ahead_) {
        ahead_ = uses_.read();
        behind_ = uses_.read();
    }
    if (!*ahead_) return std::nullopt;
    return static_cast<std::uint32_t>((*ahead_)->key.first >> route_bits);
}

std::vector<Rankings::Ranking> Rankings::take_step() {
    std::vector<Ranking> rankings;
    for (const auto step = next_step(); step && next_step() == step;) rankings.push_back(take_route());
    return rankings;
}

Rankings::Ranking Rankings::take_route() {
    Uses::Cursor& ahead = ahead_.value();
    Uses::Cursor& behind = behind_.value();
    const Use fastest = *ahead;
    std::uint64_t count = 0;
    for (; ahead && ahead->key.first == fastest.key.first; ahead.pop()) ++count;

    Use middle{};
    std::array<Use, 3> slowest{};  // the slowest first
    Traffic total;
    for (std::uint64_t i = 0; i < count; ++i, behind.pop()) {
        total += behind->figures.traffic;
        if (i == count / 2) middle = *behind;
        if (count - i <= slowest.size()) slowest[count - i - 1] = *behind;
    }
    Ranking ranking{static_cast<std::uint32_t>(fastest.key.first % (std::int64_t{1} << route_bits)),
                    {{"top1", entry_of(fastest)},
                     {"middle", entry_of(middle)},
                     {"bottom1", entry_of(slowest[0])},
                     {"total", {"", fastest.figures.link, total}}}};
    if (count > 1) ranking.places.emplace_back("bottom2", entry_of(slowest[1]));
    if (count > 2) ranking.places.emplace_back("bottom3", entry_of(slowest[2]));
    return ranking;
}

Rankings::Entry Rankings::entry_of(const Use& use) const {
    const std::vector<char> name = names_.read(use.name_start, use.name_size);
    return {{name.begin(), name.end()}, use.figures.link, use.figures.traffic};
}

}  // namespace npupipe::actors::communication
