#include "html/losses.hpp"

#include <algorithm>
#include <iterator>

#include "html/json.hpp"
#include "html/top_rows.hpp"
#include "support/columns.hpp"

namespace npupipe::html {
namespace {

// Only the page's script reads these columns, so they need no help.
constexpr std::array<npupipe_column, 5> reason_columns{
    column::integer("lost", "Lost", ""), column::text("reason", "Reason", ""), column::integer("count", "Count", ""),
    column::text("summary", "Summary", ""), column::text("advice", "Advice", "")};
constexpr std::array<npupipe_column, 7> place_columns{reason_columns[0],
                                                      reason_columns[1],
                                                      reason_columns[2],
                                                      column::device,
                                                      column::instant("start_ns", "Start", ""),
                                                      column::instant("end_ns", "End", ""),
                                                      column::text("detail", "Detail", "")};

void begin_row(PageJson& json, bool is_lost, std::string_view quoted_reason, std::uint64_t count) {
    json.open("", '[');
    json.boolean("", is_lost);
    json.literal("", quoted_reason);
    json.number("", count);
}

}  // namespace

void Losses::add(Loss loss) {
    const npupipe_loss& raw = loss.raw();
    const std::string reason = quote(loss.reason());
    Total& total = reasons_[{!loss.is_lost(), reason}];
    total.count += loss.count();
    if (total.words.empty()) total.words = quote(loss.summary()) + ',' + quote(loss.advice());

    PageJson row;
    begin_row(row, loss.is_lost(), reason, loss.count());
    row.id_or_null("", raw.device);
    for (const std::int64_t ns : {raw.start_ns, std::max(raw.start_ns, raw.end_ns)})
        raw.start_ns == 0 ? row.literal("", "null") : row.digits("", ns);
    row.words("", loss.detail());
    row.close(']');
    ++place_count_;
    places_.emplace(!loss.is_lost(), raw.start_ns, row.take());
    if (places_.size() > max_places) places_.erase(std::prev(places_.end()));
}

std::string Losses::json() const {
    PageJson json;
    TopRows reasons{max_reason_bytes};
    std::uint64_t lost = 0;
    std::uint64_t doubted = 0;
    for (const auto& [key, total] : reasons_) {
        (key.first ? doubted : lost) += total.count;
        begin_row(json, !key.first, key.second, total.count);
        json.literal("", total.words);
        json.close(']');
        reasons.add(0, [row = std::string{json.take()}] { return row; });
    }
    TopRows places{max_place_bytes};
    for (const auto& place : places_) places.add(0, [&] { return std::get<std::string>(place); });

    json.open("", '{');
    json.number(R"("lost":)", lost);
    json.number(R"("doubted":)", doubted);
    json.open(R"("reasons":)", '{');
    json.columns(reason_columns);
    json.close_table(reasons.count(), reasons.json());
    json.open(R"("places":)", '{');
    json.columns(place_columns);
    json.close_table(place_count_, places.json());
    json.close('}');
    return std::string{json.take()};
}

}  // namespace npupipe::html
