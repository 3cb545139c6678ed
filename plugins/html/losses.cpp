#include "html/losses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "html/json.hpp"
#include "html/top_rows.hpp"

namespace npupipe::html {

void Losses::add(Loss loss) {
    const npupipe_loss& raw = loss.raw();
    const std::string reason = quote(loss.reason());
    Total& total = reasons_[{!loss.is_lost(), reason}];
    total.count += loss.count();
    if (total.words.empty()) total.words = quote(loss.summary()) + ',' + quote(loss.advice());

    const std::string when =
        raw.start_ns == 0 ? "null,null"
                          : spell_instant(raw.start_ns) + ',' + spell_instant(std::max(raw.start_ns, raw.end_ns));
    ++place_count_;
    places_.emplace(!loss.is_lost(), raw.start_ns,
                    fmt::format("[{},{},{},{},{},{}]", loss.is_lost(), reason, loss.count(), spell_id(raw.device), when,
                                quote(loss.detail())));
    if (places_.size() > max_places) places_.erase(std::prev(places_.end()));
}

std::string Losses::json() const {
    TopRows reasons{max_reason_bytes};
    std::uint64_t lost = 0;
    std::uint64_t doubted = 0;
    for (const auto& [key, total] : reasons_) {
        (key.first ? doubted : lost) += total.count;
        std::string row = fmt::format("[{},{},{},{}]", !key.first, key.second, total.count, total.words);
        reasons.add(0, [&] { return row; });
    }
    TopRows places{max_place_bytes};
    for (const auto& place : places_) places.add(0, [&] { return std::get<std::string>(place); });

    return fmt::format(R"({{"lost":{},"doubted":{},"reasons":{},"places":{}}})", lost, doubted,
                       spell_table(R"(["Lost","Reason","Count","Summary","Advice"])", reasons.count(), reasons.json()),
                       spell_table(R"x(["Lost","Reason","Count","Device_id","Start(us)","End(us)","Detail"])x",
                                   place_count_, places.json()));
}

}  // namespace npupipe::html
