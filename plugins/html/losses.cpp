#include "html/losses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "html/json.hpp"
#include "html/top_rows.hpp"

namespace npupipe::html {

void Losses::add(Loss loss) {
    Key key{!loss.is_lost(), quote(loss.reason()), loss.raw().device, quote(loss.detail())};
    if (entries_.size() >= max_entries && !entries_.contains(key)) {
        key = {!loss.is_lost(), quote(loss.reason()), NPUPIPE_NONE, quote("")};
    }
    Entry& entry = entries_[key];
    if (entry.summary.empty()) entry = {.summary = quote(loss.summary()), .advice = quote(loss.advice())};
    entry.count += loss.count();
    if (loss.raw().start_ns == 0) return;
    entry.start_ns = std::min(entry.start_ns, loss.raw().start_ns);
    entry.end_ns = std::max({entry.end_ns, loss.raw().start_ns, loss.raw().end_ns});
}

std::string Losses::json() const {
    TopRows rows{max_bytes};
    std::uint64_t lost = 0;
    std::uint64_t doubted = 0;
    for (const auto& [key, entry] : entries_) {
        const auto& [is_doubt, reason, device, detail] = key;
        (is_doubt ? doubted : lost) += entry.count;
        const std::string when =
            entry.end_ns == 0 ? "null,null" : spell_instant(entry.start_ns) + ',' + spell_instant(entry.end_ns);
        std::string row = fmt::format("[{},{},{},{},{},{},{},{}]", !is_doubt, reason, entry.count, entry.summary,
                                      entry.advice, detail, spell_id(device), when);
        rows.add(0, [&] { return row; });
    }
    constexpr std::string_view columns =
        R"json(["Lost","Reason","Count","Summary","Advice","Detail","Device_id","Start(us)","End(us)"])json";
    return fmt::format(R"({{"lost":{},"doubted":{},"columns":{},"count":{},"rows":{}}})", lost, doubted, columns,
                       rows.count(), rows.json());
}

}  // namespace npupipe::html
